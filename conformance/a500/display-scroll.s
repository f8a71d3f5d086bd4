        .include "harness.inc"
        .include "video.inc"
        test    16, "BPLCON1 delays the odd and the even planes"
        bsr     new_scene
        set     BPLCON0, 0x2600
        draw    1, X, 4, 0x8000
        draw    2, X, 4, 0x8000
        .macro  scroll bplcon1, from, value, text
        set     BPLCON1, \bplcon1
        probes  X+\from, 4, 1, 0
        probed_both
        .endm
        scroll  0x01, 0, 0x12, "the odd planes by 1"
        scroll  0x23, 0, 0x48, "the odd planes by 3, and the even by 2"
        scroll  0x54, 4, 0x21, "the odd planes by 4, and the even by 5"
        scroll  0x8a, 8, 0x14, "the odd planes by 10, and the even by 8"
        scroll  0xfe, 12, 0x84, "the odd planes by 14, and the even by 15"
        done

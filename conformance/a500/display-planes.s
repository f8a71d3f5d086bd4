        .include "harness.inc"
        .include "video.inc"
        test    21, "bitplane DMA: pointers, modulos and the fetch window"
        bsr     new_scene
        set     BPLCON0, 0x2600
        draw    1, X, 4, 0x8000
        draw    2, X, 6, 0x8000
        probes  X, 3, 0, 1
        probed_both 0x82, "a line is 40 bytes"
        set     BPL1MOD, ROW
        probes  X, 1, 0, 1
        probed_both 0x02, "BPL1MOD passes over every other row of the odd planes"
        set     BPL1MOD, 0
        set     BPL2MOD, ROW
        probed_both 0x48, "BPL2MOD passes over every other row of the even planes"
        draw    1, X, 0, 0x8000
        set     BPL1MOD, -ROW
        probed_both 0x4f, "a negative modulo repeats a row"
        bsr     new_scene
        draw    1, 0, 0, 0x8000
        draw    1, 304, 0, 0x8000
        set     DDFSTRT, 0x40
        probes  0, 0, 16, 0
        probed  0x02, "a later DDFSTRT moves the picture by 16 pixels"
        probes  0, 1, 16, 0
        probed  0x02, "a later DDFSTRT shortens the line"
        set     DDFSTRT, 0x38
        set     DDFSTOP, 0xc8
        probed  0x01, "an earlier DDFSTOP shortens the line"
        set     DDFSTOP, 0xd0
        set     DIWSTRT, (TOP+2)*256+LEFT
        probes  0, 0, 0, 1
        probed  0x04, "DIWSTRT says in which line the picture begins"
        move.w  #0x8220,scene_dma
        probed  0x00, "nothing shows without bitplane DMA"
        bsr     new_scene
        set     BPLCON0, 0x9200
        set     DDFSTRT, 0x3c
        set     DDFSTOP, 0xd4
        draw    1, 2*X, 4, 0xc300
        probes  X, 2, 1, 0
        probed  0x09, "high resolution has 80 bytes, and two pixels for one of a sprite"
        done

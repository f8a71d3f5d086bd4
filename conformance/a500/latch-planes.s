        .include "harness.inc"
        .include "video.inc"
        test    19, "CLXDAT's bit 0: the odd planes touch the even ones"
        bsr     new_scene
        set     BPLCON0, 0x6600
        draw    1, X, 4, 0xaaaa
        draw    2, X, 4, 0x5555
        latched 0x0000, "planes 1 and 2 interlock"
        draw    2, X, 4, 0x5557
        latched 0x0001, "planes 1 and 2 share a pixel"
        set     CLXCON, 0x03cf
        latched 0x0000, "planes 3 and 4 must be set too"
        set     CLXCON, 0x03c3
        latched 0x0001, "planes 3 and 4 must be clear"
        draw    5, 0, 0, 0x8000
        draw    6, 0, 0, 0x8000
        set     CLXCON, 0x0c30
        latched 0x0001, "planes 5 and 6, in the window's first pixel"
        draw    3, 304, 9, 0x0001
        draw    4, 304, 9, 0x0001
        set     CLXCON, 0x030c
        latched 0x0001, "planes 3 and 4, in a line's last pixel"
        set     BPLCON0, 0x4200
        latched 0x0001, "planes touch within one playfield"
        set     BPLCON0, 0x3200
        latched 0x0000, "a plane that is not shown is clear"
        bsr     new_scene
        set     BPLCON0, 0x6600
        set     CLXCON, 0x0fff
        .irp    plane, 1, 2, 3, 4, 5, 6
        draw    \plane, X, 4, 0x007e-(1<<\plane)
        .endr
        latched 0x0000, "each of six pixels lacks one of six planes"
        set     CLXCON, 0x0fdf
        latched 0x0001, "one of them matches a clear plane 6"
        set     CLXCON, 0x007f
        latched 0x0001, "the values of planes that are not enabled do not count"
        bsr     new_scene
        set     BPLCON0, 0xa600
        set     DDFSTRT, 0x3c
        set     DDFSTOP, 0xd4
        draw    1, X, 4, 0x0001
        draw    2, X, 4, 0x0001
        latched 0x0001, "one pixel in high resolution"
        done

        .include "harness.inc"
        .include "video.inc"
        test    22, "CLXCON lets the odd sprites take part"
        bsr     new_scene
        dual_playfield 4
        draw    1, X, 4, 0x8000
        draw    4, X, 4, 0x8000
        .irp    n, 1, 3, 5, 7
        sprite  \n, X, 4
        .endr
        latched 0x0000, "without their bits the odd sprites are left out"
        set     CLXCON, 0x10c3
        latched 0x0002, "bit 12: sprite 1"
        set     CLXCON, 0x20c3
        latched 0x0004, "bit 13: sprite 3"
        set     CLXCON, 0x40c3
        latched 0x0008, "bit 14: sprite 5"
        set     CLXCON, 0x80c3
        latched 0x0010, "bit 15: sprite 7"
        set     CLXCON, 0x30c3
        latched 0x0206, "sprites 1 and 3"
        set     CLXCON, 0xc0c3
        latched 0x4018, "sprites 5 and 7"
        set     CLXCON, 0x50c3
        latched 0x040a, "sprites 1 and 5"
        set     CLXCON, 0xf0c3
        latched 0x7e1e, "all four odd sprites"
        probes  X+20, 4, 0, 0
        set     CLXCON, 0x00c3
        latched 0x7e00, "the even sprites need no bit"
        bsr     new_scene
        set     CLXCON, 0xf0c3
        sprite  0, X, 4
        sprite  1, X, 4
        latched 0x0000, "the two sprites of a pair do not collide"
        sprite  1, X+20, 4
        sprite  2, X+20, 4
        sprite  3, X, 4
        sprites_hit 0x0200, "an odd sprite hits an even one"
        .irp    n, 0, 1, 2, 3
        sprite  2*\n, X, (4+\n)
        sprite  2*\n+1, X, (7-\n)
        .endr
        sprites_hit 0x1800, "sprites 0 and 7, 2 and 5, 4 and 3, 6 and 1"
        bsr     new_scene
        set     BPLCON0, 0x2200
        draw    2, X, 4, 0xf000
        .irp    n, 0, 1, 2, 3
        sprite  2*\n+1, (X+\n), 4
        .endr
        set     CLXCON, 0x50c3
        latched 0x00a0, "sprites 1 and 5 on the even planes"
        set     CLXCON, 0xa0c3
        latched 0x0140, "sprites 3 and 7 on the even planes"
        done

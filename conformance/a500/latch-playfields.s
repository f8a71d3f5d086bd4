        .include "harness.inc"
        .include "video.inc"
        test    20, "CLXDAT: which sprites touch the odd and the even planes"
        bsr     new_scene
        dual_playfield 4
        draw    4, X, 4, 0xf000
        probes  X, 4, 1, 0
        probes_hit 0x00, "planes 1 and 2 are empty"
        draw    1, X, 4, 0xa000
        probes_hit 0x05, "plane 1 under sprites 0 and 4"
        draw    1, X, 4, 0x5000
        probes_hit 0x0a, "plane 1 under sprites 2 and 6"
        draw    1, X, 4, 0
        draw    2, X, 4, 0xc000
        probes_hit 0x30, "plane 2 under sprites 0 and 2"
        draw    2, X, 4, 0x3000
        probes_hit 0xc0, "plane 2 under sprites 4 and 6"
        draw    1, X, 4, 0xf000
        draw    2, X, 4, 0xf000
        probes_hit 0xff, "both planes under all sprites"
        probes  X, 4, 0, 0
        probes_hit 0xff, "sprites that others hide"
        set     BPLCON0, 0x2200
        probes_hit 0xff, "one playfield of two planes"
        set     BPLCON2, 0
        probes_hit 0xff, "the sprites are behind the playfield"
        set     BPLCON2, 0x24
        draw    2, X, 4, 0
        probes_hit 0x00, "in one playfield, the odd planes need the even ones to match"
        draw    1, X, 4, 0
        draw    2, X, 4, 0xf000
        probes_hit 0xf0, "in one playfield, the even planes do not need the odd ones"
        .irp    n, 0, 1, 2, 3
        sprite  2*\n, (X-15+\n), 4, 0x00000001
        .endr
        probes_hit 0xf0, "a sprite's last pixel, in colour 2"
        draw    1, X, 4, 0xf000
        draw    1, 0, 0, 0x8000
        draw    2, 0, 0, 0x8000
        draw    1, 304, 9, 0x0001
        draw    2, 304, 9, 0x0001
        sprite  0, 0, 0
        sprite  2, 319, 9
        sprite  4, X, 5
        probes_hit 0xbb, "the window's first pixel, and a line's last"
        done

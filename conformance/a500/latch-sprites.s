        .include "harness.inc"
        .include "video.inc"
        test    18, "CLXDAT: which sprites touch"
        .macro  pair first, second, value, text
        bsr     new_scene
        sprite  \first, X, 4
        sprite  \second, X, 4
        sprites_hit
        .endm
        pair    0, 2, 0x0200, "sprites 0 and 2"
        pair    0, 4, 0x0400, "sprites 0 and 4"
        pair    0, 6, 0x0800, "sprites 0 and 6"
        pair    2, 4, 0x1000, "sprites 2 and 4"
        pair    2, 6, 0x2000, "sprites 2 and 6"
        pair    4, 6, 0x4000, "sprites 4 and 6"
        probes  X, 4, 0, 0
        sprites_hit 0x7e00, "four sprites share a pixel"
        probes  X, 4, 1, 0
        sprites_hit 0x0000, "four sprites side by side"
        probes  X, 4, 0, 1
        sprites_hit 0x0000, "four sprites, one below the other"
        sprite  0, X, 4, 0xaaaa0000
        sprite  2, X, 4, 0x55550000
        sprite  4, X, 4, 0x00000002
        sprite  6, X, 4, 0x00010001
        sprites_hit 0x2400, "colours 1, 2 and 3 collide, and 0 does not"
        bsr     new_scene
        sprite  0, 0, 4
        sprite  2, 0, 4
        sprite  4, 304, 4, 0x00010000
        sprite  6, 319, 4
        sprites_hit 0x4200, "sprites touch in the window's first and last pixel"
        done

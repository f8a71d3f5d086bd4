        .include "harness.inc"
        .include "video.inc"
        test    9, "a collision stays latched until it is read"
        bsr     new_scene
        draw    1, X, 2, 0x8000
        draw    2, X, 2, 0x8000
        set     BPLCON0, 0x2200
        sprite  0, X, 2
        sprite  2, X, 2
        sprite  4, X, 10
        sprite  6, X, 10
        bsr     begin_frame
        bsr     end_frame
        line    TOP
        line    200
        expect_bits CLXDAT, 0x7fff, 0x4267, "CLXDAT gathers over lines, and outlasts the frame"
        expect_bits CLXDAT, 0x7fff, 0x0000, "a read empties CLXDAT"
        expect_bits CLXDAT, 0x8000, 0x8000, "bit 15 reads 1"
        bsr     begin_frame
        line    TOP+6
        expect_bits CLXDAT, 0x7fff, 0x0267, "read between two collisions, CLXDAT has the first"
        bsr     end_frame
        set     CLXCON, 0x00c3
        expect_bits CLXDAT, 0x7fff, 0x4000, "a write to CLXCON leaves CLXDAT"
        done

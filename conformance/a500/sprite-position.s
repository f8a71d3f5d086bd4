        .include "harness.inc"
        .include "video.inc"
        test    11, "where a sprite's pixels lie"
        bsr     new_scene
        draw    1, X, 4, 0x8000
        probes  X-1, 4, 1, 0
        probed  0x02, "the first pixel's x"
        probes  X, 2, 0, 1
        probed  0x04, "the first pixel's y"
        .irp    n, 0, 1, 2, 3
        sprite  2*\n, (X-17+\n), 4, 0x00010000
        .endr
        probed  0x04, "the sixteenth pixel's x"
        .irp    n, 0, 1, 2, 3
        sprite  2*\n, (X-8+\n), 4, 0x00000500
        .endr
        probed  0x0a, "the second data word"
        draw    1, 288, 4, 0x8000
        probes  285, 4, 1, 0
        probed  0x08, "a sprite right of x = 256"
        done

        .include "harness.inc"
        .include "video.inc"
        test    18, "CLXCON chooses the planes that count, and their values"
        bsr     new_scene
        dual_playfield 6
        probes  X, 4, 1, 0
        draw    1, X, 4, 0x8000
        draw    3, X, 4, 0xc000
        draw    5, X, 4, 0x6000
        draw    2, X, 4, 0x5000
        draw    4, X, 4, 0x3000
        draw    6, X, 4, 0xa000
        .macro  match clxcon, value, text
        set     CLXCON, \clxcon
        probes_hit
        .endm
        match   0x0000, 0xff, "with no plane enabled, everything matches"
        match   0x003f, 0xff, "the values of planes that are not enabled do not count"
        match   0x00c3, 0xa1, "planes 1 and 2 are set"
        match   0x030c, 0xc3, "planes 3 and 4 are set"
        match   0x0c30, 0x56, "planes 5 and 6 are set"
        match   0x00c0, 0x5e, "planes 1 and 2 are clear"
        match   0x0300, 0x3c, "planes 3 and 4 are clear"
        match   0x0c00, 0xa9, "planes 5 and 6 are clear"
        match   0x0fed, 0x41, "all six planes, with values of their own"
        match   0x0041, 0xf1, "only an odd plane is enabled"
        match   0x0082, 0xaf, "only an even plane is enabled"
        done

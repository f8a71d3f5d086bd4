        .include "harness.inc"
        .include "copper.inc"
        test    16, "the line for which the Copper waits"
        .macro  waits line, mask, value, text
        list
        cwait   \line, 0x20, \mask
        wake
        woke_in
        .endm
        waits   50, 0xfffe, 50, "line 50"
        waits   127, 0xfffe, 127, "line 127"
        waits   128, 0xfffe, 128, "line 128"
        waits   255, 0xfffe, 255, "line 255"
        waits   0x5f, 0xf0fe, 80, "the mask hides the line's lower bits"
        waits   0x5d, 0x8ffe, 13, "the mask hides the line's upper bits"
        waits   0x85, 0x80fe, 128, "the mask never hides the line's bit 7"
        list
        cwait   100, 0x20
        cwait   60, 0xc0
        wake
        woke_in 100, "a place that has gone by holds nothing up"
        list
        cwait   255, 0xde
        cwait   2, 0x20
        wake
        woke_in 258, "the line's bit 8 is not compared"
        list
        cwait   255, 0xfe
        wake
        woke_in 65535, "$FFFF,$FFFE never comes"
        list
        cwait   70, 0xa0
        cwait   0, 0xde, 0x80fe
        cwait   0, 0x40, 0x80fe
        wake
        woke_in 71, "with the line masked, it waits for the column in each"
        done

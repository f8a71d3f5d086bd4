        .include "harness.inc"
        .include "copper.inc"
        test    21, "the Copper's SKIP"
        .macro  skips line, column, mask, value, text
        list
        cwait   100, 0x60
        cskip   \line, \column, \mask
        mark    0
        mark    1
        marked
        .endm
        skips   99, 0xc0, 0xffff, 0x02, "an earlier line: one MOVE is passed over"
        skips   101, 0x10, 0xffff, 0x03, "a later line: no MOVE is passed over"
        skips   100, 0x40, 0xffff, 0x02, "an earlier column"
        skips   100, 0x80, 0xffff, 0x03, "a later column"
        skips   100, 0x66, 0xffff, 0x02, "column $66, after a WAIT for $60"
        skips   100, 0x68, 0xffff, 0x02, "column $68, after a WAIT for $60"
        skips   100, 0x6c, 0xffff, 0x03, "column $6C, after a WAIT for $60"
        skips   111, 0x10, 0xf0ff, 0x02, "the mask hides bits of the line"
        skips   100, 0xc0, 0xff7f, 0x02, "the mask hides bits of the column"
        list
        cskip   0, 0
        cwait   120, 0x20
        wake
        woke_in 120, "a WAIT is not passed over"
        list
        cskip   0, 0
        cwait   120, 0x20
        mark    0
        marked  0x01, "the MOVE after such a WAIT is not passed over"
        list
        cskip   0, 0
        cskip   255, 0
        mark    0
        marked  0x01, "a second SKIP decides anew"
        skips   0x80, 0x00, 0x80ff, 0x03, "the mask never hides the line's bit 7"
        list
        cwait   200, 0x20
        cskip   127, 0x20
        mark    0
        cskip   201, 0x20
        mark    1
        marked  0x02, "lines from 128 on"
        done

        .include "harness.inc"
        .include "blitter.inc"
        test    6, "area fill"
        begin_blits
| It runs leftwards, from word 0 to word -1.
        .macro  fills con1, right, left, words=2, rows=1
        bsr     new_blit
        move.l  #\left*0x10000+\right,source_a+START-2
        blit    0x09f0, \con1, \words, \rows
        .endm
        fills   0x000a, 0x2418, 0
        wrote   0, 0x3c18, "an inclusive fill keeps both edges"
        fills   0x0012, 0x2418, 0
        wrote   0, 0x1c08, "an exclusive fill loses the left edge"
        fills   0x000e, 0x2418, 0
        wrote   0, 0xe7ff, "inclusive, with the carry set"
        fills   0x0016, 0x2418, 0
        wrote   0, 0xe3f7, "exclusive, with the carry set"
        fills   0x000a, 0x0010, 0x0800
        wrote   0, 0xfff0, "a fill goes from one byte into the next"
        wrote   -1, 0x0fff, "a fill goes from one word into the next"
        fills   0x000a, 0x0010, 0x0800, 1, 2
        wrote   -1, 0xf800, "each row begins with the carry clear"
        fills   0x000e, 0x0010, 0x0800, 1, 2
        wrote   -1, 0x0fff, "with FCI each row begins with the carry set"
        bsr     new_blit
        blit    0x09f0, 0x000a, 4, 6
        canvas_sum 0x39b2, "inclusive, of noise"
        blit    0x09f0, 0x0012, 4, 6
        canvas_sum 0x3870, "exclusive, of noise"
        blit    0x3d3c, 0x0016, 4, 6
        canvas_sum 0x5ff5, "a fill comes after the shift and the logic function"
        done

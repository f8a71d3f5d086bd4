        .include "harness.inc"
        .include "blitter.inc"
        test    6, "the masks of A's first and last word"
        begin_blits
        .macro  masked con0, con1, words, rows
        bsr     new_blit
        set     BLTAFWM, 0x0ff3
        set     BLTALWM, 0xfc3f
        set     BLTADAT, 0xffff
        blit    \con0, \con1, \words, \rows
        .endm
        masked  0x01f0, 0, 3, 2
        wrote   0, 0x0ff3, "a row's first word"
        wrote   1, 0xffff, "a row's middle word"
        wrote   2, 0xfc3f, "a row's last word"
        wrote   3, 0x0ff3, "the next row's first word"
        wrote   5, 0xfc3f, "the next row's last word"
        masked  0x01f0, 0, 1, 2
        wrote   1, 0x0c33, "a row of one word has both masks"
        masked  0x41f0, 0, 2, 2
        wrote   1, 0x3fc3, "the masks act before the shift"
        masked  0x01f0, 2, 3, 1
        wrote   0, 0x0ff3, "descending, the first word is the rightmost"
        masked  0x09f0, 0, 3, 3
        canvas_sum 0xae1d, "words that A fetches"
        masked  0x0766, 0, 3, 3
        canvas_sum 0x677a, "B and C have no mask"
        masked  0x5fca, 0x5000, 3, 3
        canvas_sum 0xe76a, "a shape through its mask"
        done

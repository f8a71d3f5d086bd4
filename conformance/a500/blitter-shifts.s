        .include "harness.inc"
        .include "blitter.inc"
        test    7, "the Blitter's shifters"
        begin_blits
        .macro  two_words source
        bsr     new_blit
        move.l  #0x1234abcd,\source+START
        move.w  #0x5678,\source+START-2
        .endm
        two_words source_a
        blit    0x49f0, 0, 2, 1
        wrote   0, 0x0123, "A moves right, and zeros come in"
        wrote   1, 0x4abc, "what falls out comes into the next word"
        two_words source_a
        blit    0x49f0, 0, 1, 2
        wrote   1, 0x4abc, "what falls out comes into the next row"
        two_words source_b
        blit    0x05cc, 0xc000, 2, 1
        wrote   0, 0x0001, "B has a shift of its own"
        wrote   1, 0x234a, "B's second word"
        two_words source_a
        blit    0x49f0, 2, 2, 1
        wrote   0, 0x2340, "descending, A moves left"
        wrote   -1, 0x6781, "descending, A's second word"
        two_words source_b
        blit    0x05cc, 0x8002, 2, 1
        wrote   -1, 0x7812, "descending, B moves left"
        bsr     new_blit
        set     BLTCON1, 0x4000
        set     BLTBDAT, 0x1230
        blit    0x01cc, 0, 1, 1
        wrote   0, 0x0123, "BLTBDAT is shifted when it is written"
        bsr     new_blit
        .macro  every_shift con0, con1, register, value, text
        moveq   #0,d4
1:      set     BLTCON0, \con0
        set     BLTCON1, \con1
        move.w  #\con0,d0
        .if     \register==BLTCON1
        move.w  #\con1,d0
        .endif
        or.w    d4,d0
        move.w  d0,\register(a5)
        go      3, 2
        bsr     sum_canvas
        bsr     new_blit
        add.w   #0x1000,d4
        bne.s   1b
        gathered
        .endm
        every_shift 0x0d3c, 0, BLTCON0, 0xfb3d, "A by 0 to 15"
        every_shift 0x0d3c, 0, BLTCON1, 0x0a43, "B by 0 to 15"
        every_shift 0x0d3c, 2, BLTCON0, 0x37f2, "A by 0 to 15, descending"
        every_shift 0x0d3c, 2, BLTCON1, 0x71eb, "B by 0 to 15, descending"
        .macro  twice con0, con1, value, text
        bsr     new_blit
        move.l  #0xffff0000,source_a+START
        move.l  #0xffff0000,source_b+START
        blit    \con0, \con1, 1, 1
        go      1, 1
        wrote   1
        .endm
        twice   0x49f0, 0, 0x0000, "nothing of A is left over for the next blit"
        twice   0x05cc, 0x4000, 0x0000, "nothing of B is left over for the next blit"
        done

| Blits from three sources of noise into a canvas. Each is 64 words long, and the pointers start at
| its word 24, so a blit may run either way.

        START = 48

| Sets every register to do nothing special, and the canvas to $5a5a.
new_blit:
        bsr     wait_blit
        set     DMACON, 0x8240
        lea     source_a,a0
        move.w  #0x1234,d0
        move.w  #3*64-1,d1
        tst.w   (a0)
        bne.s   2f
1:      mulu    #25173,d0
        add.w   #13849,d0
        move.w  d0,d2
        ror.w   #5,d2
        move.w  d2,(a0)+
        dbra    d1,1b
2:      lea     canvas,a0
        move.l  #0x5a5a5a5a,d0
        moveq   #7,d1
1:      .rept   4
        move.l  d0,(a0)+
        .endr
        dbra    d1,1b
        set     BLTCON0, 0
        set     BLTCON1, 0
        point   BLTAFWM, -1
        point   BLTCMOD, 0
        point   BLTAMOD, 0
        point   BLTCDAT, 0
        set     BLTADAT, 0
        point   BLTAPT, source_a+START
        point   BLTBPT, source_b+START
        point   BLTCPT, source_c+START
        point   BLTDPT, canvas+START
        rts

| Adds the canvas to the checksum in d6.
sum_canvas:
        lea     canvas,a0
        moveq   #15,d1
1:      .rept   2
        add.l   (a0)+,d6
        rol.l   #5,d6
        .endr
        dbra    d1,1b
        rts

keep_sum:
        move.l  d6,d0
        swap    d0
        add.w   d6,d0
        moveq   #0,d6
        bra     keep

        .macro  go words, rows
        set     BLTSIZE, ((\rows&1023)*64)+(\words&63)
        bsr     wait_blit
        .endm
        .macro  blit con0, con1, words, rows
        set     BLTCON0, \con0
        set     BLTCON1, \con1
        go      \words, \rows
        .endm
| The answer is a checksum of the canvas. The next blit begins anew.
        .macro  canvas_sum value, text
        bsr     sum_canvas
        bsr     keep_sum
        bsr     new_blit
        .endm
| The answer is the checksum that sum_canvas has gathered.
        .macro  gathered value, text
        bsr     keep_sum
        bsr     new_blit
        .endm
| The answer is a word of the canvas, counted from where the blit began.
        .macro  wrote index, value, text
        move.w  canvas+START+2*\index,d0
        bsr     keep
        .endm
        .macro  begin_blits
        moveq   #0,d6
        bsr     new_blit
        .endm

        .bss
source_a:
        .skip   128
source_b:
        .skip   128
source_c:
        .skip   128
canvas: .skip   128
        .text

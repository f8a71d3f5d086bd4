        .include "harness.inc"
        .include "blitter.inc"
        test    7, "the Blitter's logic function and its channels"
        begin_blits
| With these sources, each byte of the result is the function's own number.
        move.w  #0xf0f0,source_a+START
        move.w  #0xcccc,source_b+START
        move.w  #0xaaaa,source_c+START
        moveq   #0,d5
        moveq   #-1,d3
        move.w  #255,d4
1:      point   BLTAPT, source_a+START
        point   BLTBPT, source_b+START
        point   BLTCPT, source_c+START
        point   BLTDPT, canvas+START
        move.w  #0x0f00,d0
        move.b  d4,d0
        move.w  d0,BLTCON0(a5)
        go      1, 1
        cmp.b   canvas+START,d4
        bne.s   2f
        cmp.b   canvas+START+1,d4
        beq.s   3f
2:      addq.w  #1,d5
        move.w  d4,d3
3:      dbra    d4,1b
        move.w  d5,d0
        expect  0, "how many of the 256 functions are wrong"
        move.w  d3,d0
        expect  0xffff, "the lowest function that is wrong"
        bsr     new_blit
| A xor B xor C, where a channel that is off gives its data register.
        .macro  channels use, value, text
        set     BLTADAT, 0x1234
        set     BLTBDAT, 0x8421
        set     BLTCDAT, 0x0ff0
        blit    \use*256+0x96, 0, 3, 2
        canvas_sum
        .endm
        channels 0x1, 0xf516, "channel D alone"
        channels 0x3, 0x137c, "channels C and D"
        channels 0x5, 0x5d55, "channels B and D"
        channels 0x7, 0xc114, "channels B, C and D"
        channels 0x9, 0xab41, "channels A and D"
        channels 0xb, 0xf3b4, "channels A, C and D"
        channels 0xd, 0x8cdc, "channels A, B and D"
        channels 0xf, 0x6bbc, "all four channels"
        blit    0x0eff, 0, 3, 2
        wrote   0, 0x5a5a, "without D nothing is written"
        done

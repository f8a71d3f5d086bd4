        .include "harness.inc"
        .include "blitter.inc"
        test    7, "the Blitter's busy and zero flags, and its interrupt"
        begin_blits
        blit    0x0100, 0, 2, 2
        expect_bits DMACONR, 0x6000, 0x2000, "BZERO after a blit of zeros"
        .macro  one_bit index, bits, con0, value, text
        bsr     new_blit
        clr.l   source_a+START
        clr.l   source_a+START+4
        move.w  #\bits,source_a+START+2*\index
        blit    \con0, 0, 2, 2
        expect_bits DMACONR, 0x6000
        .endm
        one_bit 0, 0x8000, 0x09f0, 0x0000, "one bit in the first word clears BZERO"
        one_bit 3, 0x0001, 0x09f0, 0x0000, "one bit in the last word clears BZERO"
        one_bit 1, 0x0100, 0x08f0, 0x0000, "a blit without D clears BZERO"
        one_bit 1, 0x0000, 0x08f0, 0x2000, "each blit begins with BZERO set"
        one_bit 1, 0x0100, 0x0900, 0x2000, "BZERO is of the result, not the source"
        bsr     new_blit
        set     INTREQ, 0x7fff
        set     BLTCON0, 0x01ff
        set     BLTDMOD, -16
        set     BLTSIZE, 200*64+8
        move.w  DMACONR(a5),d0
        expect_bits DMACONR, 0x4000, 0x4000, "BBUSY during a blit"
        expect_bits INTREQR, 0x0040, 0x0000, "no interrupt is requested during a blit"
        bsr     wait_blit
        expect_bits INTREQR, 0x0040, 0x0040, "an interrupt is requested at a blit's end"
        bsr     new_blit
        set     DMACON, 0x0040
        set     BLTCON0, 0x01ff
        set     BLTSIZE, 1*64+2
        line    20
        line    30
        wrote   0, 0x5a5a, "a blit waits while its DMA is off"
        set     DMACON, 0x8040
        line    40
        wrote   1, 0xffff, "a blit is made when its DMA comes on"
        done

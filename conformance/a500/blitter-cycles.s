        .include "harness.inc"
        .include "blitter.inc"
        .include "copper.inc"
        test    56, "the colour clocks that eight more words take the Blitter"
        begin_blits
        set     COPCON, 2
        .macro  timed con0, con1, size
        bsr     new_blit
        point   BLTCON0, \con0*0x10000+\con1
        move.w  #\size,size
        bsr     time_blit
        .endm
        .macro  takes con0, con1, value, text
        timed   \con0, \con1, (1*64+4)
        move.w  d0,d5
        timed   \con0, \con1, (1*64+12)
        sub.w   d5,d0
        bsr     keep
        .endm
        takes   0x01ff, 0x00, 16, "D: two for each"
        takes   0x09f0, 0x00, 16, "A and D: two"
        takes   0x05cc, 0x00, 24, "B and D: three"
        takes   0x03aa, 0x00, 24, "C and D: three"
        takes   0x0dfc, 0x00, 24, "A, B and D: three"
        takes   0x0bfa, 0x00, 24, "A, C and D: three"
        takes   0x07ee, 0x00, 32, "B, C and D: four"
        takes   0x0fca, 0x00, 32, "all four channels: four"
        takes   0x0aa0, 0x00, 16, "A and C: two"
        takes   0x08f0, 0x00, 16, "A: two"
        takes   0x02aa, 0x00, 16, "C: two"
        takes   0x04cc, 0x00, 24, "B: three"
        takes   0x0cc0, 0x00, 24, "A and B: three"
        takes   0x0688, 0x00, 24, "B and C: three"
        takes   0x0e80, 0x00, 24, "A, B and C: three"
        takes   0x01ff, 0x0a, 24, "D with a fill: three"
        takes   0x0dfc, 0x0a, 32, "A, B and D with a fill: four"
        takes   0x0bfa, 0x0a, 24, "A, C and D with a fill: three"
        takes   0x09f0, 0x0a, 24, "A and D with a fill: three"
        timed   0x0bca, 0x01, (4*64+2)
        move.w  d0,d5
        timed   0x0bca, 0x01, (12*64+2)
        sub.w   d5,d0
        expect  32, "a line: four for each pixel"
        timed   0x09f0, 0x00, (1*64+4)
        and.w   #0xff,d0
        expect  0x59, "the column in which the Copper wakes the CPU after a copy of four words"
        .macro  contend dmacon, value, text
        bsr     new_blit
        set     DMACON, \dmacon
        set     BLTCON0, 0x09f0
        line    100
        set     BLTSIZE, 1*64+36
        .rept   6
        nop
        .endr
        expect_bits DMACONR, 0x4000
        .endm
        contend 0x0400, 0x4000, "BBUSY after six NOPs: a copy lets the CPU in"
        contend 0x8400, 0x0000, "BBUSY after six NOPs: with BLTPRI a copy holds the CPU"
        bsr     new_blit
        set     DMACON, 0x0400
        set     BLTCON0, 0x09f0
        list
        cwait   50, 0x20
        cmove   BLTSIZE, 1*64+4
        end_list
        bsr     start_list
        move.w  #0x0040,d2
        bsr     sleep
        and.w   #0xff,d0
        expect  0x54, "the column in which the CPU answers the interrupt of such a copy"
        done

time_blit:
        list
        cwait   50, 0x20
        .word   BLTSIZE
size:   .word   0
        cwait   0, 0, 0x0000
        wake
        end_list
        bra     run_list

        .include "harness.inc"
        .include "video.inc"
        .include "copper.inc"
        test    13, "the bus cycles that bitplanes take from the CPU"
        bsr     new_scene
| The colour clocks of 12 NOPs, and the read after them, from the left of a line of the window.
        .macro  nops bplcon0, value, text
        set     BPLCON0, \bplcon0
        bsr     time_nops
        bsr     keep
        .endm
        nops    0x0200, 30, "colour clocks for 12 NOPs and a read, with no planes"
        nops    0x4200, 30, "colour clocks with four planes"
        nops    0x5200, 40, "colour clocks with five planes"
        nops    0x6200, 60, "colour clocks with six planes"
        nops    0xa200, 30, "colour clocks with two planes in high resolution"
        nops    0xb200, 60, "colour clocks with three planes in high resolution"
        set     BPLCON0, 0xc200
        bsr     time_nops
        cmp.w   #(TOP+2)*256+0xd0,d1
        scc     d0
        and.w   #1,d0
        expect  1, "four planes in high resolution hold the CPU to the line's end"
        done

time_nops:
        list
        cwait   TOP+2, 0x18
        wake
        end_list
        point   BPL1PT, planes
        set     DMACON, 0x8100
        bsr     start_list
        move.l  #1f,0x6c
        set     INTREQ, 0x7fff
        set     INTENA, 0xc030
        stop    #0x2000
1:      move.w  VHPOSR(a5),d1
        .rept   12
        nop
        .endr
        move.w  VHPOSR(a5),d0
        sub.w   d1,d0
        addq.l  #6,sp
        bra     quiet

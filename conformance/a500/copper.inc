| Copper lists are written in place, between `list` and one of the macros that run it.

        .macro  cmove register, value
        .word   \register, \value
        .endm
        .macro  cwait line, column, mask=0xfffe
        .word   (\line)*256+\column+1, \mask
        .endm
        .macro  cskip line, column, mask=0xffff
        .word   (\line)*256+\column+1, \mask
        .endm
| Sets a bit of ADKCON, where the CPU can see it.
        .macro  mark bit
        cmove   ADKCON, 0x8000+(1<<\bit)
        .endm
        .macro  wake
        cmove   INTREQ, 0x8010
        .endm
        .macro  list
        bra     9f
8:
        .endm
        .macro  end_list
        .long   0xfffffffe
9:      point   COP1LC, 8b
        .endm

| The answer is the marks that the list sets in a frame.
        .macro  marked value, text
        end_list
        bsr     run_list
        expect_bits ADKCONR, 0xff
        .endm
| The answer is the colour clocks by which it wakes the CPU later than the list before `woke_first`.
        .macro  later value, text
        end_list
        bsr     run_list
        sub.w   first_waking,d0
        bsr     keep
        .endm
        .macro  woke_first
        end_list
        bsr     run_list
        move.w  d0,first_waking
        .endm
| The answer is the line in which it wakes the CPU, or $ffff.
        .macro  woke_in value, text
        end_list
        bsr     run_list
        move.w  d1,d0
        bsr     keep
        .endm

start_list:
        line    4
        set     ADKCON, 0x7fff
        set     COPJMP1, 0
        set     DMACON, 0x8280
        rts

run_list:
        bsr.s   start_list
await_copper:
        move.w  #0x0010,d2
| Sleeps until the interrupt in d2 comes, or the frame ends. Gives VHPOSR at that moment in d0, and
| in d1 the whole line, or $ffff if the Copper has not called.
sleep:  move.l  #1f,0x6c
        set     INTREQ, 0x7fff
        or.w    #0xc020,d2
        move.w  d2,INTENA(a5)
        stop    #0x2000
1:      move.w  VHPOSR(a5),d0
        set     DMACON, 0x0080
        move.l  VPOSR(a5),d1
        lsr.l   #8,d1
        and.w   #0x1ff,d1
        btst    #4,INTREQR+1(a5)
        bne.s   1f
        moveq   #-1,d1
1:      set     INTENA, 0x7fff
        move.w  #0x2700,sr
        addq.l  #6,sp
        rts

first_waking:
        .word   0

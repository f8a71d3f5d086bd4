| A blit whose result is zero, a software interrupt, and a loop of one instruction.
start:  lea     0xdff000,a5
        move.w  #0x7fff,0x9a(a5)
        move.w  #0x7fff,0x9c(a5)
        move.w  #0x7fff,0x96(a5)
        move.l  #irq,0x64
        move.w  #0x8240,0x96(a5)
        move.l  #0x0cc00000,0x40(a5)
        move.l  #-1,0x44(a5)
        move.l  #left,0x50(a5)
        move.l  #right,0x4c(a5)
        move.w  #64+2,0x58(a5)
        moveq   #9,d1
spin:   dbra    d1,spin
        bsr.s   collide
        move.w  #0xc004,0x9a(a5)
        move.w  #0x8004,0x9c(a5)
        lea     ticks(pc),a0
wait:   tst.w   (a0)
        beq.s   wait
        moveq   #0,d2
done:   bra.s   done

collide:
        move.w  2(a5),d0
        btst    #13,d0
        seq     (hit).l
        rts

irq:    movem.l d0/a0,-(sp)
        addq.w  #1,(ticks).l
        move.w  #4,0x9c(a5)
        movem.l (sp)+,d0/a0
        rte

left:   .long   0xf0f0f0f0
right:  .long   0x0f0f0f0f
ticks:  .word   0
hit:    .word   0

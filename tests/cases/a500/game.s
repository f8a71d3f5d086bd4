| A player (sprite 0) walks right, one pixel a frame, through a wall and then through an enemy (sprite 3).
| Each frame it logs CLXDAT, and the Blitter's zero flag for its mask against a ledge. --defsym NAME=1 selects a change.
        FRAMES = 100
start:  lea     0xdff000,a5
        move.w  #0x7fff,0x9a(a5)
        move.w  #0x7fff,0x96(a5)
        move.l  #irq,0x6c
        lea     copper(pc),a0
        lea     pointers(pc),a1
        moveq   #8,d0
1:      move.w  (a1)+,2(a0)
        move.w  (a1)+,6(a0)
        addq.l  #8,a0
        dbra    d0,1b
        move.b  #0xff,(plane+60*40+10).l
        move.l  #copper,0x80(a5)
        bsr     next_frame
        move.w  d0,0x88(a5)
        move.w  #0x83e0,0x96(a5)
        bsr     next_frame
        bsr     next_frame
        move.w  0xe(a5),d0
.ifdef CLXCON
        move.w  #0x0041,0x98(a5)        | sprite 3 no longer takes part
.else
        move.w  #0x2041,0x98(a5)
.endif
        move.w  #0x7fff,0x9c(a5)
        move.w  #0xc020,0x9a(a5)
        moveq   #0,d7
loop:   move.w  d7,d0
        add.w   #170,d0
        lsr.w   #1,d0
        move.b  d0,(player+1).l
        moveq   #1,d0
        and.w   d7,d0
        move.b  d0,(player+3).l
        bsr     next_frame
        bsr     collide
        addq.w  #1,d7
        cmp.w   #FRAMES,d7
        bne     loop
hold:   bra     hold

.ifdef MOVED
        .space  346
.endif
next_frame:
        move.w  #200,d2
        bsr     1f
        move.w  #303,d2
1:      move.l  4(a5),d1
        lsr.l   #8,d1
        and.w   #511,d1
        cmp.w   d2,d1
        bne     1b
        rts

collide:
        move.w  d7,d1
        add.w   d1,d1
        lea     log_clxdat(pc),a0
.ifdef MOVED
        nop
.endif
read_clxdat:
        move.w  0xe(a5),d0
        move.w  d0,(a0,d1.w)
        btst    #9,d0
.ifdef MOVED
        bne     1f
        jmp     (2f).l
.else
        beq     2f
.endif
1:      addq.w  #1,(hits).l
2:      move.w  d7,d0                   | the mask, shifted right by frame / 8, AND the ledge; no destination
        lsr.w   #3,d0
        ror.w   #4,d0
        or.w    #0x0cc0,d0
        move.w  d0,0x40(a5)
        move.w  #0,0x42(a5)
        move.l  #-1,0x44(a5)
        move.w  #0,0x62(a5)
        move.w  #0,0x64(a5)
        move.l  #stencil,0x50(a5)
        move.l  #ledge,0x4c(a5)
        move.w  #4*64+2,0x58(a5)
        tst.w   2(a5)
3:      btst    #6,2(a5)
        bne     3b
read_dmaconr:
        move.w  2(a5),d0
        lea     log_dmaconr(pc),a0
        move.w  d0,(a0,d1.w)
        btst    #13,d0
        bne     4f
        addq.w  #1,(landings).l
4:      rts

irq:    move.l  d0,-(sp)
.ifdef MOVED
        nop
        nop
.endif
        addq.w  #1,(ticks).l
        move.w  #0x20,(0xdff09c).l
        move.w  #0x20,(0xdff09c).l
        move.l  (sp)+,d0
        rte

ticks:  .word   0
hits:   .word   0
landings: .word 0
log_clxdat: .space 2*FRAMES
log_dmaconr: .space 2*FRAMES
pointers: .long plane,player,none,none,enemy,none,none,none,none
copper: .word   0xe0,0,0xe2,0
        .irp    n,0,1,2,3,4,5,6,7
        .word   0x120+4*\n,0,0x122+4*\n,0
        .endr
        .word   0x8e,0x2c81,0x90,0x2cc1,0x92,0x38,0x94,0xd0,0x100,0x1200,0x102,0,0x104,0x24,0x108,0,0x10a,0
        .word   0x180,0x012,0x182,0xfff,0x1a2,0x0f0,0x1aa,0xf00,0xffff,0xfffe
none:   .long   0,0
player: .word   0x6455,0x6c00
        .fill   8,4,0xff000000
        .long   0
enemy:  .word   0x647d,0x6c00
        .fill   8,4,0xff000000
        .long   0
.ifdef MASK
stencil: .long  0xf0000000,0xf8000000,0xf8000000,0xf0000000
.else
stencil: .long  0xf0000000,0xfc000000,0xf8000000,0xf0000000
.endif
ledge:  .fill   4,4,0x000fffff
plane:  .space  10240

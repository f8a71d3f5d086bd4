| Pairs of builds for the aligned diff. Each section is assembled after this prelude, with B = 0 and
| B = 1. Its heading gives the verdict, or the first finding: its kind, label and occurrence.
start:  lea     0xdff000,a5
        move.w  #0x7fff,0x9a(a5)
        move.w  #0x7fff,0x96(a5)
        bra.w   main
        .space  2 + B * 90
        .macro  show list
        move.l  #\list,0x80(a5)
        move.w  d0,0x88(a5)
        move.w  #0x83c0,0x96(a5)
        .endm
frame:  move.l  4(a5),d1
        and.l   #0x1ff00,d1
        cmp.l   #0x12000,d1
        bne.s   frame
1:      cmp.b   #0x21,6(a5)
        bne.s   1b
        rts
|== PointersInHalves: equivalent
main:   move.l  #0x50000 + B * 0x12340,d0
        move.w  d0,list+6
        swap    d0
        move.w  d0,list+2
        show    list
        lea     0x50000 + B * 0x12340,a0
        move.l  a0,kept
        move.w  #0xf0f0,80(a0)
hold:   bra.s   hold
kept:   .long   0
list:   .word   0xe0,0,0xe2,0,0x8e,0x2c81,0x90,0x2cc1,0x92,0x38,0x94,0xd0,0x100,0x1200,0xffff,0xfffe
|== CopperMovesCopiedInAnotherOrder: equivalent
main:   lea     moves,a0
        move.l  (a0)+,list
        move.l  (a0)+,list+4
        show    list
hold:   bra.s   hold
moves:  .word   0x182 + B * 2,0x111 + B * 0x111,0x184 - B * 2,0x222 - B * 0x111
list:   .word   0,0,0,0,0xffff,0xfffe
|== PointerToAnotherThing: write main 1
main:   move.l  #first + B * 16,kept
hold:   bra.s   hold
kept:   .long   0
first:  .ascii  "the first sprite"
        .ascii  "AND ANOTHER ONE."
|== QuickConstantBeforeAnAddress: write main 1
main:   addq.l  #1 + B,count
hold:   bra.s   hold
count:  .long   0
|== CopperValue: write here 1
main:   show    list
hold:   bra.s   hold
list:   .word   0x180,0x111,0x4007,0xfffe
here:   .word   0x180,0x222 + B,0x5007,0xfffe,0x180,0x333,0xffff,0xfffe
|== MissingCopperMove: write here 1
main:   show    list
hold:   bra.s   hold
list:   .word   0x180,0x111,0x4007,0xfffe
        .if     B == 0
here:   .word   0x180,0x222
        .endif
        .word   0x5007,0xfffe,0x180,0x333,0x182,0x444,0xffff,0xfffe
|== LongStoreOrTwoWords: equivalent
main:   bsr     frame
        addq.w  #1,d2
        .if     B
        move.w  #0x123,0x180(a5)
        move.w  #0x456,0x182(a5)
        .else
        move.l  #0x1230456,0x180(a5)
        .endif
        move.w  d2,0x180(a5)
        bra.s   main
|== OtherSavedRegisters: equivalent
main:   lea     data(pc),a2
        bsr     frame
        bsr     work
        move.l  a2,kept
        move.w  (a2),0x180(a5)
        bra.s   main
        .if     B
work:   movem.l d4-d6/a2-a3,-(sp)
        lea     data(pc),a3
        moveq   #3,d6
1:      addq.w  #1,(a3)+
        dbra    d6,1b
        movem.l (sp)+,d4-d6/a2-a3
        .else
work:   movem.l d2/a2,-(sp)
        lea     data(pc),a2
        moveq   #3,d2
1:      addq.w  #1,(a2)+
        dbra    d2,1b
        movem.l (sp)+,d2/a2
        .endif
        rts
kept:   .long   0
data:   .word   1,2,3,4
|== UnrolledWithHalfTheCount: equivalent
main:   lea     from(pc),a0
        lea     to(pc),a1
        moveq   #8 / (1 + B) - 1,d0
1:      .rept   1 + B
        move.w  (a0)+,(a1)+
        .endr
        dbra    d0,1b
        move.w  to+14,0x180(a5)
        bsr     frame
        bra.s   main
from:   .word   1,2,3,4,5,6,7,8
to:     .space  16
|== ClearsByLongWords: equivalent
main:   lea     to(pc),a1
        .if     B
        moveq   #3,d0
1:      clr.l   (a1)+
        .else
        moveq   #7,d0
1:      clr.w   (a1)+
        .endif
        dbra    d0,1b
        move.w  to+14,0x180(a5)
hold:   bra.s   hold
to:     .word   1,2,3,4,5,6,7,8
|== TableOfOffsets: equivalent
main:   moveq   #2,d2
1:      move.w  table(pc,d2.w),d0
        jsr     table(pc,d0.w)
        subq.w  #2,d2
        bpl.s   1b
        bsr     frame
        bra.s   main
table:  .word   one-table,two-table
        .space  2 + B * 20
one:    move.w  #1,0x180(a5)
        rts
two:    move.w  #2,0x182(a5)
        rts
|== EndPointerOffByOne: comparison here 4
main:   lea     data(pc),a0
        moveq   #0,d0
1:      add.w   (a0)+,d0
here:   cmpa.l  #data + 8 + B * 2,a0
        bne.s   1b
        move.w  d0,0x180(a5)
hold:   bra.s   hold
data:   .word   1,2,3,4,5
|== Signedness: comparison here 3
main:   moveq   #1,d0
here:   cmp.w   #5,d0
        .if     B
        bcc.s   2f
        .else
        bge.s   2f
        .endif
        addq.w  #1,below
2:      subq.w  #1,d0
        cmp.w   #-4,d0
        bne.s   here
hold:   bra.s   hold
below:  .word   0
|== BlitterWaitIsNoLatchRead: equivalent
main:   move.w  #0x8240,0x96(a5)
2:      move.l  #0x09f00000,0x40(a5)
        move.l  #-1,0x44(a5)
        move.l  #0,0x64(a5)
        move.l  #source,0x50(a5)
        move.l  #0x60000,0x54(a5)
        move.w  #64 * 20 + 4,0x58(a5)
1:      .rept   B * 3
        nop
        .endr
        move.w  2(a5),d0
        btst    #14,d0
        bne.s   1b
        bsr     frame
        bra.s   2b
source: .space  100
        .fill   30,2,0x1234
|== BlitOfOtherData: write here 1
main:   move.w  #0x8240,0x96(a5)
        move.l  #0x09f00000,0x40(a5)
        move.l  #-1,0x44(a5)
        move.l  #source,0x50(a5)
        move.l  #0x60000,0x54(a5)
here:   move.w  #64 + 2,0x58(a5)
hold:   bra.s   hold
source: .word   0x1234,0x5678 + B
|== ExceptionInOneRun: flow - 0
main:   bsr     frame
        lea     data + B(pc),a0
        move.w  (a0),d0
        addq.w  #1,d2
        bra.s   main
data:   .word   1,1

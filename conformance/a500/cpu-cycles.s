        .include "harness.inc"
        test    6, "the clocks of the 68000's instructions, with no DMA"
| The beam is the clock. The code runs between the memory refreshes of two lines.
        .macro  takes code, value, text
        bsr     prepare
        move.w  VHPOSR(a5),d4
        \code
        move.w  VHPOSR(a5),d5
        bsr     keep_clocks
        .endm
        takes   "nop", 4, "nop"
        takes   "moveq #1,d0", 4, "moveq #1,d0"
        takes   "move.w (a0),d0", 8, "move.w (a0),d0"
        takes   "move.l (a0)+,d0", 12, "move.l (a0)+,d0"
        takes   "move.w -(a0),d0", 10, "move.w -(a0),d0"
        takes   "move.w d0,-(a0)", 8, "move.w d0,-(a0)"
        takes   "move.w 2(a0),d0", 12, "move.w 2(a0),d0"
        takes   "move.w 2(a0,d1.w),d0", 14, "move.w 2(a0,d1.w),d0"
        takes   "move.l (a0),4(a0)", 24, "move.l (a0),4(a0)"
        takes   "move.w scratch,d0", 16, "move.w scratch,d0"
        takes   "lea 2(a0,d1.w),a0", 12, "lea 2(a0,d1.w),a0"
        takes   "add.l d1,d0", 8, "add.l d1,d0"
        takes   "add.l (a0),d0", 14, "add.l (a0),d0"
        takes   "add.w d0,(a0)", 12, "add.w d0,(a0)"
        takes   "addq.w #1,a0", 8, "addq.w #1,a0"
        takes   "addi.l #1,d0", 16, "addi.l #1,d0"
        takes   "cmp.l d1,d0", 6, "cmp.l d1,d0"
        takes   "clr.l d0", 6, "clr.l d0"
        takes   "clr.w (a0)", 12, "clr.w (a0)"
        takes   "lsl.w #5,d0", 16, "lsl.w #5,d0"
        takes   "lsl.l d1,d0", 16, "lsl.l d1,d0"
        takes   "btst d1,d0", 6, "btst d1,d0"
        takes   "exg d0,d1", 6, "exg d0,d1"
        takes   "mulu #0x5555,d0", 58, "mulu #0x5555,d0"
        takes   "muls #0x00ff,d0", 46, "muls #0x00ff,d0"
        takes   "abcd d1,d0", 6, "abcd d1,d0"
        takes   "movem.l d0-d3,(a0)", 40, "movem.l d0-d3,(a0)"
        takes   "movem.w (a0),d0-d2", 24, "movem.w (a0),d0-d2"
        takes   "bra.s .+4; nop", 10, "bra.s .+4; nop"
        takes   "bra.w .+4", 10, "bra.w .+4"
        takes   "moveq #1,d0; beq.s .+4; nop", 16, "moveq #1,d0; beq.s .+4; nop"
        takes   "moveq #0,d0; dbra d0,.+4", 18, "moveq #0,d0; dbra d0,.+4"
        takes   "dbra d1,.+4", 10, "dbra d1,.+4"
        takes   "bsr return", 34, "bsr and rts"
        takes   "jsr return(pc)", 34, "jsr and rts"
        takes   "pea (a0); addq.l #4,sp", 20, "pea (a0); addq.l #4,sp"
        takes   "link a1,#0; unlk a1", 28, "link a1,#0; unlk a1"
        done

prepare:
        lea     scratch+2,a0
        moveq   #4,d1
1:      move.b  VHPOSR+1(a5),d4
        sub.b   #0x10,d4
        cmp.b   #0x30,d4
        bcc.s   1b
return: rts

keep_clocks:
        moveq   #0,d0
        move.b  d5,d0
        sub.b   d4,d0
        add.w   d0,d0
        sub.w   #12,d0
        bra     keep

        .bss
scratch:
        .skip   32

        .include "harness.inc"
        test    5, "the 68000's exceptions"
        lea     0x0c,a0
        lea     handlers(pc),a1
        moveq   #47-3,d0
1:      move.l  a1,(a0)+
        addq.l  #6,a1
        dbra    d0,1b
| The answer's upper byte is the vector's number, and its lower how far the pushed address lies
| past the code's first instruction.
        .macro  raises code, value, text
        lea     2f(pc),a3
        lea     1f(pc),a2
        move.l  sp,a4
        moveq   #0,d0
        moveq   #-1,d1
1:      \code
2:      move.w  #0x2700,sr
        move.l  a4,sp
        bsr     keep
        .endm
        raises  "illegal", 0x0400, "illegal"
        raises  "divu d0,d1", 0x0502, "a division by zero"
        raises  "chk #5,d1", 0x0604, "chk"
        raises  "move.w #2,ccr; trapv", 0x0706, "trapv"
        raises  "trapv", 0x0000, "not with V clear"
        raises  "move.w #0x0700,sr; stop #0", 0x0804, "a privileged instruction in user mode"
        raises  "move.w #0xa700,sr; nop; nop", 0x0906, "the trace bit"
        raises  ".word 0xa000", 0x0a00, "line A"
        raises  ".word 0xf000", 0x0b00, "line F"
        raises  "trap #15", 0x2f02, "trap #15"
        lea     1f(pc),a3
        move.l  sp,a4
        moveq   #0,d0
        move.w  1(a4),d1
1:      move.l  a4,d1
        sub.l   sp,d1
        move.l  a4,sp
        move.b  d1,d0
        expect  0x030e, "an odd address, which pushes 14 bytes"
        done

handlers:
        vector = 3
        .rept   47-3+1
        moveq   #vector,d0
        bra.w   1f
        vector = vector+1
        .endr
1:      lsl.w   #8,d0
        move.l  2(sp),d1
        sub.l   a2,d1
        move.b  d1,d0
        jmp     (a3)

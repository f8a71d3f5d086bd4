        .include "harness.inc"
        test    22, "Paula's interrupts: their levels, masks and order"
        lea     0x64,a0
        lea     handlers(pc),a1
        moveq   #5,d0
1:      move.l  a1,(a0)+
        addq.l  #4,a1
        dbra    d0,1b
| The answer has a digit for each level whose handler ran, the first leftmost.
        .macro  raises enabled, requested, mask, value, text
        set     INTENA, 0x7fff
        line    100
        set     INTREQ, 0x7fff
        set     INTENA, 0x8000+\enabled
        set     INTREQ, 0x8000+\requested
        moveq   #0,d0
        move.w  #0x2000+(\mask*256),sr
        bsr     linger
        move.w  #0x2700,sr
        bsr     keep
        .endm
        raises  0x7fff, 0x0001, 0, 0x0001, "the serial port's buffer is level 1"
        raises  0x7fff, 0x0002, 0, 0x0001, "the disk block is level 1"
        raises  0x7fff, 0x0004, 0, 0x0001, "the software's interrupt is level 1"
        raises  0x7fff, 0x0008, 0, 0x0002, "the ports are level 2"
        raises  0x7fff, 0x0010, 0, 0x0003, "the Copper is level 3"
        raises  0x7fff, 0x0020, 0, 0x0003, "the vertical blank is level 3"
        raises  0x7fff, 0x0040, 0, 0x0003, "the Blitter is level 3"
        raises  0x7fff, 0x0080, 0, 0x0004, "the first audio channel is level 4"
        raises  0x7fff, 0x0400, 0, 0x0004, "the last audio channel is level 4"
        raises  0x7fff, 0x0800, 0, 0x0005, "a serial byte is level 5"
        raises  0x7fff, 0x1000, 0, 0x0005, "the disk's sync word is level 5"
        raises  0x7fff, 0x2000, 0, 0x0006, "the external interrupt is level 6"
        raises  0x7fff, 0x2094, 0, 0x6431, "the highest level comes first"
        raises  0x7fff, 0x2094, 3, 0x0064, "the CPU's mask holds off its own level and those below"
        raises  0x5f7f, 0x2094, 0, 0x0031, "an interrupt that is not enabled does not come"
        raises  0x3fff, 0x2094, 0, 0x0000, "no interrupt comes without INTENA's bit 14"
        expect_bits INTREQR, 0xffff, 0x2094, "INTREQR shows requests that are not enabled"
        set     INTREQ, 0x0090
        expect_bits INTREQR, 0xffff, 0x2004, "a write to INTREQ without bit 15 clears"
        set     INTENA, 0x0f0f
        expect_bits INTENAR, 0xffff, 0x30f0, "a write to INTENA without bit 15 clears"
        set     DMACON, 0x84a0
        set     DMACON, 0x0020
        expect_bits DMACONR, 0x07ff, 0x0480, "a write to DMACON without bit 15 clears"
        done

linger: moveq   #4,d1
1:      dbra    d1,1b
        rts

handlers:
        .irp    level, 1, 2, 3, 4, 5, 6
        moveq   #\level,d2
        bra.s   1f
        .endr
        nop
1:      lsl.w   #4,d0
        or.w    d2,d0
        add.w   d2,d2
        move.w  sources-2(pc,d2.w),INTREQ(a5)
        moveq   #4,d2
1:      dbra    d2,1b
        rte
sources:
        .word   0x0007, 0x0008, 0x0070, 0x0780, 0x1800, 0x2000

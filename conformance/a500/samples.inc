| Runs instructions on pairs of operands, d0 and d1, and sums up both and the flags after each.

| `flags` are those that the instructions define.
        .macro  try code, flags=0x1f
        bra.s   2f
1:      \code
        rts
2:      lea     1b(pc),a2
        moveq   #\flags,d3
        bsr     run_samples
        .endm
        .macro  sums code, value, text
        try     "\code"
        .endm
        .macro  sums_with flags, code, value, text
        try     "\code", \flags
        .endm

run_samples:
        moveq   #0,d6
        lea     samples(pc),a3
        moveq   #(samples_end-samples)/10-1,d5
1:      movem.l (a3)+,d0-d1
        lea     scratch,a0
        move.w  (a3)+,ccr
        jsr     (a2)
        move.w  sr,d2
        and.l   d3,d2
        .irp    value, d0, d1, d2
        add.l   \value,d6
        rol.l   #5,d6
        .endr
        dbra    d5,1b
        move.l  d6,d0
        swap    d0
        add.w   d6,d0
        bra     keep

        .macro  sample first, second, flags
        .long   \first, \second
        .word   \flags
        .endm
samples:
        sample  0x00000000, 0x00000000, 0x04
        sample  0x00000001, 0xffffffff, 0x1f
        sample  0x00000001, 0x7fffffff, 0x00
        sample  0x80008080, 0x80008080, 0x10
        sample  0x00007f01, 0x0000017f, 0x0b
        sample  0xffffffff, 0x80000000, 0x14
        sample  0x12345608, 0x9abcdef0, 0x05
        sample  0x00000110, 0x00018001, 0x1a
        sample  0x0000ff20, 0xc0004041, 0x11
        sample  0x55550099, 0x00000099, 0x14
        sample  0x00000043, 0x00012328, 0x08
        sample  0x0000fff9, 0xffff8719, 0x02
samples_end:

        .bss
scratch:
        .skip   16
        .text

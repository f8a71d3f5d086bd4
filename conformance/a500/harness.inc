| What every Amiga test begins with: it takes the machine over, keeps the answers and reports them.
| It calls no library, and all of it lies in chip RAM. a5 is the custom chips.
| latchtrace reads a test's source for its lines that end in `VALUE, "TEXT"`. The first gives the
| frames that it needs and its title, and each other one an answer. docs/conform.md has the rules.

        DMACONR = 0x002; VPOSR   = 0x004; VHPOSR  = 0x006; JOY0DAT = 0x00a; JOY1DAT = 0x00c
        CLXDAT  = 0x00e; ADKCONR = 0x010; POTGOR  = 0x016; INTENAR = 0x01c; INTREQR = 0x01e
        COPCON  = 0x02e; POTGO   = 0x034; JOYTEST = 0x036
        BLTCON0 = 0x040; BLTCON1 = 0x042; BLTAFWM = 0x044; BLTALWM = 0x046; BLTCPT  = 0x048
        BLTBPT  = 0x04c; BLTAPT  = 0x050; BLTDPT  = 0x054; BLTSIZE = 0x058; BLTCMOD = 0x060
        BLTBMOD = 0x062; BLTAMOD = 0x064; BLTDMOD = 0x066; BLTCDAT = 0x070; BLTBDAT = 0x072
        BLTADAT = 0x074
        COP1LC  = 0x080; COP2LC  = 0x084; COPJMP1 = 0x088; COPJMP2 = 0x08a; DIWSTRT = 0x08e
        DIWSTOP = 0x090; DDFSTRT = 0x092; DDFSTOP = 0x094; DMACON  = 0x096; CLXCON  = 0x098
        INTENA  = 0x09a; INTREQ  = 0x09c; ADKCON  = 0x09e
        AUD0LC  = 0x0a0; AUD0LEN = 0x0a4; AUD0PER = 0x0a6; AUD0VOL = 0x0a8
        BPL1PT  = 0x0e0; BPLCON0 = 0x100; BPLCON1 = 0x102; BPLCON2 = 0x104; BPL1MOD = 0x108
        BPL2MOD = 0x10a; SPR0PT  = 0x120; SPR0POS = 0x140; SPR0CTL = 0x142; SPR0DATA = 0x144
        SPR0DATB = 0x146; COLOR00 = 0x180

        CIAA = 0xbfe001; CIAB = 0xbfd000
        PRA  = 0x000; PRB  = 0x100; DDRA = 0x200; DDRB = 0x300; TALO = 0x400; TAHI = 0x500
        TBLO = 0x600; TBHI = 0x700; TODLO = 0x800; TODMID = 0x900; TODHI = 0xa00
        ICR  = 0xd00; CRA  = 0xe00; CRB  = 0xf00

        .macro  test frames, title
run_test:
        .endm
| The answer is the word in d0.
        .macro  expect value, text
        bsr     keep
        .endm
| The answer is the byte at an address.
        .macro  expect_byte address, value, text
        moveq   #0,d0
        move.b  \address,d0
        bsr     keep
        .endm
| The answer is some bits of a custom register.
        .macro  expect_bits register, bits, value, text
        move.w  \register(a5),d0
        and.w   #\bits,d0
        bsr     keep
        .endm
        .macro  set register, value
        move.w  #\value,\register(a5)
        .endm
        .macro  point register, address
        move.l  #\address,\register(a5)
        .endm
| Until the beam is in this line of the upper 256.
        .macro  line number
        move.w  #\number,d7
        bsr     wait_line
        .endm
        .macro  done
        bra     finish
        .endm

        .text
        lea     0xdff000,a5
        set     INTENA, 0x7fff
        move.l  #1f,0x80                | into supervisor mode
        trap    #0
1:      move.w  #0x2700,sr
        lea     stack,sp
        bsr     wait_blit
        bsr     quiet
        lea     1f(pc),a6
        bra.s   report
1:      line    250
        bra     run_test

finish: bsr     quiet
        lea     report(pc),a6

| Five jumps of these lengths announce the report. Then each bit of the answers passes through d0,
| and takes the program to one of two places. An empty one shows that the test has begun, and the
| last is repeated, for logs that hold only the end.
        .macro  hop length
        bra.s   .+\length
        .skip   \length-2
        .endm
report: hop     6
        hop     14
        hop     4
        hop     10
        hop     8
1:      moveq   #0,d2
2:      cmp.w   used(pc),d2
        beq.s   5f
        lea     answers(pc),a0
        move.w  (a0,d2.w),d0
        moveq   #15,d1
3:      add.w   d0,d0
        bcs.s   4f
        nop
        .org    1b+24
        bra.s   6f
        .org    1b+28
4:      bra.s   6f
        .org    1b+32
5:      jmp     (a6)
6:      dbra    d1,3b
        addq.w  #2,d2
        bra.s   2b

keep:   movem.l d1/a0,-(sp)
        lea     answers(pc),a0
        move.w  used(pc),d1
        move.w  d0,(a0,d1.w)
        addq.w  #2,used
        movem.l (sp)+,d1/a0
        rts

| Stops all DMA, interrupts and timers.
quiet:  move.w  #0x2700,sr
        set     INTENA, 0x7fff
        set     DMACON, 0x7fff
        set     ADKCON, 0x7fff
        set     COPCON, 0
        set     BPLCON0, 0x0200
        .irp    cia, CIAA, CIAB
        move.b  #0x7f,\cia+ICR
        move.b  #0,\cia+CRA
        move.b  #0,\cia+CRB
        tst.b   \cia+ICR
        .endr
        set     INTREQ, 0x7fff
        rts

| The line is in d7. Two long shifts keep the log short.
wait_line:
        movem.l d0-d1,-(sp)
1:      moveq   #50,d1
        lsl.l   d1,d0
        lsl.l   d1,d0
        btst    #0,VPOSR+1(a5)
        bne.s   1b
        cmp.b   VHPOSR(a5),d7
        bne.s   1b
        btst    #0,VPOSR+1(a5)
        bne.s   1b
        movem.l (sp)+,d0-d1
        rts

| It gives up after about two frames.
wait_blit:
        movem.l d0-d2,-(sp)
        move.w  #1500,d0
        moveq   #63,d1
1:      lsl.l   d1,d2
        btst    #6,DMACONR(a5)
        dbeq    d0,1b
        movem.l (sp)+,d0-d2
        rts

used:   .word   0                       | bytes of answers
answers:
        .skip   2*128

        .bss
        .skip   512
stack:
        .text

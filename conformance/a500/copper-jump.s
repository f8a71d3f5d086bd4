        .include "harness.inc"
        .include "copper.inc"
        test    19, "the Copper's two lists"
        point   COP2LC, second
        list
        mark    0
        cmove   COPJMP2, 0
        mark    1
        marked  0x11, "COPJMP2 goes to the second list at once"
        list
        mark    0
        cmove   COP2LC, 0
        mark    1
        marked  0x03, "a write to COP2LC alone does not jump"
        point   COP2LC, second
        list
        cskip   60, 0
        mark    0
        cskip   60, 0
        cmove   COPJMP1, 0
        wake
        woke_in 60, "COPJMP1 makes a loop"
        list
        cwait   20, 0x20
        mark    2
        marked  0x04, "a list runs"
        set     ADKCON, 0x7fff
        set     DMACON, 0x8080
        line    100
        line    50
        expect_bits ADKCONR, 0xff, 0x04, "a list runs again in the next frame"
        set     ADKCON, 0x7fff
        point   COP1LC, other
        line    100
        expect_bits ADKCONR, 0xff, 0x00, "a write to COP1LC alone does nothing"
        line    50
        expect_bits ADKCONR, 0xff, 0x20, "a frame begins at the new COP1LC"
        set     ADKCON, 0x7fff
        set     COPJMP2, 0
        line    60
        expect_bits ADKCONR, 0xff, 0x10, "the CPU's COPJMP2 ends a WAIT"
        set     COPJMP1, 0
        line    70
        expect_bits ADKCONR, 0xff, 0x30, "the CPU's COPJMP1 ends a WAIT"
        set     DMACON, 0x0200
        set     ADKCON, 0x7fff
        line    50
        expect_bits ADKCONR, 0xff, 0x00, "nothing runs without DMACON's bit 9"
        list
        mark    0
        cmove   COPJMP2, 0
        marked  0x11, "a list that ends in the second"
        set     DMACON, 0x8080
        line    100
        set     ADKCON, 0x7fff
        line    50
        expect_bits ADKCONR, 0xff, 0x11, "a frame begins with the first list, whichever ran last"
        list
        .word   COP2LC
upper:  .word   0
        .word   COP2LC+2
lower:  .word   0
        cmove   COPJMP2, 0
        end_list
        move.l  #other,d0
        move.w  d0,lower
        swap    d0
        move.w  d0,upper
        bsr     run_list
        expect_bits ADKCONR, 0xff, 0x20, "the Copper sets COP2LC for its own jump"
        list
        cwait   40, 0x20
        mark    3
        cwait   80, 0x20
        mark    6
        end_list
        bsr     start_list
        line    30
        set     DMACON, 0x0080
        line    60
        expect_bits ADKCONR, 0xff, 0x00, "a WAIT does not end while the Copper's DMA is off"
        set     DMACON, 0x8080
        line    70
        expect_bits ADKCONR, 0xff, 0x08, "the list goes on when its DMA comes on"
        done

second: mark    4
        .long   0xfffffffe
other:  mark    5
        .long   0xfffffffe

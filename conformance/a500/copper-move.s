        .include "harness.inc"
        .include "copper.inc"
        test    19, "the Copper's MOVE, and the registers that it may not write"
        list
        mark    0
        mark    5
        marked  0x21, "MOVEs write their registers in turn"
        list
        cmove   ADKCON, 0x80ff
        cmove   ADKCON, 0x005a
        marked  0xa5, "a MOVE writes all of its data"
        list
        mark    0
        .word   0xfe00+ADKCON, 0x8002
        marked  0x03, "the upper bits of the first word do not count"
        .macro  guarded register, value, text
        list
        mark    0
        cmove   \register, 0
        mark    1
        marked
        .endm
        guarded BLTCON0, 0x01, "the Copper halts at the Blitter's first register"
        guarded 0x07e, 0x01, "the Copper halts at $07E"
        guarded COP2LC, 0x03, "the Copper writes above $07E"
        set     COPCON, 2
        guarded BLTCON0, 0x03, "COPCON lets it write to the Blitter"
        guarded 0x07e, 0x03, "COPCON lets it write to $07E"
        guarded 0x03e, 0x01, "with COPCON it still halts below $040"
        set     COPCON, 0
        guarded BLTADAT, 0x01, "clearing COPCON guards the Blitter again"
        list
        mark    0
        cmove   DMACON, 0x0080
        cmove   COLOR00, 0
        mark    1
        marked  0x01, "it stops when its DMA is turned off"
        list
        cwait   20, 0x20
        mark    0
        cmove   BLTCON0, 0
        end_list
        bsr     start_list
        line    100
        set     ADKCON, 0x7fff
        line    50
        expect_bits ADKCONR, 0xff, 0x01, "a Copper that has halted runs again in the next frame"
        done

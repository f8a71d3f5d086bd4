        .include "harness.inc"
        .include "copper.inc"
        test    10, "the Copper starts blits, and waits for them"
        set     COPCON, 2
        set     DMACON, 0x8240
        point   BLTCON0, 0x01ff0000
        set     BLTDMOD, -64
| 1,024 words take the Blitter nine lines.
        .macro  blitting
        point   BLTDPT, row
        list
        cwait   50, 0x60
        cmove   BLTSIZE, 32*64+32
        .endm
        blitting
        cwait   0, 0
        wake
        woke_in 50, "a WAIT with bit 15 set does not wait for the blit"
        bsr     wait_blit
        move.w  row+62,d0
        expect  0xffff, "the Copper's blit is made"
        blitting
        cwait   0, 0, 0x0000
        wake
        woke_in 59, "a WAIT with bit 15 clear waits for the blit"
        blitting
        cwait   70, 0x20, 0x7ffe
        wake
        woke_in 70, "a WAIT with bit 15 clear waits for the beam too"
        blitting
        cskip   0, 0, 0x0001
        mark    0
        cwait   70, 0x20
        cskip   0, 0, 0x0001
        mark    1
        marked  0x01, "a SKIP with bit 15 clear acts only when the blit is over"
        point   BLTDPT, row
        list
        cwait   70, 0x20, 0x7ffe
        wake
        end_list
        bsr     start_list
        line    65
        set     BLTSIZE, 32*64+32
        bsr     await_copper
        cmp.w   #72,d1
        scc     d0
        and.w   #1,d0
        expect  1, "a WAIT heeds a blit that begins while it waits"
        done

        .bss
row:    .skip   64

        .include "harness.inc"
        test    13, "the CIAs' counters of frames and lines"
        .macro  set_counter cia, count
        move.b  #\count>>16,\cia+TODHI
        move.b  #\count>>8&0xff,\cia+TODMID
        move.b  #\count&0xff,\cia+TODLO
        .endm
        .macro  frames count
        .rept   \count
        line    50
        line    100
        .endr
        .endm
        line    100
        set_counter CIAA, 0x01fffe
        frames  3
        expect_byte CIAA+TODHI, 0x02, "CIA A's counter carries into its upper byte"
        frames  1
        expect_byte CIAA+TODLO, 0x01, "a read of the upper byte freezes what is read"
        expect_byte CIAA+TODLO, 0x02, "a read of the lowest byte thaws it"
        move.b  #0,CIAA+TODHI
        frames  2
        expect_byte CIAA+TODLO, 0x02, "a write to the upper byte stops the counter"
        move.b  #0x80,CIAB+CRB
        set_counter CIAB, 0x000090
        move.b  #0,CIAB+CRB
        line    20
        set_counter CIAB, 0x000004
        tst.b   CIAB+ICR
        line    120
        moveq   #0,d0
        move.b  CIAB+TODLO,d0
        addq.w  #4,d0
        lsr.w   #3,d0
        expect  13, "CIA B counts lines: 104, in eights"
        expect_byte CIAB+ICR, 0x00, "no flag before the alarm"
        line    170
        expect_byte CIAB+ICR, 0x04, "the alarm sets bit 2"
        done

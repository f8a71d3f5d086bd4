        .include "harness.inc"
        test    10, "the CIAs' timers"
        .macro  load timer, count
        move.b  #\count&0xff,\timer
        move.b  #\count>>8,\timer+0x100
        .endm
        .macro  holds timer, value, text
        move.b  \timer+0x100,d0
        lsl.w   #8,d0
        move.b  \timer,d0
        bsr     keep
        .endm
| A line is 45.4 ticks. The answer is the ticks of 100 lines, in hundreds.
        .macro  rate timer, control, value, text
        load    \timer, 0xffff
        line    50
        move.b  #0x01,\control
        line    150
        move.b  #0,\control
        moveq   #0,d0
        move.b  \timer+0x100,d0
        lsl.w   #8,d0
        move.b  \timer,d0
        not.w   d0
        divu    #100,d0
        bsr     keep
        .endm
        load    CIAA+TALO, 0x1234
        holds   CIAA+TALO, 0x1234, "writing the upper byte loads a timer that is stopped"
        move.b  #0x78,CIAA+TALO
        holds   CIAA+TALO, 0x1234, "writing the lower byte does not load it"
        move.b  #0x10,CIAA+CRA
        holds   CIAA+TALO, 0x1278, "bit 4 of the control register loads it"
        expect_byte CIAA+CRA, 0x00, "bit 4 of the control register reads 0"
        rate    CIAA+TALO, CIAA+CRA, 45, "ticks in a line, of CIA A's timer A"
        rate    CIAA+TBLO, CIAA+CRB, 45, "ticks in a line, of CIA A's timer B"
        rate    CIAB+TALO, CIAB+CRA, 45, "ticks in a line, of CIA B's timer A"
        rate    CIAB+TBLO, CIAB+CRB, 45, "ticks in a line, of CIA B's timer B"
        tst.b   CIAB+ICR
        line    50
        move.b  #0x08,CIAB+CRB
        load    CIAB+TBLO, 200
        expect_byte CIAB+CRB, 0x09, "in one-shot mode, writing the upper byte starts it"
        line    60
        expect_byte CIAB+CRB, 0x08, "a one-shot timer stops itself"
        holds   CIAB+TBLO, 200, "a one-shot timer stops with its latch loaded"
        expect_byte CIAB+ICR, 0x02, "a one-shot timer sets its flag"
        move.b  #0,CIAB+CRB
        load    CIAB+TALO, 430
        load    CIAB+TBLO, 100
        move.b  #0x41,CIAB+CRB
        line    100
        move.b  #0x01,CIAB+CRA
        line    200
        holds   CIAB+TBLO, 90, "timer B counts ten periods of timer A"
        done

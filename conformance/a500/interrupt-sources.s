        .include "harness.inc"
        test    7, "what requests an interrupt: the beam, the CIAs and audio DMA"
        line    100
        set     INTREQ, 0x7fff
        line    250
        expect_bits INTREQR, 0x3fff, 0x0000, "no request, down to line 250"
        line    2
        expect_bits INTREQR, 0x3fff, 0x0020, "the vertical blank, by line 2"
        .macro  run_out cia
        set     INTREQ, 0x7fff
        move.b  #0x08,\cia+CRA
        move.b  #5,\cia+TALO
        move.b  #0,\cia+TAHI
        moveq   #20,d0
1:      dbra    d0,1b
        .endm
        run_out CIAA
        expect_bits INTREQR, 0x2008, 0x0000, "no request from a timer that its CIA masks"
        expect_byte CIAA+ICR, 0x01, "a timer that is masked sets its CIA's flag"
        move.b  #0x81,CIAA+ICR
        run_out CIAA
        expect_bits INTREQR, 0x2008, 0x0008, "CIA A is bit 3"
        set     INTREQ, 0x0008
        nop
        expect_bits INTREQR, 0x2008, 0x0008, "the request comes back while the CIA holds it"
        expect_byte CIAA+ICR, 0x81, "the CIA's flags"
        expect_byte CIAA+ICR, 0x00, "a read clears the CIA's flags"
        move.b  #0x81,CIAB+ICR
        run_out CIAB
        expect_bits INTREQR, 0x2008, 0x2000, "CIA B is bit 13"
        bsr     quiet
        .irp    channel, 0x00, 0x30
        point   AUD0LC+\channel, silence
        set     AUD0LEN+\channel, 10+\channel/3
        set     AUD0PER+\channel, 227
        set     AUD0VOL+\channel, 0
        .endr
        line    100
        set     DMACON, 0x8209
        line    105
        expect_bits INTREQR, 0x0780, 0x0480, "audio channels 0 and 3, when they start"
        set     INTREQ, 0x0780
        line    116
        expect_bits INTREQR, 0x0780, 0x0000, "no audio request during the samples"
        line    126
        expect_bits INTREQR, 0x0780, 0x0080, "a sample of 20 lines begins again"
        done

        .bss
silence:
        .skip   64

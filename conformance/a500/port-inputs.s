        .include "harness.inc"
        test    7, "the joystick and mouse ports, with nothing pressed"
        move.b  #0x03,CIAA+DDRA
        move.b  CIAA+PRA,d0
        and.w   #0xc0,d0
        expect  0xc0, "both fire buttons read 1"
        expect_byte CIAA+DDRA, 0x03, "port A's directions read back"
        set     POTGO, 0xff00
        line    50
        line    100
        expect_bits POTGOR, 0x5500, 0x5500, "the other buttons read 1 when they are driven high"
        set     POTGO, 0xaf00
        line    50
        line    100
        expect_bits POTGOR, 0x5500, 0x0500, "the other buttons read 0 when they are driven low"
        set     POTGO, 0xff00
        expect_bits JOY1DAT, 0x0303, 0x0000, "a joystick at rest"
        set     JOYTEST, 0xa854
        expect_bits JOY0DAT, 0xfcfc, 0xa854, "JOYTEST sets the mouse counters"
        move.b  #0xff,CIAA+DDRB
        move.b  #0xa5,CIAA+PRB
        expect_byte CIAA+PRB, 0xa5, "the parallel port's outputs read back"
        move.b  #0,CIAA+DDRB
        done

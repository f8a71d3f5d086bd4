        .include "harness.inc"
        .include "video.inc"
        .include "copper.inc"
        test    21, "the Copper's timing, in colour clocks"
        bsr     new_scene
        .macro  from column=0x40
        list
        cwait   TOP+2, \column
        .endm
        from
        wake
        woke_first
        move.w  first_waking,d0
        and.w   #0xff,d0
        expect  0x65, "the column in which the CPU answers a WAIT for $40"
        .macro  column at, mask, value, text
        list
        cwait   TOP+2, \at, \mask
        wake
        later
        .endm
        column  0x42, 0xfffe, 2, "a WAIT for $42, against one for $40"
        column  0x5c, 0xfffe, 28, "a WAIT for $5C"
        column  0xa2, 0xfffe, 98, "a WAIT for $A2"
        column  0x6e, 0xfff0, 32, "a WAIT for $6E, of which the mask leaves $60"
        column  0x5e, 0xffee, 14, "a WAIT for $5E, of which the mask leaves $4E"
        column  0xc4, 0xff7e, 4, "a WAIT for $C4, of which the mask leaves $44"
        from
        cmove   COLOR00, 0
        wake
        later   4, "a MOVE"
        from
        cwait   0, 0
        wake
        later   8, "a WAIT that is over"
        from
        cskip   255, 0
        wake
        later   8, "a SKIP"
        from
        cskip   0, 0
        cmove   COLOR00, 0
        wake
        later   12, "a SKIP and the MOVE that it passes over"
        point   COP2LC, second
        from
        cmove   COPJMP2, 0
        later   8, "a jump"
        .macro  moves bplcon0, value, text
        set     BPLCON0, \bplcon0
        set     DMACON, 0x8100
        from
        .rept   8
        cmove   COLOR00, 0
        .endr
        cmove   BPLCON0, 0x0200
        wake
        later
        .endm
        moves   0x4200, 36, "nine MOVEs beside four planes"
        moves   0x6200, 76, "nine MOVEs beside six planes"
        done

second: wake
        .long   0xfffffffe

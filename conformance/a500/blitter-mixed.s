        .include "harness.inc"
        .include "blitter.inc"
        test    14, "checksums of random blits"
        begin_blits
        move.w  #0x2468,d5
| A random value for a register, with the bits of `always` set and only those of `free` by chance.
        .macro  roll register, free, always=0
        bsr     random
        and.w   #\free,d0
        or.w    #\always,d0
        move.w  d0,\register(a5)
        .endm
        .macro  areas con0, channels, con1, mode, value, text
        moveq   #39,d4
1:      roll    BLTCON0, \con0, \channels
        roll    BLTCON1, \con1, \mode
        .irp    register, BLTAFWM, BLTALWM, BLTADAT, BLTBDAT, BLTCDAT
        roll    \register, 0xffff
        .endr
        .irp    register, BLTAMOD, BLTBMOD, BLTCMOD, BLTDMOD
        roll    \register, 6
        .endr
        roll    BLTSIZE, 0x0082, 0x0041
        bsr     finish_blit
        dbra    d4,1b
        gathered
        .endm
        areas   0xfeff, 0x0100, 0xf000, 0x0000, 0xa239, "ascending"
        areas   0xfeff, 0x0100, 0xf000, 0x0002, 0x8c35, "descending"
        areas   0xfcff, 0x0100, 0xf004, 0x000a, 0x3ee9, "with an inclusive fill"
        areas   0xfaff, 0x0100, 0xf004, 0x0012, 0x883f, "with an exclusive fill"
        .macro  lines mode, value, text
        moveq   #39,d4
1:      roll    BLTCON0, 0xf0ff, 0x0b00
        roll    BLTCON1, 0xf05c, \mode
        roll    BLTAPT+2, 0x801e
        roll    BLTAMOD, 0x003c, 0xffc0
        roll    BLTBMOD, 0x003c
        roll    BLTBDAT, 0xffff
        set     BLTADAT, 0x8000
        set     BLTCMOD, 4
        set     BLTDMOD, 4
        point   BLTCPT, canvas+64
        point   BLTDPT, canvas+64
        roll    BLTSIZE, 0x0380, 0x0042
        bsr     finish_blit
        dbra    d4,1b
        gathered
        .endm
        lines   0x01, 0xd60d, "lines"
        lines   0x03, 0x5e00, "lines with SING"
        done

random: mulu    #25173,d5
        add.w   #13849,d5
        move.w  d5,d0
        ror.w   #6,d0
        rts

finish_blit:
        bsr     wait_blit
        bsr     sum_canvas
        bra     new_blit

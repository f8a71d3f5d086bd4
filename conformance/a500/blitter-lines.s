        .include "harness.inc"
        .include "blitter.inc"
        test    6, "line mode, on a canvas of 32 by 32 pixels"
        begin_blits
| From x in row 16. `mode` is BLTCON1, without the sign.
        .macro  draw mode, long, short, x=15, texture=0xffff, function=0x4a
        set     BLTCON0, (\x&15)*0x1000+0x0b00+\function
        set     BLTCON1, \mode+((2*\short<\long)&0x40)
        point   BLTAPT, (4*\short-2*\long)&0xffff
        set     BLTAMOD, 4*(\short-\long)
        set     BLTBMOD, 4*\short
        set     BLTCMOD, 4
        set     BLTDMOD, 4
        set     BLTADAT, 0x8000
        set     BLTBDAT, \texture
        point   BLTCPT, canvas+64+\x/16*2
        point   BLTDPT, canvas+64+\x/16*2
        go      2, (\long+1)
        .endm
        .macro  octant mode, value, text
        draw    \mode, 13, 5
        draw    \mode, 9, 8, 17
        canvas_sum
        .endm
        octant  0x11, 0xf802, "right, and a little down"
        octant  0x19, 0xdffb, "right, and a little up"
        octant  0x15, 0x3b86, "left, and a little down"
        octant  0x1d, 0xd73a, "left, and a little up"
        octant  0x01, 0x0057, "down, and a little right"
        octant  0x09, 0x7cf1, "down, and a little left"
        octant  0x05, 0x1280, "up, and a little right"
        octant  0x0d, 0x8e9b, "up, and a little left"
        draw    0x11, 12, 6
        canvas_sum 0xd105, "an error term that comes to 0"
        draw    0x11, 7, 0, 4, 0xffff, 0xca
        wrote   8, 0x5ffa, "eight pixels in a row"
        bsr     new_blit
        draw    0xf011, 15, 0, 0, 0xf0c9, 0xca
        wrote   8, 0xf0c9, "a texture"
        bsr     new_blit
        draw    0x3011, 27, 3, 2, 0xf0c9, 0xca
        canvas_sum 0x4043, "a texture that starts at its bit 3, and repeats"
        draw    0x13, 14, 4
        canvas_sum 0x79f1, "SING: one pixel in each row"
        draw    0x03, 14, 4
        canvas_sum 0x9113, "SING, on a steep line"
        set     BLTAFWM, 0x7fff
        draw    0x11, 15, 2
        canvas_sum 0xfb35, "BLTAFWM masks a line"
        set     BLTALWM, 0
        draw    0x11, 15, 2
        canvas_sum 0x9038, "BLTALWM does not mask a line"
        draw    0x11, 6, 2, 12
        go      2, 7
        canvas_sum 0xac95, "a second line goes on where the first ended"
        draw    0x11, 3, 1, 0, 0xffff, 0x00
        expect_bits DMACONR, 0x2000, 0x2000, "BZERO after a line of zeros"
        draw    0x11, 3, 1, 0, 0xffff, 0xc0
        expect_bits DMACONR, 0x2000, 0x0000, "BZERO after a line of pixels"
        done

        .include "harness.inc"
        .include "blitter.inc"
        test    6, "the Blitter's pointers, modulos and sizes"
        begin_blits
        .macro  modulo register, bytes, con1, value, text
        set     \register, \bytes
        blit    0x0f96, \con1, 2, 3
        canvas_sum
        .endm
        modulo  BLTAMOD, 6, 0, 0x6ab9, "A's modulo"
        modulo  BLTBMOD, 6, 0, 0x7e74, "B's modulo"
        modulo  BLTCMOD, 6, 0, 0x5d2d, "C's modulo"
        modulo  BLTDMOD, 6, 0, 0x3a59, "D's modulo"
        modulo  BLTAMOD, 6, 2, 0x75c6, "A's modulo, descending"
        modulo  BLTBMOD, 6, 2, 0x5228, "B's modulo, descending"
        modulo  BLTCMOD, 6, 2, 0x77b9, "C's modulo, descending"
        modulo  BLTDMOD, 6, 2, 0xfd74, "D's modulo, descending"
        .macro  modulos bytes, value, text
        point   BLTCMOD, (\bytes&0xffff)*0x10001
        point   BLTAMOD, (\bytes&0xffff)*0x10001
        blit    0x0f96, 0, 2, 4
        canvas_sum
        .endm
        modulos -10, 0x2675, "negative modulos"
        modulos 3, 0x4e54, "a modulo's bit 0 does not count"
        point   BLTCMOD, 0x00020004
        point   BLTAMOD, 0x00060008
        blit    0x0f96, 0, 2, 2
        go      1, 2
        canvas_sum 0x5f7c, "a second blit goes on where the first ended"
        blit    0x01ff, 0, 2, 2
        blit    0x0f96, 0, 2, 2
        canvas_sum 0xe753, "a channel that is off stays where it is"
        point   BLTAPT, source_a+START+1
        point   BLTDPT, canvas+START+1
        blit    0x09f0, 0, 2, 2
        canvas_sum 0xdbf4, "a pointer's bit 0 does not count"
        .macro  size words, rows, value, text
        point   BLTDPT, area
        blit    0x0100, 0, 2, 520
        point   BLTDPT, area
        blit    0x01ff, 0, \words, \rows
        bsr     count_words
        .endm
        size    33, 1, 33, "words in a row of 33"
        size    64, 2, 128, "a width of 0 is 64"
        size    1, 513, 513, "513 rows"
        size    1, 1024, 1024, "a height of 0 is 1,024"
        done

count_words:
        lea     area,a0
        moveq   #-1,d0
1:      addq.w  #1,d0
        tst.w   (a0)+
        bne.s   1b
        bra     keep

        .bss
area:   .skip   2*1200

| A ROM that plays scenes, one after another, and logs each in chip RAM. scenes.py supplies the
| addresses in capitals, `noise` and `scene_table`.
| a5 is the custom chips and a6 the scene's record, whose fields have names in lower case.
        .long   STACK, reset
reset:  lea     0xdff000,a5
        move.b  #3,0xbfe201
        move.b  #2,0xbfe001
        move.w  #15000,d0
1:      dbra    d0,1b
        lea     noise,a0
        lea     NOISE,a1
        move.w  #NOISE_SIZE/4-1,d0
1:      move.l  (a0)+,(a1)+
        dbra    d0,1b
        move.l  #cia_a,0x68
        move.l  #level_3,0x6c
        move.l  #audio,0x70
        move.l  #cia_b,0x78
        move.w  #NO_BLANK_HITS,0x98(a5)
        lea     RECORDS,a6
        lea     scene_table,a4

next_scene:
        move.l  (a4)+,d0
        beq     done
        move.l  d0,a0
        move.l  (a4)+,a1                | where it runs
        move.l  a1,a3
        move.l  (a4)+,d0
        bsr     copy
        move.l  (a4)+,a0                | its Copper list and sprites
        lea     LISTS,a1
        move.l  (a4)+,d0
        bsr     copy
        move.l  (a4)+,a0                | what the Blitter's canvas starts as
        lea     CANVAS,a1
        move.l  #CANVAS_SIZE,d0
        bsr     copy
        lea     band(a6),a2
        move.l  #LISTS,0x80(a5)
1:      move.l  4(a5),d0                | keep clear of the end of a frame
        and.l   #0x1ff00,d0
        cmp.l   #310<<8,d0
        bcc     1b
        move.w  0xe(a5),d0
        move.w  #0x7fff,0x9c(a5)
        move.w  #0xc020,0x9a(a5)
        stop    #0x2000                 | every scene starts at the same point of a frame
        move.w  #0x20,0x9a(a5)
        pea     1f
        jmp     (a3)

1:      lea     band+3*6(a6),a0
1:      cmp.l   a0,a2
        bcs     1b
        move.w  #0x7fff,0x9a(a5)
        move.w  #0x7fff,0x96(a5)
        move.b  #0,0xbfee01
        move.b  #0,0xbfdf00
        tst.b   0xbfed01
        tst.b   0xbfdd00
        lea     CANVAS,a0
        move.w  #CANVAS_SIZE/4-1,d0
        moveq   #0,d1
1:      add.l   (a0)+,d1
        rol.l   #5,d1
        dbra    d0,1b
        move.l  d1,hash(a6)
        lea     RECORD_SIZE(a6),a6
        bra     next_scene

done:   move.w  #1,FINISHED
1:      bra     1b

copy:   addq.l  #3,d0
        lsr.l   #2,d0
        subq.w  #1,d0
1:      move.l  (a0)+,(a1)+
        dbra    d0,1b
        rts

| The Copper interrupts below each of the three bands of the picture.
level_3:
        btst    #4,0x1f(a5)
        beq     1f
        move.l  4(a5),(a2)+
        move.w  0xe(a5),(a2)+
        move.w  #0x10,0x9c(a5)
        rte
1:      move.w  #0x60,0x9c(a5)
        move.l  4(a5),blitter_interrupt(a6)
        rte

audio:  move.l  4(a5),audio_interrupt(a6)
        move.w  #0x780,0x9c(a5)
        rte

cia_a:  move.l  4(a5),timer_interrupt(a6)
        tst.b   0xbfed01
        move.w  #0x8,0x9c(a5)
        rte

cia_b:  move.l  4(a5),timer_interrupt(a6)
        tst.b   0xbfdd00
        move.w  #0x2000,0x9c(a5)
        rte

| A ship flies over three rocks. It clears the first, grazes the second and hits the third.
| Boxes that only touch do not overlap, so it should lose one shield.
|
| With FAULTY defined, one edge is tested with the wrong branch, and the graze costs a shield too.
| That build also counts its frames, so its code and data lie at other addresses.

        CUSTOM  = 0xdff000
        VPOSR   = 0x004
        COP1LC  = 0x080
        COPJMP1 = 0x088
        DMACON  = 0x096
        INTENA  = 0x09a

        LEFT    = 0                     | a box; its right and bottom edges lie just outside it
        TOP     = 2
        RIGHT   = 4
        BOTTOM  = 6
        BOX     = 8

        ROCKS   = 3
        SPEED   = 4
        ROW     = 40                    | bytes in a line of the screen
        ROWS    = 64

        .text
start:  lea     CUSTOM,a6
        move.w  #0x7fff,INTENA(a6)
        move.w  #0x7fff,DMACON(a6)
        bsr     draw_rocks
        bsr     show_screen

fly:    bsr     wait_for_frame
.ifdef FAULTY
        addq.w  #1,frames
.endif
        bsr     move_ship
        bsr     check_rocks
        cmp.w   #288,ship+LEFT
        blt     fly
done:   bra     done

| Each rock can cost one shield.
check_rocks:
        lea     ship,a0
        lea     rocks,a1
        lea     rock_was_hit,a2
        moveq   #ROCKS-1,d7
1:      bsr     boxes_overlap
        tst.b   d0
        beq     2f
        bset    #0,(a2)
        bne     2f
        subq.w  #1,shields
2:      addq.l  #BOX,a1
        addq.l  #1,a2
        dbra    d7,1b
        rts

| d0 = 1 if the boxes at a0 and a1 share a pixel, and 0 otherwise.
boxes_overlap:
        move.w  LEFT(a1),d1
        cmp.w   RIGHT(a0),d1
        bge     apart
        move.w  LEFT(a0),d1
        cmp.w   RIGHT(a1),d1
        bge     apart
        move.w  TOP(a0),d1
        cmp.w   BOTTOM(a1),d1
        bge     apart
        move.w  TOP(a1),d1
        cmp.w   BOTTOM(a0),d1
.ifdef FAULTY
        bgt     apart
.else
        bge     apart
.endif
        moveq   #1,d0
        rts
apart:  moveq   #0,d0
        rts

move_ship:
        addq.w  #SPEED,ship+LEFT
        addq.w  #SPEED,ship+RIGHT
        move.w  ship+LEFT,d0
        lsr.w   #1,d0
        add.w   #0x40,d0
        move.b  d0,ship_sprite+1
        rts

| Rocks are 16 pixels wide, and start on a word.
draw_rocks:
        lea     rocks,a1
        moveq   #ROCKS-1,d7
1:      move.w  TOP(a1),d0
        move.w  BOTTOM(a1),d1
        sub.w   d0,d1
        mulu    #ROW,d0
        move.w  LEFT(a1),d2
        lsr.w   #3,d2
        add.w   d2,d0
        lea     screen,a0
        add.w   d0,a0
2:      move.w  #0xffff,(a0)
        lea     ROW(a0),a0
        subq.w  #1,d1
        bne     2b
        addq.l  #BOX,a1
        dbra    d7,1b
        rts

show_screen:
        lea     pointers,a0
        lea     copper,a1
        moveq   #8,d0
1:      move.w  (a0)+,2(a1)
        move.w  (a0)+,6(a1)
        addq.l  #8,a1
        dbra    d0,1b
        move.l  #copper,COP1LC(a6)
        bsr     wait_for_frame
        move.w  d0,COPJMP1(a6)
        move.w  #0x83a0,DMACON(a6)      | bitplanes, Copper and sprites
        rts

| Returns as the beam enters line 221, below the screen.
wait_for_frame:
        move.l  #220<<8,d1
        bsr     1f
        move.l  #221<<8,d1
1:      move.l  VPOSR(a6),d0
        and.l   #0x1ff00,d0
        cmp.l   d1,d0
        bne     1b
        rts

        .data
.ifdef FAULTY
frames: .word   0
.endif
shields: .word  3
ship:   .word   0,24,16,32
rocks:  .word   64,40,80,64
        .word   144,32,160,64
        .word   224,28,240,64
rock_was_hit:
        .space  ROCKS
        .even

pointers:
        .long   screen,ship_sprite
        .rept   7
        .long   no_sprite
        .endr
copper: .word   0x0e0,0,0x0e2,0         | BPL1PT
        .irp    sprite,0,1,2,3,4,5,6,7
        .word   0x120+4*\sprite,0,0x122+4*\sprite,0
        .endr
        .word   0x08e,0x8081,0x090,0xc0c1       | the window: 320 by 64 pixels, from line 128
        .word   0x092,0x0038,0x094,0x00d0
        .word   0x100,0x1200,0x102,0x0000,0x104,0x0024,0x108,0x0000
        .word   0x180,0x0124,0x182,0x0a86,0x1a2,0x0fe4
        .word   0xffff,0xfffe

ship_sprite:
        .word   0x9840,0xa000
        .irp    row,0xe000,0x7800,0x7fc0,0x3fff,0x3fff,0x7fc0,0x7800,0xe000
        .word   \row,0
        .endr
no_sprite:
        .word   0,0

        .bss
screen: .space  ROW*ROWS

| Draws in a bitmap of 64 by 32 pixels and two planes, and prints a sum of it after each call.
| drawing.txt is what it prints under AROS r55696.
        .macro  draw offset, v0=0, v1=0, v2=0, v3=0, v4=0, v5=0, v6=0
        .irp    n,0,1,2,3,4,5,6
        move.l  #0,d\n
        .endr
        add.l   #\v0,d0
        add.l   #\v1,d1
        add.l   #\v2,d2
        add.l   #\v3,d3
        add.l   #\v4,d4
        add.l   #\v5,d5
        add.l   #\v6,d6
        lea     port,a1
        move.l  graphics,a6
        jsr     -\offset(a6)
        .endm
        .macro  sum label
        bsr     add_up
        show    "\label"
        .endm

start:  library dos.library,dos
        library graphics.library,graphics
        move.l  #512,d0
        move.l  #0x10002,d1
        jsr     -198(a6)
        move.l  d0,a3
        move.l  #256,d0
        moveq   #2,d1
        jsr     -198(a6)
        move.l  d0,a4                   | a mask, and a font's letters
        move.l  #0x12345678,d0
        moveq   #63,d1
        move.l  a4,a0
1:      move.l  d0,(a0)+
        rol.l   #5,d0
        add.l   #0x3779b9,d0
        dbra    d1,1b
        lea     map,a0
        draw    390,2,64,32
        move.l  a3,map+8
        lea     256(a3),a0
        move.l  a0,map+12
        draw    198
        move.l  #map,port+4
        draw    234,2
        sum     SetRast
        draw    342,1
        draw    306,3,2,40,9
        sum     RectFill
        draw    324,50,20
        sum     WritePixel
        draw    318,50,20
        show    ReadPixel
        draw    342,3
        draw    240,1,30
        draw    246,62,11
        sum     "Draw flat"
        draw    246,55,0
        sum     "Draw steep"
        lea     corners,a0
        draw    336,2
        sum     PolyDraw
        draw    354,2
        draw    306,10,5,21,25
        sum     "RectFill complement"
        draw    354,1
        move.l  a4,a0
        draw    36,3,8,7,11,30,9
        sum     BltTemplate
        draw    354,4
        move.l  a4,a0
        draw    36,0,8,33,1,20,9
        sum     "BltTemplate inverse"
        draw    354,0
        move.l  a4,a0
        draw    312,16,20,47,27,8
        sum     BltPattern
        .irp    minterms,0xc0,0x60,0x30,0xe0
        lea     map,a0
        draw    606,2,1,29,17,25,12,\minterms
        sum     "BltBitMapRastPort \minterms"
        .endr
        lea     map,a0
        move.l  a4,a2
        draw    636,5,16,30,2,20,10,0xe0
        sum     BltMaskBitMapRastPort
        draw    348,2
        draw    396,-3,2,4,4,50,28
        sum     ScrollRaster
        lea     corners,a0
        draw    54,5
        show    TextLength
        draw    570,4
        move.l  d0,a2
        move.l  a2,a0
        draw    630,3,1,2,3
        move.l  a2,a0
        draw    582,3
        show    GetRGB4
        moveq   #0,d0
        rts

add_up: move.l  graphics,a6
        jsr     -228(a6)
        move.l  a3,a0
        moveq   #0,d0
        moveq   #127,d1
1:      rol.l   #3,d0
        add.l   (a0)+,d0
        dbra    d1,1b
        rts

        printer

        .data
corners: .word  20,3,3,28
        .bss
graphics: .space 4
map:    .space  40
port:   .space  100

| Opens screens and windows, and prints their fields, sums of what is drawn in them, and the messages
| that windows.input causes. windows.txt is what it prints under AROS r55696.
        .macro  fields label, base, offset
        move.l  \base,a0
        move.l  \offset(a0),d0
        move.l  \offset+4(a0),d1
        show    "\label","%08lx %08lx"
        .endm
        .macro  draw offset, v0=0, v1=0, v2=0, v3=0
        move.l  port,a1
        move.l  #\v0,d0
        move.l  #\v1,d1
        move.l  #\v2,d2
        move.l  #\v3,d3
        call    graphics,\offset
        .endm
        .macro  sum label
        bsr     add_up
        show    "\label"
        .endm
        .macro  open_window flags, title=0, left=16, top=20, width=100, height=40
        move.l  #\left*65536+\top,wanted
        move.l  #\width*65536+\height,wanted+4
        move.l  #\flags,wanted+14
        move.l  #\title,wanted+26
        bsr     open_wanted
        .endm
        .macro  close_window
        move.l  window,a0
        call    intuition,72
        .endm

start:  library dos.library,dos
        library graphics.library,graphics
        library intuition.library,intuition
        library utility.library,utility
        library layers.library,layers

        move.l  #0x80000025,d0
        moveq   #9,d1
        lea     screen_tags,a0
        call    utility,36
        show    GetTagData
        sub.l   a0,a0
        lea     screen_tags,a1
        call    intuition,612
        move.l  d0,screen
        move.l  d0,wanted+30
        fields  "screen's place and size",screen,8
        fields  "its borders",screen,32
        move.l  screen,a2
        moveq   #0,d0
        move.w  30(a2),d0
        show    "its bar"
        move.l  48(a2),a0
        moveq   #1,d0
        call    graphics,582
        show    "its second colour"
        lea     44(a2),a0
        lea     colours,a1
        call    graphics,882
        move.l  48(a2),a0
        moveq   #3,d0
        call    graphics,582
        show    LoadRGB32

        sum     "an empty screen"
        .irp    flags,0,0x2,0x4,0x8,0x1,0x21,0x31,0x800,0x802,0x402
        open_window \flags
        bsr     borders
        show    "borders for \flags"
        close_window
        .endr
        .irp    flags,0,0x800
        open_window \flags,name
        bsr     borders
        show    "with a title, for \flags"
        close_window
        .endr

        move.l  #0x40618,wanted+10      | activation, keys, closing and the mouse
        open_window 0x11a00
        fields  "window's place and size",window,4
        move.l  port,a0
        move.l  24(a0),d0
        move.b  28(a0),d0
        show    "its mask, pens and mode"
        draw    342,3
        draw    306,-5,-5,30,9
        sum     RectFill
        draw    240,80,-10
        draw    246,97,50
        draw    306                     | AROS holds a last pixel back until the next blit
        sum     Draw
        draw    318,3,3
        show    ReadPixel
        draw    324,100,3
        show    "WritePixel outside"
        move.l  port,a0
        lea     image,a1
        moveq   #70,d0
        moveq   #20,d1
        call    intuition,114
        draw    306
        sum     DrawImage
        move.l  port,a0
        lea     border,a1
        moveq   #40,d0
        moveq   #10,d1
        call    intuition,108
        draw    306
        sum     DrawBorder
        move.l  #4000,d0
        moveq   #2,d1
        call    4.w,198
        move.l  d0,a3
        lea     area,a0
        lea     corners,a1
        moveq   #20,d0
        call    graphics,282
        lea     scratch,a0
        move.l  a3,a1
        move.l  #4000,d0
        call    graphics,468
        move.l  port,a0
        move.l  #scratch,12(a0)
        move.l  #area,16(a0)
        draw    342,2
        draw    252,10,3
        draw    258,60,3
        draw    258,45,18
        draw    258,63,36
        draw    258,10,36
        draw    264
        draw    306
        sum     AreaEnd
        call    graphics,516
        move.l  d0,a2
        move.l  d0,a0
        lea     rectangle,a1
        call    graphics,510
        move.l  port,a0
        move.l  (a0),a0
        move.l  a2,a1
        call    layers,174
        draw    234,1
        sum     "SetRast in a region"
        move.l  port,a0
        move.l  (a0),a0
        sub.l   a1,a1
        call    layers,174

        moveq   #6,d7
        bsr     messages
        move.l  window,a0
        move.l  #0x200000,d0
        call    intuition,150           | only letters
        moveq   #1,d7
        bsr     messages
        close_window
        sum     CloseWindow
        move.l  screen,a0
        call    intuition,66

        moveq   #40,d0
        moveq   #10,d1
        moveq   #3,d2
        moveq   #1,d3
        sub.l   a0,a0
        call    graphics,918
        move.l  d0,a2
        .irp    attribute,0,4,8
        move.l  a2,a0
        moveq   #\attribute,d1
        call    graphics,960
        show    "GetBitMapAttr \attribute"
        .endr
        move.l  a2,a0
        call    graphics,924
        .irp    number,3,3,-1
        lea     wanted,a0
        moveq   #\number,d0
        call    graphics,408
        ext.l   d0
        show    "GetSprite \number"
        .endr
        moveq   #0,d0
        rts

borders: move.l window,a0
        move.l  54(a0),d0
        rts
| For d7 + 1 of them.
messages:
        move.l  window,a2
        move.l  86(a2),a0
        call    4.w,384
        move.l  86(a2),a0
        call    4.w,372
        move.l  d0,a2
        move.l  20(a2),d0
        move.l  24(a2),d1
        and.w   #0x7fff,d1
        show    "class, code and qualifiers","%08lx %08lx"
        move.l  32(a2),d0
        show    "with the mouse at"
        move.l  a2,a1
        call    4.w,378
        dbra    d7,messages
        rts
open_wanted:
        lea     wanted,a0
        call    intuition,204
        move.l  d0,window
        move.l  d0,a0
        move.l  50(a0),port
        rts
add_up: call    graphics,228
        move.l  screen,a0
        move.l  88(a0),a0
        moveq   #0,d0
        .irp    plane,8,12
        move.l  \plane(a0),a1
        lea     40*16(a1),a1            | below the title bar
        move.w  #40*90/4-1,d1
1:      rol.l   #3,d0
        add.l   (a1)+,d0
        dbra    d1,1b
        .endr
        rts
        printer

        .data
screen_tags:
        .long   0x80000023,320,1,0,0x80000024,112,3,1,0x80000024,7,2,1f
1:      .long   0x80000025,2,0x80000038,1,0x80000036,0,0x80000029,1f,0x80000032,0x21000,0
1:      .word   1,4,5,6,-1
colours: .long  2*65536+2,0,0,0,0x70000000,0x8fffffff,0x90000000,0
wanted: .space  46
        .word   15
image:  .word   2,1,20,3,1
        .long   1f
        .byte   2,1
        .long   0
1:      .long   0x12345678,0x9abcdef0,0x0f1e2d3c
border: .word   1,2
        .byte   2,0,0,3
        .long   1f,0
1:      .word   0,0,20,5,3,25
rectangle: .word 10,5,19,30
name:   .asciz  "name"
        .bss
graphics: .space 4
intuition: .space 4
utility: .space 4
layers: .space  4
screen: .space  4
window: .space  4
port:   .space  4
area:   .space  24
scratch: .space 8
corners: .space 100

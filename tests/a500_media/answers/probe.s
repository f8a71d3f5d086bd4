| Calls the system, and prints each answer on a line. It needs a file "data" beside it that holds
| "first\nsecond\n". probe.txt is what it prints under AROS r55696.
        .macro  open path, mode
        text    d1,"\path"
        move.l  #\mode,d2
        call    dos,30
        move.l  d0,d7
        .endm
        .macro  with_file offset, second=0, third=0
        move.l  d7,d1
        move.l  #\second,d2
        move.l  #\third,d3
        call    dos,\offset
        .endm
        .macro  device name, unit, request
        move.l  port,\request+14
        text    a0,"\name"
        lea     \request,a1
        moveq   #\unit,d0
        moveq   #0,d1
        call    4.w,444
        .endm
        .macro  command request, number, offset=456
        lea     \request,a1
        move.w  #\number,28(a1)
        call    4.w,\offset
        .endm
        .macro  pair base, offset, label, first, second
        move.l  #\first,d0
        move.l  #\second,d1
        call    \base,\offset
        show    "\label","%08lx %08lx"
        .endm

start:  movem.l d0/a0,-(sp)
        library dos.library,dos
        library graphics.library,graphics
        library intuition.library,intuition
        library utility.library,utility
        library mathffp.library,ffp
        call    4.w,666
        move.l  d0,port
        movem.l (sp)+,d1/a0
        move.l  a0,d0
        show    arguments,"%s%ld"

| Formats
        move.l  #0xabc0fffe,d0
        move.l  #0x00410007,d1
        show    words,"%x %d %c|%-4u|"
        moveq   #-12,d0
        moveq   #12,d1
        show    padded,"%6ld %05ld"

| Structures
        moveq   #-1,d0
        move.l  d0,buffer+4
        lea     structure,a1
        lea     buffer,a2
        moveq   #8,d0
        call    4.w,78
        movem.l buffer,d0-d1
        show    InitStruct,"%08lx %08lx"
        lea     buffer+8,a0
        lea     jumps,a1
        sub.l   a2,a2
        call    4.w,90
        move.l  buffer+4,d1
        show    MakeFunctions,"%ld %08lx"

| Files
        text    d1,RAM:
        call    dos,174
        truth   DeviceProc
        open    saved,1005
        call    dos,132
        show    "Open of a file that is not there yet","%ld"
        open    data,1005
        with_file 336,buffer,100
        buffer_text FGets
        with_file 306
        show    FGetC
        with_file 36
        open    data,1005
        with_file 66,3,-1
        with_file 66,-2,1
        show    Seek,"%ld"
        with_file 42,buffer,100
        show    Read,"%ld"
        with_file 36
        .irp    path,saved,RAM:saved
        open    \path,1006
        with_file 48,word,5
        with_file 36
        open    \path,1004
        with_file 66,0,1
        with_file 48,word+2,4
        with_file 66,0,-1
        show    "size of \path","%ld"
        with_file 42,buffer,100
        buffer_text content
        with_file 36
        .endr
        text    d1,folder
        call    dos,120
        move.l  d0,d1
        call    dos,90
        text    d1,folder
        call    dos,120
        call    dos,132
        show    "CreateDir again","%ld"
        text    d1,saved
        text    d2,folder/Moved
        call    dos,78
        truth   Rename
        text    d1,folder
        call    dos,72
        call    dos,132
        show    "DeleteFile of a full folder","%ld"
        text    d1,FOLDER//folder
        moveq   #-2,d2
        call    dos,84
        move.l  d0,d7
        with_file 102,info
        move.l  info+4,d0
        move.l  #info+8,d1
        show    Examine,"%ld %s"
        with_file 108,info
        move.l  info+124,d0
        move.l  #info+8,d1
        show    ExNext,"%ld %s"
        with_file 108,info
        call    dos,132
        show    "ExNext at the end","%ld"
        with_file 402,buffer,100
        buffer_text NameFromLock
        text    d1,folder/moved
        call    dos,72
        truth   DeleteFile
        open    folder/moved,1005
        truth   "Open after it"
        open    NIL:,1006
        with_file 216
        truth   "NIL: is interactive"
        .irp    path,a:b/c,a:b,a//b,/b
        text    d6,\path
        move.l  d6,d1
        call    dos,870
        move.l  d0,d5
        move.l  d6,d1
        call    dos,876
        move.l  d5,d1
        show    "PathPart and FilePart of \path","[%s] [%s]"
        .endr
        clr.b   buffer
        .irp    part,a:,b,c,:d,e:f
        move.l  #buffer,d1
        text    d2,\part
        moveq   #100,d3
        call    dos,882
        buffer_text "AddPart \part"
        .endr

| Memory
        lea     entries,a0
        call    4.w,222
        move.l  d0,a2
        move.l  16(a2),a1
        call    4.w,534
        and.l   #7,d0
        move.l  20(a2),d1
        show    AllocEntry,"%ld %ld"
        move.l  a2,a0
        call    4.w,228
        moveq   #16,d0
        moveq   #6,d1
        call    4.w,198
        truth   "chip and fast at once"

| Timers
        device  timer.device,0,timer
        move.l  #50000,timer+36
        command timer,9,462
        lea     timer,a1
        call    4.w,468
        truth   "CheckIO at once"
        lea     timer,a1
        call    4.w,474
        show    WaitIO,"%ld"
        move.l  #5,timer+32
        command timer,9,462
        lea     timer,a1
        call    4.w,480
        lea     timer,a1
        call    4.w,474
        show    "WaitIO after AbortIO","%ld"
        lea     buffer,a0
        call    timer+20,60
        show    ReadEClock,"%ld"
        lea     buffer,a0
        call    timer+20,60
        clr.l   timer+32
        move.l  #105000,timer+36
        command timer,9
        lea     buffer+8,a0
        call    timer+20,60
        move.l  buffer+12,d0
        sub.l   buffer+4,d0
        divu    #35469,d0
        ext.l   d0
        show    "twentieths in 105 ms","%ld"
        lea     times,a0
        lea     times+8,a1
        call    timer+20,54
        show    CmpTime,"%ld"
        lea     times,a0
        lea     times+8,a1
        call    timer+20,48
        movem.l times,d0-d1
        show    SubTime,"%ld %ld"

| The floppy
        device  trackdisk.device,0,floppy
        move.l  #1,floppy+36
        command floppy,9
        command floppy,9
        move.l  floppy+32,d0
        truth   "the motor was on"

| Keys, plain and with Shift
        device  console.device,-1,console
        .irp    qualifier,0,1
        lea     buffer,a3
        moveq   #0,d7
1:      move.w  d7,event+6
        move.w  #\qualifier,event+8
        lea     event,a0
        move.l  a3,a1
        moveq   #8,d1
        sub.l   a2,a2
        call    console+20,48
        add.l   d0,a3
        addq.w  #1,d7
        cmp.w   #0x41,d7
        bne     1b
        clr.b   (a3)
        buffer_text RawKeyConvert
        .endr

| Graphics
        lea     info,a0
        moveq   #3,d0
        moveq   #33,d1
        moveq   #7,d2
        call    graphics,390
        move.l  info,d0
        moveq   #0,d1
        move.w  info+4,d1
        show    InitBitMap,"%08lx %lx"
        lea     info,a1
        call    graphics,198
        move.l  info+24,d0
        move.l  info+58,d1
        show    InitRastPort,"%08lx %08lx"
        lea     topaz,a0
        call    graphics,72
        move.l  d0,a0
        move.l  24(a0),d0
        show    OpenFont

| Arithmetic
        pair    utility,150,SDivMod32,-7,2
        pair    utility,156,UDivMod32,-7,2
        library mathieeesingbas.library,single
        .irp    offset,30,42,48,54,60,66,72,78,84,90
        move.l  #0xc0f00000,d0          | -7.5
        move.l  #0x40200000,d1          | 2.5
        call    single,\offset
        show    "mathieeesingbas -\offset"
        .endr
        text    a0,Apple
        text    a1,aPPLE
        call    utility,162
        truth   Stricmp

| Each function of mathffp.library on 500 pairs of numbers, but SPMul and SPCeil: the sum of the results
        .irp    offset,30,36,42,48,54,60,66,72,84,90
        moveq   #0,d4
        moveq   #1,d6
        move.w  #499,d7
1:      bsr     number
        move.l  d0,d1
        bsr     number
        call    ffp,\offset
        add.l   d0,d4
        dbra    d7,1b
        move.l  d4,d0
        show    "mathffp -\offset"
        .endr
        moveq   #0,d0
        rts

| Between 1/256 and 256, of either sign.
number: move.l  d6,d0
        lsl.l   #5,d6
        add.l   d0,d6
        rol.l   #7,d6
        add.l   #0x3779b9,d6
        move.l  d6,d0
        and.b   #0x8f,d0
        add.b   #57,d0
        bset    #31,d0
        rts

        printer

        .data
entries: .space 14
        .word   1
        .long   2,100
structure: .byte 0x91,2                 | two words at 2
        .word   0x1234,0x5678,0
jumps:  .long   0x123456,-1
times:  .long   3,100,1,200
event:  .long   0
        .byte   1,0
        .space  16
topaz:  .long   topaz_name
        .word   8,0
topaz_name: .asciz "topaz.font"
word:   .asciz  "score"

        .bss
info:   .space  260
buffer: .space  256
graphics: .space 4
intuition: .space 4
utility: .space 4
ffp:    .space  4
single: .space  4
port:   .space  4
timer:  .space  40
floppy: .space  56
console: .space 48

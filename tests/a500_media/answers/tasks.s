| Starts tasks and processes, each of which notes a letter as it runs, and prints their order.
| tasks.txt is what it prints under AROS r55696.
        .macro  note letter
        text    a1,\letter
        move.l  next,a0
        move.b  (a1),(a0)+
        clr.b   (a0)
        move.l  a0,next
        .endm
        .macro  order label
        buffer_text "\label"
        move.l  #buffer,next
        clr.b   buffer
        .endm
        .macro  start_task code, priority
        lea     \code(pc),a2
        moveq   #\priority,d2
        bsr     add_task
        .endm
        .macro  signal task
        move.l  \task,a1
        move.l  #0x1000,d0
        call    4.w,324
        .endm
        .macro  wait
        move.l  #0x1000,d0
        call    4.w,318
        .endm
        .macro  semaphore offset
        lea     lock,a0
        call    4.w,\offset
        .endm

start:  library dos.library,dos
        move.l  #buffer,next
        move.l  276(a6),parent

        start_task replies,1
        note    m
        wait
        order   "a higher priority"
        start_task replies,-1
        note    m
        wait
        order   "a lower one"
        call    4.w,132
        start_task replies,1
        note    m
        call    4.w,138
        note    n
        wait
        order   "under Forbid"

        moveq   #1,d1
        call    dos,198                 | the others end
        move.l  #buffer,next
        start_task listens,1
        text    a1,child
        call    4.w,294
        sub.l   child,d0
        show    "FindTask, less the task"
        note    m
        signal  child
        note    n
        move.l  child,a1
        moveq   #-5,d0
        call    4.w,300
        signal  child
        note    o
        moveq   #2,d1
        call    dos,198
        move.l  child,a1
        call    4.w,288
        order   "signals"

        start_task spins,0
1:      tst.b   has_spun
        beq     1b
        move.l  child,a1
        call    4.w,288
        note    m
        order   "the same priority takes turns"

        semaphore 558
        semaphore 564
        semaphore 564
        start_task locks,1
        note    m
        semaphore 570
        note    n
        semaphore 570
        note    o
        order   "a semaphore"

        text    d1,process
        moveq   #1,d2
        move.l  #segment,d3
        lsr.l   #2,d3
        move.l  #4096,d4
        call    dos,138
        move.l  d0,a0
        move.l  16(a0),a0
        move.l  10(a0),d0
        show    "CreateProc gives the port of","%s"
        signal  port_task
        wait
        order   "CreateProc"

        move.l  #tags,d1
        call    dos,498
        note    m
        wait
        order   "CreateNewProc"
        moveq   #0,d0
        rts

replies: note   c
        signal  parent
        rts
listens: note   w
        wait
        bra     listens
spins:  st      has_spun
        bra     spins
locks:  semaphore 576
        tst.l   d0
        bne     1f
        note    f
1:      semaphore 564
        note    c
        semaphore 570
        rts
        .balign 4
        .long   0
segment: .long  0
        move.l  4.w,a6
        move.l  276(a6),port_task
        wait
        bra     replies

| The task's structure lies below its stack.
add_task:
        move.l  #4096,d0
        move.l  #0x10001,d1
        call    4.w,198
        move.l  d0,child
        move.l  d0,a1
        move.b  #1,8(a1)
        move.b  d2,9(a1)
        text    10(a1),child
        lea     128(a1),a0
        move.l  a0,58(a1)
        lea     4096(a1),a0
        move.l  a0,62(a1)
        move.l  a0,54(a1)
        sub.l   a3,a3
        jmp     -282(a6)

tags:   .long   0x800003eb,replies,0x800003f5,-1,0
        printer
        .bss
next:   .space  4
parent: .space  4
child:  .space  4
port_task: .space 4
has_spun: .space 2
lock:   .space  46
buffer: .space  64

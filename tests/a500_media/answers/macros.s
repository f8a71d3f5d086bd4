| Goes in front of each program here. `show` prints d0 and d1, and needs dos.library in `dos`.
        .macro  call base, offset
        move.l  \base,a6
        jsr     -\offset(a6)
        .endm
        .macro  text register, letters
        move.l  #8f,\register
        bra     9f
8:      .asciz  "\letters"
        .even
9:
        .endm
        .macro  show label, format="%08lx"
        move.l  d0,values
        move.l  d1,values+4
        text    d1,"\label \format\n"
        bsr     print
        .endm
        .macro  truth label
        tst.l   d0
        sne     d0
        and.l   #1,d0
        show    "\label","%ld"
        .endm
        .macro  buffer_text label
        move.l  #buffer,d0
        show    "\label","[%s]"
        .endm
        .macro  library name, base
        text    a1,"\name"
        call    4.w,408
        move.l  d0,\base
        .endm
        .macro  printer
print:  move.l  #values,d2
        move.l  dos,a6
        jmp     -954(a6)
        .bss
values: .space  8
dos:    .space  4
        .text
        .endm

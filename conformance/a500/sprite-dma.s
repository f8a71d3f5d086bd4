        .include "harness.inc"
        .include "video.inc"
        test    13, "sprite DMA: rows, ends and reuse"
        .macro  fill number, from
        lea     \from(pc),a0
        lea     sprites+\number*SPRITE,a1
        moveq   #7,d0
1:      move.l  (a0)+,(a1)+
        dbra    d0,1b
        .endm
        .macro  control y, rows
        .byte   TOP+\y, (LEFT-1+X)/2, TOP+\y+\rows, 0
        .endm
        bsr     new_scene
        fill    0, rows
        sprite  2, X, 2
        sprite  4, X, 3
        sprite  6, X, 4
        sprites_hit 0x0a00, "each line has its own data"
        sprite  2, X, 1
        sprite  4, X, 5
        sprite  6, X, 6
        sprites_hit 0x0400, "a sprite begins at VSTART, and ends before VSTOP"
        fill    0, reused
        sprite  2, X, 3
        sprite  4, X, 4
        sprite  6, X, 8
        sprites_hit 0x0c00, "new control words show a sprite again, after a line"
        bsr     new_scene
        .irp    n, 1, 3, 5, 7
        fill    \n, reused
        .endr
        draw    1, X, 8, 0x8000
        probed  0x0f, "new control words show the odd sprites again"
        move.w  #0x8300,scene_dma
        probed  0x00, "nothing shows without sprite DMA"
        bsr     begin_frame
        set     SPR0POS, (LEFT-1+X)/2
        set     SPR0CTL, 0
        set     SPR0DATB, 0
        set     SPR0DATA, 0x8000
        bsr     finish_look
        and.w   #0x1e,d0
        expect  0x0002, "a sprite whose data the CPU writes shows in every line"
        bsr     begin_frame
        set     SPR0DATA, 0x8000
        set     SPR0CTL, 0
        bsr     finish_look
        and.w   #0x1e,d0
        expect  0x0000, "a write to SPR0CTL ends such a sprite"
        done

rows:   control 2, 4
        .long   0x80000000, 0x40000000, 0x80000000, 0x80000000, 0
reused: control 2, 1
        .long   0x80000000
        control 4, 1
        .long   0x80000000
        control 8, 1
        .long   0x80000000, 0, 0

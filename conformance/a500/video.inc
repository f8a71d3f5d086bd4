| Scenes for Denise, in a window of 320 by 16 pixels. A sprite of one pixel is a probe: CLXDAT says
| what lies under it. The CPU sets the pointers, so the Copper has no part in it.

        LEFT = 0x81; TOP = 0x50; ROWS = 16
        X = 96                          | where most things are drawn, from the window's left
        ROW = 40; PLANE = 2*ROW*ROWS; SPRITE = 64

| Empties planes and sprites. One plane shows, and its set pixels alone collide.
new_scene:
        lea     planes,a0
        move.w  #(scene_end-planes)/32-1,d0
        movem.l zeros(pc),d1-d6/a1-a2
1:      movem.l d1-d6/a1-a2,(a0)
        lea     32(a0),a0
        dbra    d0,1b
        set     DIWSTRT, TOP*256+LEFT
        set     DIWSTOP, 0x80c1
        set     DDFSTRT, 0x38
        set     DDFSTOP, 0xd0
        set     BPLCON0, 0x1200
        set     BPLCON1, 0
        set     BPLCON2, 0x24
        set     BPL1MOD, 0
        set     BPL2MOD, 0
        set     CLXCON, 0x00c3
        move.w  #0x8320,scene_dma
        rts
zeros:  .skip   32

| Begins a frame with an empty latch.
begin_frame:
        line    4
        lea     planes,a0
        lea     BPL1PT(a5),a1
        moveq   #5,d0
1:      move.l  a0,(a1)+
        lea     PLANE(a0),a0
        dbra    d0,1b
        lea     SPR0PT(a5),a1
        lea     SPR0CTL(a5),a2
        moveq   #7,d0
1:      move.l  a0,(a1)+
        move.w  #0,(a2)
        addq.l  #8,a2
        lea     SPRITE(a0),a0
        dbra    d0,1b
        move.w  scene_dma,DMACON(a5)
        line    TOP-8
        move.w  CLXDAT(a5),d0
        rts

| The DMA is stopped below the rows that the planes have.
end_frame:
        line    TOP+ROWS-1
        set     DMACON, 0x0320
        line    TOP+ROWS+1
        rts

| Gives CLXDAT after a frame in d0.
look:   bsr     begin_frame
finish_look:
        bsr     end_frame
        move.w  CLXDAT(a5),d0
        rts

| Sprite d0 of one row, at x = d1 and y = d2, with the two data words in d3.
put_sprite:
        lea     sprites,a0
        mulu    #SPRITE,d0
        add.l   d0,a0
        move.b  d2,(a0)+
        ror.w   #1,d1
        move.b  d1,(a0)+
        addq.b  #1,d2
        move.b  d2,(a0)+
        rol.w   #1,d1
        and.b   #1,d1
        move.b  d1,(a0)+
        move.l  d3,(a0)+
        clr.l   (a0)
        rts

| A sprite's position counts from one pixel left of the window's.
        .macro  sprite number, x, y, data=0x80000000
        moveq   #(\number),d0
        move.w  #LEFT-1+\x,d1
        moveq   #TOP+\y,d2
        move.l  #\data,d3
        bsr     put_sprite
        .endm
| The even sprites as four probes, each a step further.
        .macro  probes x, y, x_step, y_step
        .irp    n, 0, 1, 2, 3
        sprite  2*\n, (\x+\n*\x_step), (\y+\n*\y_step)
        .endr
        .endm
| Sixteen pixels of a plane, from 1. x is a multiple of 16.
        .macro  draw plane, x, y, bits
        move.w  #\bits,planes+(\plane-1)*PLANE+(\y)*ROW+(\x)/8
        .endm

| The answer is CLXDAT after a frame, without its unused bit.
        .macro  latched value, text
        bsr     look
        and.w   #0x7fff,d0
        bsr     keep
        .endm
| Only the bits of the sprites against each other.
        .macro  sprites_hit value, text
        bsr     look
        and.w   #0x7e00,d0
        bsr     keep
        .endm
| The probes that lie on the odd planes are the answer's last digit, and those on the even planes
| the one before. Bit 0 of each is the first probe.
        .macro  probes_hit value, text
        bsr     look
        lsr.w   #1,d0
        and.w   #0xff,d0
        bsr     keep
        .endm
| The probes that lie on plane 1.
        .macro  probed value, text
        bsr     probe_plane_1
        bsr     keep
        .endm
| And in the digit before, those on plane 2. Each plane has a frame of its own, as emulators
| disagree about a sprite on one playfield alone.
        .macro  probed_both value, text
        bsr     probe_plane_1
        move.w  d0,d4
        set     CLXCON, 0xf082
        bsr     look
        lsr.w   #1,d0
        and.w   #0xf0,d0
        or.w    d4,d0
        bsr     keep
        .endm
probe_plane_1:
        set     CLXCON, 0xf041
        bsr     look
        lsr.w   #1,d0
        and.w   #0x0f,d0
        rts

| Shows this many planes as two playfields, the second in front.
        .macro  dual_playfield planes
        set     BPLCON0, 0x0600+\planes*0x1000
        set     BPLCON2, 0x64
        .endm

        .bss
planes: .skip   6*PLANE
sprites:
        .skip   8*SPRITE
scene_end:
scene_dma:
        .skip   2
        .text

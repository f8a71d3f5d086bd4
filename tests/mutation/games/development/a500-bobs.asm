; No interrupts: the main loop polls the beam, and blits masked bobs into the hidden one of two
; buffers of two interleaved planes. The beam gives the random numbers.

;; always core
LINE = 80
BUFFER = LINE*96
start   ;@fixed
        lea $dff000,a5
        move.w #$7fff,INTENA(a5) : move.w #$7fff,DMACON(a5) : clr.w COLOR00(a5)
        bsr setup
        bsr sync
begin   move.w #$83c3,DMACON(a5)
loop    bsr swap_buffers
        bsr wipe
        bsr pilot
        bsr drift
        bsr paint
        bsr chime
        bsr sync ;@wait
        bra loop

sync    ;@wait
.reach  cmp.b #$e0,VHPOSR(a5) : bne .reach
.leave  cmp.b #$e0,VHPOSR(a5) : beq .leave
        rts

idle    ;@wait @registers
        btst #6,DMACONR(a5) : bne idle
        rts

setup   move.l #list,COP1LC(a5)
        lea inks,a0 : lea COLOR00+2(a5),a1 : moveq #2,d0
.ink    move.w (a0)+,(a1)+ : dbra d0,.ink
        move.l #bell,AUD0LC(a5) : move.w #8,AUD0LEN(a5) ;@sound
        move.w #320,AUD0PER(a5) : move.w #0,AUD0VOL(a5) ;@sound
        move.l #drone,AUD0LC+16(a5) : move.w #4,AUD0LEN+16(a5) ;@sound
        move.w #{500..900},AUD0PER+16(a5) : move.w #{10..30},AUD0VOL+16(a5) ;@sound
        bra swap_buffers

swap_buffers ;@pointer
        move.l front,d0 : move.l back,d1 : move.l d1,front : move.l d0,back
        lea list,a0 : moveq #1,d2
.plane  move.w d1,6(a0) : swap d1 : move.w d1,2(a0) : swap d1
        add.l #40,d1 : addq.l #8,a0
        dbra d2,.plane
        rts

wipe    ;@blit
        bsr idle
        move.l #$01000000,BLTCON0(a5) : move.w #0,BLTDMOD(a5)
        move.l back,BLTDPT(a5) : move.w #192*64+20,BLTSIZE(a5)
        rts

pilot   move.w JOY1DAT(a5),d1
        btst #1,d1 : beq .left
        addq.w #3,bobs
.left   btst #9,d1 : beq .done
        subq.w #3,bobs
.done   and.w #255,bobs
        rts

drift   lea bobs+8,a2 : moveq #3,d4
.bob    move.w 4(a2),d1 : lsl.w #2,d1 : lea habits,a0 : move.l (a0,d1.w),a0 : jsr (a0) ;@table @fixed
        cmp.w #76,2(a2) : bcs .near
        move.w VHPOSR(a5),d0 ;@random
        mulu #77,d0 : and.w #255,d0 : move.w d0,(a2) : clr.w 2(a2)
.near   move.w (a2),d2 : sub.w bobs,d2 : add.w #24,d2 : cmp.w #48,d2 : bhi .far
        cmp.w #{50..60},2(a2) : blt .far
        move.w #{40..64},loudness ;@sound
.far    addq.l #8,a2
        dbra d4,.bob
        rts
sink    ;@registers
        addq.w #{2..4},2(a2)
        rts
slide   ;@registers
        addq.w #2,2(a2) : addq.b #{1..5},1(a2)
        rts
dive    ;@registers
        addq.w #{5..7},2(a2) : subq.b #1,1(a2)
        rts

paint   lea bobs,a3 : moveq #4,d3
.bob    move.w 6(a3),-(sp) : move.w 2(a3),-(sp) : move.w (a3),-(sp) ;@push
        bsr blit_bob : addq.l #6,sp ;@push
        addq.l #8,a3
        dbra d3,.bob
        rts

blit_bob ;@blit @registers
        move.w 6(sp),d0 : mulu #LINE,d0 : move.l back,a0 : add.l d0,a0
        move.w 4(sp),d0 : moveq #15,d1 : and.w d0,d1 : lsr.w #4,d0 : add.w d0,d0 : add.w d0,a0
        lea looks,a1 : add.w 8(sp),a1
        ror.w #4,d1
        bsr idle ;@wait
        move.w d1,BLTCON0+2(a5) : or.w #$0fca,d1 : move.w d1,BLTCON0(a5)
        move.l #$ffff0000,BLTAFWM(a5)
        move.w #-2,BLTAMOD(a5) : move.w #-2,BLTBMOD(a5)
        move.w #36,BLTCMOD(a5) : move.w #36,BLTDMOD(a5)
        move.l #cutter,BLTAPT(a5) : move.l a1,BLTBPT(a5)
        move.l a0,BLTCPT(a5) : move.l a0,BLTDPT(a5)
        move.w #16*64+2,BLTSIZE(a5)
        rts

chime   ;@sound
        move.w loudness,d0 : move.w d0,AUD0VOL(a5) : beq .quiet
        subq.w #1,loudness
.quiet  addq.w #1,beats
        move.w beats,d1 : lsr.w #1,d1 : and.w #6,d1
        lea scale,a0 : move.w (a0,d1.w),AUD0PER(a5)
        rts

front   dc.l buffers ;@pointer
back    dc.l buffers+BUFFER ;@pointer
habits  dc.l sink,slide,dive ;@table
bobs    dc.w {100..150},70,0,0
        dc.w {20..250},{0..70},0,32
        dc.w {20..250},{0..70},1,32
        dc.w {20..250},{0..70},2,64
        dc.w {20..250},{0..70},{0..2},64
loudness dc.w 20
beats   dc.w 0
scale   dc.w {4*180..500} ;@sound
bell    dc.b {16*-127..127} ;@sound
drone   dc.b {8*-90..90} ;@sound
inks    dc.w $e42,$4c6,$ffd ;@graphics
cutter  ;@graphics
        dc.w $0ff0,$0ff0,$3ffc,$3ffc,$ffff,$ffff,$ffff,$ffff
        dc.w $ffff,$ffff,$7ffe,$7ffe,$3ffc,$3ffc,$07e0,$07e0,0
looks   ;@graphics
{noise 7x16 dc.b}
list
        dc.w $e0,0,$e2,0,$e4,0,$e6,0
        dc.w $100,$2200,$102,0,[$108,40,$10a,40|$10a,40,$108,40] ;@copper
        dc.w $8e,$6081,$90,$c0c1,$92,$38,$94,$d0,$180,$002 ;@copper
        dc.w $6001,$ff00,$180,$014 ;@copper
        dc.w {$80|$88|$94}01,$ff00,$180,$036 ;@copper
        dc.w $c001,$ff00,$180,$420 ;@copper
        dc.w $ffff,$fffe
        section bss
buffers ds.b 2*BUFFER+LINE*8

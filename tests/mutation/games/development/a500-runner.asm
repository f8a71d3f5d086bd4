; Everything happens in the level 3 handler: the vertical blank runs the game, and a Copper interrupt
; changes a colour with the CPU. A loaded picture scrolls, and one sprite is used for three rocks.
; The main program only stirs a counter; that and a CIA timer give the random numbers.

;; always core
start   ;@fixed
        lea $dff000,a5
        move.w #$7fff,INTENA(a5) : move.w #$7fff,DMACON(a5) : clr.w COLOR00(a5)
        bsr setup
.upper  btst #0,VPOSR+1(a5) : bne .upper ;@wait
.lower  btst #0,VPOSR+1(a5) : beq .lower ;@wait
begin   move.w #$7fff,INTREQ(a5) : move.w #$c030,INTENA(a5)
        move.w #$8280,DMACON(a5)
.idle   addq.w #1,chaos : bra .idle

setup   move.l #level3,$6c
        lea program.sprites,a0 : lea channels,a1 : moveq #7,d1
.point  move.l (a1)+,d0 : move.w d0,6(a0) : swap d0 : move.w d0,2(a0) : addq.l #8,a0 ;@pointer
        dbra d1,.point
        move.l #program,COP1LC(a5)
        move.w #$0041,CLXCON(a5)
        move.b #$e9,$bfd600 : move.b #0,$bfd700 : move.b #$11,$bfdf00
        move.w #8,AUD0LEN+32(a5) : move.w #{30..60},AUD0VOL+32(a5) ;@sound
        bra pan

level3  ;@registers
        btst #4,INTREQR+1(a5) : beq .blank ;@fixed
        move.w glow,COLOR00(a5) ;@fixed
        move.w #$10,INTREQ(a5)
        rte
.blank  movem.l d0-d7/a0-a4,-(sp)
        move.w #$8120,DMACON(a5)
        bsr bump
        bsr pan
        bsr act
        bsr roll
        bsr sing
        addq.w #1,age
        move.w #$20,INTREQ(a5)
        movem.l (sp)+,d0-d7/a0-a4
        rte

pan     move.w age,d0 : add.w #15,d0 : move.w d0,d1
        not.w d1 : and.w #15,d1 : move.w d1,program.fine+2 ;@copper
        lsr.w #4,d0 : and.l #7,d0 : add.w d0,d0 : add.l #hills,d0 ;@pointer
        move.w d0,program.plane+6 : swap d0 : move.w d0,program.plane+2 ;@pointer
        rts

bump    move.w CLXDAT(a5),d2 : btst #9,d2 : beq .fade
        move.w #$f40,glow
        rts
.fade   cmp.w #$140,glow : bls .done
        sub.w #$100,glow
.done   rts

act     ;@table
        move.w mode,d0 : lea modes,a0 : add.w (a0,d0.w),a0
        jmp (a0)
running move.w JOY1DAT(a5),d3 : and.w #2,d3 : add.b d3,hero+1
        btst #7,$bfe001 : bne .done
        move.w #2,mode : move.w #{5..8},lift
.done   rts
rising  move.w #-2,-(sp) : bsr shift_hero : addq.l #2,sp ;@push
        subq.w #1,lift : bne .done
        move.w #4,mode
.done   rts
falling move.w #2,-(sp) : bsr shift_hero : addq.l #2,sp ;@push
        cmp.b #$90,hero : bcs .done
        clr.w mode
.done   rts
shift_hero ;@push @fixed
        move.w 4(sp),d0 : add.b d0,hero : add.b d0,hero+2
        rts

roll    lea rocks,a1 : lea paces,a2 : moveq #2,d2
.rock   move.b (a2)+,d0 : sub.b d0,1(a1)
        cmp.b #$44,1(a1) : bhi .next
        move.w chaos,d1 ;@random
        and.w #31,d1 : add.w #$78,d1 : move.b d1,1(a1)
        move.b $bfd600,d1 ;@random
        and.b #3,d1 : addq.b #2,d1 : move.b d1,-1(a2)
.next   lea 36(a1),a1 ;@pointer
        dbra d2,.rock
        rts

sing    ;@sound
        subq.w #1,rest : bgt .held
        move.l cursor,a0 : move.w (a0)+,d0 : bne .note
        lea song,a0 : move.w (a0)+,d0
.note   move.w d0,AUD0PER+32(a5) : move.w (a0)+,rest : move.l (a0)+,AUD0LC+32(a5)
        move.l a0,cursor
        move.w #$8004,DMACON(a5)
        rts
.held   cmp.w #1,rest : bne .done
        move.w #4,DMACON(a5)
.done   rts

chaos   dc.w 0
age     dc.w 0
glow    dc.w $140
mode    dc.w 0
lift    dc.w 0
rest    dc.w 0
paces   dc.b {3*2..5}
modes   dc.w running-modes,rising-modes,falling-modes ;@table
cursor  dc.l song ;@pointer
song    ;@sound
        dc.w {200..500},{3..5} : dc.l flute
        dc.w {200..500},{3..5} : dc.l reed
        dc.w {200..500},{3..5} : dc.l flute
        dc.w 0
flute   dc.b {16*-100..100} ;@sound
reed    dc.b {16*-128..127} ;@sound
channels dc.l hero,unused,rocks,unused,unused,unused,unused,unused ;@pointer
unused  dc.l 0,0
hero    dc.w $9050,$9800
{noise 4x8 dc.b} ;@graphics
        dc.l 0
rocks   dc.w $7470,$7c00
{noise 4x8 dc.b} ;@graphics
        dc.w $8460,$8c00
{noise 4x8 dc.b} ;@graphics
        dc.w $9280,$9a00
{noise 4x8 dc.b} ;@graphics
        dc.l 0
program
        dc.w $180,$248,$100,$0200 ;@copper
        dc.w $1401,$ff00
.sprites dc.w $120,0,$122,0,$124,0,$126,0,$128,0,$12a,0,$12c,0,$12e,0
        dc.w $130,0,$132,0,$134,0,$136,0,$138,0,$13a,0,$13c,0,$13e,0
        dc.w $8e,$6081,$90,$a0c1,$92,$30,$94,$d0,$104,$24 ;@copper
        dc.w [$182,$6a4,$1a2,$fff|$1a2,$fff,$182,$6a4],$1a4,$f80,$1a6,$00f ;@copper
        dc.w $1aa,$888,$1ac,$ccc,$1ae,$444 ;@copper
        dc.w $5f01,$ff00
.plane  dc.w $e0,0,$e2,0
.fine   dc.w $102,0
        dc.w $108,-42,$100,$1200 ;@copper
        dc.w {$70|$78|$80}01,$ff00,$108,-40,$182,$482 ;@copper
        dc.w {$a8|$b0|$c4}31,$fffe,$9c,$8010 ;@copper
        dc.w $ffff,$fffe
hills   ;@graphics
{noise 10x16 dc.b}

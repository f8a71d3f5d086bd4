; Filled vectors: the main loop turns a ship and three rocks, draws their edges with line blits into
; the hidden one of two buffers, and fills them. The vertical blank handler shows a finished buffer by
; changing Copper lists. A tracker plays from one CIA timer at its own tempo, and starts its notes
; from another. The time-of-day counter and the beam give the random numbers.

;; always core
BLTBDAT = $72
BLTADAT = $74
COPJMP1 = $88
ROW = 32
PLANE = ROW*128
BUFFER = 2*PLANE
GAP = [0|16|512]
x = 0
y = 2
dx = 4
dy = 6
angle = 8
spin = 10
layer = 12
outline = 14
BODY = 18
start   ;@fixed
        lea $dff000,a5
        move.w #$7fff,INTENA(a5) : move.w #$7fff,DMACON(a5) : move.w #0,COLOR00(a5)
        bsr setup
.upper  btst #0,VPOSR+1(a5) : bne .upper ;@wait
.lower  btst #0,VPOSR+1(a5) : beq .lower ;@wait
begin   move.b #$11,$bfde00
        move.w #$7fff,INTREQ(a5) : move.w #$e020,INTENA(a5)
        move.w #$82c8,DMACON(a5)
        bsr present
        move.w #$8100,DMACON(a5)
action  bsr clear
        bsr steer
        bsr gust
        bsr float
        bsr strike
        bsr trace_all
        bsr fill
        bsr rumble
        bsr present ;@wait
        bra action

present ;@wait
        bsr finish
        st finished
.shown  tst.b finished : bne .shown
        rts

finish  ;@wait @registers
        btst #6,DMACONR(a5)
.busy   btst #6,DMACONR(a5) : bne .busy
        rts

setup   move.l #vertical,$6c : move.l #external,$78
        lea views,a0 : moveq #1,d2
.view   move.l (a0)+,d0 : move.l (a0)+,a1 : moveq #1,d1 ;@pointer
.plane  swap d0 : move.w d0,2(a1) : swap d0 : move.w d0,6(a1) ;@pointer
        add.l #PLANE,d0 : addq.l #8,a1 ;@pointer
        dbra d1,.plane
        dbra d2,.view
        move.l #scene,$84(a5) : move.l #list_b,COP1LC(a5) ;@pointer
        lea $bfd000,a0
        move.b #$7f,$d00(a0) : move.b #0,$e00(a0) : move.b #8,$f00(a0) ;@fixed
        move.b #{0..255},$400(a0) : move.b #{38..50},$500(a0) ;@wait
        tst.b $d00(a0) : move.b #$83,$d00(a0)
        move.b #0,$800(a0)
        move.l #gravel,AUD0LC+48(a5) : move.w #12,AUD0LEN+48(a5) ;@sound
        move.w #{700..1100},AUD0PER+48(a5) : move.w #0,AUD0VOL+48(a5) ;@sound
        rts

vertical ;@registers
        movem.l d0/a0,-(sp) ;@push
        tst.b finished : beq .late
        move.w hidden,d0 : lea views,a0 : move.l 4(a0,d0.w),COP1LC(a5) ;@pointer
        move.w d0,COPJMP1(a5) ;@copper
        eor.w #8,d0 : move.w d0,hidden : move.l (a0,d0.w),canvas ;@pointer
        sf finished
.late   move.w #$20,INTREQ(a5)
        movem.l (sp)+,d0/a0 ;@push
        rte

clear   ;@blit
        move.l #$01000000,BLTCON0(a5) : move.w #0,BLTDMOD(a5)
        move.l canvas,BLTDPT(a5) : move.w #256*64+ROW/2,BLTSIZE(a5)
        rts

steer   lea bodies,a2 : move.w JOY1DAT(a5),d2
        btst #1,d2 : beq .left
        addq.w #1,angle(a2)
.left   btst #9,d2 : beq .thrust
        subq.w #1,angle(a2)
.thrust btst #7,$bfe001 : bne .done
        moveq #31,d0 : and.w angle(a2),d0 : lea sines,a0 : add.w d0,a0
        move.b (a0),d1 : ext.w d1 : asr.w #4,d1 : add.w d1,dx(a2)
        move.b 8(a0),d1 : ext.w d1 : asr.w #4,d1 : sub.w d1,dy(a2)
.done   rts

gust    subq.w #1,calm : bpl .done
        move.w #{9..14},calm
        move.b $bfd800,d0 ;@random
        and.w #63,d0 : sub.w #32,d0 : move.w d0,bodies+3*BODY+dy
.done   rts

; Positions are in sixteenths of a pixel, and keep each body clear of the edges.
float   lea bodies,a0 : moveq #3,d3
.body   move.w dx(a0),d0 : add.w x(a0),d0 : move.w dy(a0),d1 : add.w y(a0),d1
        cmp.w #28*16,d0 : blt .side
        cmp.w #228*16,d0 : blt .across
.side   neg.w dx(a0) : move.w x(a0),d0
.across cmp.w #28*16,d1 : blt .end
        cmp.w #100*16,d1 : blt .along
.end    neg.w dy(a0) : move.w y(a0),d1
.along  move.w d0,x(a0) : move.w d1,y(a0)
        move.w spin(a0),d2 : add.w d2,angle(a0)
        lea BODY(a0),a0
        dbra d3,.body
        rts

; A rock that comes near the ship breaks, and what is left of it comes in again from a side.
strike  lea bodies,a0 : lea BODY(a0),a1 : moveq #2,d4
.rock   move.w x(a1),d0 : sub.w x(a0),d0 : muls d0,d0
        move.w y(a1),d1 : sub.w y(a0),d1 : muls d1,d1 : add.l d1,d0
        cmp.l #{24..30}*{24..30}*256,d0 : bhi .clear
        move.b $bfd800,d2 ;@random
        and.w #63,d2 : add.w #32,d2 : lsl.w #4,d2 : move.w d2,y(a1)
        move.w VHPOSR(a5),d3 ;@random
        and.w #31,d3 : add.w #50,d3 : move.w d3,dx(a1)
        move.w #30*16,x(a1) : neg.w spin(a1)
        move.l #splinter,outline(a1) ;@pointer
        move.w #{48..64},quake
.clear  lea BODY(a1),a1
        dbra d4,.rock
        rts

trace_all
        bsr finish ;@wait
        move.l #-1,BLTAFWM(a5) : move.w #ROW,BLTCMOD(a5) : move.w #ROW,BLTDMOD(a5) ;@blit
        lea bodies,a4
.body   move.l a4,-(sp) : bsr turn : move.l (sp),a4 ;@push
        move.l canvas,a0 : add.w layer(a4),a0 : lea corners,a2 ;@pointer
.edge   movem.w (a2),d0-d3 : tst.w d2 : bmi .closed
        bsr line
        addq.l #4,a2 : bra .edge
.closed move.l (sp)+,a4 : lea BODY(a4),a4 ;@push
        cmp.l #bodies+4*BODY,a4 : bne .body
        rts

; Lists the corners of the body at a4, with the first again at the end, and then -1.
turn    ;@registers
        moveq #31,d0 : and.w angle(a4),d0 : lea sines,a0
        move.b (a0,d0.w),d4 : ext.w d4 : move.b 8(a0,d0.w),d5 : ext.w d5
        move.l outline(a4),a0 : lea corners,a1 : move.w (a0)+,d6 ;@pointer
.corner move.w (a0)+,d0 : move.w (a0)+,d1 : move.w d0,d2 : move.w d1,d3
        muls d5,d0 : muls d4,d3 : sub.w d3,d0 : asr.w #3,d0
        muls d4,d2 : muls d5,d1 : add.w d2,d1 : asr.w #3,d1
        add.w x(a4),d0 : asr.w #4,d0 : move.w d0,(a1)+
        add.w y(a4),d1 : asr.w #4,d1 : move.w d1,(a1)+
        dbra d6,.corner
        move.l corners,(a1)+ : move.w #-1,(a1)
        rts

; From d0,d1 to d2,d3 in the plane at a0, with one dot a row. The first dot goes astray on purpose,
; so that two edges never share one.
line    ;@registers
        cmp.w d1,d3 : beq .done
        bgt .down
        exg d0,d2 : exg d1,d3
.down   sub.w d1,d3 : lsl.w #5,d1 : move.w d0,d4 : lsr.w #4,d4 : add.w d4,d4 : add.w d4,d1
        moveq #0,d4 : sub.w d0,d2 : bpl .right
        neg.w d2 : addq.w #1,d4
.right  cmp.w d3,d2 : bge .flat
        exg d2,d3 : addq.w #2,d4
.flat   lea octants,a1 : move.b (a1,d4.w),d4 : lea (a0,d1.w),a1
        and.w #15,d0 : ror.w #4,d0 : or.w #$0b4a,d0 ;@blit
        lsl.w #2,d3 : add.w d2,d2
        bsr finish ;@wait
        move.w d3,BLTBMOD(a5) : sub.w d2,d3 : bpl .ahead ;@blit
        or.w #$40,d4 ;@blit
.ahead  move.w d3,BLTAPT+2(a5) : sub.w d2,d3 : move.w d3,BLTAMOD(a5) ;@blit
        move.w d0,BLTCON0(a5) : move.w d4,BLTCON0+2(a5) ;@blit
        move.w #-1,BLTBDAT(a5) : move.w #$8000,BLTADAT(a5) ;@blit
        move.l a1,BLTCPT(a5) : move.l #astray,BLTDPT(a5) ;@blit
        lsl.w #5,d2 : add.w #64+2,d2 : move.w d2,BLTSIZE(a5) ;@blit
.done   rts

fill    ;@blit
        move.l canvas,a0 : lea BUFFER-2(a0),a0
        bsr finish ;@wait
        move.l #$09f00012,BLTCON0(a5) : move.l #0,BLTAMOD(a5)
        move.l a0,BLTAPT(a5) : move.l a0,BLTDPT(a5)
        move.w #256*64+ROW/2,BLTSIZE(a5)
        rts

rumble  ;@sound
        move.w quake,AUD0VOL+48(a5) : beq .still
        subq.w #4,quake : bpl .still
        clr.w quake
.still  rts

external ;@registers
        movem.l d0-d7/a0-a4,-(sp)
        move.b $bfdd00,d0
        btst #1,d0 : beq .tick
        move.w struck,DMACON(a5) ;@sound
.tick   btst #0,d0 : beq .done
        bsr tracker
.done   move.w #$2000,INTREQ(a5)
        movem.l (sp)+,d0-d7/a0-a4
        rte

; A voice has a period, a volume and an effect. A row gives each of two a period, a sample and an effect.
tracker ;@sound @registers
        lea voices,a2 : lea AUD0LC(a5),a3
        subq.w #1,ticks : bmi .row
        moveq #1,d3
.effect move.w 4(a2),d0 : lea effects,a0 : move.l (a0,d0.w),a0 : jsr (a0) ;@table
        move.l (a2),6(a3)
        addq.l #6,a2 : lea 16(a3),a3
        dbra d3,.effect
        rts
.row    move.w #{3..5},ticks
        move.w position,d0 : lea pattern,a1 : add.w d0,a1
        addq.w #8,d0 : and.w #31,d0 : move.w d0,position
        moveq #1,d3 : move.w #$8000,d4
.voice  move.w (a1),d0 : beq .rest
        move.w d3,DMACON(a5) : or.w d3,d4
        move.w d0,(a2) : move.w #{40..56},2(a2) : move.b 3(a1),5(a2)
        moveq #0,d1 : move.b 2(a1),d1 : lsl.w #4,d1 : add.l #samples,d1
        move.l d1,(a3) : move.w #8,4(a3) : move.l (a2),6(a3)
.rest   addq.l #4,a1 : addq.l #6,a2 : lea 16(a3),a3
        add.w d3,d3 : cmp.w #4,d3 : bne .voice
        move.w d4,struck
        move.b #$f0,$bfd600 : move.b #1,$bfd700
        rts
decay   ;@sound @registers
        subq.w #{3..7},2(a2) : bpl .done
        clr.w 2(a2)
.done   rts
glide   ;@sound @registers
        add.w #{4..16},(a2)
        rts
trill   ;@sound @registers
        eor.w #{16|32|48},(a2)
        rts

finished dc.w 0
hidden  dc.w 0
canvas  dc.l buffers ;@pointer
views   dc.l buffers,list_a,buffers+BUFFER+GAP,list_b ;@pointer
quake   dc.w 0
calm    dc.w {4..9}
astray  dc.w 0
corners ds.w 20
octants dc.b $13,$17,$03,$0b ;@blit
bodies  dc.w 128*16,64*16,0,0,{0..31},0,0 : dc.l dart
        dc.w {50..70}*16,{56..72}*16,{40..60},{-8..8},0,1,PLANE : dc.l boulder
        dc.w {190..220}*16,{40..90}*16,{-50..-20},{-30..30},0,-1,PLANE : dc.l slab
        dc.w {160..220}*16,{30..40}*16,{-30..30},{20..40},0,2,0 : dc.l splinter
dart    dc.w 3,0,-16,10,12,0,5,-10,12 ;@graphics
boulder dc.w 4,{-4..4},-22,{16..21},-8,{10..14},17,-12,{13..18},{-22..-17},-5 ;@graphics
slab    dc.w 3,{-18..-12},-12,{12..18},-14,16,{8..14},-14,{10..16} ;@graphics
splinter dc.w 2,0,{-14..-9},{8..12},8,-9,{4..10} ;@graphics
sines   dc.b 0,25,49,71,90,106,117,125,127,125,117,106,90,71,49,25
        dc.b 0,-25,-49,-71,-90,-106,-117,-125,-127,-125,-117,-106,-90,-71,-49,-25
        dc.b 0,25,49,71,90,106,117,125
ticks   dc.w 0
position dc.w 0
struck  dc.w 0
voices  ds.w 6
effects dc.l decay,glide,trill ;@table
pattern ;@sound
        dc.w {428|381|339},$0000,{856|762},$0104
        dc.w {320|285|254},$0208,0,0
        dc.w {428|339|226},$0004,{678|640},$0100
        dc.w 0,0,{570|508},$0208
samples ;@sound
        dc.b 0,49,90,117,127,117,90,49,0,-49,-90,-117,-127,-117,-90,-49
        dc.b {8*60..100},{8*-100..-60}
        dc.b {16*-110..110}
gravel  dc.b {24*-128..127} ;@sound
list_a  dc.w $e0,0,$e2,0,$e4,0,$e6,0,$8a,0 ;@copper
list_b  dc.w $e0,0,$e2,0,$e4,0,$e6,0,$8a,0 ;@copper
scene   ;@copper
        dc.w $100,$2200,$102,0,$108,0,$10a,0,[$8e,$60a1,$90,$e0a1|$90,$e0a1,$8e,$60a1]
        dc.w $92,$48,$94,$c0,$182,{$4df|$6fa|$fe6},$184,$a76,$186,$fff
        dc.w $5e07,$fffe,$180,$55a,$6007,$fffe,$180,$002
        dc.w {$88|$90|$98}07,$fffe,$184,$965,$180,$103
        dc.w {$b0|$b8|$c0}07,$fffe,$184,$754,$180,$204
        dc.w $e007,$fffe,$180,$55a,$e207,$fffe,$180,0
        dc.w $ffff,$fffe
        section bss
buffers ds.b 2*BUFFER+GAP

; Four objects move, are shown as sprites, and are tested against each other and against walls. A bob
; is blitted, and the Copper colours the sky. ../../games.py explains the notation.

;; always core
x = 0
y = 2
dx = 4
dy = 6
OBJECT = 8
start   ;@fixed
        lea $dff000,a5
        move.w #$7fff,INTENA(a5) : move.w #$7fff,DMACON(a5)
        move.w #0,COLOR00(a5)
        bsr setup
.upper  btst #0,VPOSR+1(a5) : bne .upper ;@wait
.lower  btst #0,VPOSR+1(a5) : beq .lower ;@wait
begin   move.w #$7fff,INTREQ(a5) : move.w #$c020,INTENA(a5)
        move.w #$82c0,DMACON(a5)
{each start: bsr}
        bsr wait
        move.w #$8120,DMACON(a5)
        moveq #{0..2},d7 ;@wait
.pause  bsr wait : dbra d7,.pause ;@wait
        tst.w CLXDAT(a5)
main
        bsr wait ;@wait
{each frame: bsr}
        bsr show
        addq.w #1,frame
        bra main

setup   move.l #vertb,$6c
        lea pointers,a0 : lea copper,a1 : moveq #8,d0
.slot   move.w (a0)+,2(a1) : move.w (a0)+,6(a1) : addq.l #8,a1 ;@pointer
        dbra d0,.slot
        lea walls,a2 : moveq #3,d3
.wall   lea plane,a0 : add.w (a2)+,a0 : lea brick,a1 : moveq #7,d0
.row    move.b (a1)+,(a0) : lea 40(a0),a0
        dbra d0,.row
        dbra d3,.wall
        move.l #copper,COP1LC(a5)
        move.w #{$3041|$2041|$f041|$1041},CLXCON(a5)
        move.w #{20..64},AUD0VOL(a5) : move.w #8,AUD0LEN(a5) : move.w #400,AUD0PER(a5) ;@sound
        move.l #sample,AUD0LC(a5) ;@sound
{each init: bsr}
        bra show

vertb   ;@registers
        movem.l d0-d7/a0-a4,-(sp)
        st ready
{each irq: bsr}
        move.w #$20,INTREQ(a5) : move.w #$20,INTREQ(a5)
        movem.l (sp)+,d0-d7/a0-a4
        rte

show    lea objects,a2 : lea shown,a3 : moveq #3,d7
.next   move.l (a3)+,a0
        move.w y(a2),d0 : and.w #$7f,d0 : add.w #$70,d0 : move.b d0,(a0)
        addq.w #8,d0 : move.b d0,2(a0)
        move.w x(a2),d1 : add.w #$90,d1 : moveq #1,d2 : and.w d1,d2
        lsr.w #1,d1 : move.b d1,1(a0) : move.b d2,3(a0)
        addq.l #OBJECT,a2
        dbra d7,.next
        move.w score,plane+150*40+2 : move.w hits,plane+152*40+2 : move.w lives,plane+154*40+2
        rts

objects dc.w {10..70},{4..26}
        dc.w {1..3},{-2..2}
        dc.w {10..70},{4..26}
        dc.w {-3..3},{1..2}
        dc.w {10..70},{4..26}
        dc.w {-3..-1},{-2..2}
        dc.w {10..70},{4..26}
        dc.w {-3..3},{-2..-1}
walls   dc.w {2*2963..2970},{2*3443..3450}
shown   dc.l sprite0,sprite2,sprite3,sprite4 ;@pointer
pointers dc.l plane,sprite0,none,sprite2,sprite3,sprite4,none,none,none ;@pointer
frame   dc.w 0
hits    dc.w 0
lives   dc.w {3..9}
score   dc.w 0
seed    dc.w {1..30000}
contacts dc.w 0
stirred dc.w 0
ready   dc.w 0

;; either wait beam
wait    ;@wait @registers
        move.l VPOSR(a5),d0 : and.l #$1ff00,d0 : cmp.l #$10000,d0 : bcc wait
.below  addq.w #1,stirred
        move.l VPOSR(a5),d0 : and.l #$1ff00,d0 : cmp.l #{$12c00|$13000|$13400},d0 : bcs .below
        rts

;; either wait flag
wait    ;@wait @registers
        addq.w #1,stirred : tst.b ready : beq wait
        clr.b ready
        rts

;; either random beam
random  ;@registers
        move.w VHPOSR(a5),d0 ;@random
        add.w seed,d0 : mulu #25173,d0 : move.w d0,seed
        rts

;; either random timer
dice_init
        move.b #$fb,$bfe401 : move.b #0,$bfe501 : move.b #$11,$bfee01
        rts
random  ;@registers
        moveq #0,d0
        move.b $bfe401,d0 ;@random
        mulu #261,d0
        rts

;; either random stirred
random  ;@registers
        move.w stirred,d0 ;@random
        mulu #25173,d0
        rts

;; either motion bounce
bounce_frame
        lea objects,a2 : moveq #3,d7
.next   move.w x(a2),d0 : add.w dx(a2),d0 : move.w d0,x(a2)
        cmp.w #{-6..8},d0 : blt .turn
        cmp.w #{60..80},d0 : ble .down
.turn   neg.w dx(a2)
.down   move.w dy(a2),d1 : add.w d1,y(a2)
        cmp.w #{26..32},y(a2) : bcs .done
        neg.w dy(a2)
.done   addq.l #OBJECT,a2
        dbra d7,.next
        rts

;; either motion gravity
fall_frame
        lea objects,a3 : moveq #4,d6
.next   move.w frame,d0 : and.w #{1|3},d0 : bne .move
        addq.w #1,dy(a3)
.move   move.w y(a3),d2 : add.w dy(a3),d2 : cmp.w #{26..34},d2 : blt .air
        move.w dy(a3),d3 : neg.w d3 : asr.w #1,d3 : subq.w #1,d3 : move.w d3,dy(a3)
        moveq #25,d2
.air    move.w d2,y(a3)
        move.w dx(a3),d4 : add.w x(a3),d4 : bpl .right
        moveq #{60..70},d4
.right  cmp.w #{72..84},d4 : bls .keep
        moveq #0,d4
.keep   move.w d4,x(a3)
        lea OBJECT(a3),a3
        subq.w #1,d6 : bne .next
        rts

;; either motion chase
chase_frame
        lea objects,a2 : moveq #7,d0 : and.w frame,d0
        lea path,a0 : move.b (a0,d0.w),d0 : ext.w d0 : add.w d0,x(a2)
        lea OBJECT(a2),a3 : moveq #2,d5
.next   move.w x(a3),d1 : sub.w x(a2),d1 : cmp.w #{4..12},d1 : bgt .left
        addq.w #2,x(a3) : bra .level
.left   subq.w #1,x(a3)
.level  move.w y(a2),d2 : sub.w y(a3),d2 : cmp.w #{2..6},d2 : blt .up
        addq.w #1,y(a3) : bra .done
.up     cmp.w #-{2..6},d2 : bge .done
        subq.w #1,y(a3)
.done   addq.l #OBJECT,a3
        dbra d5,.next
        rts
path    dc.b {8*-4..5}

;; either latches direct
touch_frame
        move.w CLXDAT(a5),d0
        btst #{9|10|12},d0 : beq .walls
        addq.w #1,hits
.walls  and.w #{$02|$06|$0e},d0 : beq .done
        add.w #{1..50},score
.done   rts

;; either latches stored
touch_frame
        move.w CLXDAT(a5),contacts
        move.w contacts,d2 : lsr.w #1,d2 : lea damage,a0 : moveq #2,d3
.next   lsr.w #1,d2 : bcc .clear
        addq.b #1,(a0) : cmp.b #{3..8},(a0) : bcs .clear
        clr.b (a0) : subq.w #1,lives
.clear  addq.l #1,a0
        dbra d3,.next
        rts
damage  ds.b 4

;; maybe blitter-zero
probe_frame ;@blit
        move.w frame,d0 : and.w #15,d0 : ror.w #4,d0 : or.w #$0cc0,d0
        move.w d0,BLTCON0(a5) : move.w #0,BLTCON0+2(a5)
        move.l #-1,BLTAFWM(a5) : move.l #0,BLTBMOD(a5)
        move.l #stencil,BLTAPT(a5) : move.l #ledge,BLTBPT(a5)
        move.w #6*64+1,BLTSIZE(a5)
        bsr blit_wait
        btst #5,DMACONR(a5)
        bne .clear
        addq.w #1,hits
.clear  rts
stencil
{shape 6x1 dc.w}
ledge
{shape 6x1 dc.w}

;; always blitter-copy
stamp_frame ;@blit
        move.l #$01000000,BLTCON0(a5) : move.w #38,BLTDMOD(a5)
        move.l stamped,BLTDPT(a5) : move.w #8*64+1,BLTSIZE(a5)
        moveq #15,d0 : and.w frame,d0 : add.w d0,d0 : lea plane+200*40,a0 : add.w d0,a0
        move.l a0,stamped
        bsr blit_wait ;@wait
        move.l #$09f00000,BLTCON0(a5) : move.l #-1,BLTAFWM(a5)
        move.l #0,BLTBMOD(a5) : move.w #38,BLTDMOD(a5)
        move.l #stamp,BLTAPT(a5) : move.l a0,BLTDPT(a5)
        move.w #{4..8}*64+1,BLTSIZE(a5)
        bra blit_wait
stamped dc.l plane+200*40
stamp   dc.w {8*1..30000} ;@graphics

;; maybe boxes
boxes_frame
        lea objects,a0 : lea OBJECT(a0),a1 : moveq #2,d4
.next   move.w x(a0),d0 : add.w #{8..20},d0 : cmp.w x(a1),d0 : ble .apart
        move.w x(a1),d0 : add.w #{8..20},d0 : cmp.w x(a0),d0 : ble .apart
        move.w y(a0),d1 : sub.w y(a1),d1 : bpl .above
        neg.w d1
.above  cmp.w #{5..12},d1 : bhi .apart
        add.w #10,score
.apart  addq.l #OBJECT,a1
        dbra d4,.next
        rts

;; always joystick
steer_frame
        lea objects,a0
        move.w JOY1DAT(a5),d0 : btst #1,d0 : beq .left
        addq.w #1,x(a0)
.left   btst #9,d0 : beq .fire
        subq.w #1,x(a0)
.fire   btst #7,$bfe001 : bne .done
        addq.w #1,hits
.done   rts

;; maybe digits
digits_frame
        moveq #0,d0 : move.w score,d0 : add.w frame,d0 : lea plane+230*40+4,a1 : moveq #2,d2
.digit  divu #10,d0 : swap d0 : move.b d0,-(a1) : clr.w d0 : swap d0
        dbra d2,.digit
        move.w hits,d1 : cmp.w lives,d1 : blt .done
        move.w d1,$1a4(a5)
.done   rts

;; always jump-table
phase_frame ;@table
        move.w state,d0 : lsl.w #2,d0 : lea phases,a0 : move.l (a0,d0.w),a0
        jmp (a0)
phase_count
        subq.w #1,timer : bgt .done
        addq.w #1,state
.done   rts
phase_colour
        move.w frame,d1 : move.w d1,$1a6(a5)
        and.w #3,d1 : cmp.w #{1..3},d1 : bne .done
        addq.w #1,state
.done   rts
phase_again
        move.w #{2..6},timer : clr.w state
        rts
phases  dc.l phase_count,phase_colour,phase_again ;@table
state   dc.w 0
timer   dc.w {2..6}

;; maybe self-modifying
scroll_frame
        lea plane+240*40,a0 : moveq #{5|7|11},d0
.shift  move.b 1(a0),(a0)+
        dbra d0,.shift
.place  move.w #0,d1 ;@fixed
        lea message,a1 : move.b (a1,d1.w),(a0) : bne .more
        moveq #-1,d1
.more   addq.w #1,d1 : move.w d1,.place+2
        rts
message dc.b {11*1..26},0 ;@graphics

;; maybe sort
sort_frame
        lea order,a0 : lea objects,a1 : moveq #2,d5
.next   move.w (a0)+,d0 : move.w (a0),d1
        move.w y(a1,d0.w),d2 : cmp.w y(a1,d1.w),d2 : ble .kept
        move.w d0,(a0) : move.w d1,-2(a0)
.kept   dbra d5,.next
        rts
order   dc.w 0,8,16,24

;; always stack-arguments
range_frame ;@push
        lea objects,a0 : move.w x(a0),d0 : sub.w x+OBJECT(a0),d0 : move.w d0,-(sp)
        move.w y(a0),d0 : sub.w y+OBJECT(a0),d0 : move.w d0,-(sp)
        bsr squared : addq.l #4,sp
        cmp.l #{200..900},d0 : bcc .far
        addq.w #1,hits
.far    rts
squared ;@registers @fixed @push
        link a6,#0
        move.w 8(a6),d0 : muls d0,d0 : move.w 10(a6),d1 : muls d1,d1 : add.l d1,d0
        unlk a6
        rts

;; always spawner
spawn_frame
        bsr random : cmp.w #{12000..26000},d0 : bhi .done
        bsr random : and.w #$3f,d0 : move.w d0,objects+3*OBJECT
        move.w #{4..24},objects+3*OBJECT+2
.done   rts

;; always music
music_irq ;@sound
        subq.w #1,tempo : bpl .done
        move.w #{1..3},tempo
        move.w note,d0 : lea tune,a0 : move.w (a0,d0.w),d1 : move.w d1,AUD0PER(a5)
        move.w #$8001,DMACON(a5)
        cmp.w #{300..500},d1 : bcs .quiet
        move.w #{20..64},AUD0VOL(a5)
.quiet  addq.w #2,d0 : cmp.w #16,d0 : blt .keep
        moveq #0,d0
.keep   move.w d0,note
.done   rts
tune    dc.w {8*200..600} ;@sound
sample  dc.b {16*-120..120} ;@sound
tempo   dc.w 0
note    dc.w 0

;; maybe nested-interrupts
timer_start
        move.l #exter,$78
        move.b #$7f,$bfdd00 : move.b #{0..255},$bfd400 : move.b #{3..12},$bfd500
        move.b #$81,$bfdd00 : move.b #$11,$bfde00
        move.w #$a000,INTENA(a5)
        rts
exter   ;@registers @fixed
        move.l d0,-(sp)
        tst.b $bfdd00
        addq.w #1,beats
        moveq #15,d0 : and.w beats,d0 : cmp.w #{4..12},d0 : blt .soft
        move.w d0,$dff0b8
.soft   move.w #$2000,$dff09c : move.w #$2000,$dff09c
        move.l (sp)+,d0
        rte
beats   dc.w 0

;; maybe unpacked
unpack_init
        lea packed,a0 : move.w #(packed.end-packed)/2-1,d0
.word   eor.w #$5a5a,(a0)+
        dbra d0,.word
        rts
bonus_frame
        lea objects+OBJECT,a0 : lea score,a1
        bra packed
packed  ;@packed @registers
        move.w x(a0),d0 : cmp.w x+OBJECT(a0),d0 : blt .less
        addq.w #{2..8},(a1)
        rts
.less   cmp.w #{10..20},y(a0) : bge .done
        subq.w #1,(a1)
.done   rts
.end    rts

;; either motion orbit
orbit_frame
        lea objects,a4 : lea wave,a1 : moveq #0,d3
.next   move.w frame,d0 : add.w d3,d0 : and.w #15,d0
        move.b (a1,d0.w),d1 : ext.w d1 : add.w (a4),d1 : bpl .right
        moveq #{50..70},d1
.right  move.w d1,(a4)+
        eor.w #{4..7},d0 : move.b (a1,d0.w),d1 : ext.w d1 : add.w (a4),d1
        cmp.w #{30..40},d1 : bls .kept
        moveq #{8..20},d1
.kept   move.w d1,(a4) : addq.l #6,a4
        addq.w #3,d3 : cmp.w #12,d3 : blt .next
        rts
wave    dc.b {8*0..4},{8*-4..0}

;; either latches gathered
touch_frame
        move.w CLXDAT(a5),d3 : or.w d3,contacts
        btst #0,frame+1 : beq .done
        move.w contacts,d4 : clr.w contacts
        and.w #{$0600|$1200|$000e},d4 : sne d5 : ext.w d5 : sub.w d5,hits
        cmp.w #{2..6},hits : ble .done
        subq.w #1,lives
.done   rts

;; maybe list
list_frame ;@pointer
        move.l head,d0 : beq .done
.visit  move.l d0,a1 : subq.w #1,4(a1) : bge .alive
        move.w 6(a1),4(a1) : move.w 6(a1),d1 : add.w d1,score
.alive  move.l (a1),d0 : bne .visit
.done   rts
head    dc.l node2
node1   dc.l node3
        dc.w {2*2..9}
node2   dc.l node1
        dc.w {2*2..9}
node3   dc.l 0
        dc.w {2*2..9}

;; maybe recursion
divisor_frame
        move.w objects+OBJECT,d0 : and.w #31,d0 : addq.w #1,d0 : moveq #{6..24},d1
        bsr euclid
        move.w d0,$1ac(a5)
        rts
euclid  ;@registers
        cmp.w d1,d0 : beq .found
        bhi .larger
        exg d0,d1
.larger sub.w d1,d0 : bsr euclid
.found  rts

;; maybe offset-table
verbs_frame ;@table
        moveq #7,d0 : and.w frame,d0 : lea script,a0 : move.b (a0,d0.w),d0 : add.w d0,d0
        lea verbs,a0 : add.w (a0,d0.w),a0
        jsr (a0)
        rts
verb_score
        addq.w #{1..8},score
        rts
verb_paint
        move.w score,d2 : cmp.w #{10..40},d2 : bge .bright
        lsr.w #1,d2
.bright move.w d2,$1ae(a5)
        rts
verbs   dc.w verb_score-verbs,verb_paint-verbs ;@table
script  dc.b {8*0..1}

;; maybe tiles
tiles_frame
        lea objects+2*OBJECT,a3 : move.w y(a3),d0 : asr.w #3,d0 : and.w #3,d0
        move.w x(a3),d1 : add.w #{2..8},d1 : lsr.w #3,d1
        lea tiles,a0 : btst d1,(a0,d0.w) : beq .free
        move.w hits,d2 : cmp.w lives,d2 : bcc .free
        addq.w #1,hits
.free   rts
tiles   dc.b {4*1..127}

;; always pixels
blit_wait ;@wait @registers
        tst.w DMACONR(a5)
.busy   btst #6,DMACONR(a5) : bne .busy
        rts
copper
        dc.w $e0,0,$e2,0,$120,0,$122,0,$124,0,$126,0,$128,0,$12a,0,$12c,0,$12e,0
        dc.w $130,0,$132,0,$134,0,$136,0,$138,0,$13a,0,$13c,0,$13e,0
        dc.w [$8e,$2c81,$90,$2cc1|$90,$2cc1,$8e,$2c81],$92,$38,$94,$d0 ;@copper
        dc.w $100,$1200,$102,0,$104,$24,$108,0,$10a,0 ;@copper
        dc.w $180,$012,$182,$fff,$1a2,$0f0,$1aa,$f00,$1b2,$ff0 ;@copper
        dc.w {$60|$70|$84}07,$fffe,$180,$124 ;@copper
        dc.w {$98|$a0|$c4}{07|51|81},$fffe,$180,$236,$182,$fc8 ;@copper
        dc.w $ffff,$fffe
none    dc.l 0,0
sprite0 ;@graphics
        dc.l 0
{shape 8x2 dc.w}
        dc.l 0
sprite2 ;@graphics
        dc.l 0
{shape 8x2 dc.w}
        dc.l 0
sprite3 ;@graphics
        dc.l 0
{shape 8x2 dc.w}
        dc.l 0
sprite4 ;@graphics
        dc.l 0
{shape 8x2 dc.w}
        dc.l 0
brick   ;@graphics
{shape 8x1 dc.b}
        section bss
plane   ds.w 20*256

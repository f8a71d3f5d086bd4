; Two playfields: river banks of blitted tiles scroll down a ring of rows, over water that flows more
; slowly. The main loop polls for the vertical blank, and builds the next frame's Copper list, which
; wraps the ring wherever it ends. The boat is two attached sprites, and a raider follows a script
; through a table of branches. Variables are reached through a6. The beam gives the random numbers.

;; always core
LINE = 80
RING = 192
FIRST = $50
HEIGHT = 160
BANKS = [0|64|1024]
WATER = BANKS+RING*LINE
LISTS = WATER+40*(HEIGHT+16)
LIST = [512|640]
STATE = [0|6|32]
top = STATE
clock = STATE+2
reach = STATE+4
shore = STATE+6
reef = STATE+8
boat_x = STATE+10
damage = STATE+12
shot_y = STATE+14
shot_x = STATE+16
raid_x = STATE+18
raid_y = STATE+20
raid_dx = STATE+22
raid_rest = STATE+24
orders = STATE+26
drafted = STATE+30
bang = STATE+32
start   ;@fixed
        lea $dff000,a5 : lea state,a6
        move.w #$7fff,INTENA(a5) : move.w #$7fff,DMACON(a5) : move.w #0,COLOR00(a5)
        bsr setup
.upper  btst #0,VPOSR+1(a5) : bne .upper ;@wait
.lower  btst #0,VPOSR+1(a5) : beq .lower ;@wait
begin   move.w #$20,INTREQ(a5)
        move.w #$8081,DMACON(a5)
        bsr blank
        move.w #$8120,DMACON(a5)
cruise  bsr place_sprites
        bsr scrape
        bsr helm
        bsr shoot
        bsr raid
        bsr scroll
        bsr draft
        bsr sounds
        addq.w #1,clock(a6)
        bsr blank ;@wait
        bra cruise

blank   ;@wait
.poll   moveq #$20,d0 : and.w INTREQR(a5),d0 : beq .poll
        move.w d0,INTREQ(a5)
        rts

blitter ;@wait @registers
        tst.b DMACONR(a5)
.busy   btst #6,DMACONR(a5) : bne .busy
        rts

setup   move.w #$8240,DMACON(a5)
        move.w #{140..170},boat_x(a6) : move.w #{100..200},raid_x(a6)
        move.l #script,orders(a6) ;@pointer
        move.w #$1104,CLXCON(a5)
        move.l #motor,AUD0LC(a5) : move.w #8,AUD0LEN(a5) ;@sound
        move.w #700,AUD0PER(a5) : move.w #{12..30},AUD0VOL(a5) ;@sound
        bsr flood
        move.w #RING,top(a6)
.row    sub.w #16,top(a6)
        bsr survey
        move.w #19,-(sp) ;@push
.tile   move.w top(a6),d1 : move.w (sp),d0 : bsr lay ;@push
        subq.w #1,(sp) : bpl .tile ;@push
        addq.l #2,sp ;@push
        tst.w top(a6) : bne .row
        move.w #{1..3}*16,top(a6)
        bsr place_sprites
        bra draft

flood   lea chip+WATER,a0 : moveq #0,d2 ;@pointer
.line   moveq #15,d0 : and.w d2,d0 : lsl.w #2,d0 : lea ripples,a1 : move.l (a1,d0.w),d0
        moveq #4,d1
.across move.l d0,(a0)+ : move.l d0,(a0)+
        dbra d1,.across
        addq.w #1,d2 : cmp.w #HEIGHT+16,d2 : blt .line
        rts

; Where the next row of tiles has its shore and its reef.
survey  moveq #15,d0 : and.w reach(a6),d0 : addq.w #1,reach(a6)
        lea course,a0 : move.b (a0,d0.w),shore+1(a6)
        move.w VHPOSR(a5),d1 ;@random
        and.w #255,d1 : mulu #37,d1 : lsr.w #3,d1 : and.w #15,d1 : move.w d1,reef(a6)
        rts

; Blits the tile of column d0 at line d1 of the ring.
lay     ;@registers
        mulu #LINE,d1 : lea chip+BANKS,a1 : add.l d1,a1 : add.w d0,a1 : add.w d0,a1 ;@pointer
        moveq #1,d2 : sub.w shore(a6),d0 : bmi .chosen
        moveq #2,d2 : tst.w d0 : beq .chosen
        cmp.w #11,d0 : beq .chosen
        moveq #1,d2 : cmp.w #11,d0 : bgt .chosen
        moveq #3,d2 : cmp.w reef(a6),d0 : beq .chosen
        moveq #0,d2
.chosen lsl.w #6,d2 : lea tiles,a0 : add.w d2,a0 ;@pointer
        bsr blitter ;@wait
        move.l #$09f00000,BLTCON0(a5) : move.l #-1,BLTAFWM(a5) ;@blit
        move.w #0,BLTAMOD(a5) : move.w #38,BLTDMOD(a5) ;@blit
        movem.l a0-a1,BLTAPT(a5) : move.w #32*64+1,BLTSIZE(a5) ;@blit
        rts

; Two lines a frame, and three tiles of the row that is about to appear.
scroll  subq.w #2,top(a6) : bpl .within
        add.w #RING,top(a6)
.within move.w top(a6),d0 : not.w d0 : and.w #14,d0 : bne .tiles
        bsr survey
.tiles  move.w top(a6),d3 : not.w d3 : and.w #14,d3 : lsr.w #1,d3
        move.w top(a6),d4 : and.w #$f0,d4 : sub.w #16,d4 : bpl .next
        move.w #RING-16,d4
.next   move.w d3,d0 : move.w d4,d1 : bsr lay
        addq.w #8,d3 : cmp.w #20,d3 : blt .next
        rts

draft   eor.w #LIST,drafted(a6) ;@pointer
        lea chip+LISTS,a0 : add.w drafted(a6),a0 : move.l a0,a3 ;@pointer
        lea preamble,a1
.copy   move.l (a1)+,d0 : beq .sprites
        move.l d0,(a0)+ : bra .copy
.sprites lea channels,a1 : move.w #$120,d1 ;@copper
.sprite move.l (a1)+,d0 : bsr point ;@copper
        cmp.w #$140,d1 : bne .sprite ;@copper
        move.w clock(a6),d0 : not.w d0 : and.w #15,d0 : mulu #40,d0 ;@pointer
        add.l #chip+WATER,d0 : move.w #$e4,d1 : bsr point ;@pointer
        move.w top(a6),d0 : bsr point_banks
        move.w #FIRST+RING,d4 : sub.w top(a6),d4 ;@copper
        moveq #FIRST,d3 : lea depths,a2
.band   move.b d3,(a0)+ : move.b #$07,(a0)+ : move.w #$fffe,(a0)+ ;@copper
        move.w #$180,(a0)+ : move.w (a2)+,(a0)+ ;@copper
        move.w d4,d0 : sub.w d3,d0 : cmp.w #16,d0 : bcc .on ;@copper
        move.b d4,(a0)+ : move.b #$07,(a0)+ : move.w #$fffe,(a0)+ ;@copper
        moveq #0,d0 : bsr point_banks
.on     add.w #16,d3 : cmp.w #FIRST+HEIGHT,d3 : bcs .band
        move.l #$f007fffe,(a0)+ : move.w #$180,(a0)+ ;@copper
        move.w damage(a6),d0 : and.w #15,d0 : lsl.w #8,d0 : move.w d0,(a0)+ ;@copper
        move.l #$f407fffe,(a0)+ : move.l #$01800000,(a0)+ ;@copper
        moveq #-2,d0 : move.l d0,(a0) ;@copper
        move.l a3,COP1LC(a5) ;@pointer
        rts

point_banks ;@registers @pointer
        mulu #LINE,d0 : add.l #chip+BANKS,d0 : move.w #$e0,d1 : bsr point
        add.l #40,d0 : addq.w #4,d1
        bra point

; Adds the two moves that put d0 in the register pair d1.
point   ;@registers @copper
        move.w d1,(a0)+ : swap d0 : move.w d0,(a0)+ : addq.w #2,d1
        move.w d1,(a0)+ : swap d0 : move.w d0,(a0)+ : addq.w #2,d1
        rts

place_sprites
        lea boat,a0 : move.w boat_x(a6),d0 : move.w #130,d1 : bsr place
        lea boat_top,a0 : move.w boat_x(a6),d0 : move.w #130,d1 : bsr place
        bset #7,3(a0)
        lea shot,a0 : move.w shot_x(a6),d0 : move.w shot_y(a6),d1 : subq.w #8,d1 : bsr place
        lea raider,a0 : movem.w raid_x(a6),d0-d1 : bsr place
        rts

place   ;@registers
        add.w #FIRST,d1 : move.b d1,(a0) : addq.w #8,d1 : move.b d1,2(a0)
        add.w #$80,d0 : lsr.w #1,d0 : move.b d0,1(a0)
        scs d0 : and.b #1,d0 : move.b d0,3(a0)
        rts

scrape  move.w CLXDAT(a5),d2
        tst.w clock(a6) : beq .done
        btst #1,d2 : beq .raider
        addq.w #1,damage(a6)
.raider and.w #$1400,d2 : beq .done
        clr.w raid_y(a6) : clr.w shot_y(a6) : move.w #2,bang(a6)
.done   rts

helm    move.w JOY1DAT(a5),d0
        btst #9,d0 : beq .right
        subq.w #{3..5},boat_x(a6)
.right  btst #1,d0 : beq .done
        addq.w #{2..4},boat_x(a6)
.done   rts

shoot   tst.w shot_y(a6) : beq .ready
        subq.w #8,shot_y(a6)
        rts
.ready  tst.b $bfe001 : bmi .done
        move.w boat_x(a6),shot_x(a6) : move.w #120,shot_y(a6) : move.w #2,bang(a6)
.done   rts

raid    move.w raid_dx(a6),d0 : add.w d0,raid_x(a6)
        addq.w #{3..4},raid_y(a6) : cmp.w #150,raid_y(a6) : blt .afloat
        clr.w raid_y(a6)
.afloat subq.w #1,raid_rest(a6) : bpl .done
        move.l orders(a6),a0 : addq.l #4,orders(a6) ;@pointer
        move.w 2(a0),-(sp) : move.w (a0),-(sp) ;@push
        bsr obey : addq.l #4,sp ;@push
.done   rts

obey    ;@fixed @table
        movem.w 4(sp),d0-d1 : lsl.w #2,d0
        jmp .verbs(pc,d0.w)
.verbs  bra.w veer
        bra.w coast
        bra.w home
        bra again
veer    ;@registers
        move.w d1,raid_dx(a6)
        rts
coast   ;@registers
        move.w d1,raid_rest(a6)
        rts
home    ;@registers
        move.w boat_x(a6),d0 : sub.w raid_x(a6),d0 : asr.w d1,d0 : move.w d0,raid_dx(a6)
        rts
again   move.l #script,orders(a6) ;@pointer
        rts

; A bang is started in one frame, and given silence to repeat in the next.
sounds  ;@sound
        move.w boat_x(a6),d0 : add.w #{400..600},d0 : move.w d0,AUD0PER(a5)
        tst.w bang(a6) : beq .done
        subq.w #1,bang(a6) : beq .tail
        move.l #crack,AUD0LC+16(a5) : move.w #16,AUD0LEN+16(a5)
        move.w #{1500..2500},AUD0PER+16(a5) : move.w #{40..64},AUD0VOL+16(a5)
        move.w #$8002,DMACON(a5)
        rts
.tail   move.l #nothing,AUD0LC+16(a5) : move.w #1,AUD0LEN+16(a5)
.done   rts

state   ds.w 40
script  dc.w 0,{-4..-1},1,{2..5},2,{3..4},1,{3..6} ;@table
        dc.w 0,{1..4},1,{1..3},3,0 ;@table
course  dc.b 4,4,5,5,6,{5..7},6,5,4,3,{2..4},2,2,3,{3..4},4
depths  dc.w $014,$015,$026,$027,$038,$039,$04a,$04b,$05c,$06d ;@graphics
channels dc.l boat,boat_top,shot,nothing,raider,nothing,nothing,nothing ;@pointer
preamble ;@copper
        dc.w $100,$3600,$102,0,$104,$24,[$108,40,$10a,0|$10a,0,$108,40]
        dc.w $8e,$5081,$90,$f0c1,$92,$38,$94,$d0
        dc.w $182,$273,$184,$a84,$186,$5b4,$192,{$48c|$59d|$6ae}
        dc.w $1a2,$fff,$1a4,$ccc,$1a6,$f80,$1a8,$e33,$1aa,$ff4,$1ac,$fa0,$1ae,$fff,$1b0,$888
        dc.w $1b2,$f2f,$1b4,$a1a,$1b6,$fcf,$1b8,$444,$1ba,$dd8,$1bc,$b52,$1be,$eee
        dc.l 0
nothing dc.l 0,0
motor   dc.b {16*-60..60} ;@sound
crack   dc.b {32*-128..127} ;@sound
ripples ;@graphics
        dc.l $3c000000,$c3000000,0,0,$00000f00,$000030c0,0,0
        dc.l $00780000,$01860000,0,0,{1..255},0,0,0
boat    ;@graphics
        dc.l 0
        dc.w $0180,0,$03c0,$0180,$07e0,$03c0,$0ff0,$0660,$0ff0,$0660,$1ff8,$07e0,$1ff8,0,$1818,0
        dc.l 0
boat_top ;@graphics
        dc.l 0
{shape 8x2 dc.w}
        dc.l 0
shot    ;@graphics
        dc.l 0
        dc.w $0180,$0180,$03c0,$0180,$03c0,0,$0180,0,0,$0180,0,$0180,0,$0100,0,$0080
        dc.l 0
raider  ;@graphics
        dc.l 0
{noise 4x8 dc.b}
        dc.l 0
tiles   ;@graphics
        ds.w 32
        dc.w $ffff,{0..65535},$ffff,{0..65535},$ffff,0,$ffff,$1010
        dc.w $ffff,{0..65535},$ffff,0,$ffff,{0..65535},$ffff,$0101
        dc.w $ffff,{0..65535},$ffff,{0..65535},$ffff,0,$ffff,$4004
        dc.w $ffff,{0..65535},$ffff,0,$ffff,{0..65535},$ffff,$0220
{noise 4x16 dc.b}
{shape 16x2 dc.w}
        section bss
chip    ds.b LISTS+2*LIST

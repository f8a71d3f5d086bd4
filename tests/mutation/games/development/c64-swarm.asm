; Everything happens in a chain of raster handlers, which reuse four sprites in three bands over a
; loaded bitmap. The main program only stirs a counter; that and a timer give the random numbers.

;; always core
BASE = [$10|$44|$a0]
BUGS = [$0840|$0a00|$0c80]
band = BASE
chaos = BASE + 1
vector = BASE + 2
beat = BASE + 4
step = BASE + 5
met = BASE + 6
spot = BASE + 7
        * = $0801
        !byte $0c, 8, 10, 0, $9e, $31, $36, $33, $38, $34, 0, 0, 0
        * = $4000
start   ;@fixed
        sei
        lda #$35 : sta 1
        lda #$7f : sta $dc0d
        lda #$0b : sta $d011
        lda #0 : sta $d020
        jsr setup
-       lda $d011 : bmi - ;@wait
-       lda $d011 : bpl - ;@wait
begin   lda #$3b : sta $d011
        lda #$1f : sta $d015
        lda #1 : sta $d019 : sta $d01a
        cli
@idle   inc chaos : jmp @idle

setup   ldx #0 : stx band : stx step : stx met : stx chaos
@ink    txa : and #$30 : ora #$c0
        sta $0400,x : sta $0500,x : sta $0600,x : sta $06e8,x
        dex : bne @ink
        lda #$18 : sta $d018 ;@pointer
        lda #$08 : sta $d016
        lda #BUGS/64 : sta $07fc ;@pointer
        lda #1 : sta $d02b : sta beat
        lda #{90..140} : sta $d008
        lda #{120..135} : sta $d009
        lda #<raster : sta $fffe
        lda #>raster : sta $ffff
        lda lines : sta $d012
        lda #$c7 : sta $dd04
        lda #0 : sta $dd05
        lda #$11 : sta $dd0e
        lda #12 : sta $d418 ;@sound
        lda #$0a : sta $d40c ;@sound
        lda #$09 : sta $d405 ;@sound
        rts

raster  ;@registers
        sta @a+1 : stx @x+1 : sty @y+1 ;@fixed
        ldx band : lda edges,x : sta $d020 ;@fixed
        lda jobs_low,x : sta @job+1 ;@table
        lda jobs_high,x : sta @job+2 ;@table
@job    jsr think ;@fixed
        lda band : clc : adc #1 : and #3 : sta band : tax
        lda lines,x : sta $d012 ;@wait
        asl $d019 ;@fixed
@a      lda #0 ;@fixed
@x      ldx #0 ;@fixed
@y      ldy #0 ;@fixed
        rti

place   lda band : asl : asl : tax
        ldy #0
@bug    lda bug_x,x : sta $d000,y
        lda bug_y,x : sta $d001,y
        inx : iny : iny : cpy #8 : bcc @bug
        ldx band : ldy #3
@dress  lda step : lsr : lsr : and #1 : clc : adc kinds,x : sta $07f8,y ;@pointer
        lda coats,x : sta $d027,y
        dey : bpl @dress
        rts

think   lda $d01e : and #$10 : beq +
        inc met
        jsr mark
+       jsr swarm
        jsr steer
        jsr tune
        inc step
        rts

swarm   ldx #11
@bug    lda bug_x,x : clc : adc speeds,x : cmp #{225..240} : bcc @on
        lda chaos ;@random
        and #31 : clc : adc #24
@on     sta bug_x,x
        dex : bpl @bug
        lda step : and #3 : bne @done
        lda $dd04 ;@random
        and #7 : tay
        lda speeds,y : and #3 : clc : adc #{1..3} : sta speeds,y
@done   rts

steer   lda $dc00 : eor #$ff : and #15 : tay
        lda $d008 : clc : adc across,y : sta $d008
        lda $d009 : clc : adc down,y : sta $d009
        rts

mark    lda met : and #31 : asl : asl : asl : sta spot ;@pointer
        lda #$3e : sta spot+1 ;@pointer
        lda #{60..255} : pha ;@push
        ldy #5
@row    pla : sta (spot),y : lsr : pha ;@push
        dey : bpl @row
        pla
        lda #{30..60} : sta $d408 ;@sound
        lda #$81 : sta $d40b ;@sound
        rts

tune    ;@sound
        dec beat : beq @next
        lda #$10 : sta $d404
        lda #$80 : sta $d40b
        rts
@next   lda #{3..5} : sta beat
        lda step : and #7 : tax
        lda lows,x : sta $d400
        lda highs,x : sta $d401
        lda #$11 : sta $d404
        rts

lines   !byte 40, 101, 157, 252 ;@wait
edges   !byte {2..6}, {7..10}, {11..15}, 0 ;@graphics
jobs_low !byte <place, <place, <place, <think ;@table
jobs_high !byte >place, >place, >place, >think ;@table
kinds   !byte BUGS/64, BUGS/64+1, BUGS/64+2 ;@pointer
coats   !byte {3*2..8} ;@graphics
bug_x   !byte {12*30..220}
bug_y   !byte {4*60..76}, {4*120..132}, {4*178..200}
speeds  !byte {12*1..5}
across  !byte 0, 0, 0, 0, -2, -2, -2, 0, 2, 2, 2, 0, 0, 0, 0, 0
down    !byte 0, -1, 1, 0, 0, -1, 1, 0, 0, -1, 1, 0, 0, 0, 0, 0
lows    !byte {8*0..255} ;@sound
highs   !byte {8*10..50} ;@sound
        * = BUGS
bugs    ;@fixed @graphics
{noise 16x16 !byte}
        * = $2000
bitmap  ;@fixed @graphics
{noise 20x16 !byte}
        !fill 7680

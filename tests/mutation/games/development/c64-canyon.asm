; No interrupts: the main loop polls the beam, for its colour bars too. A canyon scrolls down through
; two screens in turn, and bends by the SID's noise. The ship is tested against it by $D01F.

;; always core
ZERO = [$20|$58|$e0]
SHIP = [$2000|$2140|$2f00]
TILES = [$3800|$3000]
from = ZERO
to = ZERO + 2
shown = ZERO + 4
bank = ZERO + 5
clock = ZERO + 6
        * = $0801
        !byte $0b, 8, 10, 0, $9e, $32, $30, $36, $31, 0, 0, 0
start   ;@fixed
        sei
        lda #0 : sta $d011 : sta $d020 : sta $d021
        jsr setup
-       lda $d011 : bmi - ;@wait
-       lda $d011 : bpl - ;@wait
begin   lda #$1b : sta $d011
        lda $d01f
play    jsr bars
        jsr flip
        jsr crash
        jsr fly
        jsr hum
        jsr scroll
        jsr carve
        inc clock
        jmp play

bars    ;@fixed @wait
        ldx #0
@band   ldy band_inks,x : lda band_lines,x
-       cmp $d012 : bne -
        sty $d020
        inx : cpx #4 : bne @band
        rts

setup   ldx #0
@fill   lda #0 : sta $0400,x : sta $0500,x : sta $0600,x : sta $0700,x
        sta $2800,x : sta $2900,x : sta $2a00,x : sta $2b00,x
        lda #{3..7} : sta $d800,x : sta $d900,x : sta $da00,x : sta $db00,x
        inx : bne @fill
        stx shown : stx clock
        lda #{12..16} : sta bank
        lda #SHIP/64 : sta $07f8 : sta $2bf8 ;@pointer
        lda #{140..170} : sta $d000
        lda #{60..70} : sta $d001
        lda #1 : sta $d015
        lda #10 : sta $d027
        lda #$c8 : sta $d016
        lda #$10+TILES/1024 : sta $d018
        lda #$f0 : sta $d40f ;@sound
        lda #$81 : sta $d412 ;@sound
        lda #$8f : sta $d418 ;@sound
        lda #$f0 : sta $d406 ;@sound
        lda #{4..11} : sta $d403 ;@sound
        lda #$41 : sta $d404 ;@sound
        rts

flip    lda shown : eor #1 : sta shown : tax
        lda views,x : sta $d018 ;@pointer
        rts

scroll  ldx shown
        lda pages,x : sta from+1 ;@pointer
        lda pages+1,x : sta to+1 ;@pointer
        lda #0 : sta from ;@pointer
        lda #40 : sta to ;@pointer
        ldy #199
@cell   lda (from),y : sta (to),y
        dey : cpy #255 : bne @cell
        rts

carve   lda $d41b ;@random
        and #3 : asl : tax
        lda bends+1,x : pha ;@push
        lda bends,x : pha ;@push
        rts
go_left lda bank : cmp #6 : bcc +
        dec bank
+       jmp lay
go_right
        lda bank : cmp #22 : bcs +
        inc bank
+       jmp lay
lay     lda #0 : sta to ;@pointer
        ldy #39
@cell   tya : sec : sbc bank : cmp #{5..8} : lda #0 : bcc @put
        tya : eor clock : and #3 : clc : adc #1
@put    sta (to),y
        dey : bpl @cell
        lda dents : and #7 : ldy #39 : sta (to),y
        rts

fly     lda #4 : bit $dc00 : bne +
        dec $d000 : dec $d000
+       lda #8 : bit $dc00 : bne +
        inc $d000 : inc $d000
+       lda clock : lsr : lsr : and #1 : clc : adc #SHIP/64 : sta $07f8 : sta $2bf8 ;@pointer
        rts

crash   lda $d01f : lsr : bcc @clear
        inc dents
        lda #2 : sta $d027
        rts
@clear  lda #10 : sta $d027
        rts

hum     ;@sound
        lda clock : lsr : lsr : and #7 : tay
        lda pitches,y : sta $d401
        lda dents : asl : asl : sta $d400
        rts

dents   !byte 0
pages   !byte $04, $28, $04 ;@pointer
views   !byte $10+TILES/1024, $a0+TILES/1024 ;@pointer
bends   !word go_left-1, lay-1, go_right-1, lay-1 ;@table
band_lines !byte {204|212}, {221|222}, {229|237}, 252 ;@wait
band_inks !byte {2..5}, {6..9}, {10..15}, 0 ;@graphics
pitches !byte {8*6..40} ;@sound
        * = SHIP
ship    ;@fixed @graphics
{shape 21x3 !byte}
        !byte 0
{shape 21x3 !byte}
        * = TILES
tiles   ;@fixed @graphics
        !fill 8
{noise 7x8 !byte}

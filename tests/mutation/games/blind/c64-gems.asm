; A puzzle with no raster interrupt. A CIA timer runs twice a frame, plays the music, and every
; second time sets the flag that the main loop waits on. Gems fall into a well, and a recursive fill
; finds the groups that burst. The character set is unpacked into the second bank and animated there.
; The SID's noise fills the well, and the length of the wait picks each gem.

;; always core
WORK = [$10|$57|$c0]
SCREEN = $4400
GLYPHS = [$4800|$5000|$7800]
WELL = [$c000|$0340|$c1d0]
CORNER = 8*40 + 14
HALF_FRAME = 9828
WALL = 7
MARK = 4
due = WORK
half = WORK + 1
idled = WORK + 2
turn = WORK + 3
source = WORK + 4
target = WORK + 6
tint = WORK + 8
mode = WORK + 10
gem = WORK + 11
coming = WORK + 12
lane = WORK + 13
depth = WORK + 14
group = WORK + 15
fuse = WORK + 16
held = WORK + 17
pressed = WORK + 18
points = WORK + 19
moved = WORK + 20
spot = WORK + 21
cutoff = WORK + 22
        * = $0801
        !byte $0b, 8, 10, 0, $9e, $32, $30, $36, $31, 0, 0, 0
start   ;@fixed
        sei
        ldx #$ff : txs
        lda #$35 : sta 1
        lda #$7f : sta $dc0d
        lda #0 : sta $d011 : sta $d020 : sta $d021
        jsr setup
-       bit $d011 : bmi - ;@wait
-       bit $d011 : bpl - ;@wait
begin   lda #$11 : sta $dc0e
        lda $dc0d
        lda #$81 : sta $dc0d
        lda #$1b : sta $d011
        cli
round   jsr await ;@wait
        jsr shimmer
        jsr buttons
        jsr dispatch
        jsr carry_gem
        jsr gauge
        jsr redraw
        inc turn
        jmp round

await   ;@wait
-       inc idled
        lsr due : bcc -
        rts

timer   ;@registers
        pha : txa : pha : tya : pha ;@push
        lda $dc0d
        jsr player
        lda half : eor #1 : sta half : bne + ;@wait
        inc due ;@wait
+       pla : tay : pla : tax : pla ;@push
        rti

setup   ldy #22 : lda #0
-       sta due,y : dey : bpl -
        lda #$ff : sta $d40e : sta $d40f ;@sound
        lda #$80 : sta $d412 ;@sound
        lda #$9f : sta $d418 ;@sound
        lda #$a1 : sta $d417 ;@sound
        lda #$09 : sta $d405 : sta $d40c ;@sound
        lda #$59 : sta $d406 ;@sound
        lda #3 : sta $dd02
        lda #2 : sta $dd00 ;@pointer
        lda #$10+(GLYPHS-$4000)/1024 : sta $d018 ;@pointer
        lda #8 : sta $d016
        lda #<timer : sta $fffe
        lda #>timer : sta $ffff
        lda #0 : sta $dc0e
        lda #<(HALF_FRAME-1) : sta $dc04 ;@wait
        lda #>(HALF_FRAME-1) : sta $dc05 ;@wait
        lda #1 : sta coming
        jsr unpack
        jsr backdrop
        jsr fill_well
        jmp redraw

; A count below 128 is of bytes to copy, one above is of zeros, and 0 ends the stream.
unpack  lda #<artwork : sta source ;@pointer
        lda #>artwork : sta source+1 ;@pointer
        lda #<GLYPHS : sta target ;@pointer
        lda #>GLYPHS : sta target+1 ;@pointer
@run    jsr fetch : tax : beq @done
        bmi @zeros
@copy   jsr fetch : jsr emit : dex : bne @copy
        beq @run
@zeros  lda #0 : jsr emit : dex : cpx #$80 : bne @zeros
        beq @run
@done   rts
fetch   ;@registers
        ldy #0 : lda (source),y
        inc source : bne + ;@pointer
        inc source+1 ;@pointer
+       rts
emit    ;@registers
        ldy #0 : sta (target),y
        inc target : bne + ;@pointer
        inc target+1 ;@pointer
+       rts

backdrop
        ldx #250
-       lda #20 : sta SCREEN-1,x : sta SCREEN+249,x : sta SCREEN+499,x : sta SCREEN+749,x
        lda #{6|11} : sta $d7ff,x : sta $d8f9,x : sta $d9f3,x : sta $daed,x
        dex : bne -
        lda #(GLYPHS+192-$4000)/64 : sta SCREEN+$3f8 : sta SCREEN+$3f9 ;@pointer
        lda #3 : sta $d017 : sta $d01d
        lda #250 : sta $d002
        lda #120 : sta $d003
        rts

; The well has ten rows of eight cells, of which the outermost are wall.
fill_well
        ldx #79
@cell   lda #WALL : cpx #72 : bcs @put
        cpx #8 : bcc @put
        txa : and #7 : tay : lda sides,y : bne @put
        cpx #40 : bcc @put
        lda $d41b ;@random
        and #7 : tay : lda odds,y
@put    sta WELL,x
        dex : bpl @cell
        rts

; The water flows down and aside, and a glint crosses one kind of gem at a time.
shimmer lda GLYPHS+167 : pha ;@push
        ldx #6
-       lda GLYPHS+160,x : cmp #$80 : rol : sta GLYPHS+161,x
        dex : bpl -
        pla : sta GLYPHS+160 ;@push
        lda turn : and #3 : tax
        ldy glints,x
        lda GLYPHS,y : eor #{6|12|24} : sta GLYPHS,y
        rts

buttons lda $dc00 : tay : eor #$ff : and held : sta pressed
        sty held
        rts

dispatch ;@table
        lda mode : asl : tay
        lda modes,y : sta @go+1
        lda modes+1,y : sta @go+2
@go     jmp deal ;@fixed

deal    lda coming : sta gem
        lda idled ;@random
        and #7 : tax : lda odds,x : sta coming
        lda turn : and #3 : clc : adc #2 : sta lane
        lda #2 : sta depth
        inc mode
        rts

descend lda depth : lsr : asl : asl : asl : ora lane : tax
        lda pressed : and #4 : beq +
        lda WELL-1,x : bne +
        dec lane : dex
+       lda pressed : and #8 : beq +
        lda WELL+1,x : bne +
        inc lane : inx
+       lda pressed : and #16 : beq +
        ldy gem : lda successor-1,y : sta gem
+       lda WELL+8,x : bne @lands
        inc depth
        rts
@lands  lda gem : sta WELL,x
        stx spot
        inc mode
        rts

search  lda #0 : sta group
        ldx spot : jsr spread
        lda group : cmp #{2|3} : bcs @burst
        ldy #71
@back   lda WELL,y : cmp #MARK : bne +
        lda gem : sta WELL,y
+       dey : bpl @back
        lda #0 : sta mode
        rts
@burst  adc points : sta points
        lda #{2..3} : sta fuse
        lda group : asl : asl : adc #20 : sta $d408 ;@sound
        lda #$11 : sta $d40b ;@sound
        inc mode
        rts

spread  ;@registers
        lda WELL,x : cmp gem : bne @done
        lda #MARK : sta WELL,x
        inc group
        ldy #3
@side   tya : pha : txa : pha ;@push
        clc : adc neighbours,y : tax
        jsr spread
        pla : tax : pla : tay ;@push
        dey : bpl @side
@done   rts

burst   dec fuse : bne @done
        lda #$10 : sta $d40b ;@sound
        ldx #71
@cell   lda WELL,x : eor #MARK : bne +
        sta WELL,x
+       dex : bpl @cell
        inc mode
@done   rts

settle  lda #0 : sta moved
        ldx #63
@cell   lda WELL+8,x : bne @next
        lda WELL,x : beq @next
        sta WELL+8,x
        lda #0 : sta WELL,x
        inc moved
@next   dex : cpx #8 : bne @cell
        lda moved : bne @done
        sta mode
@done   rts

carry_gem
        lda lane : asl : asl : asl : asl : adc #120 : sta $d000
        lda depth : asl : asl : asl : adc #98 : sta $d001
        ldx gem : lda tints,x : sta $d027
        ldx coming : lda tints,x : sta $d028
        lda #2 : ldy mode : cpy #1 : bne +
        lda #3
+       sta $d015
        rts

gauge   ldx #11
@bar    lda #0 : cpx points : bcs +
        lda #21
+       sta SCREEN+CORNER-80,x
        lda #13 : sta $d800+CORNER-80,x
        dex : bpl @bar
        rts

; Each cell is two characters square. From the top down, this stays ahead of the beam.
redraw  lda #<(SCREEN+CORNER) : sta target : sta tint ;@pointer
        lda #>(SCREEN+CORNER) : sta target+1 ;@pointer
        lda #>($d800+CORNER) : sta tint+1 ;@pointer
        ldx #9
@cell   ldy WELL,x : lda tints,y
        ldy #0 : sta (tint),y : iny : sta (tint),y
        ldy #40 : sta (tint),y : iny : sta (tint),y
        lda WELL,x : asl : asl
        ldy #0 : sta (target),y : ora #1 : iny : sta (target),y
        eor #3 : ldy #40 : sta (target),y : ora #1 : iny : sta (target),y
        inx : txa : and #7 : cmp #7 : lda #2 : bcc @step
        inx : inx : lda #70
@step   clc : adc target : sta target : sta tint : bcc + ;@pointer
        inc target+1 : inc tint+1 ;@pointer
+       cpx #72 : bcc @cell
        rts

; Each note begins with a drum, and goes on through a table of waves while the filter closes.
player  ;@sound
        dec countdown : bpl @wave
        lda #{7..11} : sta countdown
        lda #0 : sta wave_at
        lda #{150..220} : sta cutoff
        lda bar : clc : adc #1 : and #7 : sta bar
@wave   ldx wave_at : lda waves,x : beq @filter
        sta $d404
        ldy bar : lda bass,y : clc : adc bends,x : sta $d401
        inc wave_at
@filter lda cutoff : sec : sbc #{5..11} : sta cutoff : sta $d416
        rts

modes   !word deal, descend, search, burst, settle ;@table
sides   !byte WALL, 0, 0, 0, 0, 0, 0, WALL
odds    !byte 1, 2, 3, 1, 2, 1, {2*1..3}
successor !byte 2, 3, 1
neighbours !byte -1, 1, -8, 8
tints   !byte 0, {2|10}, {5|13}, {7|14}, 1 ;@graphics
glints  !byte {36..38}, {68..70}, {100..102}, {132..134} ;@graphics
countdown !byte 0
wave_at !byte 0
bar     !byte 0
bass    !byte {8*4..14} ;@sound
waves   !byte $81, $21, $21, $21, $20, 0 ;@sound
bends   !byte {30..60}, 4, 2, 0, 0 ;@sound
artwork ;@graphics
        !byte $80+32, 96
        !byte $00, $07, $1f, $3f, $3f, $7f, $7f, $7f, $00, $e0, $f8, $fc, $fc, $fe, $fe, $fe
        !byte $7f, $7f, $7f, $3f, $3f, $1f, $07, $00, $fe, $fe, $fe, $fc, $fc, $f8, $e0, $00
        !byte $00, $01, $03, $07, $0f, $1f, $3f, $7f, $00, $80, $c0, $e0, $f0, $f8, $fc, $fe
        !byte $7f, $3f, $1f, $0f, $07, $03, $01, $00, $fe, $fc, $f8, $f0, $e0, $c0, $80, $00
        !byte $00, $7f, $7f, $60, $6f, $6f, $6f, $6f, $00, $fe, $fe, $06, $f6, $f6, $f6, $f6
        !byte $6f, $6f, $6f, $6f, $60, $7f, $7f, $00, $f6, $f6, $f6, $f6, $06, $fe, $fe, $00
        !byte 48
{noise 5x8 !byte}
        !byte 0, $fe, $fe, $fe, $fe, $fe, $fe, 0
        !byte $80+16, 22
        !byte $3c, 0, 0, $7e, 0, 0, $df, 0, 0, $bf, 0, 0, $ff, 0, 0, $ff, 0, 0, $7e, 0, 0, $3c
        !byte $80+42, 0

; Six objects move, are shown as sprites, and are tested against each other and against walls. Two
; raster interrupts split the background and play the music. ../../games.py explains the notation.

;; always core
LAST = {3..5}
CELLS = [$02|$30|$81]
SHAPES = [$2000|$2400|$2c40]
FONT = [$3000|$3800]
frame = CELLS
hits = CELLS + 1
lives = CELLS + 2
temp = CELLS + 3
other = CELLS + 4
seed = CELLS + 5
pointer = CELLS + 6
state = CELLS + 8
timer = CELLS + 9
score = CELLS + 10
contacts = CELLS + 12
beats = [$c0|$c8]
note = [$c1|$0340]
tempo = [$c2|$0341]
ready = $c3
stirred = $c4
        * = $0801
        !byte $0b, 8, 10, 0, $9e, $32, $30, $36, $31, 0, 0, 0
start   ;@fixed
        sei
        lda #$35 : sta 1
        lda #$7f : sta $dc0d : sta $dd0d
        lda #$0b : sta $d011
        lda #0 : sta $d020 : sta $d021
        jsr setup
-       bit $d011 : bmi - ;@wait
-       bit $d011 : bpl - ;@wait
begin   lda #$1b : sta $d011
        lda #(2 << LAST) - 1 : sta $d015
        lda #1 : sta $d01a : sta $d019
{each start: jsr}
        cli
        ldx #{2..4} ;@wait
-       jsr wait : dex : bne - ;@wait
        bit $d01e : bit $d01f
main
        jsr wait ;@wait
{each frame: jsr}
        jsr show
        inc frame
        jmp main

setup   lda #0 : ldx #2
-       sta 0,x : inx : bne -
        sta note
-       lda #0 : sta $0400,x : sta $0500,x : sta $0600,x : sta $06e8,x
        lda #9 : sta $d800,x : sta $d900,x
        lda #7 : sta $da00,x : sta $dae8,x
        inx : bne -
        ldx #5
-       ldy walls,x : txa : and #1 : clc : adc #1 : sta $0478,y
        lda looks,x : clc : adc #SHAPES/64 : sta $07f8,x ;@pointer
        lda inks,x : sta $d027,x
        dex : bpl -
        lda #{$08|$08|$18} : sta $d016
        lda #$10+FONT/1024 : sta $d018 ;@pointer
        lda #{1..255} : sta seed
        lda #{3..9} : sta lives : sta timer
        lda #2 : sta tempo
        lda #<split : sta $fffe
        lda #>split : sta $ffff
        lda #136 : sta $d012 ;@wait
        lda #15 : sta $d418
        lda #$29 : sta $d405
        lda #$a4 : sta $d406
{each init: jsr}
        jmp show

split   ;@registers
        pha : txa : pha : tya : pha ;@fixed
        lda #{2..6} : sta $d021 ;@fixed
{each split: jsr}
        lda #{251..253} : sta $d012 ;@wait
        lda #<irq : sta $fffe
        lda #>irq : sta $ffff
        lda #1 : sta $d019
        pla : tay : pla : tax : pla
        rti

irq     ;@registers
        pha : txa : pha : tya : pha
        lda #1 : sta $d019 : sta ready
        lda #0 : sta $d021
        lda #136 : sta $d012 ;@wait
        lda #<split : sta $fffe
        lda #>split : sta $ffff
{each irq: jsr}
        pla : tay : pla : tax : pla
        rti

show    ldx #LAST : ldy #2 * LAST
-       lda xs,x : sta $d000,y
        lda ys,x : sta $d001,y
        dey : dey : dex : bpl -
        lda hits : and #15 : sta $0722
        lda lives : and #15 : sta $0724
        rts

award   ;@registers
        sed : clc : adc score : sta score
        lda score+1 : adc #0 : sta score+1
        cld
        rts

bonus_frame
        lda frame : and #7 : bne +
        lda #{1..9} : pha ;@push
        jsr award_pushed : pla ;@push
+       rts
award_pushed ;@registers @fixed @push
        tsx : lda $0103,x
        jmp award

inks    !byte {6*7..15}
xs      !byte {6*70..170}
ys      !byte {6*72..112}
dxs     !byte {6*-3..3}
dys     !byte {6*-2..2}
looks   !byte {6*0..3} ;@pointer
walls   !byte {2*8..18}, {2*48..58}, {2*88..98}

;; either wait raster
wait    ;@wait @registers
        lda $d011 : bmi wait
-       inc stirred : lda $d011 : bpl -
        rts

;; either wait flag
wait    ;@wait @registers
        inc stirred : lda ready : beq wait
        lda #0 : sta ready
        rts

;; either random beam
random  ;@registers
        lda seed : asl : adc #$3b
        eor $d012 ;@random
        sta seed
        rts

;; either random timer
dice_init
        lda #$fb : sta $dc04
        lda #0 : sta $dc05
        lda #$11 : sta $dc0e
        rts
random  ;@registers
        lda $dc04 ;@random
        rts

;; either random noise
dice_init
        lda #$ff : sta $d40e : sta $d40f
        lda #$80 : sta $d412
        rts
random  ;@registers
        lda $d41b ;@random
        rts

;; either random stirred
random  ;@registers
        lda stirred ;@random
        rts

;; either motion bounce
bounce_frame
        ldx #0
@next   lda xs,x : clc : adc dxs,x : sta xs,x
        cmp #{60..80} : bcc @turn
        cmp #{150..180} : bcc @down
@turn   lda #0 : sec : sbc dxs,x : sta dxs,x
@down   lda ys,x : clc : adc dys,x : sta ys,x
        cmp #{112..130} : bcs @flip
        cmp #{62..72} : bcs @done
@flip   lda dys,x : eor #$ff : clc : adc #1 : sta dys,x
@done   inx : cpx #LAST + 1 : bne @next
        rts

;; either motion gravity
fall_frame
        ldy #LAST
@next   lda frame : and #{1|3} : bne @move
        lda dys,y : clc : adc #1 : sta dys,y
@move   lda ys,y : clc : adc dys,y : cmp #{112..125} : bcc @air
        lda #-{3..4} : sta dys,y
        lda #110
@air    sta ys,y
        lda xs,y : clc : adc dxs,y : cmp #{175..190} : bcc +
        lda #{60..70}
+       sta xs,y
        dey : bpl @next
        rts

;; either motion chase
chase_frame
        ldx frame : txa : and #7 : tax
        lda path,x : clc : adc xs : sta xs
        ldx #LAST
@next   lda xs,x : cmp xs : beq @level
        bcs @left
        inc xs,x : inc xs,x
        jmp @level
@left   dec xs,x
@level  lda ys : sec : sbc ys,x : bmi @up
        cmp #{6..14} : bcc @done
        inc ys,x : bne @done
@up     cmp #-{6..14} : bcs @done
        dec ys,x
@done   dex : bne @next
        rts
path    !byte {8*-4..5}

;; either latches direct
touch_frame
        lda $d01e : sta contacts
        and #{1|2|3} : beq +
        inc hits
+       lda $d01f : and #{3|7|15} : beq +
        lda #{1..9} : jsr award
+       rts

;; either latches shifted
touch_frame
        lda $d01f : ora $d01e : sta contacts
        ldx #0
@next   lsr contacts : bcc @clear
        inc damage,x
        lda damage,x : cmp #{3..8} : bcc @clear
        lda #0 : sta damage,x
        lda looks,x : eor #1 : clc : adc #SHAPES/64 : sta $07f8,x ;@pointer
@clear  inx : cpx #LAST + 1 : bcc @next
        rts
damage  !fill 6

;; either latches gated
touch_frame
        lda $d019
        and #4 : beq @walls
        sta $d019
        lda $d01e : sta contacts
        lsr : bcc @walls
        dec lives
@walls  lda #2
        bit $d019
        beq @done
        sta $d019
        ldy $d01f : cpy #{2..4} : bcc @done
        inc hits
@done   rts

;; maybe boxes
boxes_frame
        ldx #LAST
@next   lda xs : clc : adc #{12..24} : cmp xs,x : bcc @apart
        lda xs,x : clc : adc #{12..24} : cmp xs : bcc @apart
        lda ys : sec : sbc ys,x : bpl +
        eor #$ff
+       cmp #{8..21} : bcs @apart
        stx other
        lda #$10 : jsr award
@apart  dex : bne @next
        rts

;; always joystick
steer_frame
        lda $dc00 : lsr : bcs +
        dec ys
+       lsr : bcs +
        inc ys
+       lsr : bcs +
        dec xs
+       lsr : bcs +
        inc xs
+       lsr : bcs +
        inc hits
+       rts

;; either score below
digits_frame
        ldx #1 : ldy #0
-       lda score,x : lsr : lsr : lsr : lsr : sta $0700,y
        lda score,x : and #$0f : sta $0701,y
        iny : iny : dex : bpl -
        rts

;; either score racing
; These stores fall about the line in which their row is fetched.
digits_split
        ldx #1 : ldy #0
-       lda score,x : lsr : lsr : lsr : lsr : sta $05d8,y
        lda score,x : and #$0f : sta $05d9,y
        iny : iny : dex : bpl -
        rts

;; always jump-table
phase_frame ;@table
        lda state : asl : tax
        lda phases,x : sta pointer
        lda phases+1,x : sta pointer+1
        jmp (pointer)
phase_count
        dec timer : bne +
        inc state
+       rts
phase_colour
        ldx frame : stx $d028
        txa : and #3 : cmp #{1..3} : bne +
        inc state
+       rts
phase_again
        lda #{2..6} : sta timer
        lda #0 : sta state
        rts
phases  !word phase_count, phase_colour, phase_again ;@table

;; maybe return-dispatch
script_frame ;@table @push
        lda frame : and #7 : tay
        ldx script,y
        lda verbs_high,x : pha
        lda verbs_low,x : pha
        rts
verb_score
        lda #{1..5} : jmp award
verb_paint
        lda hits : sta $d027
        rts
verb_rest
        inc other
        rts
script  !byte {8*0..2} ;@table
verbs_low !byte <(verb_score-1), <(verb_paint-1), <(verb_rest-1) ;@table
verbs_high !byte >(verb_score-1), >(verb_paint-1), >(verb_rest-1) ;@table

;; maybe self-modifying
scroll_frame
        ldx #0
-       lda $0681,x : sta $0680,x
        inx : cpx #{8..20} : bne -
@read   lda message : bne + ;@fixed @pointer
        lda #<message : sta @read+1 ;@pointer
        lda #>message : sta @read+2 ;@pointer
        rts
+       sta $0680,x
        inc @read+1 : bne +
        inc @read+2
+       rts
message !byte {12*3..15}, 0 ;@graphics

;; maybe sort
sort_frame
        ldx #0
@next   ldy order,x : lda ys,y
        ldy order+1,x : cmp ys,y : bcc @kept
        beq @kept
        lda order,x : sta order+1,x
        tya : sta order,x
@kept   inx : cpx #LAST : bcc @next
        rts
order   !byte 0, 1, 2, 3, 4, 5

;; maybe tiles
tiles_frame
        lda ys+1 : sec : sbc #50 : lsr : lsr : lsr : and #7 : tax
        lda rows,x : sta pointer ;@pointer
        lda #4 : sta pointer+1 ;@pointer
        lda xs+1 : sec : sbc #{12..24} : lsr : lsr : lsr : tay
        lda (pointer),y : beq +
        cmp #2 : bcs ++
        inc hits
+       rts
++      dec lives
        rts
rows    !byte 0, 40, 80, 120, 160, 200, 240, 200

;; always spawner
spawn_frame
        jsr random : cmp #{50..110} : bcs +
        jsr random : and #$3f : adc #{70..100} : sta xs+LAST
        lda #{75..100}
        sta ys+LAST
+       rts

;; always music
music_irq ;@sound
        dec tempo : bpl @done
        lda #{1..3} : sta tempo
        ldx note : lda tune,x : sta $d401
        cmp #{20..40} : bcc +
        lda #$21 : sta $d404
        bne ++
+       lda #$20 : sta $d404
++      inx : cpx #8 : bcc +
        ldx #0
+       stx note
@done   rts
tune    !byte {8*8..60} ;@sound

;; maybe nested-interrupts
timer_start
        lda #<nmi : sta $fffa
        lda #>nmi : sta $fffb
        lda #{0..255} : sta $dd04
        lda #{3..12} : sta $dd05
        lda #$81 : sta $dd0d
        lda #$11 : sta $dd0e
        rts
nmi     ;@registers @fixed
        pha
        inc beats
        lda beats : and #$0f : cmp #{4..12} : bcc +
        sta $d418
+       lda $dd0d
        pla
        rti

;; maybe unpacked
unpack_init
        ldx #prize_frame.end - prize_frame
-       lda prize_frame-1,x : eor #$5a : sta prize_frame-1,x
        dex : bne -
        rts
prize_frame ;@packed
        lda frame : and #{3|7} : bne @done
        lda xs+2 : cmp xs+1 : bcc @less
        lda #{2..9} : jmp award
@less   lda ys+2 : cmp #{85..100} : bcs @done
        inc lives
@done   rts
@end    rts

;; either motion orbit
orbit_frame
        ldx #LAST
@next   txa : asl : adc frame : and #15 : tay
        lda xs,x : clc : adc wave,y : cmp #{40..60} : bcs +
        lda #{150..170}
+       sta xs,x
        tya : eor #{4..7} : tay
        lda ys,x : clc : adc wave,y : bpl +
        lda #{70..90}
+       sta ys,x
        dex : bpl @next
        rts
wave    !byte {8*0..4}, {8*-4..0}

;; either latches handler
touch_irq
        lda $d01e : sta seen
        lda $d01f : sta seen+1
        rts
touch_frame
        lda seen : and #{1|3} : beq +
        lda seen : and #{6|12} : beq +
        dec lives
+       bit seen+1 : bvs +
        lda seen+1 : lsr : bcc +
        lda #{2..8} : jsr award
+       rts
seen    !fill 2

;; maybe multiply
area_frame
        lda xs+1 : sta temp
        lda #0 : ldx #8
-       lsr temp : bcc +
        clc : adc ys+2
+       ror : ror product
        dex : bne -
        sta product+1
        lda product : cmp #{0..255}
        lda product+1 : sbc #{35..55} : bcc +
        inc hits
+       rts
product !word 0

;; maybe search
zone_frame
        lda #0 : sta temp
        lda #7 : sta other
@halve  lda temp : clc : adc other : lsr : tay
        lda xs+2 : cmp zones,y : bcs @right
        sty other : bcc @again
@right  iny : sty temp
@again  lda temp : cmp other : bcc @halve
        sta $d022
        rts
zones   !byte {60..75}, {76..90}, {91..105}, {106..120}, {121..135}, {136..150}, {151..165}, 255

;; maybe inline-text
caption_frame
        lda frame : and #{3|7} : bne +
        jsr print : !byte {5*1..15}, 0 ;@fixed
        inc other
+       rts
print   ;@fixed @push
        pla : sta pointer : pla : sta pointer+1
        ldy #0
-       iny : lda (pointer),y : beq +
        sta $0740,y : bne -
+       tya : clc : adc pointer : tay
        lda pointer+1 : adc #0 : pha
        tya : pha
        rts

;; maybe bullets
bullets_frame
        ldy #3
@next   lda ranges,y : bne @flies
        lda frame : and #{1|3} : bne @done
        lda xs : sta spots,y
        lda #{4..12} : sta ranges,y
        rts
@flies  sec : sbc #1 : sta ranges,y
        lda spots,y : clc : adc #{3..7} : sta spots,y
        sec : sbc xs+3 : cmp #{6..12} : bcs @done
        lda #0 : sta ranges,y
        inc hits
@done   dey : bpl @next
        rts
ranges  !fill 4
spots   !fill 4

;; always pixels
        * = SHAPES
shapes  ;@fixed @graphics
{shape 21x3 !byte}
        !byte 0
{shape 21x3 !byte}
        !byte 0
{shape 21x3 !byte}
        !byte 0
{shape 21x3 !byte}
        * = FONT
font    ;@fixed @graphics
        !fill 8
{shape 8x1 !byte}
{shape 8x1 !byte}
{noise 13x8 !byte}

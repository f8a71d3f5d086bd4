; Parts of small C64 games; ../games.py says how they are put together. Six objects move, are shown
; as sprites, and are tested against each other and against walls.

;; always core
LAST = {3..5}
frame = $02
hits = $03
lives = $04
temp = $05
other = $06
seed = $07
pointer = $08
state = $0a
timer = $0b
score = $0c
contacts = $0f
ticks = $10
beats = $11
note = $12
tempo = $13
ready = $14
        * = $0801
        !byte $0b, 8, 10, 0, $9e, $32, $30, $36, $31, 0, 0, 0
start   sei
        lda #$35 : sta 1
        lda #$7f : sta $dc0d : sta $dd0d
        lda #$1b : sta $d011
        lda #{$08|$08|$18} : sta $d016
        lda #$1c : sta $d018
        ldx #0
-       lda #0 : sta $0400,x : sta $0500,x
        lda #9 : sta $d800,x : sta $d900,x
        inx : bne -
        stx frame : stx hits : stx state : stx contacts : stx ticks : stx beats : stx note
        stx score : stx score+1 : stx ready : stx $d010 : stx $d017 : stx $d01d
        ldx #5
-       ldy walls,x : txa : and #1 : clc : adc #1 : sta $0478,y
        lda looks,x : ora #$80 : sta $07f8,x
        dex : bpl -
        lda #{1..255} : sta seed
        lda #{3..9} : sta lives : sta timer : sta tempo
        lda #(2 << LAST) - 1 : sta $d015
        lda #<irq : sta $fffe
        lda #>irq : sta $ffff
        lda #{252..255} : sta $d012
{each init: jsr}
        jsr show
        lda #1 : sta $d01a : sta $d019
        cli
        jsr wait
        bit $d01e : bit $d01f
main    jsr wait
{each frame: jsr}
        jsr show
        inc frame
        jmp main

irq     pha : txa : pha : tya : pha
        lda #1 : sta $d019 : sta ready
        inc ticks
{each irq: jsr}
        pla : tay : pla : tax : pla
        rti

show    ldx #LAST : ldy #2 * LAST
-       lda xs,x : sta $d000,y
        lda ys,x : sta $d001,y
        dey : dey : dex : bpl -
        rts

random  lda seed : asl : bcc +
        eor #$1d
+       sta seed
        rts

award   sed : clc : adc score : sta score
        lda score+1 : adc #0 : sta score+1
        cld
        rts

xs      !byte {6*70..170} ;@place
ys      !byte {6*72..112} ;@place
dxs     !byte {6*-3..3}
dys     !byte {6*-2..2}
looks   !byte {6*0..2}
walls   !byte {2*8..18}, {2*48..58}, {2*88..98}

;; either wait raster
wait    lda $d011 : bmi wait
-       lda $d012 : cmp #{244..250} : bcc -
        rts

;; either wait flag
wait    lda ready : beq wait
        dec ready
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
        lda looks,x : eor #1 : ora #$80 : sta $07f8,x
@clear  inx : cpx #LAST + 1 : bcc @next
        rts
damage  !fill 6

;; either latches gated
touch_frame
        lda $d019 ;@latch
        and #4 : beq @walls
        sta $d019
        lda $d01e : sta contacts
        lsr : bcc @walls
        dec lives
@walls  lda #2
        bit $d019 ;@latch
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

;; maybe joystick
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

;; maybe digits
digits_frame
        ldx #1 : ldy #0
-       lda score,x : lsr : lsr : lsr : lsr : ora #$30 : sta $0700,y
        lda score,x : and #$0f : ora #$30 : sta $0701,y
        iny : iny : dex : bpl -
        lda hits : cmp lives : bcc +
        sta $d020
+       rts

;; maybe jump-table
phase_frame
        lda state : asl : tax
        lda phases,x : sta pointer
        lda phases+1,x : sta pointer+1
        jmp (pointer)
phase_count
        dec timer : bne +
        inc state
+       rts
phase_colour
        ldx frame : stx $d021
        txa : and #3 : cmp #{1..3} : bne +
        inc state
+       rts
phase_again
        lda #{2..6} : sta timer
        lda #0 : sta state
        rts
phases  !word phase_count, phase_colour, phase_again

;; maybe return-dispatch
script_frame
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
script  !byte {8*0..2}
verbs_low !byte <(verb_score-1), <(verb_paint-1), <(verb_rest-1)
verbs_high !byte >(verb_score-1), >(verb_paint-1), >(verb_rest-1)

;; maybe self-modifying
scroll_frame
        ldx #0
-       lda $0681,x : sta $0680,x
        inx : cpx #{8..20} : bne -
scroll_read
        lda message : bne +
        lda #<message : sta scroll_read+1
        lda #>message : sta scroll_read+2
        rts
+       sta $0680,x
        inc scroll_read+1 : bne +
        inc scroll_read+2
+       rts
message !byte {12*3..26}, 0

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
        lda rows,x : sta pointer
        lda #4 : sta pointer+1
        lda xs+1 : sec : sbc #{12..24} : lsr : lsr : lsr : tay
        lda (pointer),y : beq +
        cmp #2 : bcs ++
        inc hits
+       rts
++      dec lives
        rts
rows    !byte 0, 40, 80, 120, 160, 200, 240, 200

;; maybe spawner
spawn_frame
        jsr random : cmp #{30..90} : bcs +
        jsr random : and #$3f : adc #{70..100} : sta xs+LAST
        lda #{75..100} ;@place
        sta ys+LAST
+       rts

;; maybe music
music_irq
        dec tempo : bpl @done
        lda #{1..3} : sta tempo
        ldx note : lda tune,x : sta $d401
        cmp #{20..40} : bcc +
        lda #$21 : sta $d404
+       inx : cpx #8 : bcc +
        ldx #0
+       stx note
@done   rts
tune    !byte {8*8..60}

;; maybe nested-interrupts
timer_init
        lda #<nmi : sta $fffa
        lda #>nmi : sta $fffb
        lda #{0..255} : sta $dd04
        lda #{3..12} : sta $dd05
        lda #$81 : sta $dd0d
        lda #$11 : sta $dd0e
        rts
nmi     pha
        inc beats
        lda beats : and #$0f : cmp #{4..12} : bcc +
        sta $d418
+       lda $dd0d
        pla
        rti

;; maybe unpacked
unpack_init
        ldx #packed_end - packed ;+wait
-       lda packed-1,x : eor #$5a : sta packed-1,x
        dex : bne -
        rts ;-wait
packed ;+packed
bonus_frame
        lda frame : and #{3|7} : bne @done
        lda xs+2 : cmp xs+1 : bcc @less
        lda #{2..9} : jmp award
@less   lda ys+2 : cmp #{85..100} : bcs @done
        inc lives
@done   rts
packed_end
        rts ;-packed

;; either motion orbit held-out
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

;; either latches handler held-out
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

;; maybe multiply held-out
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

;; maybe search held-out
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

;; maybe inline-text held-out
caption_frame
        lda frame : and #{3|7} : bne +
        jsr print
        !byte {5*1..26}, 0
        inc other
+       rts
print   pla : sta pointer : pla : sta pointer+1
        ldy #0
-       iny : lda (pointer),y : beq +
        sta $0740,y : bne -
+       tya : clc : adc pointer : tay
        lda pointer+1 : adc #0 : pha
        tya : pha
        rts

;; maybe bullets held-out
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
        * = $2000
{shape 21x3 !byte}
        !byte 0
{shape 21x3 !byte}
        !byte 0
{shape 21x3 !byte}
        * = $3000
        !fill 8
{shape 8x1 !byte}
{shape 8x1 !byte}

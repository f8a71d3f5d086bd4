; A platformer in multicolour characters. Two raster handlers on the KERNAL's vector part the status
; bar from a cave that scrolls with its colour RAM, and the hero is a state machine behind a jump
; table. A timer scatters the coins, and the beam places the bats.

;; always core
PAGE = [$02|$40|$a8]
FONT = [$3000|$3800]
ACTORS = [$2000|$2280|$2e00]
FIELD = $0400 + 17*40
HUES = $d800 + 17*40
FIELD_Y = 186
COIN = 1
TURF = 2
ROCK = 3
HEART = 5
DIGITS = 6
ticks = PAGE
fine = PAGE + 1
cell = PAGE + 2
hue = PAGE + 4
level = PAGE + 6
handler = PAGE + 8
melody = PAGE + 10
stick = PAGE + 12
state = PAGE + 13
phase = PAGE + 14
column = PAGE + 15
ledge = PAGE + 16
span = PAGE + 17
prize = PAGE + 18
effect = PAGE + 19
sweep = PAGE + 20
length = PAGE + 21
root = PAGE + 22
        * = $0801
        !byte $0b, 8, 10, 0, $9e, $32, $30, $36, $31, 0, 0, 0
start   ;@fixed
        sei
        lda #$7f : sta $dc0d : lda $dc0d
        lda #$0b : sta $d011
        lda #0 : sta $d020
        jsr setup
-       bit $d011 : bmi - ;@wait
-       bit $d011 : bpl - ;@wait
begin   lda #$1b : sta $d011
        lda #7 : sta $d015
        lda #1 : sta $d019 : sta $d01a
        cli
game    jsr next_tick ;@wait
        lda $dc00 : eor #$ff : sta stick
        jsr bitten
        jsr walk
        jsr behave
        jsr collect
        jsr flutter
        jsr pose
        jsr status
        jsr advance
        jmp game

next_tick ;@wait
        lda ticks
-       cmp ticks : beq -
        rts

setup   lda #0 : ldx #22
-       sta ticks,x : dex : bpl -
        tax
-       lda #0 : sta $0400,x : sta $0500,x : sta $0600,x : sta $06e8,x
        lda #{1|3|7} : sta $d800,x
        inx : bne -
        ldx #7
-       lda palette,x : sta $d022,x ;@graphics
        dex : bpl -
        lda #1 : sta $d01c
        lda #$10+FONT/1024 : sta $d018 ;@pointer
        lda #<cave : sta level ;@pointer
        lda #>cave : sta level+1 ;@pointer
        lda #<theme : sta melody ;@pointer
        lda #>theme : sta melody+1 ;@pointer
        lda #<upper : sta $0314
        lda #>upper : sta $0315
        lda #85 : sta $d012 ;@wait
        lda #$f7 : sta $dc06
        lda #0 : sta $dc07
        lda #$11 : sta $dc0f
        ldx #24
-       lda patch,x : sta $d400,x ;@sound
        dex : bpl -
@draw   jsr build
        inc column
        lda column : cmp #39 : bcc @draw
        lda #7 : sta fine
        jsr status
        jmp pose

upper   lda fine : ora #$10 : sta $d016 ;@fixed
        lda #{6|9|11} : sta $d021 ;@fixed
        lda #251 : sta $d012 ;@wait
        lda #<lower : sta $0314
        lda #>lower : sta $0315
        lda #1 : sta $d019
        jmp $ea81

lower   lda #7 : sta $d016
        lda #0 : sta $d021
        lda #85 : sta $d012 ;@wait
        lda #<upper : sta $0314
        lda #>upper : sta $0315
        lda #1 : sta $d019
        jsr music
        jsr noises
        inc ticks
        jmp $ea81

advance lda fine : sec : sbc #2 : and #7 : sta fine
        cmp #7 : beq @shift
        rts
@shift  jsr shift_cells
        jsr shift_hues
        lda #38 : sta column
        jmp build

shift_cells
        ldx #0
-       lda FIELD+1,x : sta FIELD,x : lda FIELD+41,x : sta FIELD+40,x
        lda FIELD+81,x : sta FIELD+80,x : lda FIELD+121,x : sta FIELD+120,x
        lda FIELD+161,x : sta FIELD+160,x : lda FIELD+201,x : sta FIELD+200,x
        lda FIELD+241,x : sta FIELD+240,x : lda FIELD+281,x : sta FIELD+280,x
        inx : cpx #38 : bne -
        rts

shift_hues
        ldy #0
-       lda HUES+1,y : sta HUES,y : lda HUES+161,y : sta HUES+160,y
        iny : cpy #158 : bne -
        rts

; The cave is a list of ledges, each with its top row and its length.
build   dec span : bpl @same
        ldy #0 : lda (level),y : bne @ledge
        lda #<cave : sta level ;@pointer
        lda #>cave : sta level+1 ;@pointer
        lda (level),y
@ledge  sta ledge
        iny : lda (level),y : sta span
        lda level : clc : adc #2 : sta level : bcc @same ;@pointer
        inc level+1 ;@pointer
@same   lda $dc06 ;@random
        and #3 : eor #$ff : clc : adc ledge : sta prize
        ldx #7
@row    jsr aim
        lda #TURF : cpx ledge : beq @put
        bcc @air
        txa : eor span : and #1 : clc : adc #ROCK : bne @put
@air    lda #COIN : cpx prize : beq @put
        lda #0
@put    ldy column : sta (cell),y
        tay : lda tile_hues,y : ldy column : sta (hue),y
        dex : bpl @row
        rts

aim     ;@registers @pointer
        lda rows_low,x : sta cell : sta hue
        lda rows_high,x : sta cell+1 : clc : adc #$d4 : sta hue+1
        rts

; The tile that is A lines below the hero's head. It is at (cell),y.
probe   ;@registers
        clc : adc hero_y : sec : sbc #FIELD_Y : bcc @sky
        lsr : lsr : lsr : cmp #8 : bcs @sky
        tax : jsr aim
        lda hero_x : sec : sbc #12 : sbc fine : lsr : lsr : lsr : tay
        lda (cell),y
        rts
@sky    lda #0
        rts

walk    lda stick : and #4 : beq +
        dec hero_x : dec hero_x
+       lda stick : and #8 : beq +
        inc hero_x
+       rts

behave  ;@table
        ldx state
        lda states_low,x : sta handler
        lda states_high,x : sta handler+1
        jmp (handler)

running lda stick : and #16 : beq @ground
        lda #1 : sta state : sta effect
        lda #0 : sta phase
        rts
@ground lda #17 : jsr probe : cmp #TURF : bcc @level
        lda hero_y : sbc #8 : sta hero_y
        rts
@level  lda #21 : jsr probe : cmp #TURF : bcs @done
        lda #2 : sta state
@done   rts

leaping ldy phase : lda hero_y : sec : sbc arc,y : sta hero_y
        inc phase
        cpy #4 : bcc @done
        inc state
@done   rts

falling lda hero_y : clc : adc #{4..6} : sta hero_y
        lda #21 : jsr probe : cmp #TURF : bcc @done
        lda hero_y : sbc #FIELD_Y-21-64 : and #$f8 : clc : adc #FIELD_Y-21-64 : sta hero_y
        lda #0 : sta state
@done   rts

reeling ldx phase : lda flashes,x : sta $d027
        dec phase : bpl @done
        dec state
@done   rts

bitten  lda $d01e : lsr : bcc @done
        lda state : cmp #3 : beq @done
        lda #3 : sta state : sta phase : sta effect
        lda #0 : sta bat_low : sta bat_high
        lda lives : beq @done
        dec lives
@done   rts

collect lda #{8..14} : jsr probe : cmp #COIN : bne @done
        lda #0 : sta (cell),y
        lda #2 : sta effect
        lda #{3..9} : pha ;@push
        ldx #3
@carry  pla : clc : adc score,x : ldy #0 ;@push
        cmp #10 : bcc +
        sbc #10 : iny
+       sta score,x : tya : pha ;@push
        dex : bpl @carry
        pla ;@push
@done   rts

flutter ldx #1
@bat    lda bat_low,x : sec : sbc bat_pace,x : sta bat_low,x
        lda bat_high,x : sbc #0 : sta bat_high,x : bpl @flap
        jsr new_bat
@flap   txa : asl : adc ticks : and #7 : tay
        lda bat_y,x : clc : adc bob,y : sta bat_y,x
        dex : bpl @bat
        rts

new_bat ;@registers
        lda #1 : sta bat_high,x
        lda #60 : sta bat_low,x
        lda $d012 ;@random
        asl : asl : and #28 : adc #170 : sta bat_y,x
        rts

pose    lda hero_x : sta $d000
        lda hero_y : sta $d001
        lda bat_low : sta $d002 : lda bat_y : sta $d003
        lda bat_low+1 : sta $d004 : lda bat_y+1 : sta $d005
        lda bat_high+1 : asl : ora bat_high : asl : sta $d010
        lda ticks : lsr : lsr : and #1 : ldx state : ora stances,x ;@pointer
        clc : adc #ACTORS/64 : sta $07f8 ;@pointer
        lda #ACTORS/64+2 : sta $07f9 : sta $07fa ;@pointer
        rts

status  ldx #3
@digit  lda score,x : clc : adc #DIGITS : sta $042b,x
        lda #HEART : cpx lives : bcc +
        lda #0
+       sta $0448,x
        dex : bpl @digit
        rts

music   ;@sound
        dec length : bpl @hold
        ldy #0 : lda (melody),y : bpl @note
        lda #<theme : sta melody
        lda #>theme : sta melody+1
        lda (melody),y
@note   sta root : tax
        lda notes,x : lsr : lsr : sta $d408
        lda #{3..5} : sta length
        lda #$41 : sta $d404
        lda #$21 : sta $d40b
        inc melody : bne @hold
        inc melody+1
@hold   lda length : bne @chord
        lda #$40 : sta $d404
        lda #$20 : sta $d40b
@chord  lda ticks : and #3 : tay
        lda root : clc : adc chord,y : tay
        lda notes,y : sta $d401
        rts

noises  ;@sound
        ldx effect : beq @fade
        lda effect_pitches-1,x : sta sweep
        lda effect_waves-1,x : sta $d412
        lda #0 : sta effect
@fade   lda sweep : sta $d40f : beq @quiet
        sec : sbc #8 : sta sweep
        rts
@quiet  sta $d412
        rts

hero_x  !byte {110..150}
hero_y  !byte FIELD_Y+40-21
lives   !byte 4
score   !byte 0, 0, {2*0..9}
bat_low !byte {200..250}, {20..60}
bat_high !byte 0, 0
bat_y   !byte {194..208}, {150..170}
bat_pace !byte {5..7}, {3..5}
bob     !byte 1, 2, 1, 0, -1, -2, -1, 0
arc     !byte 8, 7, 5, 3, 1
states_low !byte <running, <leaping, <falling, <reeling ;@table
states_high !byte >running, >leaping, >falling, >reeling ;@table
stances !byte 0, 1, 1, 0 ;@pointer
rows_low ;@pointer
        !byte <FIELD, <(FIELD+40), <(FIELD+80), <(FIELD+120)
        !byte <(FIELD+160), <(FIELD+200), <(FIELD+240), <(FIELD+280)
rows_high ;@pointer
        !byte >FIELD, >(FIELD+40), >(FIELD+80), >(FIELD+120)
        !byte >(FIELD+160), >(FIELD+200), >(FIELD+240), >(FIELD+280)
cave    !byte 6, {3..5}, 5, {11..12}, {4|6}, {2..3}, 5, {2..4}
        !byte {3|6|7}, {3..6}, 4, {2..5}, 6, {2..5}, 0
tile_hues !byte 0, 7, 13, 10, 12 ;@graphics
palette !byte 8, {12|15}, 0, 10, 1, 14, {3|4}, {5|7} ;@graphics
flashes !byte 14, 2, 1, 2 ;@graphics
theme   !byte {6*0..7}, $ff ;@sound
chord   !byte 0, {3|4}, 7, 4 ;@sound
notes   !byte 17, 18, 19, 21, 22, 23, 25, 26, 28, 29, 31, 33, 35, 37, 39 ;@sound
effect_pitches !byte 48, 96, 32 ;@sound
effect_waves !byte $21, $11, $81 ;@sound
patch   ;@sound
        !byte 0, 0, 0, {3..9}, 0, $08, $86
        !byte 0, 0, 0, 0, 0, $19, $64
        !byte 0, 0, 0, 0, 0, $00, $a0
        !byte 0, {40..90}, $82, $1f
        * = ACTORS
actors  ;@fixed @graphics
{shape 21x3 !byte}
        !byte 0
{shape 21x3 !byte}
        !byte 0
{shape 9x3 !byte}
        !fill 37
        * = FONT
font    ;@fixed @graphics
        !fill 8
        !byte $00, $18, $3c, $34, $34, $3c, $18, $00
        !byte $ff, $ff, $df, $77, {4*64..170}
{noise 2x8 !byte}
        !byte $6c, $fe, $fe, $fe, $7c, $38, $10, 0
        !byte $3c, $66, $6e, $76, $66, $66, $3c, 0, $18, $38, $18, $18, $18, $18, $3c, 0
        !byte $7c, $06, $06, $3c, $60, $60, $7e, 0, $7c, $06, $06, $3c, $06, $06, $7c, 0
        !byte $66, $66, $66, $7e, $06, $06, $06, 0, $7e, $60, $60, $7c, $06, $06, $7c, 0
        !byte $3c, $60, $60, $7c, $66, $66, $3c, 0, $7e, $06, $06, $0c, $18, $18, $18, 0
        !byte $3c, $66, $66, $3c, $66, $66, $3c, 0, $3c, $66, $66, $3e, $06, $06, $3c, 0

; Scenes for the VIC-II. A sprite of one pixel is a probe: the latches say what lies under it.

screen  = $0400
glyphs  = $2000                 ; and the bitmap
; Sprite shapes, by their pointers.
dot     = 8                     ; the first pixel
corner  = 9                     ; the last
block   = 10
custom  = 11                    ; empty, for a test to draw in
shape   = custom * 64

; Sprite coordinates of the character cell in row 5 and column 10, which is `cell` on the screen.
left    = 24 + 10 * 8
upper   = 50 + 5 * 8
cell    = 5 * 40 + 10

sprite_hits     = $10
foreground_hits = $11
flags           = $12           ; $D019, before the latches were read
place           = $13           ; x (two bytes), y, their steps, and the shape

clear_video
        ldx #0
-       lda #0
        sta screen,x
        sta screen + $100,x
        sta screen + $200,x
        sta screen + $300,x
        sta dot * 64,x
        sta glyphs,x
        lda #1
        sta $d800,x
        inx
        bne -
        stx $3fff
        stx $39ff
        lda #$ff
        ldx #62
-       sta block * 64,x
        dex
        bpl -
        +set dot * 64, $80
        +set corner * 64 + 62, $01
new_scene
        lda #0
        sta $d015
        sta $d017
        sta $d01b
        sta $d01c
        sta $d01d
        +set $d011, $1b
        +set $d016, $08
        +set $d018, $18
        rts

; Places the sprites from X up to, but without, Y.
place_sprites
        sty target
-       lda place + 5
        sta screen + $3f8,x
        txa
        asl
        tay
        lda place
        sta $d000,y
        lda place + 2
        sta $d001,y
        clc
        adc place + 4
        sta place + 2
        lda .bits,x
        ora $d010
        ldy place + 1
        bne +
        eor .bits,x
+       sta $d010
        lda .bits,x
        ora $d015
        sta $d015
        lda place
        clc
        adc place + 3
        sta place
        bcc +
        inc place + 1
+       inx
        cpx target
        bne -
        rts
.bits   !byte 1, 2, 4, 8, 16, 32, 64, 128

; Lets the beam pass over the picture.
show    +line 20
pass    lda $d012
        cmp #252
        bcc pass
        rts

; The same, from empty latches, which are then read.
look    +line 20
        lda $d01e
        lda $d01f
        +set $d019, $0f
        jsr pass
        lda $d019
        sta flags
        lda $d01e
        sta sprite_hits
        lda $d01f
        sta foreground_hits
        rts

; Leaves in `word` the cycles that the VIC-II takes, in a frame, from a loop that only reads.
        !align $ff, 0
count_stolen
        +line 20
        +start
        ldy #12
--      ldx #249
-       dex
        bne -
        dey
        bne --
        jsr stop
.loop_cycles = 12 * (249 * 5 + 6) + 1
        sec
        lda word
        sbc #<.loop_cycles
        sta word
        lda word + 1
        sbc #>.loop_cycles
        sta word + 1
        rts

; Takes the six bytes after the JSR as `place`, and then places the sprites.
take_place
        sty target
        pla
        sta word
        pla
        sta word + 1
        ldy #6
-       lda (word),y
        sta place - 1,y
        dey
        bne -
        clc
        lda word
        adc #6
        tay
        lda word + 1
        adc #0
        pha
        tya
        pha
        ldy target
        jmp place_sprites

; Turns on the sprites `first` to `last`, each a step further than the one before.
!macro sprites .first, .last, .shape, .x, .y, .x_step, .y_step {
        ldx #.first
        ldy #.last + 1
        jsr take_place
        !byte <.x, >.x, .y, .x_step, .y_step, .shape
}
!macro sprite .number, .shape, .x, .y { +sprites .number, .number, .shape, .x, .y, 0, 0 }
; Eight probes side by side, or one below the other. Bit 0 is the first.
!macro across .x, .y { +sprites 0, 7, dot, .x, .y, 1, 0 }
!macro down .x, .y { +sprites 0, 7, dot, .x, .y, 0, 1 }
!macro glyph .code, .row, .bits { +set glyphs + 8 * .code + .row, .bits }
!macro solid_glyph .code {
        lda #$ff
        ldx #7
-       sta glyphs + 8 * .code,x
        dex
        bpl -
}

; The answer is $D01E after a frame.
!macro sprites_hit .value, .text {
        jsr look
        lda sprite_hits
        jsr keep_byte
}
; The answer is $D01F after a frame.
!macro foreground_hit .value, .text {
        jsr look
        lda foreground_hits
        jsr keep_byte
}
!macro stolen .value, .text {
        jsr count_stolen
        jsr keep_word
}

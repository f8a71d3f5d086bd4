; Runs the instruction between +try and +sum on many operands, and sums up the registers, the flags
; and the operand after each.

operand  = $20
sample   = $21
samples  = $22                  ; how many; 0 for 256
decimal  = $23                  ; 8 to set the D flag
indexed  = $24                  ; if not 0, X is 3 and Y is 5
again    = $26
pointer  = $28                  ; to the operand
before   = $2a                  ; to five bytes before it

prepare_samples
        +set_word pointer, operand
        +set_word before, operand - 5
        +set decimal, 0
        +set samples, 16
        rts

first_sample
        sta indexed
        pla
        clc
        adc #1
        sta again
        pla
        adc #0
        sta again + 1
        +set sample, 0
        sta word
        sta word + 1
.load   lda sample
        lsr
        lsr
        lsr
        lsr
        clc
        adc sample
        and #15
        tay
        lda .operands,y
        sta operand
        lda sample
        and #15
        tax
        lda sample
        and #$10
        beq +
        lda #$01
+       eor .flags,x
        ora decimal
        pha
        lda .as,x
        pha
        ldy .ys,x
        lda .xs,x
        tax
        lda indexed
        beq +
        ldx #3
        ldy #5
+       pla
        plp
        jmp (again)

!macro fold {
        clc
        adc word
        sta word
        adc word + 1
        cmp #$80
        rol
        sta word + 1
}
next_sample
        php
        cld
        +fold
        pla
        +fold
        txa
        +fold
        tya
        +fold
        lda operand
        +fold
        inc sample
        lda sample
        cmp samples
        bne +
        jmp keep_word
+       pla
        pla
        jmp .load

.as       !byte $00, $ff, $7f, $80, $01, $80, $40, $99, $09, $50, $aa, $0f, $fe, $19, $c3, $90
.operands !byte $00, $01, $01, $80, $ff, $7f, $40, $99, $81, $50, $55, $0a, $ff, $28, $3c, $09
.xs       !byte $00, $01, $ff, $7f, $80, $7f, $41, $98, $00, $c0, $55, $f0, $01, $27, $3d, $88
.ys       !byte $01, $00, $01, $ff, $7f, $80, $3f, $99, $80, $51, $aa, $0a, $00, $e7, $3c, $10
.flags    !byte $04, $c6, $04, $45, $87, $05, $c7, $04, $47, $86, $05, $c4, $07, $84, $45, $c6

!macro try {
        lda #0
        jsr first_sample
}
!macro try_indexed {
        lda #1
        jsr first_sample
}
!macro sum .value, .text { jsr next_sample }

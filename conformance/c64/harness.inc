; What every C64 test begins with: it takes the machine over, keeps the answers and reports them.
; latchtrace reads a test's source for its lines that end in `VALUE, "TEXT"`. The first gives the
; frames that it needs and its title, and each other one an answer. docs/conform.md has the rules.
!cpu 6510

used       = $02                ; bytes of answers
word       = $03                ; an answer of 16 bits
overhead   = $05                ; of +start and +took
columns    = $07                ; cycles in a line
half_lines = $08                ; half the lines in a frame
target     = $09
extra      = $0a
resume     = $0b                ; after a report
answers    = $c000

* = $0801
        !byte $0b, $08, $0a, $00, $9e, '2', '0', '6', '1', 0, 0, 0      ; 10 SYS2061
        jmp take_over

; Five jumps of these lengths announce the report. Then each bit of the answers passes through A,
; and takes the program to one of two places. An empty one shows that the test has begun, and the
; last is repeated, for logs that hold only the end.
!macro hop .length {
        jmp * + .length
        !fill .length - 3
}
report  +hop 6 : +hop 14 : +hop 4 : +hop 10 : +hop 8
.begin  ldx #0
.byte   cpx used
        beq .end
        lda answers,x
        inx
        ldy #8
.bit    asl
        bcs .one
        bcc .zero
        !fill .begin + 24 - *
.zero   jmp .next
        !byte 0
.one    jmp .next
        !byte 0
.end    jmp (resume)
.next   dey
        bne .bit
        beq .byte

; Takes A + 35 cycles, with the JSR.
pause   lsr
        bcs +
+       lsr
        bcc +
        bcs +
+       lsr
        bcc +
        nop
        bcs +
+       sec
-       bit used
        sbc #1
        bcs -
        rts

; See +at. A loop one cycle shorter than a line creeps back until it reads $D012 in a line's last
; cycle. One as long as a line then keeps its place.
reach   sty target
        stx extra
        tya
        sec
        sbc #16
        jsr wait_line
        tay
        iny
-       cpy $d012
        bne -
        nop
-       lda columns
        sec
        sbc #52
        jsr pause
        iny
        cpy $d012
        beq -
        ldy target
        dey
        dey
        dey
-       lda columns
        sec
        sbc #49
        jsr pause
        cpy $d012
        bcs -
        lda columns             ; that read was in cycle 7, two lines before the target
        asl
        sec
        sbc #92
        jsr pause
        lda extra
        jmp pause
!if >* != >pause { !error "a branch that crosses a page would take a cycle more" }

; Until line A of the upper 256 begins, or at once if the beam is in it.
wait_line
-       cmp $d012
        bne -
        bit $d011
        bmi -
        rts

start   php
        pha
        lda #$19
        sta $dd0f
        pla
        plp
        rts

; Leaves in `word` the cycles since +start.
stop    lda #0
        sta $dd0f
        cld
        sec
        lda overhead
        sbc $dd06
        sta word
        lda overhead + 1
        sbc $dd07
        sta word + 1
        rts

keep_byte
        sta word
        lda #0
        sta word + 1
keep_word
        ldx used
        lda word + 1
        sta answers,x
        lda word
        sta answers + 1,x
        inx
        inx
        stx used
ignore  rts

return  rti

; Stops and silences both CIAs and the VIC-II, and turns the display off.
quiet   sei
        lda #$7f
        sta $dc0d
        sta $dd0d
        lda #0
        sta $d01a
        sta $dc0e
        sta $dc0f
        sta $dd0e
        sta $dd0f
        ldx #$2e
-       sta $d000,x
        dex
        bpl -
        lda #$ff
        sta $d019
        sta $dd06
        sta $dd07
        lda $dc0d
        lda $dd0d
        rts

!macro set .address, .value {
        lda #.value
        sta .address
}
!macro set_word .address, .value {
        +set .address, <.value
        +set .address + 1, >.value
}
!macro line .line {
        lda #.line
        jsr wait_line
}
; If an LDA or STA with an absolute address follows, its access falls in this cycle of this line,
; counted from 0. Nothing may take cycles from the CPU in the 16 lines before. A, X and Y are lost.
!macro at .line, .cycle {
        ldy #.line
        ldx #.cycle
        jsr reach
}
!macro start { jsr start }

; The answer is in A.
!macro expect .value, .text { jsr keep_byte }
; The answer is in `word`.
!macro expect_word .value, .text { jsr keep_word }
; The answer is the number of cycles since +start, which CIA 2's timer B counts.
!macro took .value, .text {
        jsr stop
        jsr keep_word
}
!macro test .frames, .title {
run_test
}
!macro done { jmp finish }

finish  jsr quiet
        +set_word resume, report
        jmp report

take_over
        sei
        cld
        ldx #$ff
        txs
        +set $01, $37
        +set $00, $2f
        jsr quiet
        +set_word $fffa, return
        +set_word $fffe, return
        +set $01, $35
        +set $dd00, $03
        +set $dd02, $3f
        +set $dc00, $ff
        sta $dc01
        +set $dc02, 0
        sta $dc03
        sta $dd03
        sta used
        sta overhead
        sta overhead + 1
        +set_word resume, measure
        jmp report

        ; The number of the last line tells the three rasters apart. By then the display is off.
measure
-       bit $d011
        bmi -
-       bit $d011
        bpl -
-       tax
        lda $d012
        bit $d011
        bmi -
        ldy #63
        lda #312 / 2
        cpx #<270
        bcs +
        ldy #65
        lda #262 / 2
        cpx #<262
        bcs +
        dey
+       sty columns
        sta half_lines

        +start
        jsr stop
        +set overhead, 0
        sec
        sbc word
        sta overhead
        lda #0
        sbc word + 1
        sta overhead + 1
        jmp run_test

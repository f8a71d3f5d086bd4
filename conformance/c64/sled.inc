; An interrupt is let loose on a row of INX. Its handler notes how far that came, and ends it.

progress     = $30              ; X in the handler; $ff if none ran
entries      = $31
pushed       = $32              ; the status on the stack
inside       = $33              ; the status in the handler

handle  php
        stx progress
        inc entries
        pla
        sta inside
        pla
        sta pushed
        ora #$04
        pha
        rti

; Clears all requests and notes. X is then 0.
rearm   jsr quiet
        +set_word $fffe, handle
        +set_word $fffa, handle
        +set progress, $ff
        ldx #0
        stx entries
        rts

!macro sled { !fill 12, $e8 }
; The answer is the number of INX before the handler.
!macro reached .value, .text {
        sei
        lda progress
        jsr keep_byte
        jsr rearm
}
; Lets a CIA's timer interrupt once, after `count` cycles. `timer` is 0 for A and 1 for B.
!macro countdown .cia, .timer, .count {
        +set_word .cia + 4 + 2 * .timer, .count
        +set .cia + $0d, $81 + .timer
        +set .cia + $0e + .timer, $19
}

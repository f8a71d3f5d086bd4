; For the tests of one timer, which define `timer`, `control` and `pin`.

!macro load .value {
        +set control, 0
        +set_word timer, .value
}
; Writes `mode` to the control register, and 0 that many cycles later.
!macro run .mode, .cycles {
        +set control, .mode
        lda #.cycles - 43
        jsr pause
        +set control, 0
}
!macro count {
        lda timer
        sta word
        lda timer + 1
        sta word + 1
}
!macro pin {
        lda $dc01
        and #pin
}

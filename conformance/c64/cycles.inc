; Operands for the instructions that are timed. X is 3 and Y is 5.

operand = $20
pointer = $28                   ; to the operand
before  = $2a                   ; to five bytes before it
edge    = $40fe                 ; both indexes carry from here into the next page
to_edge = $2c

prepare +set_word pointer, operand
        +set_word before, operand - 5
        +set_word to_edge, edge
        ldx #3
        ldy #5
        jmp start

!macro time { jsr prepare }

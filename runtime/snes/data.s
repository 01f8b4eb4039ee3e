; Gives the variables in the segment DATA, which hand-written assembly uses, their first values.

.include "nespc.inc"
.export snes_copy_data
.import __DATA_LOAD__, __DATA_RUN__, __DATA_SIZE__

.segment "CODE"
.proc snes_copy_data
        rep #$10
        .i16
        ldx #__DATA_SIZE__
next:   lda .loword(__DATA_LOAD__ - 1),x
        sta .loword(__DATA_RUN__ - 1),x
        dex
        bne next
        snes_narrow
        rts
.endproc

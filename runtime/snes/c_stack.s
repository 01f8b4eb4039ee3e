; The stack on which cc65's C keeps arguments and local variables.

.include "nespc.inc"
.export snes_start_c_stack
.globalzp sp

.bss
snes_c_stack:   .res 256
snes_c_stack_end:

.segment "CODE"
.proc snes_start_c_stack
        lda #<snes_c_stack_end
        ldx #>snes_c_stack_end
        sta sp
        stx sp+1
        rts
.endproc

; The stack on which cc65's C keeps arguments and local variables.

.include "nespc.inc"
.export nes_start_c_stack
.globalzp sp

NES_C_STACK_SIZE = 256

.bss
nes_c_stack:    .res NES_C_STACK_SIZE

.segment "CODE"
.proc nes_start_c_stack
        lda #<(nes_c_stack + NES_C_STACK_SIZE)
        sta sp
        lda #>(nes_c_stack + NES_C_STACK_SIZE)
        sta sp+1
        rts
.endproc

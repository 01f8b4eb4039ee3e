; PPUSTATUS, for a program that otherwise leaves the PPU to the runtime.

.include "nespc.inc"
.export nes_read_status

.segment "CODE"
.proc nes_read_status
        lda NES_PPUSTATUS
        rts
.endproc

; The two controllers, a word each. From bit 15 down: B, Y, Select, Start, Up, Down, Left, Right, A, X, L, R.

.include "nespc.inc"
.export snes_poll_pads
.exportzp snes_pads, snes_pads_before, snes_pads_latest

.zeropage
snes_pads_latest:       .res 2*2        ; at the latest NMI
snes_pads:              .res 2*2        ; at the latest poll
snes_pads_before:       .res 2*2        ; at the one before

.segment "CODE"
.proc snes_poll_pads
        rep #$20
      .repeat 2, PAD
        lda snes_pads + 2*PAD
        sta snes_pads_before + 2*PAD
        lda snes_pads_latest + 2*PAD
        sta snes_pads + 2*PAD
      .endrepeat
        sep #$20
        rts
.endproc

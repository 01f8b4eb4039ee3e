; The colours, laid out as at $3F00. Entry 0 is the backdrop, and the other multiples of four are unused.
; Write to them, then set nes_palette_changed for the next NMI.

.include "nespc.inc"
.export nes_palette, nes_upload_palette
.exportzp nes_palette_changed

.zeropage
nes_palette_changed:    .res 1

.bss
nes_palette:            .res 32

; Needs vblank, or rendering off. Keeps X and Y.
.segment "CODE"
.proc nes_upload_palette
        lda #$3F
        sta NES_PPUADDR
        lda #0
        sta NES_PPUADDR
        sta nes_palette_changed
    .if .defined(::NES_FAST) || .defined(::NES_WITH_UPLOADS)
      .repeat 8, P
        ; $3F10 is the backdrop again. The PPU never draws the others of its kind, so any value will do.
        .if P .mod 4 = 0
        lda nes_palette
        .endif
        sta NES_PPUDATA
        .repeat 3, C
        lda nes_palette + 4*P + C+1
        sta NES_PPUDATA
        .endrepeat
      .endrepeat
    .else
        ; $3F10 is the backdrop again.
        lda nes_palette
        sta nes_palette+$10
        txa
        pha
        ldx #0
next:   lda nes_palette,x
        sta NES_PPUDATA
        inx
        cpx #32
        bne next
        pla
        tax
    .endif
        rts
.endproc

; Points the PPU back at the picture, which any use of PPUADDR disturbs.

.include "nespc.inc"
.export nes_write_scroll

; Also turns the NMI on. Keeps X and Y.
.segment "CODE"
.proc nes_write_scroll
    .ifdef ::NES_WITH_SCROLL
        lda nes_scroll
        sta NES_PPUSCROLL
        lda nes_scroll+1
    .else
        lda #0
        sta NES_PPUSCROLL
    .endif
        sta NES_PPUSCROLL
        lda #%10000000 | .defined(::NES_TWO_TABLES) << 3
        sta NES_PPUCTRL
        rts
.endproc

; Fades towards white, by adding a grey to every colour on its way to the screen.

.include "nespc.inc"
.export snes_write_whitening
.exportzp snes_next_whitening

SNES_WHITE = 31

.zeropage
snes_next_whitening:    .res 1  ; 0 to SNES_WHITE
snes_whitening:         .res 1

; Needs vblank, and follows the write to SNES_TM.
.segment "CODE"
.proc snes_write_whitening
        ALL_CHANNELS = %11100000
        ADD_TO_ALL_LAYERS = %00111111
        lda snes_whitening
        ldx snes_hold
        bne write
        lda snes_next_whitening
        ora snes_whitening
        ; The registers are the program's while there is no fade.
        beq done
        lda snes_next_whitening
        sta snes_whitening
        ora #ALL_CHANNELS
        sta SNES_COLDATA
        stz SNES_CGWSEL
        lda #ADD_TO_ALL_LAYERS
        sta SNES_CGADSUB
        lda snes_whitening
        ; The PPU adds nothing to the sprites of palettes 0 to 3.
write:  cmp #SNES_WHITE
        bne done
        stz SNES_TM
done:   rts
.endproc

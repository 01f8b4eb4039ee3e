; Bands of the picture, each with its own scroll for the first background. The main program lays out two tables for
; HDMA, and the NMI takes a copy when a frame is finished.

.include "nespc.inc"
.export snes_next_steps, snes_adopt_steps
.exportzp snes_steps_ready

SNES_TABLE_BYTES = 32
SNES_FIRST_BAND_CHANNEL = 6

.zeropage
snes_steps_ready:       .res 1  ; not 0 if snes_next_steps is whole, and new

.bss
snes_next_steps:        .res 2*SNES_TABLE_BYTES ; for X, then for Y
snes_steps:             .res 2*SNES_TABLE_BYTES
snes_band_channels:     .res 1  ; 0 until there are tables

; Needs vblank.
.segment "CODE"
.proc snes_adopt_steps
        ONE_REGISTER_TWICE = 2
        lda snes_steps_ready
        beq enable
        stz snes_steps_ready
        rep #$20
        .a16
        ldx #SNES_TABLE_BYTES - 2
copy:   lda snes_next_steps,x
        sta snes_steps,x
        lda snes_next_steps + SNES_TABLE_BYTES,x
        sta snes_steps + SNES_TABLE_BYTES,x
        dex
        dex
        bpl copy
      .repeat 2, AXIS
        lda #(<SNES_BG1HOFS + AXIS) << 8 | ONE_REGISTER_TWICE
        sta SNES_DMAP + $10*(SNES_FIRST_BAND_CHANNEL + AXIS)
        lda #.loword(snes_steps + AXIS*SNES_TABLE_BYTES)
        sta SNES_A1T + $10*(SNES_FIRST_BAND_CHANNEL + AXIS)
        stz SNES_A1B + $10*(SNES_FIRST_BAND_CHANNEL + AXIS)
      .endrepeat
        snes_narrow
        lda #%11 << SNES_FIRST_BAND_CHANNEL
        sta snes_band_channels
enable: lda snes_dark
        bne done
        lda snes_band_channels
        sta SNES_HDMAEN
done:   rts
.endproc

; Where a failed run-time check ends.

.include "nespc.inc"
.export nes_fail, nes_failure

.bss
nes_failure:    .res 4          ; the kind of check, the file's number in the map, and the line, low byte first

; Silences the console and stops it on a red screen.
.segment "CODE"
.proc nes_fail
        sei
        ldx #0
        stx NES_PPUCTRL
        stx NES_PPUMASK
        stx $4015
        bit NES_PPUSTATUS
        lda #$3F
        sta NES_PPUADDR
        stx NES_PPUADDR
        lda #$16
        sta NES_PPUDATA
        ; With rendering off, the PPU shows the backdrop only if its address is outside the palette.
        stx NES_PPUADDR
        stx NES_PPUADDR
stop:   jmp stop
.endproc

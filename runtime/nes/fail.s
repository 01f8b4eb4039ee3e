; Where a failed run-time check ends.

.include "nespc.inc"
.export nes_fail, nes_failure, nes_stack_free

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

; Returns in A the bytes that would be left on the stack after one more level of recursion.
.proc nes_stack_free
        tsx
        txa
    .ifdef ::nespc_recursive_frame
        sec
        sbc #::nespc_recursive_frame
        bcs :+
        lda #0
:
    .endif
        rts
.endproc

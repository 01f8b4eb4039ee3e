; Turns the picture and the NMI on.

.include "nespc.inc"
.export nes_run

; Waits for a vblank and returns in it. The first NMI comes a frame later.
.segment "CODE"
.proc nes_run
    .ifdef ::NES_WITH_FRAME
        ; A vblank that has begun would leave less than a whole frame.
        bit NES_PPUSTATUS
    .endif
wait:   bit NES_PPUSTATUS
        bpl wait
    .ifdef ::NES_WITH_OAM
        lda #%00011110
    .else
        ; Nothing refreshes the PPU's sprite memory, so it must not be shown.
        lda #%00001110
    .endif
    .ifndef ::NES_WITH_UPLOADS
        sta NES_PPUMASK
    .endif
    .ifdef ::NES_WITH_FRAME
        sta nes_running
    .endif
    .ifdef ::NES_WITH_UPLOADS
        ; The picture comes on with the first finished frame.
        lda nes_next_ctrl
        sta nes_ctrl
        sta NES_PPUCTRL
        rts
    .elseif .defined(::NES_WITH_ORIGIN)
        jmp nes_write_scroll
    .else
        lda #%10000000
        sta NES_PPUCTRL
        rts
    .endif
.endproc

; Mentioning nes_reset also draws the start-up code and the vectors from nespc.lib.
.assert nes_reset >= $8000, lderror, "the segment CODE must be in ROM"

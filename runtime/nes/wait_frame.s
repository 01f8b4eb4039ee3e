; Finishes a frame.

.include "nespc.inc"
.export nes_wait_frame

; Lets the next NMI show what has been drawn, and waits for it. Before nes_run, waits for a vblank.
.segment "CODE"
.proc nes_wait_frame
        lda nes_running
        beq dark
    .if .defined(::NES_WITH_SPRITE_SPLIT) && .defined(::NES_WITH_PADS)
        lda #NES_PADS_WANTED
        sta nes_pads_state
    .endif
        ldx nes_hold
    .ifdef ::NES_WITH_UPLOADS
        lda nes_released
        ldy #0
        sty nes_hold
wait:   cmp nes_released
    .else
        lda #0
        sta nes_hold
        lda nes_frame
wait:   cmp nes_frame
    .endif
        beq wait
        stx nes_hold
        rts

dark:   bit NES_PPUSTATUS
        bpl dark
        rts
.endproc

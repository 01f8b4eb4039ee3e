; Fills nametable 0 from the 1024 bytes at nes_background.

.include "nespc.inc"
.export nes_load_background

; Needs rendering off.
.segment "CODE"
.proc nes_load_background
        lda #$20
        sta NES_PPUADDR
        ldx #0
        stx NES_PPUADDR
    .repeat 4, PAGE
:       lda nes_background + 256*PAGE,x
        sta NES_PPUDATA
        inx
        bne :-
    .endrepeat
    .ifdef ::NES_WITH_TILES
        QUARTER = 32*30 / 4
copy:
      .repeat 4, PART
        lda nes_background + QUARTER*PART,x
        sta nes_tiles + QUARTER*PART,x
      .endrepeat
        inx
        cpx #QUARTER
        bne copy
    .endif
    .ifdef ::NES_WITH_ATTRIBUTES
        nes_note_attributes nes_background + 32*30
    .endif
        rts
.endproc

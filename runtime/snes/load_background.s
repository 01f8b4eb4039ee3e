; Fills the first page of the near background from the map at snes_background.

.include "nespc.inc"
.export snes_load_background

; Needs the picture off.
.segment "CODE"
.proc snes_load_background
        lda #SNES_ACROSS
        sta SNES_VMAIN
        rep #$20
        .a16
        lda #SNES_BG1_MAP
        sta SNES_VMADD
        snes_copy SNES_VMDATA, 1, ::snes_background, ::snes_background_size
        snes_narrow
        rts
.endproc

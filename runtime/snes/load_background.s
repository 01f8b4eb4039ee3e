; Fills the first page of the near background from the map at snes_background.

.include "nespc.inc"
.export snes_load_background

; The picture is off until the next finished frame.
.segment "CODE"
.proc snes_load_background
        ; This keeps the NMI off the DMA channel.
        inc snes_hold
        jsr snes_hide_picture
        lda #SNES_ACROSS
        sta SNES_VMAIN
        rep #$20
        .a16
        lda #SNES_BG1_MAP
        sta SNES_VMADD
        snes_copy SNES_VMDATA, 1, ::snes_background, ::snes_background_size
        snes_narrow
        dec snes_hold
        jmp snes_show_picture
.endproc

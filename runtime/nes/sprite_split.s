; A fixed bar over a scrolling field, on a board with no scanline counter. Sprite 0 is one pixel, hidden behind the
; bar's bottom left one, and the NMI waits for the PPU to reach it.

.include "nespc.inc"
.export nes_set_top_bar, nes_adopt_bar, nes_split_at_bar
.exportzp nes_bar

; The build draws this tile in both pattern tables: blank, but for its bottom left pixel.
NES_DOT_TILE = $FF

.zeropage
nes_bar:        .res 1          ; the bar's height: 0, or a multiple of 8 up to 176
nes_next_bar:   .res 1

; A: the height.
.segment "CODE"
.proc nes_set_top_bar
        sta nes_next_bar
        rts
.endproc

; Places the sprite, ahead of the DMA. Upside down, it has the pixel on its first line at either size.
.proc nes_adopt_bar
        ldx nes_next_bar
        bne place
        lda nes_bar
        beq done
        stx nes_bar
        lda #NES_HIDDEN
        sta nes_oam+NES_OAM_Y
done:   rts

place:  stx nes_bar
        dex
        dex
        stx nes_oam+NES_OAM_Y
        lda #NES_DOT_TILE
        sta nes_oam+NES_OAM_TILE
        lda #%10100000
        sta nes_oam+NES_OAM_ATTRIBUTES
        lda #0
        sta nes_oam+NES_OAM_X
        rts
.endproc

; Reads the tile in the bar's corner, then both planes of its last row. Sets N if its first pixel is opaque.
.macro nes_read_corner
        jsr corner
        lda NES_PPUDATA
        lda NES_PPUDATA
        tay
        asl
        asl
        asl
        asl
        ora #7
        tax
        tya
        lsr
        lsr
        lsr
        lsr
        eor nes_ctrl
        and #$0F
        eor nes_ctrl
        and #$0F | NES_CTRL_BACKGROUND_TABLE
        tay
        sty NES_PPUADDR
        stx NES_PPUADDR
        lda NES_PPUDATA
        ; This fills the read buffer with the second plane as it returns the first.
        txa
        ora #8
        sty NES_PPUADDR
        sta NES_PPUADDR
        lda NES_PPUDATA
        ora NES_PPUDATA
.endmacro

; Needs vblank. Returns on the field's first line.
.proc nes_split_at_bar
        ; The hit needs an opaque pixel in the bar's corner.
        nes_read_corner
        bmi :+
    .ifdef ::NES_SAMPLES
        ; The fetch of a sample can make a read skip a byte, but not twice in so short a time.
        nes_read_corner
        bmi :+
    .endif
        jsr corner
        lda #NES_DOT_TILE
        sta NES_PPUDATA

:       lda #0
        sta NES_PPUSCROLL
        sta NES_PPUSCROLL
        lda nes_ctrl
        sta NES_PPUCTRL
    .ifdef ::NES_WITH_PADS
        ; Spare the main program its poll, if that is what it does next.
        lda nes_pads_state
        cmp #NES_PADS_WANTED
        bne :+
        lda nes_hold
        bne :+
        jsr nes_poll_pads
        lda #NES_PADS_FRESH
        sta nes_pads_state
:
    .endif
    .ifdef ::NES_WITH_SOUND
        ; Under a low bar the sound could outlast the wait. The user's engine is slower than the runtime's driver.
        lda nes_bar
        cmp #32 + 32 * .defined(::NES_WITH_ENGINE)
        bcc :+
        jsr nes_update_sound
        inc nes_sound_done
:
    .endif

        ; A turn takes a little over a line. Give up after the bar and a PAL vblank.
        lda nes_bar
        clc
        adc #72
        tax
old:    bit NES_PPUSTATUS
        bvs old
new:
      .repeat 19
        bit NES_PPUSTATUS
        bvs hit
      .endrepeat
        dex
        bne new

        ; The PPU takes the tile column at the end of the line, but the fine scroll at once, so that is written
        ; 85 cycles from here: in horizontal blank on NTSC and PAL, however late in a turn the hit was seen.
hit:    lda nes_page
        ora nes_ctrl
        sta NES_PPUCTRL
        lda nes_scroll
        and #%11111000
        sta NES_PPUSCROLL
        sta NES_PPUSCROLL
        lda nes_scroll
      .repeat 4
        jsr return
      .endrepeat
      .repeat 4
        nop
      .endrepeat
        sta NES_PPUSCROLL
        sta NES_PPUSCROLL
return: rts

; Points the PPU at the first tile of the bar's last row.
corner: lda nes_bar
        sec
        sbc #8
        ldx #$20
        asl
        bcc :+
        ldx #$22
:       asl
        bcc :+
        inx
:       stx NES_PPUADDR
        sta NES_PPUADDR
        rts
.endproc

; Shows the palette darker or lighter than it is, so that a fade and a change of colours do not disturb each other.

.include "nespc.inc"
.export nes_set_brightness, nes_upload_faded

.zeropage
nes_fade_table: .res 2          ; what each colour becomes. The high byte is 0 for no fade

; A: -4 for black to 4 for white.
.segment "CODE"
.proc nes_set_brightness
        ldx #0
        stx nes_palette_changed
        asl
        asl
        asl
        asl
        beq store
        clc
        bmi darker
        adc #<lighter_table
        ldx #>lighter_table
        bcc store
        inx
        bcs store
darker: adc #<(darker_table + 64)
        ldx #>(darker_table + 64)
        bcs store
        dex
store:  sta nes_fade_table
        stx nes_fade_table+1
        lda #1
        sta nes_palette_changed
        rts

; $0D is blacker than black, which upsets some televisions.
darker_table:
        .res 64, $0F
      .repeat 48, COLOR
        .byte COLOR + 2 * (COLOR = $0D)
      .endrepeat
; The blacks in the last columns rise through the greys.
lighter_table = * - 16
      .repeat 48, COLOR
        .byte (COLOR + 16) * (COLOR .mod 16 < $0D) + (COLOR & $30) * (COLOR .mod 16 >= $0D)
      .endrepeat
        .res 64, $30
.endproc

; Needs vblank, or rendering off.
.proc nes_upload_faded
        lda nes_fade_table+1
        bne :+
        jmp nes_upload_palette
:       lda #$3F
        sta NES_PPUADDR
        lda #0
        sta NES_PPUADDR
        sta nes_palette_changed
        ldy nes_palette
        lda (nes_fade_table),y
        tax
      .repeat 8, P
        stx NES_PPUDATA
        .repeat 3, C
        ldy nes_palette + 4*P + C+1
        lda (nes_fade_table),y
        sta NES_PPUDATA
        .endrepeat
      .endrepeat
        rts
.endproc

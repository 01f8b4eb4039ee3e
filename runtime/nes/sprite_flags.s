; Sets or clears one of a sprite's attribute flags.

.include "nespc.inc"
.export nes_sprite_set_behind_background, nes_sprite_set_flip_horizontal, nes_sprite_set_flip_vertical

; For each, A: slot. X: 0 to clear the flag.
.segment "CODE"
.proc nes_sprite_set_behind_background
        ldy #%00100000
        bne nes_sprite_set_flag
.endproc

.proc nes_sprite_set_flip_vertical
        ldy #%10000000
        bne nes_sprite_set_flag
.endproc

.proc nes_sprite_set_flip_horizontal
        ldy #%01000000
        .assert * = nes_sprite_set_flag, error, "this routine falls into the next"
.endproc

; Y: the flag's bit.
.proc nes_sprite_set_flag
        asl a
        asl a
        cpx #1
        tax
        tya
        bcs set
        eor #$FF
        and nes_oam+NES_OAM_ATTRIBUTES,x
        bcc store
set:    ora nes_oam+NES_OAM_ATTRIBUTES,x
store:  sta nes_oam+NES_OAM_ATTRIBUTES,x
        rts
.endproc

; Sets a sprite's palette, priority and flips at once.

.include "nespc.inc"
.export nes_sprite_set_attributes

; A: slot. X: the OAM attribute byte.
.segment "CODE"
.proc nes_sprite_set_attributes
        asl a
        asl a
        tay
        txa
        sta nes_oam+NES_OAM_ATTRIBUTES,y
        rts
.endproc

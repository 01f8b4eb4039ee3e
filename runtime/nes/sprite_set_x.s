; Moves a sprite sideways.

.include "nespc.inc"
.export nes_sprite_set_x

; A: slot. X: the left edge.
.segment "CODE"
.proc nes_sprite_set_x
        asl a
        asl a
        tay
        txa
        sta nes_oam+NES_OAM_X,y
        rts
.endproc

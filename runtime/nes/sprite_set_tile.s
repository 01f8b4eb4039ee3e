; Chooses a sprite's picture.

.include "nespc.inc"
.export nes_sprite_set_tile

; A: slot. X: tile.
.segment "CODE"
.proc nes_sprite_set_tile
        asl a
        asl a
        tay
        txa
        sta nes_oam+NES_OAM_TILE,y
        rts
.endproc

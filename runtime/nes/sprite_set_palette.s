; Chooses a sprite's palette.

.include "nespc.inc"
.export nes_sprite_set_palette

; A: slot. X: palette; above 3, nothing changes.
.segment "CODE"
.proc nes_sprite_set_palette
        cpx #4
        bcs done
        asl a
        asl a
        tay
        txa
        eor nes_oam+NES_OAM_ATTRIBUTES,y
        and #%00000011
        eor nes_oam+NES_OAM_ATTRIBUTES,y
        sta nes_oam+NES_OAM_ATTRIBUTES,y
done:   rts
.endproc

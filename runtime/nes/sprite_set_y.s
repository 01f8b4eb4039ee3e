; Moves a sprite up or down. A hidden one stays hidden.

.include "nespc.inc"
.export nes_sprite_set_y

; A: slot. X: the OAM Y.
.segment "CODE"
.proc nes_sprite_set_y
        tay
        txa
        sta nes_hide_cache,y
        tya
        asl a
        asl a
        tay
        lda nes_oam+NES_OAM_Y,y
        cmp #NES_HIDDEN
        beq done
        txa
        sta nes_oam+NES_OAM_Y,y
done:   rts
.endproc

; Moves a sprite. A hidden one stays hidden.

.include "nespc.inc"
.export nes_sprite_set_position

.zeropage
nes_sprite_left: .res 1

; A: slot. X: the left edge. Y: the OAM Y.
.segment "CODE"
.proc nes_sprite_set_position
        stx nes_sprite_left
        tax
        tya
        sta nes_hide_cache,x
        txa
        asl a
        asl a
        tax
        lda nes_sprite_left
        sta nes_oam+NES_OAM_X,x
        lda nes_oam+NES_OAM_Y,x
        cmp #NES_HIDDEN
        beq done
        tya
        sta nes_oam+NES_OAM_Y,x
done:   rts
.endproc

; Hides a sprite and remembers where it was.

.include "nespc.inc"
.export nes_sprite_hide

; A: slot.
.segment "CODE"
.proc nes_sprite_hide
        tay
        asl a
        asl a
        tax
        lda nes_oam+NES_OAM_Y,x
        cmp #NES_HIDDEN
        beq done
        sta nes_hide_cache,y
        lda #NES_HIDDEN
        sta nes_oam+NES_OAM_Y,x
done:   rts
.endproc

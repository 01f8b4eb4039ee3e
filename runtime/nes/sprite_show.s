; Shows a sprite at its remembered Y.

.include "nespc.inc"
.export nes_sprite_show

; A: slot.
.segment "CODE"
.proc nes_sprite_show
        tay
        asl a
        asl a
        tax
        lda nes_hide_cache,y
        sta nes_oam+NES_OAM_Y,x
        rts
.endproc

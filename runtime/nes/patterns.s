; Where tiles come from, from the next finished frame on.

.include "nespc.inc"
.export nes_use_pattern_tables, nes_use_tall_sprites

; A: the background's table, 0 or 1. X: the sprites'.
.segment "CODE"
.proc nes_use_pattern_tables
        lsr
        lda nes_next_ctrl
        and #<~(NES_CTRL_BACKGROUND_TABLE | NES_CTRL_SPRITE_TABLE)
        bcc :+
        ora #NES_CTRL_BACKGROUND_TABLE
:       cpx #1
        bcc :+
        ora #NES_CTRL_SPRITE_TABLE
:       sta nes_next_ctrl
        rts
.endproc

; A: 1 for sprites of 8 by 16, 0 for 8 by 8.
.proc nes_use_tall_sprites
        lsr
        lda nes_next_ctrl
        and #<~NES_CTRL_TALL_SPRITES
        bcc :+
        ora #NES_CTRL_TALL_SPRITES
:       sta nes_next_ctrl
        rts
.endproc

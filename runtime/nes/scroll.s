; The scroll position. The NMI adopts a new one only when both of its bytes are in place.

.include "nespc.inc"
.export nes_set_scroll
.exportzp nes_scroll, nes_next_scroll, nes_next_scroll_whole

.zeropage
nes_scroll:             .res 2
nes_next_scroll:        .res 2
nes_next_scroll_whole:  .res 1

; A: X scroll. X: Y scroll. May be called from nes_vblank_hook too.
.segment "CODE"
.proc nes_set_scroll
again:  ldy #0
        sty nes_next_scroll_whole
        sta nes_next_scroll
        stx nes_next_scroll+1
        ; A call from the NMI in the meantime has mixed its bytes with these.
        ldy nes_next_scroll_whole
        bne again
        inc nes_next_scroll_whole
        rts
.endproc

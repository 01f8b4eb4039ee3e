; The scroll positions: X and Y of the first background, then of the second, a word each.

.include "nespc.inc"
.export snes_scroll, snes_next_scroll, snes_layers
.exportzp snes_scroll_changing

.zeropage
snes_scroll_changing:   .res 1  ; while this is not 0, the NMI leaves snes_next_scroll alone

.bss
snes_scroll:            .res 4*2
snes_next_scroll:       .res 4*2
snes_layers:            .res 1  ; the bits of SNES_TM, besides the first background and the sprites

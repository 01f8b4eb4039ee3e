; The colours: eight palettes of 16 for the backgrounds, then eight for the sprites. Colour 0 is the backdrop.
; Write to them, then set snes_palette_changed for the next NMI.

.include "nespc.inc"
.export snes_palette
.exportzp snes_palette_changed

.zeropage
snes_palette_changed:   .res 1

.bss
snes_palette:           .res 256*2

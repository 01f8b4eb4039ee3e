; The sprites that each NMI copies to the PPU.

.include "nespc.inc"
.export snes_oam, snes_oam_high, snes_hide_cache

.segment "OAM"
snes_oam:       .res 128*4      ; X, Y, tile and attributes
snes_oam_high:  .res 128/4      ; two bits a sprite: the sign of its X, and whether it is large
snes_hide_cache: .res 128       ; a hidden sprite's Y is SNES_HIDDEN, so its real Y is remembered here

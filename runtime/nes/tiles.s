; A copy of the tiles of nametable 0, since the PPU cannot be read while it draws.

.include "nespc.inc"
.export nes_tiles

.bss
nes_tiles:      .res 32*30

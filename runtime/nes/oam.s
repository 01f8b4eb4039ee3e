; The page that each NMI copies to the PPU: 64 sprites of Y, tile, attributes and X.

.include "nespc.inc"
.export nes_oam

.segment "OAM"
nes_oam:        .res 64*4
.assert nes_oam = $0200, lderror, "the segment OAM must start at $0200"

; Four OAM bytes that the next NMI writes over slot 0. Clear the flag, write the bytes, then set the flag to 1.

.include "nespc.inc"
.export nes_sprite_zero
.exportzp nes_sprite_zero_staged

.zeropage
nes_sprite_zero_staged: .res 1

.bss
nes_sprite_zero:        .res 4

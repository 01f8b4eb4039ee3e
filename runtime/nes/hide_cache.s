; A hidden sprite's Y is NES_HIDDEN, so its real Y is remembered here.

.include "nespc.inc"
.export nes_hide_cache

.bss
nes_hide_cache: .res 64

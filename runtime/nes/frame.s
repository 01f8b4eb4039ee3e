; What the main program and the NMI know of each other.

.include "nespc.inc"
.exportzp nes_frame, nes_hold, nes_running

.zeropage
nes_frame:      .res 1          ; counts NMIs
nes_hold:       .res 1          ; not 0 while a frame is half built: the NMI then leaves the picture as it is
nes_running:    .res 1          ; 0 until nes_run, then the value of PPUMASK

; Where a failed run-time check ends.

.include "nespc.inc"
.export snes_fail, snes_failure

.bss
snes_failure:   .res 5          ; the kind of check, the file's number in the map, the line, and 1 once it has failed

; Stops the console on a red screen.
.segment "CODE"
.proc snes_fail
        sei
        stz SNES_NMITIMEN
        stz SNES_HDMAEN
        inc snes_failure+4
        lda #SNES_FORCED_BLANK
        sta SNES_INIDISP
        stz SNES_TM
        stz SNES_CGADSUB
        stz SNES_CGADD
        lda #24
        sta SNES_CGDATA
        stz SNES_CGDATA
        lda #$0F
        sta SNES_INIDISP
stop:   bra stop
.endproc

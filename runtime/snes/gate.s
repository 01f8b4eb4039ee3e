; Holds the program for `nespc test`, which sees the console only between pictures.

.include "nespc.inc"
.export snes_pass_gate, snes_gate

.bss
snes_gate:      .res 2

.segment "CODE"
.proc snes_pass_gate
        WAITING = $A73C
        OPEN = 1
        rep #$20
        .a16
        lda snes_gate
        cmp #OPEN
        beq pass
        lda #WAITING
        sta snes_gate
wait:   cmp snes_gate
        beq wait
pass:   snes_narrow
        rts
.endproc

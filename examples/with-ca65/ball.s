; nespc writes main.inc from main.pas, with its constants, record offsets and public names.
.include "main.inc"
.include "nespc.inc"
.export move_ball, blip, nes_nmi_hook

PULSE_VOLUME = $4000
PULSE_SWEEP  = $4001
PULSE_PERIOD = $4002
APU_CHANNELS = $4015

.zeropage
volume: .res 1

.code
.proc move_ball
        lda ball+TBall_X
        clc
        adc ball+TBall_Speed
        sta ball+TBall_X
        cmp #LeftWall
        beq turn
        cmp #RightWall
        beq turn
        rts
turn:   lda #0
        sec
        sbc ball+TBall_Speed
        sta ball+TBall_Speed
        lda ball+TBall_X
        jmp bounced
.endproc

; A, X: the period, low byte first.
.proc blip
        ldy #1
        sty APU_CHANNELS
        sta PULSE_PERIOD
        stx PULSE_PERIOD+1
        lda #$08
        sta PULSE_SWEEP
        lda #15
        sta volume
        rts
.endproc

; The runtime calls this at the end of each NMI.
.proc nes_nmi_hook
        lda volume
        beq set
        dec volume
set:    ora #%10110000
        sta PULSE_VOLUME
        rts
.endproc

.segment "CHARS"
        .res 16
        .byte $3C, $7E, $FF, $FF, $FF, $FF, $7E, $3C
        .res 8

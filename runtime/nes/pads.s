; The two controllers. From bit 0 up: A, B, Select, Start, Up, Down, Left, Right.

.include "nespc.inc"
.export nes_poll_pads
.exportzp nes_pads, nes_pads_before

NES_REREAD_PADS = .defined(NES_HARDWARE_ACCESS) || .defined(NES_SAMPLES)

.zeropage
nes_pads:               .res 2  ; at the latest poll
nes_pads_before:        .res 2  ; at the one before

.ifdef NES_WITH_SPRITE_SPLIT
nes_pads_state:         .res 1  ; whether the NMI, which has time to spare, is to poll or has done so
.endif

.macro nes_read_pad pad
        .local next
    .ifdef ::NES_FAST
      .repeat 8
        lda NES_JOYPAD+pad
        lsr a
        ror nes_pads+pad
      .endrepeat
    .else
        ; The 1 falls out after eight buttons.
        lda #%10000000
        sta nes_pads+pad
next:   lda NES_JOYPAD+pad
        lsr a
        ror nes_pads+pad
        bcc next
    .endif
.endmacro

.macro nes_latch_pads
        lda #1
        sta NES_JOYPAD
        lsr a
        sta NES_JOYPAD
.endmacro

.macro nes_poll_pad pad
        .local again
        lda nes_pads+pad
        sta nes_pads_before+pad
    .if ::NES_REREAD_PADS
        ; A DPCM fetch can make a read lose a button, so read until two in a row agree.
        nes_latch_pads
        nes_read_pad pad
again:  ldx nes_pads+pad
        nes_latch_pads
        nes_read_pad pad
        cpx nes_pads+pad
        bne again
    .else
        nes_read_pad pad
    .endif
.endmacro

.segment "CODE"
.proc nes_poll_pads
    .ifdef ::NES_WITH_SPRITE_SPLIT
        ldx nes_pads_state
        lda #0
        sta nes_pads_state
        txa
        bpl :+
        rts
:
    .endif
    .if !::NES_REREAD_PADS
        nes_latch_pads
    .endif
    .ifndef ::NES_SKIP_PAD_1
        nes_poll_pad 0
    .endif
    .ifndef ::NES_SKIP_PAD_2
        nes_poll_pad 1
    .endif
        rts
.endproc

; What any sound driver needs at power-on: a silent APU, and the kind of console.

.include "nespc.inc"
.export nes_start_sound

NES_APU        = $4000
NES_APU_STATUS = $4015
NES_APU_FRAMES = $4017
NES_APU_TONES  = %00001111      ; in the status: every channel but the samples'

NES_NTSC  = 0
NES_PAL   = 1
NES_DENDY = 2                   ; PAL's frames, and nearly NTSC's pitch

.bss
nes_region:     .res 1
.ifdef NES_WITH_SPRITE_SPLIT
nes_sound_done: .res 1          ; 1 if this NMI has updated the sound as it waited for the split
.endif

; Needs the NMI off.
.segment "CODE"
.proc nes_start_sound
        ldx #starts_end - starts - 1
quiet:  lda starts,x
        sta NES_APU,x
        dex
        bpl quiet
        lda #NES_APU_TONES
        sta NES_APU_STATUS
        ; The APU's frame counter starts with its interrupt on.
        lda #$40
        sta NES_APU_FRAMES
        ; An enabled channel sounds only once its length has been written.
    .repeat 4, CHANNEL
        sta NES_APU + 4*CHANNEL + 3
    .endrepeat

        ; A frame is 2,291, 2,557 or 2,728 turns. A turn takes no branch, and so 13 cycles wherever pages end.
        ; A read can hide a vblank, which doubles the count.
        FIRST = $10000 - 2400 + 256
again:  bit NES_PPUSTATUS
        bpl again
        ldx #<FIRST
        ldy #>FIRST
turn:   inx
        beq page
look:   bit NES_PPUSTATUS
        bmi done
        jmp turn
page:   iny
        jmp look
done:   cpy #NES_DENDY + 1
        bcs again
        sty nes_region
        rts

starts: .byte $30, $08, 0, 0, $30, $08, 0, 0, $80, 0, 0, 0, $30, 0, 0, 0, 0, 0
starts_end:
.endproc

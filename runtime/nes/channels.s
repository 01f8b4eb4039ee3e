; The APU's channels, and who has each: the song, or an effect that is heard in its place. A channel's index is twice
; its number, so the arrays here and in the rest of the driver are interleaved in pairs.

.include "nespc.inc"
.export nes_stop_effects

NES_TRIANGLE       = 4
NES_NOISE          = 6
NES_SAMPLE_CHANNEL = 8
NES_CHANNELS       = NES_SAMPLE_CHANNEL + 2 * .defined(NES_SAMPLES)

; A channel's state. `bit` tests the first two.
NES_SONG_RUNS = $80
NES_BORROWED  = $40
NES_SONG_LIVE = $01             ; it runs or is paused

NES_NOTES   = 96
NES_IN_TUNE = $C0               ; the tables of periods are this much too low

.zeropage
nes_sound_busy:         .res 1  ; 1 while the main program is in the driver, and 1 more for each NMI meanwhile
nes_sound_scratch:      .res 1

.bss
nes_channel_state:      .res NES_CHANNELS
nes_channel_priority   := nes_channel_state + 1
nes_channel_high:       .res NES_NOISE - 1      ; of the period. Writing it clicks, so only a change is written

; The main program's calls start with this, and end with a jump to nes_leave_sound.
.macro nes_enter_sound
        inc nes_sound_busy
.endmacro

; Plays the frames that the NMI had to leave.
.segment "CODE"
.proc nes_leave_sound
        dec nes_sound_busy
        beq done
        jsr nes_play_frame
        jmp nes_leave_sound
done:   rts
.endproc

; X: a channel. A: a priority. Takes it for an effect and sets the carry, unless one of a higher priority has it.
.proc nes_borrow_channel
        tay
        lda nes_channel_state,x
        and #NES_BORROWED
        beq take
        tya
        cmp nes_channel_priority,x
        bcc done
take:   tya
        sta nes_channel_priority,x
        lda nes_channel_state,x
        ora #NES_BORROWED
        sta nes_channel_state,x
    .ifdef ::NES_WITH_TONES
        cpx #NES_SAMPLE_CHANNEL
        bcs done
        lda #0
        sta nes_tones_left,x
    .endif
        sec
done:   rts
.endproc

.proc nes_stop_effects
        lda #<~NES_BORROWED
        .assert * = nes_mask_channels, error
.endproc

; For the main program. A: the bits to keep in every channel's state.
.proc nes_mask_channels
        nes_enter_sound
        ldx #NES_CHANNELS - 2
next:   pha
        and nes_channel_state,x
        jsr nes_set_channel
        pla
        dex
        dex
        bpl next
        bmi nes_leave_sound     ; always
.endproc

; X: a channel, which it keeps. A: its state. If that is new and has no effect, the song or silence is heard.
.proc nes_set_channel
        cmp nes_channel_state,x
        beq done
        sta nes_channel_state,x
        and #NES_BORROWED
        bne done
    .ifdef ::NES_SAMPLES
        cpx #NES_SAMPLE_CHANNEL
        beq nes_stop_sample
    .endif
    .ifdef ::NES_WITH_TRACKS
        lda nes_channel_state,x
        bpl quiet
        jmp nes_write_voice
    .endif
quiet:  lda nes_silence,x
        ldy nes_port,x
        sta NES_APU,y
done:   rts
.endproc

.ifdef NES_SAMPLES
.proc nes_stop_sample
        lda #NES_APU_TONES
        sta NES_APU_STATUS
        rts
.endproc
.endif

; X: a pulse channel or the triangle, which it keeps. Y: a note of the tables. A: what to add to its period.
.proc nes_write_period
        clc
        adc nes_periods_low,y
        sta nes_sound_scratch
        lda nes_periods_high,y
        adc #0
        ldy nes_port,x
        cmp nes_channel_high,x
        beq low
        sta nes_channel_high,x
        sta NES_APU + 3,y
low:    lda nes_sound_scratch
        sta NES_APU + 2,y
        rts
.endproc

; Each channel's first register, and the value that silences it.
nes_port:
        .byte 0, $30, 4, $30, 8, $80, 12, $30
nes_silence := nes_port + 1

; Where each kind of console has its notes in the tables of periods.
nes_first_notes:
        .byte 0, NES_NOTES, 0

; The sound driver's voices, and the APU. Each channel has a voice for the song and one for an effect, which is heard
; in its place. tracks.s and tones.s move the voices on, 60 ticks a second on any console.

.include "nespc.inc"
.export nes_stop_effects

; Voices 0 to 3 are the song's pulses, triangle and noise.
NES_FIRST_EFFECT  = 4
NES_TONAL_VOICES  = 8
NES_SONG_SAMPLES  = 8
NES_EFFECT_SAMPLE = 9
NES_VOICES        = NES_TONAL_VOICES + 2 * .defined(NES_SAMPLES)
NES_PAUSED        = 8           ; a paused song's voices are heard from here, where all tones stay 0
NES_NOTES         = 96
NES_IN_TUNE       = 64          ; the tables of periods are this much too low

.zeropage
nes_song_paused:        .res 1  ; 0, or NES_PAUSED
.ifdef NES_WITH_TRACKS
nes_score_page:         .res 2  ; points at a page of the score
.endif

.bss
nes_voice_left:         .res NES_VOICES         ; ticks of the present note, or 0 if the voice is idle
nes_voice_priority:     .res NES_VOICES
nes_voice_tone:         .res NES_PAUSED + 4     ; %00ddvvvv: duty and volume
nes_voice_note:         .res NES_PAUSED + 4
nes_voice_fine:         .res NES_PAUSED + 4     ; is added to the note's period
nes_pulse_high:         .res 2                  ; a write of this byte clicks, so only a change is written
nes_tick_debt:          .res 1                  ; in fifths

; Leaves in X the first of the four voices from which a channel is heard.
.macro nes_choose_voices channel
        ldx nes_song_paused
        lda nes_voice_left + NES_FIRST_EFFECT + channel
        beq :+
        ldx #NES_FIRST_EFFECT
:
.endmacro

; Writes the low byte of a channel's period, and leaves the high one in A.
.macro nes_write_period channel
        .local ntsc, done
        ldy nes_voice_note + channel,x
        lda nes_region
        lsr a
        lda nes_voice_fine + channel,x
        bcc ntsc
        clc
        adc nes_periods_low + NES_NOTES,y
        sta NES_APU + 4*channel + 2
        lda nes_periods_high + NES_NOTES,y
        jmp done
ntsc:   adc nes_periods_low,y
        sta NES_APU + 4*channel + 2
        lda nes_periods_high,y
done:   adc #0
.endmacro

.macro nes_write_volume channel
        ldy nes_voice_tone + channel,x
        lda nes_tone_registers,y
        sta NES_APU + 4*channel
.endmacro

.segment "CODE"
.proc nes_tick_effects
    .if .defined(::NES_WITH_TONES) || .defined(::NES_WITH_TRACKS)
      .repeat 4, CHANNEL
        lda nes_voice_left + NES_FIRST_EFFECT + CHANNEL
        beq :+
        ldx #NES_FIRST_EFFECT + CHANNEL
        .ifdef ::NES_WITH_TONES
        jsr nes_tick_tones
        .else
        jsr nes_tick_track
        .endif
:
      .endrepeat
    .endif
    .ifdef ::NES_SAMPLES
        lda nes_voice_left + NES_EFFECT_SAMPLE
        beq :+
        ldx #NES_EFFECT_SAMPLE
        jmp nes_tick_samples
:
    .endif
        rts
.endproc

; For the NMI, once a frame.
.proc nes_update_sound
    .ifdef ::NES_WITH_TRACKS
        ; The main program may be reading a track.
        lda nes_score_page+1
        pha
        jsr nes_read_ahead
    .endif
        ; At 50 frames a second, the song and the effects each tick twice in one frame of five.
        lda nes_region
        beq tick
        dec nes_tick_debt
        bmi song
        bne tick
        jsr nes_tick_effects
        jmp tick
song:   lda #4
        sta nes_tick_debt
    .ifdef ::NES_WITH_TRACKS
        jsr nes_tick_song
tick:   jsr nes_tick_song
        jsr nes_tick_effects
        pla
        sta nes_score_page+1
    .else
tick:   jsr nes_tick_effects
    .endif

    .repeat 2, PULSE
        nes_choose_voices PULSE
        nes_write_period PULSE
        cmp nes_pulse_high + PULSE
        beq :+
        sta nes_pulse_high + PULSE
        sta NES_APU + 4*PULSE + 3
:       nes_write_volume PULSE
    .endrepeat

        nes_choose_voices 2
        lda nes_voice_tone + 2,x
        and #$0F
        beq :+
        nes_write_period 2
        sta NES_APU + 11
        lda #$7F
:       ora #$80
        sta NES_APU + 8

        nes_choose_voices 3
        nes_write_volume 3
        lda nes_voice_note + 3,x
        and #$0F
        ; Any duty but 0 is the short mode.
        cpy #$10
        bcc :+
        ora #$80
:       eor #$0F
        sta NES_APU + 14
        rts
.endproc

; X: a voice. A: a priority. Makes the voice idle and sets the carry, unless it is busy with a higher priority.
.proc nes_claim_voice
        ldy nes_voice_left,x
        beq take
        cmp nes_voice_priority,x
        bcc done
take:   sta nes_voice_priority,x
        lda #0
        sta nes_voice_left,x
    .ifdef ::NES_WITH_TONES
        cpx #NES_TONAL_VOICES
        bcs done
        cpx #NES_FIRST_EFFECT
        bcc :+
        sta nes_tones_left - NES_FIRST_EFFECT,x
:
    .endif
        sec
done:   rts
.endproc

.proc nes_stop_effects
        lda #0
    .repeat 4, CHANNEL
        sta nes_voice_left + NES_FIRST_EFFECT + CHANNEL
    .endrepeat
    .ifdef ::NES_SAMPLES
        ldx nes_voice_left + NES_EFFECT_SAMPLE
        beq :+
        sta nes_voice_left + NES_EFFECT_SAMPLE
        lda #NES_APU_TONES
        sta NES_APU_STATUS
:
    .endif
        rts
.endproc

; A tone as a channel's first register takes it.
nes_tone_registers:
    .repeat 64, TONE
        .byte (TONE >> 4) << 6 | $30 | TONE & $0F
    .endrepeat

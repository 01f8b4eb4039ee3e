; The sound driver's tick, 60 a second on any console. Each channel has a voice for the song and one for an effect. A
; voice's note has an envelope for its tone and one for its pitch, and the APU is written only when one takes a step.
;
; An envelope lies within a page of nes_score, lasts for at most 127 ticks, and is a series of these:
;   $00             the next value stays
;   $01-$2D         it stays for so many more ticks
;   $2E n           the note is n higher from here on
;   $2F offset      the envelope goes on there
;   $30-$FF         a tick's value
;
; A tone's value is the channel's first register. A pitch's is:
;   $30-$7F         from 40 notes lower to 40 higher, but not the same, and in tune
;   $80-$FF         the note, with from 64 less to 63 more in its period
; On the noise channel it is added to the note, and the sum's top bit and low four are the register.

.include "nespc.inc"

NES_LEAP         = $2E
NES_VALUES       = $30
NES_NOTE_UP      = $58
NES_NOISE_BITS   = $8F
NES_LONGEST_WAIT = 127

; A song's voice has its channel's index, and an effect's has this much more.
NES_EFFECT = NES_CHANNELS
NES_EFFECT_TRACKS = NES_EFFECTS > 0

.ifdef NES_WITH_TRACKS
NES_VOICES = NES_CHANNELS + NES_EFFECT * NES_EFFECT_TRACKS
; A tone envelope has its voice's index, and a pitch envelope has this much more.
NES_PITCH = NES_SAMPLE_CHANNEL + NES_EFFECT * NES_EFFECT_TRACKS

.zeropage
; Each is an offset and the high byte of a page, so Y holds <nes_score during a tick.
nes_envelope:           .res 2 * NES_PITCH      ; at its present value
nes_score_page:         .res 2                  ; the address of a page of the score

.bss
nes_envelope_wait:      .res 2 * NES_PITCH      ; ticks without a step, if above 0
nes_voice_first_note   := nes_envelope_wait + 1 ; in the tables of periods
nes_voice_note         := nes_envelope_wait + 1 + NES_PITCH
nes_voice_left:         .res NES_VOICES         ; ticks of the present note
nes_voice_next         := nes_voice_left + 1    ; the next note, or negative until that has been read
.endif

.bss
nes_sound_turn:         .res 1                  ; goes through the indexes of five channels

; Leaves the envelope's next byte in A, or branches.
.macro nes_step envelope, waiting
        dec nes_envelope_wait + envelope
        bpl waiting
        inc nes_envelope + envelope
        lda (nes_envelope + envelope),y
.endmacro

; Turns that byte into a value, with the carry set.
.macro nes_find_value envelope, value
        cmp #NES_VALUES
        bcs value
        ldx #envelope
        jsr nes_run_commands
.endmacro

; The song's voices are not heard while V is set, and they keep it.
.macro nes_skip_unheard voice, label
    .if voice < ::NES_EFFECT
        bvs label
    .endif
.endmacro

.macro nes_tick_voice channel, voice
        .local tone, volume, pitch, noise, chord, fine, period, done
        dec nes_voice_left + voice
        bne tone
        ldx #voice
        jsr nes_start_note
        bit nes_channel_state + channel
    .if voice < ::NES_EFFECT
        bpl done
    .else
        bvc done
    .endif

tone:   nes_step voice, pitch
        nes_find_value voice, volume
volume: nes_skip_unheard voice, pitch
        sta NES_APU + 2*channel

pitch:  nes_step voice + NES_PITCH, done
    .if channel = ::NES_NOISE
        nes_find_value voice + NES_PITCH, noise
noise:  nes_skip_unheard voice, done
        clc
        adc nes_voice_note + voice
        and #NES_NOISE_BITS
        sta NES_APU + 2*channel + 2
    .else
        bmi fine
        nes_find_value voice + NES_PITCH, chord
        bmi fine
chord:  nes_skip_unheard voice, done
        sbc #NES_NOTE_UP
        adc nes_voice_note + voice
        tax
        lda #NES_IN_TUNE
        bne period              ; always
fine:   nes_skip_unheard voice, done
        ldx nes_voice_note + voice
period: clc
        adc nes_periods_low,x
        sta NES_APU + 2*channel + 2
        lda nes_periods_high,x
        adc #0
        cmp nes_channel_high + channel
        beq done
        sta nes_channel_high + channel
        sta NES_APU + 2*channel + 3
    .endif
done:
.endmacro

.macro nes_tick_samples voice
        .local done
        dec nes_voice_left + voice
        bne done
        ldx #voice
        jsr nes_strike_key
done:
.endmacro

.macro nes_tick_effect channel
        .local track, done
        bit nes_channel_state + channel
        bvc done
    .if .defined(::NES_WITH_TONES) && channel < ::NES_SAMPLE_CHANNEL
      .if ::NES_EFFECT_TRACKS
        lda nes_tones_left + channel
        beq track
      .endif
        ldx #channel
        jsr nes_tick_tones
      .if ::NES_EFFECT_TRACKS
        ldy #<nes_score
        jmp done
      .endif
    .endif
track:
    .if ::NES_EFFECT_TRACKS && channel < ::NES_SAMPLE_CHANNEL
        nes_tick_voice channel, channel + ::NES_EFFECT
    .elseif ::NES_EFFECT_TRACKS
        nes_tick_samples channel + ::NES_EFFECT
    .endif
done:
.endmacro

.macro nes_tick_song_voice channel
        .local done
        bit nes_channel_state + channel
        bpl done
    .if channel < ::NES_SAMPLE_CHANNEL
        nes_tick_voice channel, channel
    .else
        nes_tick_samples channel
    .endif
done:
.endmacro

.segment "CODE"
.proc nes_tick_effects
    .if ::NES_EFFECT_TRACKS
        ldy #<nes_score
    .endif
    .if ::NES_EFFECT_TRACKS || .defined(::NES_WITH_TONES)
      .repeat ::NES_CHANNELS / 2, NUMBER
        nes_tick_effect 2 * NUMBER
      .endrepeat
    .endif
        rts
.endproc

; For the NMI, once a frame.
.proc nes_update_sound
        lda nes_sound_busy
        beq nes_play_frame
        inc nes_sound_busy
        rts
.endproc

; At 50 frames a second, the song and the effects each tick twice in one frame of five.
.proc nes_play_frame
        ldx nes_sound_turn
        dex
        dex
        bpl :+
        ldx #NES_SAMPLE_CHANNEL
:       stx nes_sound_turn
    .ifdef ::NES_WITH_TRACKS
      .ifndef ::NES_SAMPLES
        cpx #NES_CHANNELS
        bcs read
      .endif
        ; The song's voices start their notes together, so they take turns to read them beforehand.
        lda nes_voice_next,x
        bpl read
        jsr nes_read_note
    .endif
read:   lda nes_region
        beq tick
        cpx #NES_TRIANGLE
        beq effects
        cpx #NES_SAMPLE_CHANNEL
        bne tick
        jsr nes_tick_song
        jmp tick
effects:
        jsr nes_tick_effects
        ; The effects are first, so that the song is heard at once where one ends.
tick:   jsr nes_tick_effects
        .assert * = nes_tick_song, error
.endproc

.proc nes_tick_song
    .ifdef ::NES_WITH_TRACKS
        ldy #<nes_score
      .repeat ::NES_CHANNELS / 2, NUMBER
        nes_tick_song_voice 2 * NUMBER
      .endrepeat
    .endif
        rts
.endproc

.ifdef NES_WITH_TRACKS
; X: an envelope. A: the command at its place. Returns the value that follows in A and N, sets the carry, and keeps V.
.proc nes_run_commands
        ldy nes_envelope+1,x
        sty nes_score_page+1
        ldy nes_envelope,x
command:
        iny
        cmp #NES_LEAP
        bcs rare
        cmp #1
        bcs wait
        lda #NES_LONGEST_WAIT
        sec
wait:   sta nes_envelope_wait,x
        lda (nes_score_page),y
value:  sty nes_envelope,x
        ldy #<nes_score
        tax
        rts

rare:   beq leap
        lda (nes_score_page),y
        tay
next:   lda (nes_score_page),y
        cmp #NES_VALUES
        bcs value
        bcc command             ; always

leap:   php
        lda (nes_score_page),y
        iny
        clc
        adc nes_voice_note - NES_PITCH,x
        sta nes_voice_note - NES_PITCH,x
        plp
        bcs next                ; always
.endproc

; Loads the envelope's value, or branches if it steps in the next tick.
.macro nes_load_value envelope, stepping
        lda nes_envelope_wait + envelope,x
        beq stepping
        bmi stepping
        lda nes_envelope+1 + envelope,x
        sta nes_score_page+1
        ldy nes_envelope + envelope,x
        lda (nes_score_page),y
.endmacro

; X: a voice of the song, which it keeps. Writes the values that it holds; its next tick writes the others.
.proc nes_write_voice
        lda nes_voice_left,x
        cmp #1
        beq done
        nes_load_value 0, pitch
        ldy nes_port,x
        sta NES_APU,y
pitch:  nes_load_value NES_PITCH, done
        cpx #NES_NOISE
        beq noise
        ldy nes_voice_note,x
        ora #0
        bmi period
        sec
        sbc #NES_NOTE_UP
        adc nes_voice_note,x
        tay
        lda #NES_IN_TUNE
period: jmp nes_write_period

noise:  clc
        adc nes_voice_note,x
        and #NES_NOISE_BITS
        sta NES_APU + 2*NES_NOISE + 2
done:   rts
.endproc
.endif

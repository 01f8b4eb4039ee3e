; Plays the songs and effects of nes_score, in which a place is an offset and a page. Nothing runs over a page's end.
;
; A track is a series of notes, each after the settings that change for it:
;   $00-$5F         a note, or on the samples' channel a key
;   $60, $61        a rest; the end
;   $62 n           notes last n ticks
;   $63 place       they have this tone envelope
;   $64 place       they have this pitch envelope
;   $65 place       the track goes on there
;   $66 n place     it plays n notes from there, and comes back
;   $68-$7F         one of the common pitch envelopes
;   $80-$BF         notes last 1 to 64 ticks
;   $C0-$FF         one of the common tone envelopes
;
; An envelope is a series of these:
;   $00-$7F         for a tick, this tone or this fine pitch
;   $80-$BF         no change for 1 to 64 ticks
;   $C0-$FD         for a tick, a note from 31 lower to 30 higher, in tune
;   $FE n           a note n higher
;   $FF offset      the envelope goes on there

.include "nespc.inc"
.export nes_play_song, nes_stop_song, nes_pause_song, nes_song_playing, nes_play_effect

NES_REST   = $60
NES_END    = $61
NES_LENGTH = $62
NES_TONES  = $63
NES_PITCH  = $64
NES_JUMP   = $65
NES_UNREAD = $FF

NES_HOLD      = $80
NES_STEP      = $C0
NES_SAME_NOTE = $DF
NES_LEAP      = $FE
NES_LOOP      = $FF

; The effects' voices need none of this if every effect is declared in Pascal.
.if NES_EFFECTS > 0 || .defined(NES_SAMPLES)
NES_TRACKS = NES_VOICES
.else
NES_TRACKS = NES_FIRST_EFFECT
.endif
NES_BENDS = NES_FIRST_EFFECT * (1 + (NES_EFFECTS > 0))

.bss
nes_track_offset:       .res NES_TRACKS
nes_track_page:         .res NES_TRACKS
nes_track_borrowed:     .res NES_TRACKS         ; notes to play before it comes back
nes_track_back_offset:  .res NES_TRACKS
nes_track_back_page:    .res NES_TRACKS
nes_track_length:       .res NES_TRACKS
nes_track_next:         .res NES_TRACKS         ; the next note, once it has been read
nes_track_turn:         .res 1                  ; the voice that may read ahead

; Each has the voices' tone envelopes, and then their pitch envelopes.
nes_envelope_first:     .res 2 * NES_BENDS      ; where the next note's starts
nes_envelope_next_page: .res 2 * NES_BENDS
nes_envelope_offset:    .res 2 * NES_BENDS
nes_envelope_page:      .res 2 * NES_BENDS
nes_envelope_held:      .res 2 * NES_BENDS

.macro nes_read_place offset, page
        lda (nes_score_page),y
        iny
        sta offset,x
        lda (nes_score_page),y
        iny
        clc
        adc #>nes_score
        sta page,x
.endmacro

; Until the note is found, the track's offset is free to keep Y.
.macro nes_use_common offsets, pages, first, envelope
        pha
        tya
        sta nes_track_offset,x
        pla
        tay
        lda offsets - first,y
        sta nes_envelope_first + envelope,x
        lda pages - first,y
        sta nes_envelope_next_page + envelope,x
        ldy nes_track_offset,x
        jmp next
.endmacro

; Reads voice X's track up to its next note, which it returns in A.
.segment "CODE"
.proc nes_read_note
        lda nes_track_page,x
        sta nes_score_page+1
        ldy nes_track_offset,x
next:   lda (nes_score_page),y
        iny
        cmp #NES_LENGTH
        bcs setting
        sta nes_track_next,x
        lda nes_track_borrowed,x
        beq stay
        dec nes_track_borrowed,x
        bne stay
        lda nes_track_back_page,x
        sta nes_track_page,x
        ldy nes_track_back_offset,x
stay:   tya
        sta nes_track_offset,x
        lda nes_track_next,x
        rts

setting:
        cmp #$80
        bcc low
        cmp #$C0
        bcs common_tones
        sbc #$80 - 2
length: sta nes_track_length,x
        jmp next

common_tones:
        nes_use_common nes_tone_offsets, nes_tone_pages, $C0, 0
low:    cmp #$68
        bcc rare
        nes_use_common nes_pitch_offsets, nes_pitch_pages, $68, NES_BENDS

rare:   cmp #NES_JUMP
        bcs move
        cmp #NES_TONES
        beq tones
        bcs pitch
        lda (nes_score_page),y
        iny
        bcc length              ; always
tones:  nes_read_place nes_envelope_first, nes_envelope_next_page
        jmp next
pitch:  nes_read_place nes_envelope_first + NES_BENDS, nes_envelope_next_page + NES_BENDS
        jmp next

move:   beq jump
        lda nes_score_page+1
        sta nes_track_back_page,x
        lda (nes_score_page),y
        sta nes_track_borrowed,x
        tya
        adc #3 - 1
        sta nes_track_back_offset,x
        iny
jump:   nes_read_place nes_track_offset, nes_track_page
        jmp nes_read_note
.endproc

; Leaves voice X's next note in A, and starts its time.
.macro nes_take_note
        lda nes_track_next,x
        bpl :+
        jsr nes_read_note
:       tay
        lda #NES_UNREAD
        sta nes_track_next,x
        lda nes_track_length,x
        sta nes_voice_left,x
        tya
.endmacro

; One tick of voice X, which is not idle.
.proc nes_tick_track
        dec nes_voice_left,x
        bne sustain
        nes_take_note
        cmp #NES_REST
        bcs rest
        sta nes_voice_note,x
        lda #0
        sta nes_envelope_held,x
        sta nes_envelope_held + NES_BENDS,x
        lda nes_envelope_first + NES_BENDS,x
        sta nes_envelope_offset + NES_BENDS,x
        lda nes_envelope_next_page + NES_BENDS,x
        sta nes_envelope_page + NES_BENDS,x
        ldy nes_envelope_first,x
        lda nes_envelope_next_page,x
        sta nes_envelope_page,x
        bne tone_page           ; always

rest:   lda #255
        sta nes_envelope_held,x
        sta nes_envelope_held + NES_BENDS,x
        lda #0
        sta nes_voice_tone,x
        cpy #NES_END
        bcc :+
        sta nes_voice_left,x
:       rts

tone_special:
        iny
        cmp #NES_LOOP
        bcs :+
        and #$3F
        sta nes_envelope_held,x
        bcc tone_done           ; always
:       lda (nes_score_page),y
        tay
        bcs tone                ; always

tone_held:
        dec nes_envelope_held,x
        jmp bend

sustain:
        lda nes_envelope_held,x
        bne tone_held
        ldy nes_envelope_offset,x
        lda nes_envelope_page,x
tone_page:
        sta nes_score_page+1
tone:   lda (nes_score_page),y
        bmi tone_special
        iny
        sta nes_voice_tone,x
tone_done:
        tya
        sta nes_envelope_offset,x

bend:   lda nes_envelope_held + NES_BENDS,x
        bne pitch_held
        ldy nes_envelope_offset + NES_BENDS,x
        lda nes_envelope_page + NES_BENDS,x
        sta nes_score_page+1
pitch:  lda (nes_score_page),y
        bmi pitch_special
        iny
fine:   sta nes_voice_fine,x
pitch_done:
        tya
        sta nes_envelope_offset + NES_BENDS,x
        rts

pitch_held:
        dec nes_envelope_held + NES_BENDS,x
        rts

pitch_special:
        iny
        cmp #NES_STEP
        bcc hold
        cmp #NES_LEAP
        bcs operand
        sbc #NES_SAME_NOTE - 1
        clc
        adc nes_voice_note,x
        sta nes_voice_note,x
        lda #NES_IN_TUNE
        bne fine                ; always
hold:   and #$3F
        sta nes_envelope_held + NES_BENDS,x
        bcc pitch_done          ; always
operand:
        beq leap
        lda (nes_score_page),y
        tay
        bcs pitch               ; always
leap:   lda (nes_score_page),y
        iny
        clc
        adc nes_voice_note,x
        sta nes_voice_note,x
        jmp pitch
.endproc

.ifdef NES_SAMPLES
; The same for a voice of samples. A key may set the level, and stops, starts or leaves the sample.
.proc nes_tick_samples
        dec nes_voice_left,x
        bne done
        nes_take_note
        cmp #NES_END
        bcc :+
        lda #0
        sta nes_voice_left,x
:       cpx #NES_SONG_SAMPLES
        bne heard
        lda nes_voice_left + NES_EFFECT_SAMPLE
        bne done
heard:  cpy #NES_REST
        beq done
        bcs stop
        lda nes_key_levels,y
        bmi :+
        sta NES_APU + 17
:       lda nes_key_rates,y
        bpl start
        asl a
        bmi done
stop:   lda #NES_APU_TONES
        sta NES_APU_STATUS
done:   rts

start:  sta NES_APU + 16
        lda nes_key_starts,y
        sta NES_APU + 18
        lda nes_key_lengths,y
        sta NES_APU + 19
        jsr stop
        ora #%00010000
        sta NES_APU_STATUS
        rts
.endproc
.endif

.proc nes_tick_song
        lda nes_song_paused
        bne done
    .repeat 4, CHANNEL
        lda nes_voice_left + CHANNEL
        beq :+
        ldx #CHANNEL
        jsr nes_tick_track
:
    .endrepeat
    .ifdef ::NES_SAMPLES
        ldx #NES_SONG_SAMPLES
        lda nes_voice_left + NES_SONG_SAMPLES
        beq done
        jmp nes_tick_samples
    .endif
done:   rts
.endproc

; The voices start their notes together, so they take turns to read them beforehand.
.proc nes_read_ahead
        ldy nes_track_turn
        dey
        bpl :+
        ldy #nes_song_voices_end - nes_song_voices - 1
:       sty nes_track_turn
        ldx nes_song_voices,y
        lda nes_voice_left,x
        beq done
        lda nes_track_next,x
        bpl done
        jmp nes_read_note
done:   rts
.endproc

; A: a song.
.proc nes_play_song
        pha
        jsr nes_stop_song
        ; The voices must start in the same tick.
        lda #NES_PAUSED
        sta nes_song_paused
        pla
        jsr nes_play_piece
        lda #0
        sta nes_song_paused
        rts
.endproc

; A: an effect.
.proc nes_play_effect
        clc
        adc #NES_SONGS
        .assert * = nes_play_piece, error
.endproc

; A: a song or an effect. It has a part for each channel that it uses.
.proc nes_play_piece
        ldx #<nes_score
        stx nes_score_page
        tax
        lda nes_first_parts,x
part:   pha
        tay
        ldx nes_part_voices,y
        bmi done
        lda nes_part_priorities,y
        jsr nes_claim_voice
        bcc next
        pla
        pha
        tay
        lda nes_part_offsets,y
        sta nes_track_offset,x
        lda nes_part_pages,y
        sta nes_track_page,x
        lda #0
        sta nes_track_borrowed,x
        jsr nes_read_note
        inc nes_voice_left,x
next:   pla
        clc
        adc #1
        bne part                ; always
done:   pla
        rts
.endproc

.proc nes_stop_song
        ldy #nes_song_voices_end - nes_song_voices - 1
        lda #0
next:   ldx nes_song_voices,y
        sta nes_voice_left,x
        sta nes_voice_tone,x
        dey
        bpl next
        sta nes_song_paused
        beq nes_hush_samples    ; always
.endproc

; A: 1 to pause, 0 to resume.
.proc nes_pause_song
        .assert NES_PAUSED = 1 << 3, error
        asl a
        asl a
        asl a
        sta nes_song_paused
        bne nes_hush_samples
        rts
.endproc

; Stops the song's sample.
.proc nes_hush_samples
    .ifdef ::NES_SAMPLES
        lda nes_voice_left + NES_EFFECT_SAMPLE
        bne :+
        lda #NES_APU_TONES
        sta NES_APU_STATUS
:
    .endif
        rts
.endproc

; Returns in A 1 if a song has yet to end, or else 0.
.proc nes_song_playing
        ldy #nes_song_voices_end - nes_song_voices - 1
next:   ldx nes_song_voices,y
        lda nes_voice_left,x
        bne yes
        dey
        bpl next
        rts
yes:    lda #1
        rts
.endproc

nes_song_voices:
        .byte 0, 1, 2, 3
    .ifdef ::NES_SAMPLES
        .byte NES_SONG_SAMPLES
    .endif
nes_song_voices_end:

; The songs and effects of nes_score. Nothing runs over a page's end, and a place is the offset before the first byte
; and then a page.
;
; A track is a series of notes, each after the settings that change for it:
;   $00-$5F         a note, or on the samples' channel a key
;   $60, $61        a rest; the end
;   $62 n           notes last n ticks
;   $63 place       they have this tone envelope
;   $64 place       they have this pitch envelope
;   $65 place       the track goes on there
;   $66 n place     it plays n notes from there, and comes back
;   $67-$7F         one of the common pitch envelopes
;   $80-$9F         notes last 1 to 32 ticks
;   $A0-$FF         one of the common tone envelopes

.include "nespc.inc"
.export nes_play_song, nes_stop_song, nes_pause_song, nes_resume_song, nes_song_playing, nes_play_effect

NES_REST          = $60
NES_END           = $61
NES_LENGTH        = $62
NES_TONE_PLACE    = $63
NES_JUMP          = $65
NES_COMMON_PITCH  = $67
NES_SHORT_LENGTH  = $80
NES_COMMON_TONE   = $A0
NES_UNREAD        = $FF

.bss
nes_track:              .res NES_VOICES         ; a place
nes_track_back:         .res NES_VOICES
nes_track_borrowed:     .res NES_VOICES         ; notes to play before it comes back
nes_track_length       := nes_track_borrowed + 1
nes_envelope_start:     .res 2 * NES_PITCH      ; for the next note

.macro nes_read_place place
        iny
        lda (nes_score_page),y
        sta place,x
        iny
        lda (nes_score_page),y
        clc
        adc #>nes_score
        sta place+1,x
.endmacro

.macro nes_use_common offsets, pages, first, envelope
        sty nes_sound_scratch
        tay
        lda offsets - first,y
        sta nes_envelope_start + envelope,x
        lda pages - first,y
        sta nes_envelope_start+1 + envelope,x
        ldy nes_sound_scratch
.endmacro

; X: a voice, which it keeps. Reads its track up to the next note.
.segment "CODE"
.proc nes_read_note
        lda nes_track+1,x
        sta nes_score_page+1
        ldy nes_track,x
next:   iny
        lda (nes_score_page),y
        bpl low
high:   cmp #NES_COMMON_TONE
        bcc short
        nes_use_common nes_tone_offsets, nes_tone_pages, NES_COMMON_TONE, 0
        iny
        lda (nes_score_page),y
        bmi high
low:    cmp #NES_LENGTH
        bcs setting
note:   sta nes_voice_next,x
        lda nes_track_borrowed,x
        bne borrowed
stay:   tya
        sta nes_track,x
        rts

borrowed:
        dec nes_track_borrowed,x
        bne stay
        lda nes_track_back,x
        sta nes_track,x
        lda nes_track_back+1,x
        sta nes_track+1,x
        rts

short:  sbc #NES_SHORT_LENGTH - 2
length: sta nes_track_length,x
        jmp next

        ; This setting is a note's last.
setting:
        cmp #NES_COMMON_PITCH
        bcc rare
        nes_use_common nes_pitch_offsets, nes_pitch_pages, NES_COMMON_PITCH, NES_PITCH
        iny
        lda (nes_score_page),y
        bpl note                ; always

rare:   cmp #NES_JUMP
        bcs move
        cmp #NES_TONE_PLACE
        beq tone
        bcs pitch
        iny
        lda (nes_score_page),y
        bcc length              ; always
tone:   nes_read_place nes_envelope_start
        jmp next
pitch:  nes_read_place nes_envelope_start + NES_PITCH
        jmp next

move:   beq jump
        lda nes_score_page+1
        sta nes_track_back+1,x
        iny
        lda (nes_score_page),y
        sta nes_track_borrowed,x
        tya
        adc #2 - 1
        sta nes_track_back,x
jump:   nes_read_place nes_track
        jmp nes_read_note
.endproc

; Starts the time of voice X's next note. Leaves that in Y, and NES_UNREAD in A.
.macro nes_take_note
        .local read
        ldy nes_voice_next,x
        bpl read
        jsr nes_read_note
        ldy nes_voice_next,x
read:   lda nes_track_length,x
        sta nes_voice_left,x
        lda #NES_UNREAD
        sta nes_voice_next,x
.endmacro

; X: a voice with envelopes. Starts its next note, and returns <nes_score in Y.
.proc nes_start_note
        nes_take_note
        sta nes_envelope_wait,x
        cpy #NES_REST
        bcs rest
        sta nes_envelope_wait + NES_PITCH,x
        tya
        adc nes_voice_first_note,x
        sta nes_voice_note,x
    .repeat 4, BYTE
        lda nes_envelope_start + BYTE / 2 * NES_PITCH + BYTE .mod 2,x
        sta nes_envelope + BYTE / 2 * NES_PITCH + BYTE .mod 2,x
    .endrepeat
        ldy #<nes_score
        rts

        ; The score starts with an envelope of silence for the other channels, and one for the triangle.
rest:   bne end
        lda #NES_LONGEST_WAIT
        sta nes_envelope_wait + NES_PITCH,x
        lda #>nes_score
        sta nes_envelope+1,x
        lda #<-1
        cpx #NES_TRIANGLE
        beq triangle
        cpx #NES_TRIANGLE + NES_EFFECT
        bne :+
triangle:
        lda #2 - 1
:       sta nes_envelope,x
        ldy #<nes_score
        rts

end:    jsr nes_end_voice
        ldy #<nes_score
        rts
.endproc

; X: a voice whose track is over.
.proc nes_end_voice
        lda #NES_END
        sta nes_voice_next,x
        txa
        ldy #NES_BORROWED
        cmp #NES_EFFECT
        bcc mask
        sbc #NES_EFFECT
        tax
        ldy #<~NES_BORROWED
mask:   tya
        and nes_channel_state,x
        jmp nes_set_channel
.endproc

.ifdef NES_SAMPLES
; X: a voice of samples. Its next key may set the level, and stops, starts or leaves the sample.
.proc nes_strike_key
        nes_take_note
        cpy #NES_REST
        beq done
        bcs nes_end_voice
        cpx #NES_EFFECT
        bcs heard
        bit nes_channel_state + NES_SAMPLE_CHANNEL
        bvs done
heard:  lda nes_key_levels,y
        bmi :+
        sta NES_APU + 17
:       lda nes_key_rates,y
        bpl start
        asl a
        bmi done
        jmp nes_stop_sample

start:  sta NES_APU + 16
        lda nes_key_starts,y
        sta NES_APU + 18
        lda nes_key_lengths,y
        sta NES_APU + 19
        lda #NES_APU_TONES
        sta NES_APU_STATUS
        lda #NES_APU_TONES | %00010000
        sta NES_APU_STATUS
done:   rts
.endproc
.endif

; A: a song.
.proc nes_play_song
        pha
        jsr nes_stop_song
        pla
        nes_enter_sound
        jmp nes_play_piece
.endproc

; A: an effect.
.proc nes_play_effect
        nes_enter_sound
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
part:   tay
        ldx nes_part_channels,y
        bmi done
        pha
        jsr nes_play_part
        pla
        clc
        adc #1
        bne part                ; always
done:   jmp nes_leave_sound
.endproc

; X: a channel. Y: a part for it.
.proc nes_play_part
        cpy nes_first_parts + NES_SONGS
        bcs effect
        lda nes_channel_state,x
        ora #NES_SONG_RUNS | NES_SONG_LIVE
        sta nes_channel_state,x
        txa
        bpl voice               ; always

effect: sty nes_sound_scratch
        lda nes_part_priorities,y
        jsr nes_borrow_channel
        bcc done
        ldy nes_sound_scratch
        txa
        adc #NES_EFFECT - 1

        ; It starts on the last tick of a rest.
voice:  cpx #NES_NOISE
        php
        tax
        lda nes_part_offsets,y
        sta nes_track,x
        lda nes_part_pages,y
        sta nes_track+1,x
        lda #1
        sta nes_voice_left,x
        lda #0
        sta nes_track_borrowed,x
        plp
        beq noise
        bcs read
        ldy nes_region
        lda nes_first_notes,y
noise:  sta nes_voice_first_note,x
    .if ::NES_EFFECT_TRACKS
        ; Nothing reads an effect's notes beforehand, so spare the NMI its first two. Most have one, and the end.
        cpx #NES_EFFECT
        bcc read
        jsr nes_read_note
        jsr nes_start_note
        inc nes_voice_left,x
    .endif
read:   jmp nes_read_note
done:   rts
.endproc

.proc nes_stop_song
        lda #NES_BORROWED
        jmp nes_mask_channels
.endproc

.proc nes_pause_song
        lda #<~NES_SONG_RUNS
        jmp nes_mask_channels
.endproc

.proc nes_resume_song
        nes_enter_sound
        ldx #NES_CHANNELS - 2
next:   lda nes_channel_state,x
        .assert NES_SONG_LIVE = 1 && NES_SONG_RUNS = $80, error
        lsr a
        ror a
        and #NES_SONG_RUNS
        ora nes_channel_state,x
        jsr nes_set_channel
        dex
        dex
        bpl next
        jmp nes_leave_sound
.endproc

; Returns in A 1 if a song has yet to end, or else 0.
.proc nes_song_playing
        lda nes_channel_state
    .repeat ::NES_CHANNELS / 2 - 1, NUMBER
        ora nes_channel_state + 2 + 2 * NUMBER
    .endrepeat
        and #NES_SONG_LIVE
        rts
.endproc

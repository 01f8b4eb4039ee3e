; Plays effects that are declared in Pascal, as arrays of the unit Sound's TTone.

.include "nespc.inc"
.export nes_claim_channel, nes_play_tones

.struct NesTone
        frames  .byte
        note    .byte
        slide   .word           ; 8.8, like the fade
        volume  .byte
        fade    .word
        duty    .byte
.endstruct

.zeropage
nes_tone:               .res 2

.bss
nes_tones_left:         .res 4  ; with the present one, or 0 if the voice plays a track
nes_tones_low:          .res 4
nes_tones_high:         .res 4
nes_tones_note_part:    .res 4  ; in 256ths
nes_tones_volume_part:  .res 4
nes_claimed_voice:      .res 1

; A: a channel. X: a priority. Returns in A 1 if nes_play_tones may follow, or else 0.
.segment "CODE"
.proc nes_claim_channel
        ora #NES_FIRST_EFFECT
        sta nes_claimed_voice
        txa
        ldx nes_claimed_voice
        jsr nes_claim_voice
        lda #0
        rol a
        rts
.endproc

; A, X: the first tone, low byte first. Y: their number, below 255.
.proc nes_play_tones
        ; The voice starts on the last tick of a tone before the first.
        sec
        sbc #.sizeof(NesTone)
        pha
        txa
        sbc #0
        ldx nes_claimed_voice
        sta nes_tones_high - NES_FIRST_EFFECT,x
        pla
        sta nes_tones_low - NES_FIRST_EFFECT,x
        iny
        tya
        sta nes_tones_left - NES_FIRST_EFFECT,x
        inc nes_voice_left,x
        rts
.endproc

; One tick of effect voice X, which is not idle.
.proc nes_tick_tones
    .ifdef ::NES_WITH_TRACKS
        lda nes_tones_left - NES_FIRST_EFFECT,x
        bne :+
        jmp nes_tick_track
:
    .endif
        lda nes_tones_high - NES_FIRST_EFFECT,x
        sta nes_tone+1
        lda nes_tones_low - NES_FIRST_EFFECT,x
        dec nes_voice_left,x
        bne glide
        dec nes_tones_left - NES_FIRST_EFFECT,x
        beq done
        clc
        adc #.sizeof(NesTone)
        sta nes_tones_low - NES_FIRST_EFFECT,x
        sta nes_tone
        bcc :+
        inc nes_tones_high - NES_FIRST_EFFECT,x
        inc nes_tone+1
:       ldy #NesTone::frames
        lda (nes_tone),y
        sta nes_voice_left,x
        ldy #NesTone::note
        lda (nes_tone),y
        sta nes_voice_note,x
        ldy #NesTone::duty
        lda (nes_tone),y
        asl a
        asl a
        asl a
        asl a
        ldy #NesTone::volume
        ora (nes_tone),y
        sta nes_voice_tone,x
        lda #NES_IN_TUNE
        sta nes_voice_fine,x
        ; Halves make the slide and the fade round to the nearest.
        lda #$80
        sta nes_tones_note_part - NES_FIRST_EFFECT,x
        sta nes_tones_volume_part - NES_FIRST_EFFECT,x
done:   rts

        ; Both stop at the ends of their ranges.
glide:  sta nes_tone
        ldy #NesTone::slide
        lda nes_tones_note_part - NES_FIRST_EFFECT,x
        clc
        adc (nes_tone),y
        sta nes_tones_note_part - NES_FIRST_EFFECT,x
        iny
        lda nes_voice_note,x
        adc (nes_tone),y
        cmp notes - NES_FIRST_EFFECT,x
        bcs :+
        sta nes_voice_note,x

:       ldy #NesTone::fade
        lda nes_tones_volume_part - NES_FIRST_EFFECT,x
        sec
        sbc (nes_tone),y
        sta nes_tones_volume_part - NES_FIRST_EFFECT,x
        iny
        lda nes_voice_tone,x
        and #$0F
        sbc (nes_tone),y
        bpl :+
        lda #0
:       cmp #$10
        bcc :+
        lda #$0F
:       eor nes_voice_tone,x
        and #$0F
        eor nes_voice_tone,x
        sta nes_voice_tone,x
        rts

notes:  .byte NES_NOTES, NES_NOTES, NES_NOTES, 16
.endproc

; Plays effects that are declared in Pascal, as arrays of the unit Sound's TTone.

.include "nespc.inc"
.export nes_choose_channel, nes_play_tones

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
nes_tones:              .res 8  ; the address of each channel's tone
nes_tones_left:         .res 8  ; with that one, or 0 if the channel's effect is a track
nes_tones_frames       := nes_tones_left + 1
nes_tones_note:         .res 8  ; 8.8, like the volume
nes_tones_volume:       .res 8
nes_chosen_channel:     .res 1
nes_chosen_priority:    .res 1

; A: a channel's number. X: a priority. Both are for nes_play_tones.
.segment "CODE"
.proc nes_choose_channel
        asl a
        sta nes_chosen_channel
        stx nes_chosen_priority
        rts
.endproc

; A, X: the first tone, low byte first. Y: their number, below 255.
.proc nes_play_tones
        nes_enter_sound
        ; The channel starts on the last tick of a tone before the first.
        sec
        sbc #.sizeof(NesTone)
        sta nes_tone
        txa
        sbc #0
        sta nes_tone+1
        iny
        sty nes_sound_scratch
        ldx nes_chosen_channel
        lda nes_chosen_priority
        jsr nes_borrow_channel
        bcc done
        lda nes_tone
        sta nes_tones,x
        lda nes_tone+1
        sta nes_tones+1,x
        lda nes_sound_scratch
        sta nes_tones_left,x
        lda #1
        sta nes_tones_frames,x
done:   jmp nes_leave_sound
.endproc

; X: a channel that tones have borrowed.
.proc nes_tick_tones
        lda nes_tones+1,x
        sta nes_tone+1
        lda nes_tones,x
        dec nes_tones_frames,x
        bne glide
        dec nes_tones_left,x
        bne next
        lda nes_channel_state,x
        and #<~NES_BORROWED
        jmp nes_set_channel

next:   clc
        adc #.sizeof(NesTone)
        sta nes_tones,x
        sta nes_tone
        bcc :+
        inc nes_tones+1,x
        inc nes_tone+1
        ; Halves make the slide and the fade round to the nearest.
:       lda #$80
        sta nes_tones_note,x
        sta nes_tones_volume,x
        ldy #NesTone::frames
        lda (nes_tone),y
        sta nes_tones_frames,x
        ldy #NesTone::note
        lda (nes_tone),y
        sta nes_tones_note+1,x
        ldy #NesTone::volume
        lda (nes_tone),y
        jmp write

        ; Both stop at the ends of their ranges.
glide:  sta nes_tone
        ldy #NesTone::slide
        lda nes_tones_note,x
        clc
        adc (nes_tone),y
        sta nes_tones_note,x
        iny
        lda nes_tones_note+1,x
        adc (nes_tone),y
        cmp notes,x
        bcs :+
        sta nes_tones_note+1,x

:       ldy #NesTone::fade
        lda nes_tones_volume,x
        sec
        sbc (nes_tone),y
        sta nes_tones_volume,x
        iny
        lda nes_tones_volume+1,x
        sbc (nes_tone),y
        bpl :+
        lda #0
:       cmp #$10
        bcc write
        lda #$0F

write:  sta nes_tones_volume+1,x
        ldy #NesTone::duty
        cpx #NES_TRIANGLE
        bcs not_pulse
        lda (nes_tone),y
        tay
        lda duties,y
        ora nes_tones_volume+1,x
tone:   ldy nes_port,x
        sta NES_APU,y
        ldy nes_region
        lda nes_first_notes,y
        clc
        adc nes_tones_note+1,x
        tay
        lda #NES_IN_TUNE
        jmp nes_write_period

not_pulse:
        bne noise
        tay
        beq :+
        lda #$7F
:       ora #$80
        bne tone                ; always

noise:  ora #$30
        sta NES_APU + 2*NES_NOISE
        ; Any duty but 0 is the short mode.
        lda (nes_tone),y
        beq :+
        lda #$80
:       eor nes_tones_note+1,x
        eor #$0F
        sta NES_APU + 2*NES_NOISE + 2
        rts

notes:  .byte NES_NOTES, 0, NES_NOTES, 0, NES_NOTES, 0, 16
duties: .byte $30, $70, $B0, $F0
.endproc

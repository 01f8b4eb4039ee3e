; Drives the user's FamiStudio engine, which the build includes in the scope `famistudio`. The engine may not be entered
; twice, so the main program only leaves requests, and the NMI makes every call.

.include "nespc.inc"
.exportzp nes_engine_song, nes_engine_paused, nes_engine_effects, nes_engine_hush

NES_ENGINE_STOP = $FF

.zeropage
nes_engine_song:        .res 1  ; one more than the song to start, NES_ENGINE_STOP, or 0
nes_engine_paused:      .res 1
nes_engine_effects:     .res 4  ; for each stream, one more than the effect to start, or 0
nes_engine_hush:        .res 1  ; 1 to stop the effects

.bss
nes_engine_was_paused:  .res 1

.segment "CODE"
.proc nes_start_engine
        lda nes_region
        eor #NES_PAL
        ldx #<nes_engine_music
        ldy #>nes_engine_music
        jsr famistudio::famistudio_init
        .assert * = nes_start_engine_effects, error
.endproc

.proc nes_start_engine_effects
    .if ::NES_ENGINE_STREAMS
        ldx #<famistudio::sounds
        ldy #>famistudio::sounds
        jmp famistudio::famistudio_sfx_init
    .else
        rts
    .endif
.endproc

; For the NMI, once a frame.
.proc nes_update_sound
        ldx nes_engine_song
        beq pause
        lda #0
        sta nes_engine_song
        sta nes_engine_was_paused
        cpx #NES_ENGINE_STOP
        bne :+
        jsr famistudio::famistudio_music_stop
        jmp pause
:       dex
        txa
        jsr famistudio::famistudio_music_play

pause:  lda nes_engine_paused
        cmp nes_engine_was_paused
        beq :+
        sta nes_engine_was_paused
        jsr famistudio::famistudio_music_pause
:       lsr nes_engine_hush
        bcc :+
        jsr nes_start_engine_effects
:
    .repeat ::NES_ENGINE_STREAMS, STREAM
        ldy nes_engine_effects + STREAM
        beq :+
        lda #0
        sta nes_engine_effects + STREAM
        dey
        tya
        ldx #famistudio::.ident(.sprintf("FAMISTUDIO_SFX_CH%d", STREAM))
        jsr famistudio::famistudio_sfx_play
:
    .endrepeat
        jmp famistudio::famistudio_update
.endproc

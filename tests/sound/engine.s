; A stand-in with the FamiStudio engine's interface. A song is one note of its table, and so is an effect.

.if .not (FAMISTUDIO_CFG_EXTERNAL && FAMISTUDIO_USE_VIBRATO && FAMISTUDIO_CFG_DPCM_SUPPORT)
        .error "a flag is missing"
.endif
.if FAMISTUDIO_CFG_SFX_STREAMS <> 2
        .error "each priority should have a stream"
.endif
FAMISTUDIO_SFX_CH0 = 0
FAMISTUDIO_SFX_CH1 = 15
FAMISTUDIO_DPCM_PTR = (FAMISTUDIO_DPCM_OFF & $3FFF) >> 6

; What the test reads.
told_region = $07F0
told_stream = $07F1
told_sample = $07F2

.segment .string(FAMISTUDIO_CA65_ZP_SEGMENT) : zeropage
music:  .res 2
.segment .string(FAMISTUDIO_CA65_RAM_SEGMENT)
period: .res 1
paused: .res 1
effect: .res 1
left:   .res 1

.segment .string(FAMISTUDIO_CA65_CODE_SEGMENT)
famistudio_init:
        sta told_region
        stx music
        sty music+1
        ldy #2
        lda (music),y
        sta told_sample
        rts
famistudio_music_play:
        tay
        lda (music),y
        tay
        lda notes,y
        sta period
        lda #0
famistudio_music_pause:
        sta paused
        rts
famistudio_music_stop:
        lda #0
        sta period
        rts
famistudio_sfx_init:
        lda #0
        sta left
        rts
famistudio_sfx_play:
        stx told_stream
        tay
        lda notes+2,y
        sta effect
        lda #10
        sta left
        rts
famistudio_update:
        lda #$BF
        sta $4000
        lda left
        beq song
        dec left
        lda effect
        bne play
song:   lda paused
        eor #1
        beq play
        lda period
play:   sta $4002
        rts
notes:
        .incbin "NoteTables/notes.bin"

; Laid out as FamiStudio's export is, for the stand-in engine.
; Required flags for Two tunes:
; FAMISTUDIO_USE_VIBRATO = 1

music_data_two_tunes:
; 00 : Main theme
	.byte 0
; 01 : Ending
	.byte 1

.export music_data_two_tunes
.global FAMISTUDIO_DPCM_PTR

@instruments:
@samples:
	.byte $00+.lobyte(FAMISTUDIO_DPCM_PTR) ; 00 Drum (Pitch:15)

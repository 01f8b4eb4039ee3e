; Laid out as FamiStudio's export is, for the stand-in engine.

sounds:
	.word @ntsc
	.word @pal
@ntsc:
	.word @sfx_ntsc_big_jump
	.word @sfx_ntsc_coin

@pal:
	.word @sfx_pal_big_jump
	.word @sfx_pal_coin

@sfx_ntsc_big_jump:
@sfx_ntsc_coin:
@sfx_pal_big_jump:
@sfx_pal_coin:
	.byte 0

.export sounds

; The symbols of the NES runtime. Arguments go in A, X and Y, in that order, and a call may change all three.

.ifndef NES_INCLUDED
NES_INCLUDED = 1

NES_PPUCTRL   = $2000
NES_PPUMASK   = $2001
NES_PPUSTATUS = $2002
NES_OAMDATA   = $2004
NES_PPUSCROLL = $2005
NES_PPUADDR   = $2006
NES_PPUDATA   = $2007
NES_OAMDMA    = $4014
NES_JOYPAD    = $4016

NES_CTRL_DOWN             = %00000100
NES_CTRL_SPRITE_TABLE     = %00001000
NES_CTRL_BACKGROUND_TABLE = %00010000
NES_CTRL_TALL_SPRITES     = %00100000
NES_CTRL_NMI              = %10000000

; The bytes of a sprite in nes_oam, and the Y that hides it.
NES_OAM_Y          = 0
NES_OAM_TILE       = 1
NES_OAM_ATTRIBUTES = 2
NES_OAM_X          = 3
NES_HIDDEN         = $FF

; .global takes its address size from the current segment.
.pushseg
.code

; The program defines nespc_main, and any of the rest.
.global nespc_main, nes_vblank_hook, nes_nmi_hook, nes_irq_hook, nes_background

.global nes_reset, nes_nmi, nes_irq, nes_run, nes_write_scroll, nes_wait_frame
.globalzp nes_frame, nes_hold, nes_running

.global nes_oam, nes_hide_cache, nes_sprite_zero
.globalzp nes_sprite_zero_staged
.global nes_sprite_set_x, nes_sprite_set_y, nes_sprite_set_position, nes_sprite_set_tile, nes_sprite_set_attributes
.global nes_sprite_hide, nes_sprite_show, nes_sprite_set_palette, nes_sprite_set_behind_background
.global nes_sprite_set_flip_horizontal, nes_sprite_set_flip_vertical

.global nes_palette, nes_upload_palette
.globalzp nes_palette_changed

.global nes_queue_write, nes_upload_queue, nes_tiles, nes_load_background
.globalzp nes_queue_length, nes_queue_blocked, nes_queue_overflowed

.global nes_start_screen, nes_unpack_byte, nes_resume_picture

.global nes_set_scroll
.globalzp nes_scroll, nes_next_scroll, nes_next_scroll_whole

.global nes_poll_pads
.globalzp nes_pads, nes_pads_before

; The upload scheduler and the splits, which serve the units Screen, World and Split.
.global nes_scanline_hook, nes_uploads, nes_attributes, nes_block_attributes
.global nes_top_left_tiles, nes_top_right_tiles, nes_bottom_left_tiles, nes_bottom_right_tiles
.globalzp nes_upload_head, nes_upload_tail, nes_upload_budget, nes_upload_blocked
.globalzp nes_ctrl, nes_next_ctrl, nes_dark, nes_shown, nes_page, nes_next_page, nes_released
.globalzp nes_strip_waiting, nes_bar, nes_bands_changed, nes_pads_state
NES_PADS_WANTED = 1
NES_PADS_FRESH  = $80

.global nes_fail, nes_failure, nes_copy_data, nes_start_c_stack

.popseg
.endif

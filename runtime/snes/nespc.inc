; The symbols of the SNES runtime. At every call A, X and Y have 8 bits, the direct page is $0000 and the data bank is
; $80. Arguments go in A, X and Y, in that order, and a call may change all three.

.ifndef SNES_INCLUDED
SNES_INCLUDED = 1

.p816

SNES_INIDISP  = $2100
SNES_OBSEL    = $2101
SNES_OAMADD   = $2102
SNES_OAMDATA  = $2104
SNES_BGMODE   = $2105
SNES_BG1SC    = $2107
SNES_BG12NBA  = $210B
SNES_BG1HOFS  = $210D
SNES_BG1VOFS  = $210E
SNES_VMAIN    = $2115
SNES_VMADD    = $2116
SNES_VMDATA   = $2118
SNES_CGADD    = $2121
SNES_CGDATA   = $2122
SNES_TM       = $212C
SNES_CGWSEL   = $2130
SNES_CGADSUB  = $2131
SNES_COLDATA  = $2132
SNES_SETINI   = $2133
SNES_SLHV     = $2137
SNES_OPVCT    = $213D
SNES_STAT78   = $213F
SNES_WMDATA   = $2180
SNES_WMADD    = $2181
SNES_NMITIMEN = $4200
SNES_WRIO     = $4201
SNES_MDMAEN   = $420B
SNES_HDMAEN   = $420C
SNES_MEMSEL   = $420D
SNES_RDNMI    = $4210
SNES_TIMEUP   = $4211
SNES_HVBJOY   = $4212
SNES_JOY1     = $4218

; The registers of DMA channel 0. Each further channel's lie $10 higher.
SNES_DMAP     = $4300
SNES_BBAD     = $4301
SNES_A1T      = $4302
SNES_A1B      = $4304
SNES_DAS      = $4305

; Compiled code has channel 5, and splits have 6 and 7.
SNES_FRAME_CHANNEL = 1
SNES_QUEUE_CHANNEL = 2

SNES_FORCED_BLANK = $80

; Only the banks from $80 up are fast, and the home may be linked at its mirror in bank 0.
SNES_FAST = $800000

; Video memory, in words.
SNES_BACKGROUND_TILES = $0000
SNES_BG1_MAP          = $4000   ; 64 by 32 entries: two pages of 32 by 32
SNES_BG2_MAP          = $4800   ; the same
SNES_SPRITE_TILES     = $6000

; Coordinates are the NES's, and the 224 lines on show start at this one.
SNES_TOP_LINE = 8

; The bytes of a sprite in snes_oam, and the Y that hides it.
SNES_OAM_X          = 0
SNES_OAM_Y          = 1
SNES_OAM_TILE       = 2
SNES_OAM_ATTRIBUTES = 3
SNES_HIDDEN         = 224

; An upload to video memory.
.struct SnesUpload
        source  .faraddr
        step    .byte           ; SNES_ACROSS or SNES_DOWN
        address .word           ; in words
        size    .word           ; in bytes
        below   .word           ; how many of those go one row of 16 tiles further on, after the others
.endstruct
SNES_ACROSS = $80
SNES_DOWN   = $81

; The registers' widths, for the processor and the assembler at once.
.macro snes_wide
        rep #$30
        .a16
        .i16
.endmacro

.macro snes_narrow
        sep #$30
        .a8
        .i8
.endmacro

; Copies bytes to a register of the PPU, or with mode 1 to a pair of them. Needs a wide A and a narrow X.
.macro snes_copy register, mode, source, size
        lda #(<register) << 8 | mode
        sta SNES_DMAP + $10*SNES_FRAME_CHANNEL
        lda #.loword(source)
        sta SNES_A1T + $10*SNES_FRAME_CHANNEL
        ldx #^(source)
        stx SNES_A1B + $10*SNES_FRAME_CHANNEL
        lda #.loword(size)
        sta SNES_DAS + $10*SNES_FRAME_CHANNEL
        ldx #1 << SNES_FRAME_CHANNEL
        stx SNES_MDMAEN
.endmacro

; .global takes its address size from the current segment.
.pushseg
.code

; The program defines nespc_main, and any of the rest.
.global nespc_main, snes_vblank_hook, snes_nmi_hook, snes_irq_hook

.global snes_reset, snes_nmi, snes_irq, snes_read_line, snes_run, snes_wait_frame, snes_keep_pace
.global snes_hide_picture, snes_show_picture
.globalzp snes_frame, snes_finished, snes_hold, snes_running, snes_dark, snes_dimming

.global snes_oam, snes_oam_high, snes_hide_cache

.global snes_palette
.globalzp snes_palette_changed

.global snes_scroll, snes_next_scroll, snes_layers
.globalzp snes_scroll_changing

.global snes_poll_pads
.globalzp snes_pads, snes_pads_before, snes_pads_latest

.global snes_queue_upload, snes_send_uploads, snes_flush_uploads, snes_await_uploads, snes_upload_budget
.globalzp snes_upload, snes_upload_head, snes_upload_tail, snes_upload_backlog, snes_upload_busy, snes_upload_blocked
.globalzp snes_upload_starved

.global snes_open_piece, snes_read_piece, snes_stream, snes_slot_is_waiting, snes_slot_wanted
.globalzp snes_piece_cursor

.global snes_runs, snes_reserve_run, snes_send_run

.global snes_next_steps, snes_adopt_steps, snes_write_whitening
.globalzp snes_steps_ready, snes_next_whitening
.global snes_fill_block, snes_copy_block, snes_block

.global snes_fail, snes_failure, snes_copy_data, snes_start_c_stack, snes_pass_gate

.popseg
.endif

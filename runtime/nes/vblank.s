; The NMI of a program that draws through uploads.s. It shares the vblank out among the sprites, the palette and
; the uploads, and turns the picture off and on.

.include "nespc.inc"
.export nes_start_video, nes_vblank, nes_hide_picture, nes_show_picture, nes_set_view, nes_uploads_fit
.exportzp nes_ctrl, nes_next_ctrl, nes_dark, nes_shown, nes_page, nes_next_page

; An NTSC vblank, which is the shortest, less the handler itself, the sprites, a split and a share for the hook.
NES_SPRITE_CYCLES = 520 + 48 * .defined(NES_WITH_SPRITE_ZERO)
NES_PICTURE_CYCLES = 160 * .defined(NES_WITH_SPRITE_SPLIT) + 72 * .defined(NES_WITH_BANDS)
NES_SPLIT_CYCLES = NES_PICTURE_CYCLES + 40 * .defined(NES_WITH_SPRITE_SPLIT)
NES_HOOK_CYCLES = 200 * .defined(NES_WITH_VBLANK_HOOK)
; The APU halts the processor to fetch a sample, and a split may then have to read twice.
NES_SAMPLE_CYCLES = (24 + 128 * .defined(NES_WITH_SPRITE_SPLIT)) * .defined(NES_SAMPLES)
NES_FRAME_BUDGET = (2273 - 215 - NES_SPRITE_CYCLES - NES_SPLIT_CYCLES - NES_HOOK_CYCLES - NES_SAMPLE_CYCLES) / 8
NES_BLOCKED_BUDGET = NES_FRAME_BUDGET + 500 / 8
NES_PALETTE_COST = (288 + 152 * .defined(NES_WITH_FADE)) / 8

.zeropage
nes_ctrl:       .res 1          ; PPUCTRL, without the nametable
nes_next_ctrl:  .res 1
nes_page:       .res 1          ; bit 8 of the X scroll
nes_next_page:  .res 1
nes_dark:       .res 1          ; counts the calls that hide the picture. The NMI then leaves video memory alone
nes_shown:      .res 1          ; not 0 while the PPU is rendering
nes_released:   .res 1          ; counts the NMIs that did not find nes_hold set

; The cycles of the handler's start and of nes_start_picture, then those of the uploads.
.segment "RODATA"
nes_vblank_extras:
        .word 36 + 32 + NES_PICTURE_CYCLES, 8 * NES_FRAME_BUDGET

.segment "CODE"
.proc nes_start_video
        lda #NES_CTRL_NMI | NES_CTRL_SPRITE_TABLE * (.defined(::NES_TWO_TABLES) | .defined(::NES_WITH_BANDS))
        sta nes_next_ctrl
        ; Rendering resets OAMADDR, but here the first DMA comes before any.
        lda #0
        sta $2003
    .ifdef ::NES_WITH_BANDS
        ; The APU's frame counter starts with its interrupt on.
        lda #$40
        sta $4017
        sta NES_MMC3_IRQ_OFF
        cli
    .endif
        rts
.endproc

.macro nes_call_vblank_hook
    .ifdef ::NES_WITH_VBLANK_HOOK
        jsr nes_vblank_hook
    .endif
.endmacro

; Uploads the palette if it has changed and the budget allows.
.macro nes_try_palette
        .local done
    .ifdef ::NES_WITH_PALETTE
        lda nes_palette_changed
        beq done
        lda nes_upload_budget
        sec
        sbc #NES_PALETTE_COST
        bcc done
        sta nes_upload_budget
      .ifdef ::NES_WITH_FADE
        jsr nes_upload_faded
      .else
        jsr nes_upload_palette
      .endif
done:
    .endif
.endmacro

.proc nes_vblank_unfinished
        lda nes_dark
        bne dark
        lda nes_upload_blocked
        beq :+
        lda #NES_BLOCKED_BUDGET
        sta nes_upload_budget
        jsr nes_upload_waiting
:       nes_call_vblank_hook
        lda nes_shown
        beq done
        jmp nes_start_picture

dark:   lda #0
        sta NES_PPUMASK
        sta nes_shown
    .ifdef ::NES_WITH_BANDS
        ; Uploads tick the counter too.
        sta NES_MMC3_IRQ_OFF
    .endif
        nes_call_vblank_hook
done:   rts
.endproc

.proc nes_vblank
        lda nes_hold
        bne nes_vblank_unfinished
        inc nes_released
        lda nes_dark
        ora nes_upload_blocked
        bne nes_vblank_unfinished

    .ifdef ::NES_WITH_SPRITE_SPLIT
        jsr nes_adopt_bar
    .endif
        nes_copy_sprites
        lda #NES_FRAME_BUDGET
        sta nes_upload_budget
        lda nes_next_ctrl
        sta nes_ctrl
    .ifdef ::NES_WITH_STRIP
        ; The new scroll needs its strip, so that goes before the palette.
        lda nes_strip_waiting
        bne :+
        nes_try_palette
:       jsr nes_upload_waiting
        nes_try_palette
    .else
        nes_try_palette
        jsr nes_upload_waiting
    .endif
        nes_call_vblank_hook
        nes_adopt_scroll
        lda nes_running
        sta NES_PPUMASK
        sta nes_shown
        ; The build summary counts the cycles up to here, and adds nes_vblank_extras.
        ::nes_vblank_done := *
    .ifdef ::NES_WITH_BANDS
        lda nes_bands_changed
        beq nes_start_picture
        jmp nes_adopt_bands
    .endif
.endproc

; Sets the scroll for the top of the picture, and any splits further down.
.proc nes_start_picture
    .ifdef ::NES_WITH_SPRITE_SPLIT
        lda nes_bar
        beq :+
        jmp nes_split_at_bar
:
    .endif
    .ifdef ::NES_WITH_BANDS
        nes_start_bands
    .endif
        lda nes_scroll
        sta NES_PPUSCROLL
        lda nes_scroll+1
        sta NES_PPUSCROLL
        lda nes_page
        ora nes_ctrl
        sta NES_PPUCTRL
        rts
.endproc

; A, X: the X scroll, 0 to 511, low byte first. Y: the Y scroll.
.proc nes_set_view
        lsr nes_next_scroll_whole
        stx nes_next_page
        sta nes_next_scroll
        sty nes_next_scroll+1
        lda #1
        sta nes_next_scroll_whole
        rts
.endproc

; A: a cost. Returns in A, with its flags, 1 if the next finished frame has time for that and all waiting uploads.
.proc nes_uploads_fit
        ldx nes_upload_head
next:   cpx nes_upload_tail
        bcs done
        sec
        adc nes_uploads+NES_UPLOAD_COST,x
        bcs no
        tay
        txa
        adc nes_uploads+NES_UPLOAD_COUNT,x
        adc #NES_UPLOAD_HEADER
        tax
        tya
        bcc next                ; always
done:   cmp #NES_FRAME_BUDGET + 1
        bcs no
        lda #1
        rts
no:     lda #0
        rts
.endproc

; Stops the picture in the next vblank, and writes out what was waiting.
.proc nes_hide_picture
        inc nes_dark
wait:   lda nes_shown
        bne wait
more:   lda #255
        sta nes_upload_budget
        jsr nes_upload_waiting
        cpx nes_upload_tail
        bcc more
        rts
.endproc

; Undoes one nes_hide_picture. After the last, the next finished frame is shown.
.proc nes_show_picture
        lda nes_dark
        beq :+
        dec nes_dark
:       rts
.endproc

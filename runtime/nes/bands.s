; Bands of the picture, each with its own X scroll, changed by MMC3's scanline IRQ. The main program edits one table,
; sorted by line, and the NMI copies it for the IRQ when a frame is finished. Band 0 starts at the top.

.include "nespc.inc"
.export nes_set_top_band, nes_set_bottom_bar, nes_set_band, nes_set_scanline, nes_adopt_bands, nes_band_irq
.exportzp nes_bands_changed

NES_MMC3_IRQ_LATCH  = $C000
NES_MMC3_IRQ_RELOAD = $C001
NES_MMC3_IRQ_ON     = $E001

NES_BANDS = 8
; The NMI may still be at work on the first lines.
NES_FIRST_SPLIT = 8

; A band's kind. With none of these bits it follows the program's scroll.
NES_BAND_PAGE  = %00000001      ; bit 8 of its own X
NES_BAND_OWN   = %00000010
NES_BAND_SAME  = %01000000      ; it scrolls as the band above does
NES_BAND_CALLS = %10000000      ; nes_scanline_hook runs at its top

.zeropage
nes_bands_changed:      .res 1
nes_band:               .res 1  ; the one that the next IRQ starts
nes_band_first_gap:     .res 1  ; the counter's value for the first IRQ, or 0 for none
nes_band_top_kind:      .res 1
nes_band_top_x:         .res 1
nes_band_old_x:         .res 1
nes_band_new_x:         .res 1
nes_band_now:           .res 1  ; the kind of the band that is starting
nes_band_saved_x:       .res 1

.bss
nes_top_bar:            .res 1
nes_bottom_bar:         .res 1
nes_scanline:           .res 1
nes_last_band:          .res 1
nes_next_band_line:     .res NES_BANDS
nes_next_band_x:        .res NES_BANDS
nes_next_band_kind:     .res NES_BANDS
; These have no band 0.
nes_band_gap:           .res NES_BANDS-1
nes_band_x:             .res NES_BANDS-1
nes_band_kind:          .res NES_BANDS-1

; Part of nes_start_picture, which it leaves if the top band has its own scroll.
.macro nes_start_bands
        .local none, follows
        lda nes_band_first_gap
        beq none
        sta NES_MMC3_IRQ_LATCH
        sta NES_MMC3_IRQ_RELOAD
        sta NES_MMC3_IRQ_ON
none:   ldx #0
        stx nes_band
    .if .defined(::NES_WITH_NMI_HOOK) || .defined(::NES_WITH_SOUND)
        cli
    .endif
        lda nes_band_top_kind
        beq follows
        ldy nes_band_top_x
        sty NES_PPUSCROLL
        stx NES_PPUSCROLL
        sty nes_band_old_x
        and #NES_BAND_PAGE
        ora nes_ctrl
        sta NES_PPUCTRL
        rts
follows:
        lda nes_scroll
        sta nes_band_old_x
.endmacro

; A: the bar's height, or 0. Each of these three starts the table afresh.
.segment "CODE"
.proc nes_set_top_band
        sta nes_top_bar
        jmp nes_lay_out_bands
.endproc

.proc nes_set_bottom_bar
        sta nes_bottom_bar
        jmp nes_lay_out_bands
.endproc

; A: the line for nes_scanline_hook.
.proc nes_set_scanline
        sta nes_scanline
        .assert * = nes_lay_out_bands, error
.endproc

.proc nes_lay_out_bands
        lda #0
        sta nes_bands_changed
        sta nes_last_band
        sta nes_next_band_x
        sta nes_next_band_kind
        lda nes_top_bar
        beq :+
        jsr nes_find_band
        lda #0
        sta nes_next_band_kind,x
        lda #NES_BAND_OWN
        sta nes_next_band_kind
:       lda #240
        sec
        sbc nes_bottom_bar
        jsr nes_find_band
        bcs :+
        lda #0
        sta nes_next_band_x,x
        lda #NES_BAND_OWN
        sta nes_next_band_kind,x
:
    .ifdef ::NES_WITH_SCANLINE_HOOK
        lda nes_scanline
        cmp #NES_FIRST_SPLIT
        bcs :+
        lda #NES_FIRST_SPLIT
:       jsr nes_find_band
        bcs :+
        lda nes_next_band_kind,x
        ora #NES_BAND_CALLS
        sta nes_next_band_kind,x
:
    .endif
        inc nes_bands_changed
        rts
.endproc

; A, X: the X scroll, 0 to 511, low byte first. Y: the band's first line.
.proc nes_set_band
        lsr nes_bands_changed
        pha
        txa
        pha
        tya
        jsr nes_find_band
        pla
        bcs none
        ora #NES_BAND_OWN
        eor nes_next_band_kind,x
        and #<~NES_BAND_CALLS
        eor nes_next_band_kind,x
        sta nes_next_band_kind,x
        pla
        sta nes_next_band_x,x
        bcc done                ; always
none:   pla
done:   inc nes_bands_changed
        rts
.endproc

; A: a line. Returns in X the band that starts there, which it adds if need be. An IRQ takes over a line, so bands
; start on even ones. Sets the carry if the line is off the screen or the table is full.
.proc nes_find_band
        cmp #240
        bcs done
        ldx #0
        and #%11111110
        beq done
        cmp #NES_FIRST_SPLIT
        bcs :+
        lda #NES_FIRST_SPLIT
:       ldx nes_last_band
search: cmp nes_next_band_line,x
        beq found
        bcs add
        dex
        bpl search              ; always

add:    ldx nes_last_band
        cpx #NES_BANDS-1
        bcs done
        inc nes_last_band
move:   cmp nes_next_band_line,x
        bcs place
        tay
      .repeat 3, FIELD
        lda nes_next_band_line + NES_BANDS*FIELD,x
        sta nes_next_band_line + NES_BANDS*FIELD + 1,x
      .endrepeat
        tya
        dex
        bpl move                ; always
place:  inx
        sta nes_next_band_line,x
        lda #NES_BAND_SAME
        sta nes_next_band_kind,x
found:  clc
done:   rts
.endproc

; In place of nes_start_picture when the table has changed. What that needs comes first, while the vblank lasts.
.proc nes_adopt_bands
        sta NES_MMC3_IRQ_OFF
        lda nes_next_band_x
        sta nes_band_top_x
        lda nes_next_band_kind
        sta nes_band_top_kind
        ; An IRQ comes at the end of a line, and its band starts after the next.
        ldx nes_last_band
        beq :+
        ldx nes_next_band_line+1
        dex
:       stx nes_band_first_gap
        jsr nes_start_picture

        lsr nes_bands_changed
        ldx nes_last_band
        beq done
        lda #255
copy:   sta nes_band_gap-1,x
        lda nes_next_band_x,x
        sta nes_band_x-1,x
        lda nes_next_band_kind,x
        sta nes_band_kind-1,x
        lda nes_next_band_line,x
        clc
        sbc nes_next_band_line-1,x
        dex
        bne copy
done:   rts
.endproc

; The PPU takes the tile column at the end of the line, but the fine scroll at once. So the first is written in the
; middle of the line after the IRQ, and the second 108 cycles from here, in its horizontal blank on NTSC and PAL.
.proc nes_band_irq
        pha
        stx nes_band_saved_x
        sta NES_MMC3_IRQ_OFF
        ldx nes_band
        inc nes_band
        lda nes_band_gap,x
        sta NES_MMC3_IRQ_LATCH
        sta NES_MMC3_IRQ_ON
        lda nes_band_kind,x
        sta nes_band_now
        bit nes_band_now
        bvs same
        and #NES_BAND_OWN
        beq follows
        lda nes_band_x,x
        sta nes_band_new_x
        lda nes_band_now
        jmp scroll
follows:
        lda nes_scroll
        sta nes_band_new_x
        lda nes_page
        bit nes_page
scroll: and #NES_BAND_PAGE
        ora nes_ctrl
        sta NES_PPUCTRL
        lda nes_band_new_x
        eor nes_band_old_x
        and #%11111000
        eor nes_band_old_x
        sta NES_PPUSCROLL
        sta NES_PPUSCROLL
        ldx nes_band_saved_x
        lda nes_band_new_x
        sta nes_band_old_x
      .repeat 4
        nop
      .endrepeat
        sta NES_PPUSCROLL
        sta NES_PPUSCROLL
    .ifdef ::NES_WITH_SCANLINE_HOOK
        bit nes_band_now
        bmi call
    .endif
        pla
        rti

same:   ldx nes_band_saved_x
    .ifdef ::NES_WITH_SCANLINE_HOOK
        ; Bring the hook's first instructions into the horizontal blank.
        nop
        lda #$FF
:       lsr
        bne :-
call:   nes_push_indexes
        jsr nes_scanline_hook
        nes_pull_indexes
    .endif
        pla
        rti
.endproc

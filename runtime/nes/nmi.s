; The interrupt handlers. Each part is assembled only if the program has the module that it serves.

.include "nespc.inc"
.export nes_nmi, nes_irq

.macro nes_push_indexes
        txa
        pha
        tya
        pha
.endmacro

.macro nes_pull_indexes
        pla
        tay
        pla
        tax
.endmacro

; Calls an upload routine if its flag is set.
.macro nes_upload flag, routine
        lda flag
        beq :+
        jsr routine
    .if !SCROLLS_EVERY_FRAME
        jsr nes_write_scroll
    .endif
:
.endmacro

.macro nes_copy_sprites
    .ifdef ::NES_WITH_SPRITE_ZERO
        lsr nes_sprite_zero_staged
        bcc :+
      .repeat 4, I
        lda nes_sprite_zero+I
        sta nes_oam+I
      .endrepeat
:
    .endif
    .ifdef ::NES_WITH_OAM
        lda #>nes_oam
        sta NES_OAMDMA
    .endif
.endmacro

.macro nes_adopt_scroll
    .ifdef ::NES_WITH_SCROLL
      .ifndef ::NES_WITH_UPLOADS
        lda nes_hold
        bne :+
      .endif
        lda nes_next_scroll_whole
        beq :+
        lda nes_next_scroll
        sta nes_scroll
        lda nes_next_scroll+1
        sta nes_scroll+1
      .ifdef ::NES_WITH_UPLOADS
        lda nes_next_page
        sta nes_page
      .endif
:
    .endif
.endmacro

.segment "CODE"
.proc nes_nmi
        CALLS_LAST = .defined(::NES_WITH_NMI_HOOK) || .defined(::NES_WITH_SOUND)
        HOOKED = .defined(::NES_WITH_VBLANK_HOOK) || .defined(::NES_WITH_UPLOADS) || CALLS_LAST
        SCROLLS_EVERY_FRAME = .defined(::NES_WITH_SCROLL) || .defined(::NES_HARDWARE_ACCESS)

  .ifdef ::NES_WITH_FRAME
        pha
        inc nes_frame
    .if HOOKED
        .pushseg
        .zeropage
inside: .res 1
        .popseg
        ; A hook that outlasts a frame must not be entered again.
        lda inside
        bne leave
        inc inside
        nes_push_indexes
    .endif

   .ifdef ::NES_WITH_UPLOADS
        jsr nes_vblank
   .else
        lda nes_hold
        bne held
        nes_copy_sprites
    .ifdef ::NES_WITH_PALETTE
        nes_upload nes_palette_changed, nes_upload_palette
    .endif
    .ifdef ::NES_WITH_QUEUE
        nes_upload nes_queue_length, nes_upload_queue
    .endif
    .ifdef ::NES_WITH_SCREEN
        ; A new screen stays dark until its frame is finished.
        lda nes_running
        sta NES_PPUMASK
    .endif
held:
    .ifdef ::NES_WITH_QUEUE
        nes_upload nes_queue_blocked, nes_upload_queue
    .endif

    .ifdef ::NES_WITH_VBLANK_HOOK
        jsr nes_vblank_hook
    .endif
        nes_adopt_scroll
    .if SCROLLS_EVERY_FRAME
        jsr nes_write_scroll
    .endif
    .ifdef ::NES_HARDWARE_ACCESS
        lda nes_running
        sta NES_PPUMASK
    .endif
        ; The build summary counts the cycles up to here.
        ::nes_vblank_done := *
   .endif
    .ifdef ::NES_WITH_SOUND
      .ifdef ::NES_WITH_SPRITE_SPLIT
        lsr nes_sound_done
        bcs sounded
      .endif
        jsr nes_update_sound
sounded:
    .endif
    .ifdef ::NES_WITH_NMI_HOOK
        jsr nes_nmi_hook
    .endif

    .if HOOKED
        nes_pull_indexes
        dec inside
    .endif
leave:  pla
  .endif
        rti
.endproc

.ifdef NES_WITH_BANDS
nes_irq := nes_band_irq
.elseif .defined(NES_WITH_IRQ_HOOK)
.proc nes_irq
        pha
        nes_push_indexes
        jsr nes_irq_hook
        nes_pull_indexes
        pla
        rti
.endproc
.else
; The NMI handler's rti.
nes_irq := * - 1
.endif

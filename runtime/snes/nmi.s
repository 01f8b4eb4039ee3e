; The interrupt handlers. Each part is assembled only if the program has the module that it serves.

.include "nespc.inc"
.export snes_nmi, snes_irq, snes_read_line

SNES_FIRST_BLANK_LINE = 225
; After this line, the sprites and the colours might not get through.
SNES_LAST_START_LINE = 250

; An interrupt comes in any width and with any data bank, and starts in the slow bank 0.
.macro snes_enter
        jml SNES_FAST | :+
:       snes_wide
        pha
        phx
        phy
        phb
        phd
        lda #$0000
        tcd
        phk
        plb
        snes_narrow
.endmacro

.macro snes_leave
        snes_wide
        pld
        plb
        ply
        plx
        pla
        rti
        .a8
        .i8
.endmacro

.macro snes_copy_frame
        rep #$20
        .a16
    .ifdef ::SNES_WITH_OAM
        stz SNES_OAMADD
        snes_copy SNES_OAMDATA, 0, snes_oam, 128*4 + 32
    .endif
    .ifdef ::SNES_WITH_PALETTE
        ldx snes_palette_changed
        beq :+
        ldx #0
        stx snes_palette_changed
        stx SNES_CGADD
        snes_copy SNES_CGDATA, 0, snes_palette, 256*2
:
    .endif
        snes_narrow
.endmacro

.macro snes_adopt_scroll
        lda snes_scroll_changing
        bne :+
        rep #$20
        .a16
      .repeat 4, I
        lda snes_next_scroll + 2*I
        sta snes_scroll + 2*I
      .endrepeat
        snes_narrow
:
.endmacro

.macro snes_write_scroll
      .repeat 2, LAYER
        lda snes_scroll + 4*LAYER
        sta SNES_BG1HOFS + 2*LAYER
        lda snes_scroll + 4*LAYER + 1
        sta SNES_BG1HOFS + 2*LAYER
        ; The PPU never draws its own line 0.
        lda snes_scroll + 4*LAYER + 2
        clc
        adc #SNES_TOP_LINE - 1
        sta SNES_BG1VOFS + 2*LAYER
        stz SNES_BG1VOFS + 2*LAYER
      .endrepeat
        lda snes_layers
        ora #%00001 | .defined(::SNES_WITH_OAM) << 4
        sta SNES_TM
.endmacro

.segment "CODE"
.proc snes_nmi
        .pushseg
        .zeropage
inside: .res 1
        .popseg

        snes_enter
        bit SNES_RDNMI
        inc snes_frame
        bne :+
        inc snes_frame+1
        ; A hook that outlasts a frame must not be entered again.
:       lda inside
        bne leave
        inc inside
        ; A long DMA of the program's can hold the NMI up.
        jsr snes_read_line
        cmp #SNES_LAST_START_LINE - SNES_FIRST_BLANK_LINE + 1
        bcs late
        jsr vblank
late:
        ; A test hands over each update's buttons itself, since a core may take them a picture late.
    .if .defined(::SNES_WITH_PADS) && (!.defined(::SNES_WITH_GATE))
reading:
        lda SNES_HVBJOY
        lsr
        bcs reading
        ldx #3
pad:    lda SNES_JOY1,x
        sta snes_pads_latest,x
        dex
        bpl pad
    .endif
    .ifdef ::SNES_WITH_NMI_HOOK
        jsr snes_nmi_hook
    .endif
        dec inside
leave:  snes_leave

vblank: lda snes_hold
        bne held
        inc snes_finished
        snes_copy_frame
        ; A new picture stays dark until its frame is finished.
        lda snes_dimming
        eor #$0F
        ldx snes_dark
        beq :+
        lda #SNES_FORCED_BLANK
:       sta SNES_INIDISP
    .ifdef ::SNES_WITH_BANDS
        jsr snes_adopt_steps
    .endif
held:
    .ifdef ::SNES_WITH_VBLANK_HOOK
      .ifdef ::SNES_WITH_UPLOADS
        ; If the hook has left no time for an upload, it gives way once.
        lsr snes_upload_starved
        bcs hooked
      .endif
        jsr snes_vblank_hook
hooked:
    .endif
    .ifdef ::SNES_WITH_SCROLL
        lda snes_hold
        bne scroll
        snes_adopt_scroll
scroll: snes_write_scroll
    .endif
    .ifdef ::SNES_WITH_FADE
        jsr snes_write_whitening
    .endif
        ; The uploads come last, and take the time that is left.
    .ifdef ::SNES_WITH_UPLOADS
        jsr snes_send_uploads
    .endif
        rts
.endproc

; Returns in A the lines since the vblank began: 37 or more, if it has ended on NTSC.
.proc snes_read_line
        lda SNES_SLHV
        lda SNES_STAT78
        lda SNES_OPVCT
        tax
        lda SNES_OPVCT
        lsr
        txa
        bcs high
        cmp #SNES_FIRST_BLANK_LINE
        bcs high
        lda #$FF
        rts
high:   sbc #SNES_FIRST_BLANK_LINE
        rts
.endproc

.ifdef SNES_WITH_IRQ_HOOK
.proc snes_irq
        snes_enter
        bit SNES_TIMEUP
        jsr snes_irq_hook
        snes_leave
.endproc
.else
snes_irq:
.endif
snes_no_interrupt:
        rti

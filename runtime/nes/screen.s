; Fills nametable 0 from a packed screen: its 1024 bytes, as a series of these steps.
;   %00nnnnnn, then n+1 bytes      those bytes
;   %01nnnnnn, then a distance     n+1 bytes, each the same as the one that far back; at most 64
;   %1ddnnnnn                      the same, with the distance 1, 2, 32 or 64

.include "nespc.inc"
.export nes_unpack_screen, nes_resume_picture

NES_SCREEN_WINDOW = 64

.zeropage
nes_screen_source:      .res 2
nes_screen_left:        .res 1  ; bytes that the step has yet to write
nes_screen_page:        .res 1  ; of the nametable
nes_screen_from:        .res 1  ; a place in the window, or $FF while bytes come from the source
.ifdef NES_WITH_TILES
nes_screen_copy:        .res 2
.endif

.bss
nes_screen_window:      .res NES_SCREEN_WINDOW

; A, X: the packed screen, low byte first. Leaves the picture and the NMI off, until nes_resume_picture.
.segment "CODE"
.proc nes_unpack_screen
        sta nes_screen_source
        stx nes_screen_source+1
  .ifdef ::NES_WITH_UPLOADS
        jsr nes_hide_picture
        ldx #0
  .else
        lda #.defined(::NES_TWO_TABLES) << 3
        sta NES_PPUCTRL
        ldx #0
        lda nes_running
        beq dark
        ; Rendering stops in a vblank, so that no picture is cut short.
        bit NES_PPUSTATUS
:       bit NES_PPUSTATUS
        bpl :-
        stx NES_PPUMASK
dark:
    .ifdef ::NES_WITH_QUEUE
        ; The waiting writes were meant for the old screen.
        stx nes_queue_length
    .endif
  .endif
        lda #$20
        sta NES_PPUADDR
        stx NES_PPUADDR
        stx nes_screen_page

        ; X is the low byte of the place in the nametable.
step:   jsr fetch
        tay
        bmi near
        and #$3F
        sta nes_screen_left
        cpy #$40
        lda #$FF
        bcc start
        jsr fetch
        bne back                ; always
near:   and #$1F
        sta nes_screen_left
        tya
        asl
        asl
        rol
        rol
        and #3
        tay
        lda distances,y
back:   sta nes_screen_from
        txa
        sec
        sbc nes_screen_from
        and #NES_SCREEN_WINDOW-1
start:  sta nes_screen_from

next:   ldy nes_screen_from
        bpl again
        jsr fetch
        jmp write
again:  iny
        tya
        and #NES_SCREEN_WINDOW-1
        sta nes_screen_from
        lda nes_screen_window-1,y
write:  sta NES_PPUDATA
        pha
        txa
        and #NES_SCREEN_WINDOW-1
        tay
        pla
        sta nes_screen_window,y
    .ifdef ::NES_WITH_TILES
        ; Only the tiles have a copy, not the attributes.
        pha
        cpx #<(32*30)
        lda nes_screen_page
        sbc #>(32*30)
        bcs :+
        txa
        adc #<nes_tiles
        sta nes_screen_copy
        lda nes_screen_page
        adc #>nes_tiles
        sta nes_screen_copy+1
        ldy #0
        pla
        sta (nes_screen_copy),y
        pha
:       pla
    .endif
        inx
        bne :+
        inc nes_screen_page
:       dec nes_screen_left
        bpl next
        lda nes_screen_page
        cmp #4
        beq :+
        jmp step
:
    .ifdef ::NES_WITH_ATTRIBUTES
        nes_note_attributes nes_screen_window
    .endif
        rts

; The source's next byte, with its flags.
fetch:  ldy #0
        lda (nes_screen_source),y
        inc nes_screen_source
        bne :+
        inc nes_screen_source+1
:       tay
        rts

distances:
        .byte 1, 2, 32, 64
.endproc

; Turns the NMI on again. It brings the picture back with the next finished frame.
.proc nes_resume_picture
    .ifdef ::NES_WITH_UPLOADS
        jmp nes_show_picture
    .else
        lda nes_running
        beq done
        ; In a vblank that has begun, the NMI would come at once and run out of time.
        bit NES_PPUSTATUS
        jmp nes_write_scroll
done:   rts
    .endif
.endproc

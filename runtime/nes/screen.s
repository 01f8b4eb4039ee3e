; Fills nametable 0 from a packed screen: its 1024 bytes, as a series of these steps.
;   %00nnnnnn, then n+1 bytes      those bytes
;   %01nnnnnn, then a distance     n+1 bytes, each the same as the one that far back; at most 64
;   %1ddnnnnn                      the same, with the distance 1, 2, 32 or 64
; The program hands them over a byte at a time, so that they may lie in any bank.

.include "nespc.inc"
.export nes_start_screen, nes_unpack_byte, nes_resume_picture

NES_SCREEN_WINDOW = 64

.zeropage
nes_screen_place:       .res 1  ; the low byte of the place in the nametable
nes_screen_left:        .res 1  ; one less than the bytes that the step has yet to write
nes_screen_page:        .res 1  ; of the nametable
nes_screen_from:        .res 1  ; a place in the window; $FF if the next byte is written, $FE if it is a distance
.ifdef NES_WITH_TILES
nes_screen_copy:        .res 2
.endif

.ifdef NES_WITH_UPLOADS
; Nothing waits there while the picture is off.
nes_screen_window = nes_uploads
.else
.bss
nes_screen_window:      .res NES_SCREEN_WINDOW
.endif

; Leaves the picture and the NMI off, until nes_resume_picture.
.segment "CODE"
.proc nes_start_screen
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
        stx nes_screen_place
        dex
        stx nes_screen_left
        rts
.endproc

; A: the next byte of the packed screen. Returns in A 1 if it was the last.
.proc nes_unpack_byte
        ldx nes_screen_place
        bit nes_screen_left
        bmi step
        ldy nes_screen_from
        iny
        beq write
        bne back                ; always

step:   tay
        bmi near
        and #$3F
        sta nes_screen_left
        cpy #$40
        lda #0
        rol
        eor #$FF
        sta nes_screen_from
        lda #0
        rts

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
        tay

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
        bmi done
        ldy nes_screen_from
        bpl again
done:   stx nes_screen_place
        lda nes_screen_page
        lsr
        lsr
    .ifdef ::NES_WITH_ATTRIBUTES
        beq more
        nes_note_attributes nes_screen_window
        lda #1
    .endif
more:   rts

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

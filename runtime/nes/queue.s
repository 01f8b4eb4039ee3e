; Single bytes on their way to video memory.

.include "nespc.inc"
.export nes_queue_write, nes_upload_queue
.exportzp nes_queue_length, nes_queue_blocked, nes_queue_overflowed

.zeropage
nes_queue_length:       .res 1
nes_queue_blocked:      .res 1  ; a write is waiting for room, so the NMI empties the queue even under nes_hold
nes_queue_overflowed:   .res 1  ; only the four-place queue ever drops a write

.ifdef NES_WITH_UPLOADS
; The scheduler keeps all writes in one order.
nes_upload_queue := nes_upload_waiting
.segment "CODE"
.proc nes_queue_write
    .ifdef ::NES_WITH_ATTRIBUTES
        jsr nes_note_attribute
    .endif
        jmp nes_upload_byte
.endproc
.else

.ifdef NES_FOUR_PLACE_QUEUE
        NES_QUEUE_SIZE = 4
.else
        ; An NTSC vblank, less the handler itself, the sprites, the palette and a share for the hook.
        NES_QUEUE_CYCLES = 2273 - 300 - 520 - 520 - 400 * .defined(NES_WITH_VBLANK_HOOK)
        NES_QUEUE_SIZE = NES_QUEUE_CYCLES / (35 + 36 * .defined(NES_WITH_TILES))
.endif

.ifdef NES_WITH_TILES
.zeropage
nes_queue_page:         .res 2
.endif

.bss
nes_queue_low:          .res NES_QUEUE_SIZE
nes_queue_high:         .res NES_QUEUE_SIZE
nes_queue_value:        .res NES_QUEUE_SIZE

; A, X: the address, low byte first. Y: the value. Not for use in an interrupt.
.segment "CODE"
.proc nes_queue_write
        pha
        txa
        ldx nes_queue_length
        cpx #NES_QUEUE_SIZE
        bcs full
store:  sta nes_queue_high,x
        pla
        sta nes_queue_low,x
        tya
        sta nes_queue_value,x
        inc nes_queue_length

        ; If an NMI emptied the queue after the length was read, this write belongs at the front.
        lda nes_queue_length
        cmp #1
        bne done
        txa
        beq done
        sty nes_queue_value
        lda nes_queue_low,x
        sta nes_queue_low
        lda nes_queue_high,x
        sta nes_queue_high
done:   rts

    .ifdef ::NES_FOUR_PLACE_QUEUE
full:   pla
        lda #1
        sta nes_queue_overflowed
        rts
    .else
full:   ldx nes_running
        bne block
        pha
        jsr nes_upload_queue
        pla
        jmp store
block:  stx nes_queue_blocked
wait:   ldx nes_queue_blocked
        bne wait
        beq store
    .endif
.endproc

; Needs vblank, or rendering off. Keeps X and Y.
.proc nes_upload_queue
        txa
        pha
    .ifdef ::NES_WITH_TILES
        tya
        pha
        lda #<nes_tiles
        sta nes_queue_page
    .endif
        ldx #0
        cpx nes_queue_length
        beq done
next:   lda nes_queue_high,x
        sta NES_PPUADDR
        lda nes_queue_low,x
        sta NES_PPUADDR
    .ifdef ::NES_WITH_TILES
        ; Only $2000..$23BF has a copy.
        tay
        lda nes_queue_high,x
        eor #$20
        cpy #<(32*30)
        sbc #>(32*30)
        bcs :+
        lda nes_queue_high,x
        adc #<(>nes_tiles - $20)
        sta nes_queue_page+1
        lda nes_queue_value,x
        sta (nes_queue_page),y
:
    .endif
        lda nes_queue_value,x
        sta NES_PPUDATA
        inx
        cpx nes_queue_length
        bne next
done:   lda #0
        sta nes_queue_length
        sta nes_queue_blocked
    .ifdef ::NES_WITH_TILES
        pla
        tay
    .endif
        pla
        tax
        rts
.endproc
.endif

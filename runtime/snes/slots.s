; Slots: places in video memory in which pieces of art take turns. Each has at most one upload waiting.

.include "nespc.inc"
.export snes_stream, snes_slot_is_waiting, snes_slot_wanted

; The sprites have the first 64, and the tile sets the rest.
SNES_SLOTS = 96

.bss
snes_slot_wanted:       .res 2*SNES_SLOTS       ; the piece that was last asked for
snes_slot_held:         .res 2*SNES_SLOTS       ; while an upload waits, the piece that it will replace
snes_slot_place:        .res SNES_SLOTS         ; in the queue, of its last upload

; A: a slot. X, Y: a piece, low byte first. snes_upload gives its address and its sizes.
; A piece that the slot holds costs nothing, and any other takes the place in the queue of the one that waits.
.segment "CODE"
.proc snes_stream
        .pushseg
        .zeropage
slot:   .res 1
piece:  .res 2
        .popseg
        sta slot
        stx piece
        sty piece+1
        txa
        tyx
        jsr snes_open_piece
        ldx #2
source: lda snes_piece_cursor,x
        sta snes_upload+SnesUpload::source,x
        dex
        bpl source
        lda #SNES_ACROSS
        sta snes_upload+SnesUpload::step

        inc snes_upload_busy
        lda slot
        jsr snes_slot_is_waiting
        lsr
        lda slot
        bcs replace
        asl
        tay
        stz snes_upload_busy
        rep #$20
        .a16
        lda snes_slot_wanted,y
        sta snes_slot_held,y
        cmp piece
        beq done
        lda piece
        sta snes_slot_wanted,y
        snes_narrow
        jsr snes_queue_upload
        lda slot
        inc
        sta snes_queued_mark+1,x
        txa
        ldx slot
        sta snes_slot_place,x
        rts

replace:
        asl
        tay
        rep #$20
        .a16
        lda piece
        sta snes_slot_wanted,y
        cmp snes_slot_held,y
        bne :+
        stz snes_upload+SnesUpload::size
:       lda snes_upload_backlog
        sec
        sbc snes_queued_size,x
        clc
        adc snes_upload+SnesUpload::size
        sta snes_upload_backlog
        jsr snes_store_upload
        .a8
        stz snes_upload_busy
done:   snes_narrow
        rts
.endproc

; A: a slot. Returns 1 in A if an upload waits for it, and then that upload's place in X.
.proc snes_slot_is_waiting
        tay
        ldx snes_slot_place,y
        inc
        cmp snes_queued_mark+1,x
        bne no
        ; It waits if it lies nearer the tail than the head does.
        lda snes_upload_tail
        sec
        sbc snes_upload_head
        and #SNES_QUEUE_END - 1
        pha
        txa
        eor #$FF
        clc
        adc snes_upload_tail
        and #SNES_QUEUE_END - 1
        cmp 1,s
        pla
        bcs no
        lda #1
        rts
no:     lda #0
        rts
.endproc

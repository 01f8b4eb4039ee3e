; The queue of uploads to video memory. Each vblank sends them in order, each whole or not at all, until the next
; would pass the budget or outlast the vblank. While the picture is off they go at once.

.include "nespc.inc"
.export snes_queue_upload, snes_send_uploads, snes_flush_uploads, snes_await_uploads, snes_upload_budget
.exportzp snes_upload, snes_upload_head, snes_upload_tail, snes_upload_backlog, snes_upload_busy, snes_upload_blocked

; Places in the queue step by 2, and wrap here.
SNES_QUEUE_END = 128

.zeropage
snes_upload:            .tag SnesUpload ; the argument of snes_queue_upload
snes_upload_head:       .res 1          ; the place of the next to send
snes_upload_tail:       .res 1          ; the place of the next to come
snes_upload_backlog:    .res 2          ; the bytes that wait
snes_upload_busy:       .res 1          ; not 0 while the main program changes an upload, or sends them itself
snes_upload_blocked:    .res 1          ; not 0 while it waits for room, in which case a half-built frame is no hindrance
snes_upload_starved:    .res 1          ; 1 if a vblank had no time for the first upload
snes_bytes_left:        .res 2
snes_time_left:         .res 2          ; in the bytes that DMA could move

.bss
snes_upload_budget:     .res 2          ; bytes a vblank. No upload may be larger
snes_queued_source:     .res SNES_QUEUE_END
snes_queued_bank:       .res SNES_QUEUE_END     ; and step
snes_queued_address:    .res SNES_QUEUE_END
snes_queued_size:       .res SNES_QUEUE_END
snes_queued_below:      .res SNES_QUEUE_END
snes_queued_mark:       .res SNES_QUEUE_END     ; where the runs that wait begin, and the slot that it fills

; Adds snes_upload to the queue, first waiting for room. Returns its place in X.
.segment "CODE"
.proc snes_queue_upload
        ; The backlog must stay within a word.
        MOST_WAITING = $C000
again:  lda snes_upload_tail
        tax
        inc
        inc
        and #SNES_QUEUE_END - 1
        tay
        cpy snes_upload_head
        beq full
        lda snes_upload_backlog+1
        cmp #>MOST_WAITING
        bcc room
full:   jsr snes_await_uploads
        bra again

room:   jsr snes_store_upload
    .ifdef ::SNES_WITH_RUNS
        lda snes_run_start
        sta snes_queued_mark,x
    .endif
        stz snes_queued_mark+1,x
        inc snes_upload_busy
        rep #$21
        lda snes_upload_backlog
        adc snes_upload+SnesUpload::size
        sta snes_upload_backlog
        sep #$20
        sty snes_upload_tail
        stz snes_upload_busy

        lda snes_dark
        bne dark
        lda snes_running
        bne done
dark:   phx
        jsr snes_flush_uploads
        plx
done:   rts
.endproc

; Writes snes_upload to place X. Keeps X and Y.
.proc snes_store_upload
        rep #$20
        lda snes_upload+SnesUpload::source
        sta snes_queued_source,x
        lda snes_upload+SnesUpload::source+2
        sta snes_queued_bank,x
        lda snes_upload+SnesUpload::address
        sta snes_queued_address,x
        lda snes_upload+SnesUpload::size
        sta snes_queued_size,x
        lda snes_upload+SnesUpload::below
        sta snes_queued_below,x
        sep #$20
        rts
.endproc

; Lets the next NMI send some, even from a half-built frame.
.proc snes_await_uploads
        inc snes_upload_blocked
        lda snes_frame
wait:   cmp snes_frame
        beq wait
        stz snes_upload_blocked
        rts
.endproc

; Sends all. Needs the picture off.
.proc snes_flush_uploads
        inc snes_upload_busy
again:  rep #$20
        .a16
        lda #$FFFF
        jsr snes_send_within
        .a8
        cpx snes_upload_tail
        bne again
        stz snes_upload_busy
        rts
.endproc

; The NMI's part.
.proc snes_send_uploads
        ; NTSC has 37 lines, and the last may have begun.
        LINES = 36
        lda snes_upload_busy
        bne done
        lda snes_upload_blocked
        bne send
        lda snes_hold
        bne done
send:   lda snes_upload_head
        cmp snes_upload_tail
        beq done
        pha
        jsr in_time
        pla
        cmp snes_upload_head
        bne done
        lda #1
        sta snes_upload_starved
done:   rts

in_time:
        jsr snes_read_line
        eor #$FF
        sec
        adc #LINES
        bcc done
        ; DMA moves 165 bytes a line, and 160 is 5 times 32.
        sta snes_time_left
        asl
        asl
        adc snes_time_left
        rep #$20
        .a16
        and #$00FF
      .repeat 5
        asl
      .endrepeat
        sta snes_time_left
        lda snes_upload_budget
        bra snes_send_bytes
        .a8
.endproc

; Wide A: the most bytes, and the most time. Returns with a narrow A, and the head in X.
.proc snes_send_within
        CHANNEL = $10*SNES_QUEUE_CHANNEL
        ; What the instructions around an upload take, in the bytes that DMA could move.
        OVERHEAD = 112
        ROW_OF_TILES = 16*16
        .a16
        sta snes_time_left
        ::snes_send_bytes := *
        sta snes_bytes_left
        pha
        lda #(<SNES_VMDATA) << 8 | 1
        sta SNES_DMAP+CHANNEL
        ldx snes_upload_head
next:   cpx snes_upload_tail
        beq done
        lda snes_time_left
        sec
        sbc #OVERHEAD
        bcc done
        sbc snes_queued_size,x
        bcc done
        sta snes_time_left
        lda snes_bytes_left
        sbc snes_queued_size,x
        bcc done
        sta snes_bytes_left
        lda snes_queued_size,x
        beq sent
        sbc snes_queued_below,x
        sta SNES_DAS+CHANNEL
        lda snes_queued_source,x
        sta SNES_A1T+CHANNEL
        ldy snes_queued_bank,x
        sty SNES_A1B+CHANNEL
        ldy snes_queued_bank+1,x
        sty SNES_VMAIN
        lda snes_queued_address,x
        sta SNES_VMADD
        ldy #1 << SNES_QUEUE_CHANNEL
        sty SNES_MDMAEN
        lda snes_queued_below,x
        beq sent
        ; The source goes on from where it stopped. The first part ends as wide as this one is.
        sta SNES_DAS+CHANNEL
        lda snes_queued_size,x
        lsr
        sec
        sbc snes_queued_below,x
        clc
        adc snes_queued_address,x
        adc #ROW_OF_TILES
        sta SNES_VMADD
        sty SNES_MDMAEN
sent:   inx
        inx
        bpl next
        ldx #0
        bra next
        .assert SNES_QUEUE_END = 128, error

done:   stx snes_upload_head
        pla
        eor #$FFFF
        sec
        adc snes_bytes_left
        clc
        adc snes_upload_backlog
        sta snes_upload_backlog
        sep #$20
        .a8
        rts
.endproc

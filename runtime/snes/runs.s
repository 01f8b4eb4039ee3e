; Runs of map entries, which wait in a ring until the queue has sent them.

.include "nespc.inc"
.export snes_runs, snes_reserve_run, snes_send_run

.bss
snes_runs:      .res 256*2
snes_run_start: .res 1          ; of the run that is reserved, or else where the next may start
snes_run_size:  .res 1

; A: 1 to 64 entries. Returns in A the index of the first in snes_runs, first waiting for room.
.segment "CODE"
.proc snes_reserve_run
        sta snes_run_size
again:  ldx snes_upload_head
        cpx snes_upload_tail
        beq restart
        lda snes_run_start
        cmp snes_queued_mark,x
        bcc behind
        clc
        adc snes_run_size
        bcc done
        lda snes_run_size
        cmp snes_queued_mark,x
        bcs full
restart:
        stz snes_run_start
        bra done

behind: adc snes_run_size
        bcs full
        cmp snes_queued_mark,x
        bcc done
full:   jsr snes_await_uploads
        bra again

done:   lda snes_run_start
        rts
.endproc

; Queues the reserved run. A and X: the address, with bit 15 set to go down a column.
.proc snes_send_run
        sta snes_upload+SnesUpload::address
        txa
        asl
        lda #SNES_ACROSS
        adc #0
        sta snes_upload+SnesUpload::step
        txa
        and #$7F
        sta snes_upload+SnesUpload::address+1
        stz snes_upload+SnesUpload::source+2
        rep #$20
        .a16
        lda snes_run_start
        and #$00FF
        asl
        adc #snes_runs
        sta snes_upload+SnesUpload::source
        lda snes_run_size
        and #$00FF
        asl
        sta snes_upload+SnesUpload::size
        stz snes_upload+SnesUpload::below
        sep #$20
        .a8
        jsr snes_queue_upload
        lda snes_run_start
        clc
        adc snes_run_size
        sta snes_run_start
        rts
.endproc

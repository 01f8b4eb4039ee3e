; Starting and finishing frames, and what the main program and the NMI know of each other.

.include "nespc.inc"
.export snes_run, snes_wait_frame, snes_keep_pace, snes_hide_picture, snes_show_picture
.exportzp snes_frame, snes_hold, snes_running, snes_dark, snes_dimming

.zeropage
snes_frame:     .res 2          ; counts NMIs
snes_finished:  .res 1          ; counts those that showed a finished frame
snes_hold:      .res 1          ; not 0 while a frame is half built: the NMI then leaves the picture as it is
snes_running:   .res 1          ; 0 until snes_run
snes_dark:      .res 1          ; the calls of snes_hide_picture that snes_show_picture has yet to undo
snes_dimming:   .res 1          ; 0 for full brightness to 15 for black

; Waits for a vblank and returns in it. The first NMI comes a frame later, and turns the picture on.
.segment "CODE"
.proc snes_run
        NMI_AND_PADS = %10000001
        jsr snes_await_vblank
        lda #NMI_AND_PADS
        sta snes_running
        sta SNES_NMITIMEN
        rts
.endproc

.proc snes_await_vblank
        bit SNES_RDNMI
wait:   bit SNES_RDNMI
        bpl wait
        ; The flag cannot be cleared in the moment that it rises.
        bit SNES_RDNMI
        rts
.endproc

; Lets the next NMI show what has been drawn, and waits for it. Before snes_run, waits for a vblank.
.proc snes_wait_frame
        lda snes_running
        beq snes_await_vblank
        ldx snes_hold
        lda snes_finished
        stz snes_hold
wait:   cmp snes_finished
        beq wait
        jsr snes_keep_pace
        stx snes_hold
        rts
.endproc

; Waits while a whole budget of uploads does, so that the game does not run ahead of its pictures. Keeps X.
.proc snes_keep_pace
    .ifdef ::SNES_WITH_UPLOADS
again:  ldy snes_frame
        rep #$20
        lda snes_upload_backlog
        cmp snes_upload_budget
        sep #$20
        bcc done
wait:   cpy snes_frame
        beq wait
        bra again
    .endif
done:   rts
.endproc

; Turns the picture off at once, so that uploads need no vblank. Calls may nest.
.proc snes_hide_picture
        inc snes_dark
        lda #SNES_FORCED_BLANK
        sta SNES_INIDISP
    .ifdef ::SNES_WITH_BANDS
        ; HDMA goes on in a forced blank, and the first consoles can crash when a DMA ends as it starts.
        stz SNES_HDMAEN
    .endif
    .ifdef ::SNES_WITH_UPLOADS
        jmp snes_flush_uploads
    .else
        rts
    .endif
.endproc

; The picture comes back with the next finished frame.
.proc snes_show_picture
        lda snes_dark
        beq shown
        dec snes_dark
shown:  rts
.endproc

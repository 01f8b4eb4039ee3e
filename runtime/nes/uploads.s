; Runs of bytes on their way to video memory, in the order of their calls. The main program adds at the tail, and
; the NMI takes from the head as many as its budget allows. While the picture is off they are written at once.

.include "nespc.inc"
.export nes_uploads, nes_reserve_upload, nes_send_upload, nes_add_upload, nes_upload_byte
.export nes_upload_waiting, nes_flush_uploads
.exportzp nes_upload_count, nes_upload_head, nes_upload_tail, nes_upload_budget, nes_upload_blocked

NES_UPLOAD_BYTES = 128

; What comes before a run's bytes. Costs and budgets count eight cycles as one.
NES_UPLOAD_COST   = 0
NES_UPLOAD_LOW    = 1
NES_UPLOAD_HIGH   = 2           ; with bit 7 set for a run that goes down
NES_UPLOAD_COUNT  = 3           ; up to 32, or 0 for the strip
NES_UPLOAD_HEADER = 4

.zeropage
nes_upload_head:        .res 1
nes_upload_tail:        .res 1
nes_upload_count:       .res 1  ; of the run that is reserved
nes_upload_budget:      .res 1
nes_upload_blocked:     .res 1  ; the main program is waiting, so the NMI uploads even under nes_hold

.bss
nes_uploads:            .res NES_UPLOAD_BYTES

; A: a number of bytes. Returns their place in nes_uploads, waiting for room if need be. Keeps X and Y.
.segment "CODE"
.proc nes_reserve_upload
        sta nes_upload_count
        lda nes_upload_head
        cmp nes_upload_tail
        bcs empty
        lda nes_upload_tail
        adc nes_upload_count
        cmp #NES_UPLOAD_BYTES - NES_UPLOAD_HEADER + 1
        bcc fits
        jsr nes_flush_uploads
        ; The tail goes first, so that the NMI never finds the head before it.
empty:  lda #0
        sta nes_upload_tail
        sta nes_upload_head
        clc
fits:   lda nes_upload_tail
        adc #NES_UPLOAD_HEADER
        rts
.endproc

; A, X: an address, low byte first. Y: the value.
.proc nes_upload_byte
        pha
    .ifdef ::NES_WITH_TILES
        .pushseg
        .zeropage
copy:   .res 2
        .popseg
        ; Only $2000..$23BF has a copy.
        cmp #<(32*30)
        txa
        sbc #$20 + >(32*30)
        bcs :+
        pla
        pha
        adc #<nes_tiles
        sta copy
        txa
        adc #<(>nes_tiles - $20)
        sta copy+1
        tya
        ldy #0
        sta (copy),y
        tay
:
    .endif
        txa
        pha
        lda #1
        jsr nes_reserve_upload
        tax
        tya
        sta nes_uploads,x
        pla
        tax
        pla
        .assert * = nes_send_upload, error
.endproc

; A, X: where the reserved run goes, low byte first. Bit 7 of X sends it down a column.
.proc nes_send_upload
        ldy nes_upload_tail
        sta nes_uploads+NES_UPLOAD_LOW,y
        txa
        sta nes_uploads+NES_UPLOAD_HIGH,y
        ; A byte takes up to 17 cycles, and a run 80 more.
        lda nes_upload_count
        asl
        adc #(32 + 80) / 8 - 1
        .assert * = nes_add_upload, error
.endproc

; A: the cost of the reserved run.
.proc nes_add_upload
        ldy nes_upload_tail
        sta nes_uploads+NES_UPLOAD_COST,y
        lda nes_upload_count
        sta nes_uploads+NES_UPLOAD_COUNT,y
        clc
        adc nes_upload_tail
        adc #NES_UPLOAD_HEADER
        sta nes_upload_tail

        lda nes_dark
        bne now
        lda nes_running
        beq now
        rts
now:    lda #255
        sta nes_upload_budget
        .assert * = nes_upload_waiting, error
.endproc

; Spends nes_upload_budget. Needs vblank, or rendering off.
.proc nes_upload_waiting
        ldx nes_upload_head
next:   cpx nes_upload_tail
        bcs done
        ; The carry is clear, which rounds the cost up.
        lda nes_upload_budget
        sbc nes_uploads+NES_UPLOAD_COST,x
        bcc done
        sta nes_upload_budget
        ldy nes_uploads+NES_UPLOAD_COUNT,x
    .ifdef ::NES_WITH_STRIP
        beq strip
    .endif
        ; PPUCTRL first, since it overwrites two bits of the address.
        lda nes_uploads+NES_UPLOAD_HIGH,x
        asl
        lda nes_ctrl
        bcc :+
        ora #NES_CTRL_DOWN
:       sta NES_PPUCTRL
        lda nes_uploads+NES_UPLOAD_HIGH,x
        sta NES_PPUADDR
        lda nes_uploads+NES_UPLOAD_LOW,x
        sta NES_PPUADDR
byte:   lda nes_uploads+NES_UPLOAD_HEADER,x
        sta NES_PPUDATA
        inx
        dey
        bne byte
skip:   txa
        clc
        adc #NES_UPLOAD_HEADER
        tax
        bne next                ; always
done:   stx nes_upload_head
        lda nes_ctrl
        sta NES_PPUCTRL
        rts

    .ifdef ::NES_WITH_STRIP
strip:  stx nes_upload_head
        jsr nes_upload_strip
        ldx nes_upload_head
        jmp skip
    .endif
.endproc

; Waits until the NMI has taken everything. Keeps X and Y.
.proc nes_flush_uploads
        inc nes_upload_blocked
wait:   lda nes_upload_head
        cmp nes_upload_tail
        bcc wait
        dec nes_upload_blocked
        rts
.endproc

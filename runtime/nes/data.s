; Gives the variables in the segment DATA, which C and hand-written assembly use, their first values.

.include "nespc.inc"
.export nes_copy_data
.import __DATA_LOAD__, __DATA_RUN__, __DATA_SIZE__

; Borrows the bottom of the zero page, and leaves it at zero as reset did.
.segment "CODE"
.proc nes_copy_data
        from = $00
        to = $02
        lda #<__DATA_LOAD__
        sta from
        lda #>__DATA_LOAD__
        sta from+1
        lda #<__DATA_RUN__
        sta to
        lda #>__DATA_RUN__
        sta to+1
        ldy #0
        ldx #0
next:   cpy #<__DATA_SIZE__
        bne copy
        cpx #>__DATA_SIZE__
        beq done
copy:   lda (from),y
        sta (to),y
        iny
        bne next
        inc from+1
        inc to+1
        inx
        bne next
done:   lda #0
        sta from
        sta from+1
        sta to
        sta to+1
        rts
.endproc

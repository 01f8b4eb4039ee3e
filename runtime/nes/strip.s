; A row or a column of blocks of 2 by 2 tiles, with its attributes: what a scrolling map adds at an edge.
; It takes its turn among the other uploads, but has a buffer and unrolled code of its own.

.include "nespc.inc"
.export nes_strip, nes_strip_palettes, nes_row_fits, nes_send_row, nes_send_column, nes_upload_strip
.exportzp nes_strip_waiting

NES_STRIP_BLOCKS = 18
NES_ROW_COST     = 1320 / 8
NES_COLUMN_COST  = 1064 / 8

.zeropage
nes_strip_waiting:      .res 1  ; not 0 until the buffer may be filled again
nes_strip_attributes:   .res 1  ; the place in nes_attributes where the strip's row or column starts
nes_strip_address:      .res 2  ; with bit 15 set for a column
nes_strip_count:        .res 1  ; a column's blocks, or those of a row that lie in its first nametable
nes_strip_now:          .res 2  ; the address of the line that is being uploaded
nes_strip_mask:         .res 1

.bss
; The first and the second tile of each block along the strip's first line of tiles, then along its second.
nes_strip:              .res 4*NES_STRIP_BLOCKS
; Each block's palette, in all four places of a byte. A row's attribute bytes may reach a block past either end.
                        .res 1
nes_strip_palettes:     .res NES_STRIP_BLOCKS+1

; Sets nes_strip_address and nes_strip_attributes for the block in column A and row X.
; Returns in Y the place of its attribute byte.
.macro nes_aim_strip
        and #31
        tay
        asl
        and #31
        ora nes_block_rows_low,x
        sta nes_strip_address
        tya
        and #16
        lsr
        lsr
        ora nes_block_rows_high,x
        sta nes_strip_address+1
        lda nes_block_columns_attributes,y
        ora nes_block_rows_attributes,x
        tay
.endmacro

; Puts the bits of A that nes_strip_mask has into attribute byte Y.
.macro nes_merge_attribute
        eor nes_attributes,y
        and nes_strip_mask
        eor nes_attributes,y
        sta nes_attributes,y
.endmacro

.segment "RODATA"
nes_block_rows_low:
    .repeat 15, ROW
        .byte <(64*ROW)
    .endrepeat
nes_block_rows_high:
    .repeat 15, ROW
        .byte >($2000 + 64*ROW)
    .endrepeat
nes_block_rows_attributes:
    .repeat 15, ROW
        .byte ROW/2 * 8
    .endrepeat
nes_block_columns_attributes:
    .repeat 32, COLUMN
        .byte COLUMN/16 * 64 + COLUMN .mod 16 / 2
    .endrepeat

; Returns in A 1 if a row can go with the next finished frame.
.segment "CODE"
.proc nes_row_fits
        lda #NES_ROW_COST + 1
        jmp nes_uploads_fit
.endproc

; A: the first block's column, which wraps at 32. X: the row.
.proc nes_send_row
        sta nes_strip_count
        nes_aim_strip
        and #%00111000
        sta nes_strip_attributes
        txa
        lsr
        lda #$0F
        bcc :+
        lda #$F0
:       sta nes_strip_mask
        lda nes_strip_count
        and #15
        eor #15
        tax
        inx
        stx nes_strip_count
        ; X is 0 if the row starts in the middle of a byte. Then it also ends in the middle of one.
        and #1
        tax
pair:   lda nes_strip_palettes-1,x
        eor nes_strip_palettes,x
        and #$33
        eor nes_strip_palettes,x
        nes_merge_attribute
        iny
        tya
        and #7
        beq edge
next:   inx
        inx
        cpx #NES_STRIP_BLOCKS+1
        bcc pair
        lda #NES_ROW_COST
        bne nes_send_strip      ; always

edge:   dey
        tya
        eor #64+7
        tay
        jmp next
.endproc

; A: its cost.
.proc nes_send_strip
        tax
        lda #0
        jsr nes_reserve_upload
        inc nes_strip_waiting
        txa
        jsr nes_add_upload
        ; The scroll that follows must not be shown without its strip.
        lda nes_upload_tail
        cmp #NES_UPLOAD_HEADER * (NES_ROW_COST < NES_FRAME_BUDGET)
        bne crowded
done:   rts
crowded:
        lda #0
        jsr nes_uploads_fit
        bne done
        jmp nes_flush_uploads
.endproc

; A: the column, which wraps at 32. X: the first block's row. Y: the number of blocks.
.proc nes_send_column
        sty nes_strip_count
        pha
        nes_aim_strip
        and #%01000111
        sta nes_strip_attributes
        lda nes_strip_address+1
        ora #$80
        sta nes_strip_address+1
        pla
        lsr
        lda #$33
        bcc :+
        lda #$CC
:       sta nes_strip_mask

        ; A bar may own half of the first byte, and of the last.
        txa
        ldx #0
        lsr
        bcc test
        lda nes_strip_palettes
        eor nes_attributes,y
        and #$F0
        jsr half
        bcc step                ; always
pair:   lda nes_strip_palettes-1,x
        eor nes_strip_palettes,x
        and #$0F
        eor nes_strip_palettes,x
        nes_merge_attribute
step:   inx
        tya
        adc #8
        tay
test:   inx
        cpx nes_strip_count
        bcc pair
        bne done
        lda nes_strip_palettes-1,x
        eor nes_attributes,y
        and #$0F
        jsr half
done:   lda #NES_COLUMN_COST
        jmp nes_send_strip

half:   and nes_strip_mask
        eor nes_attributes,y
        sta nes_attributes,y
        clc
        rts
.endproc

.proc nes_upload_strip
        ldx #0
        stx nes_strip_waiting
        lda nes_ctrl
        bit nes_strip_address+1
        bpl row

        ora #NES_CTRL_DOWN
        sta NES_PPUCTRL
        txa
        jsr line
        ldx #2*NES_STRIP_BLOCKS
        lda #1
        jsr line
        ; Going down by 32 reaches every fourth attribute byte of a column.
        lda nes_strip_address+1
        ora #3
        tay
        ldx nes_strip_attributes
      .repeat 4, I
        sty NES_PPUADDR
        txa
        ora #$C0 + 8*I
        sta NES_PPUADDR
        lda nes_attributes + 8*I,x
        sta NES_PPUDATA
        lda nes_attributes + 8*I + 32,x
        sta NES_PPUDATA
      .endrepeat
        rts

row:    sta NES_PPUCTRL
        txa
        jsr line
        ldx #2*NES_STRIP_BLOCKS
        lda #32
        jsr line
        ldx nes_strip_attributes
      .repeat 2, PAGE
        lda #$23 + 4*PAGE
        sta NES_PPUADDR
        txa
        ora #$C0
        sta NES_PPUADDR
        .repeat 8, I
        lda nes_attributes + 64*PAGE + I,x
        sta NES_PPUDATA
        .endrepeat
      .endrepeat
        rts

; A: the line's distance from the strip's address. X: its place in the buffer.
line:   ldy nes_strip_address+1
        sty NES_PPUADDR
        sty nes_strip_now+1
        ora nes_strip_address
        sta NES_PPUADDR
        and #%11100000
        sta nes_strip_now
        ldy nes_strip_count
      .repeat ::NES_STRIP_BLOCKS, I
        .if I > 0
        dey
        bne :+
        jsr edge
:
        .endif
        lda nes_strip + I,x
        sta NES_PPUDATA
        lda nes_strip + NES_STRIP_BLOCKS + I,x
        sta NES_PPUDATA
      .endrepeat
        rts

; A row goes on in the other nametable, and a column ends.
edge:   lda nes_strip_now+1
        bmi leave
        eor #4
        sta nes_strip_now+1
        sta NES_PPUADDR
        lda nes_strip_now
        sta NES_PPUADDR
        ldy #16
        rts
leave:  pla
        pla
        rts
.endproc

; A row or a column of blocks of 2 by 2 tiles, with its attributes: what a scrolling map adds at an edge.
; It takes its turn among the other uploads, but has a buffer and unrolled code of its own. The buffer holds the
; blocks' numbers, and the NMI looks their tiles up in the program's tables.

.include "nespc.inc"
.export nes_strip, nes_row_fits, nes_send_row, nes_send_column, nes_upload_strip
.exportzp nes_strip_waiting

NES_STRIP_BLOCKS = 18
NES_ROW_COST     = 1320 / 8
; And 48 cycles for each block.
NES_COLUMN_COST  = 304 / 8
; The code that writes one block's share of a line of tiles.
NES_BLOCK_BYTES  = 15

.zeropage
nes_strip_waiting:      .res 1  ; not 0 until the buffer may be filled again
nes_strip_attributes:   .res 1  ; the place in nes_attributes where the strip's row or column starts
nes_strip_address:      .res 2  ; with bit 15 set for a column
nes_strip_count:        .res 1  ; a column's blocks, or those of a row that lie in its first nametable
nes_strip_end:          .res 1  ; those of a row that lie in its first two
nes_strip_first:        .res 2  ; the places in nes_strip_lines that write these two parts
nes_strip_second:       .res 2
nes_strip_mask:         .res 1
nes_strip_place:        .res 1  ; in nes_attributes

.bss
; A row's attribute bytes may reach a block past either end, which is out of sight.
                        .res 1
nes_strip:              .res NES_STRIP_BLOCKS+1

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

; The palettes of blocks X-1 and X, the first in these bits of A. Returns nes_strip_place in Y.
.macro nes_pair_palettes bits
        ldy nes_strip-1,x
        lda nes_block_attributes,y
        ldy nes_strip,x
        eor nes_block_attributes,y
        and #bits
        eor nes_block_attributes,y
        ldy nes_strip_place
.endmacro

; Points at the code for the last Y blocks of one of nes_strip_lines.
.macro nes_aim_line pointer, number
        lda nes_line_entries,y
        clc
        adc #<nes_strip_lines
        sta pointer
        lda #>(nes_strip_lines + 256*number)
        adc #0
        sta pointer+1
.endmacro

.segment "RODATA"
nes_line_entries = * - 1
    .repeat 16, I
        .byte (15 - I) * NES_BLOCK_BYTES
    .endrepeat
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
        sta nes_strip_place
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
        tay
        iny
        sty nes_strip_count
        nes_aim_line nes_strip_first, 0
        ; From a nametable's last column, the row crosses the other and comes back for one block.
        lda #NES_STRIP_BLOCKS
        cpy #2
        sbc #0
        sta nes_strip_end
        sbc nes_strip_count
        tay
        nes_aim_line nes_strip_second, 0

        ; X is 0 if the row starts in the middle of a byte. Then it also ends in the middle of one.
        lda nes_strip_count
        and #1
        eor #1
        tax
pair:   nes_pair_palettes $33
        nes_merge_attribute
        iny
        tya
        and #7
        beq edge
next:   sty nes_strip_place
        inx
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
        nes_aim_line nes_strip_first, 2
        pla
        pha
        nes_aim_strip
        sta nes_strip_place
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
        ldy nes_strip
        lda #$F0
        jsr half
        bcc step                ; always
pair:   nes_pair_palettes $0F
        nes_merge_attribute
step:   inx
        tya
        adc #8
        sta nes_strip_place
test:   inx
        cpx nes_strip_count
        bcc pair
        bne done
        ldy nes_strip-1,x
        lda #$0F
        jsr half
done:   lda nes_strip_count
        asl
        adc nes_strip_count
        asl
        adc #NES_COLUMN_COST
        jmp nes_send_strip

; Y: a block. A: its half of the byte.
half:   and nes_strip_mask
        sta nes_strip_end
        lda nes_block_attributes,y
        ldy nes_strip_place
        eor nes_attributes,y
        and nes_strip_end
        eor nes_attributes,y
        sta nes_attributes,y
        clc
        rts
.endproc

; Points the PPU so far from the strip's start, and writes that line's first part.
.macro nes_first_part distance
        lda nes_strip_address+1
        sta NES_PPUADDR
        lda nes_strip_address
    .if distance
        ora #distance
        inc nes_strip_first+1
    .endif
        sta NES_PPUADDR
        ldx nes_strip_count
        jsr first
.endmacro

; A: the high byte of a nametable's address. Points the PPU at the left end of one of a row's two lines.
.macro nes_left_end line
        sta NES_PPUADDR
        lda nes_strip_address
        and #%11000000
    .if line
        ora #32
    .endif
        sta NES_PPUADDR
.endmacro

.macro nes_write_pair one, other
        lda one,y
        sta NES_PPUDATA
        lda other,y
        sta NES_PPUDATA
.endmacro

.proc nes_upload_strip
        lda #0
        sta nes_strip_waiting
        lda nes_ctrl
        bit nes_strip_address+1
        bmi column
        jmp row

column: ora #NES_CTRL_DOWN
        sta NES_PPUCTRL
        nes_first_part 0
        nes_first_part 1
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
      .repeat 2, LINE
        nes_first_part 32*LINE
        lda nes_strip_address+1
        eor #4
        nes_left_end LINE
        .if LINE
        inc nes_strip_second+1
        .endif
        ldx nes_strip_end
        jsr second
      .endrepeat
        cpx #NES_STRIP_BLOCKS
        beq :+
        ldy nes_strip+NES_STRIP_BLOCKS-1
        lda nes_strip_address+1
        nes_left_end 0
        nes_write_pair nes_top_left_tiles, nes_top_right_tiles
        lda nes_strip_address+1
        nes_left_end 1
        nes_write_pair nes_bottom_left_tiles, nes_bottom_right_tiles
:       ldx nes_strip_attributes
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

first:  jmp (nes_strip_first)
second: jmp (nes_strip_second)
.endproc

; Two tiles of each of the 16 blocks before number X. Each line is a page after the last.
.macro nes_line one, other
      .repeat 16, I
        ldy nes_strip + I - 16,x
        nes_write_pair one, other
      .endrepeat
        rts
        .res 256 - (16*NES_BLOCK_BYTES + 1)
.endmacro

nes_strip_lines:
        nes_line nes_top_left_tiles, nes_top_right_tiles
        nes_line nes_bottom_left_tiles, nes_bottom_right_tiles
        nes_line nes_top_left_tiles, nes_bottom_left_tiles
        nes_line nes_top_right_tiles, nes_bottom_right_tiles

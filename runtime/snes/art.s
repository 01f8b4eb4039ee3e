; The art in the ROM's banks. It comes in pieces, which snes_pieces lists from number 1.

.include "nespc.inc"
.export snes_open_piece, snes_read_piece

.zeropage
snes_piece_cursor:      .res 3
snes_piece_goal:        .res 2

; A, X: a piece's number, low byte first. Points snes_piece_cursor at it.
.segment "CODE"
.proc snes_open_piece
        sta snes_piece_cursor
        stx snes_piece_cursor+1
        snes_wide
        lda snes_piece_cursor
        asl
        adc snes_piece_cursor
        tax
        lda f:snes_pieces-3,x
        sta snes_piece_cursor
        lda f:snes_pieces-2,x
        sta snes_piece_cursor+1
        snes_narrow
        rts
.endproc

; A, X: an address, low byte first. Copies there the piece's next Y words, from 1 to 128.
.proc snes_read_piece
        sta snes_piece_goal
        stx snes_piece_goal+1
        tya
        tax
        ldy #0
        rep #$20
        .a16
word:   lda [snes_piece_cursor],y
        sta (snes_piece_goal),y
        iny
        iny
        dex
        bne word
        dey
        tya
        sec
        adc snes_piece_cursor
        sta snes_piece_cursor
        snes_narrow
        rts
.endproc

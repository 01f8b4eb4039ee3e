; A whole NES program in assembly, with its own start-up, NMI and config. It leaves the trigonometry to Pascal.
.include "orbit.inc"

PPUCTRL   = $2000
PPUMASK   = $2001
PPUSTATUS = $2002
PPUADDR   = $2006
PPUDATA   = $2007
OAMDMA    = $4014
OAM       = $0200

.segment "HEADER"
        .byte "NES", $1A, 1, 1

.zeropage
frame:  .res 1

.code
.proc reset
        ldx #$FF
        txs
        inx
        stx PPUCTRL
        stx PPUMASK
        bit PPUSTATUS
        jsr wait_for_vblank

        ; Pascal expects its variables to start at zero.
clear:  lda #0
        sta $00,x
        sta $0300,x
        lda #$FF
        sta OAM,x
        inx
        bne clear
        jsr wait_for_vblank

        lda #$3F
        sta PPUADDR
        lda #$10
        sta PPUADDR
        lda #$0F
        sta PPUDATA
        lda #$30
        sta PPUDATA
        stx OAM+1
        stx OAM+2
        lda #%10000000
        sta PPUCTRL

loop:   lda #124
        ldx #116
        ldy #60
        jsr MoveMoon
        lda Moon+TPoint_Y
        sta OAM
        lda Moon+TPoint_X
        sta OAM+3
        lda frame
wait:   cmp frame
        beq wait
        bne loop
.endproc

.proc wait_for_vblank
        bit PPUSTATUS
        bpl wait_for_vblank
        rts
.endproc

.proc nmi
        pha
        lda #>OAM
        sta OAMDMA
        lda #%00010100
        sta PPUMASK
        inc frame
        pla
        rti
.endproc

.segment "VECTORS"
        .addr nmi, reset, 0

.segment "CHARS"
        .byte $3C, $7E, $FF, $FF, $FF, $FF, $7E, $3C

; Drives a cartridge with a mapper. Only the main program may call these, so no interrupt comes between two writes
; to the board with one of its own.

.include "nespc.inc"

NES_BOOT_SIZE = 122

; Writes A's value, a constant, to a latch. The ROM drives the bus too, so the address is one that holds that value.
.macro nes_latch value
        lda #value
        sta *-1
.endmacro

; MMC1 takes five bits from A, lowest first.
.macro nes_shift_into register
    .repeat 4
        sta register
        lsr a
    .endrepeat
        sta register
.endmacro

; Shows a bank at $8000, in five bytes of code that must lie above $C000. Keeps X and Y.
.macro nes_map_bank number
    .if .defined(::NES_MMC1)
        lda #number
        jsr nes_select_bank
    .elseif .defined(::NES_MMC3)
        lda #2*number
        jsr nes_select_bank
    .else
        nes_latch number
    .endif
.endmacro

; The one part of the ROM that every board shows at power-on, or that every bank has a copy of.
.segment "BOOT"
nes_boot:
.if .defined(NES_MMC1)
        .export nes_set_mirroring, nes_set_tile_bank
        NES_MMC1_CONTROL = $8000
        NES_MMC1_TILES   = $A000
        NES_MMC1_PROGRAM = $E000
        NES_MMC1_LAYOUT  = %01100   ; 8 KiB of tiles, and the last bank fixed

        ; A set top bit empties the shift register and fixes the last bank.
        lda #$80
        sta NES_MMC1_CONTROL
    .ifdef NES_SINGLE_MIRRORING
        lda #NES_MMC1_LAYOUT
        jsr nes_set_control
    .else
        lda #.defined(NES_VERTICAL_MIRRORING)
        jsr nes_set_mirroring
    .endif
        lda #0
        jsr nes_set_tile_bank
        nes_map_bank NES_HOME_BANK
        jmp nes_reset

; A is 1 for vertical, 0 for horizontal.
nes_set_mirroring:
        eor #NES_MMC1_LAYOUT | 3
nes_set_control:
        nes_shift_into NES_MMC1_CONTROL
        rts

nes_set_tile_bank:
        asl a
        nes_shift_into NES_MMC1_TILES
        rts

; The clear fifth bit keeps the cartridge's RAM on.
nes_select_bank:
        nes_shift_into NES_MMC1_PROGRAM
        rts

.elseif .defined(NES_MMC3)
        .export nes_set_mirroring, nes_set_tile_bank
        NES_MMC3_SELECT    = $8000
        NES_MMC3_DATA      = $8001
        NES_MMC3_MIRRORING = $A000
        NES_MMC3_RAM       = $A001
        NES_MMC3_IRQ_OFF   = $E000

        sta NES_MMC3_IRQ_OFF
        lda #$80
        sta NES_MMC3_RAM
        lda #.defined(NES_VERTICAL_MIRRORING)
        jsr nes_set_mirroring
        lda #0
        jsr nes_set_tile_bank
        nes_map_bank NES_HOME_BANK
        jmp nes_reset

; A is 1 for vertical, 0 for horizontal.
nes_set_mirroring:
        eor #1
        sta NES_MMC3_MIRRORING
        rts

; Registers 0 and 1 take 2 KiB each, and 2 to 5 take 1 KiB.
.proc nes_set_tile_bank
        asl a
        asl a
        asl a
        ldx #0
next:   stx NES_MMC3_SELECT
        sta NES_MMC3_DATA
        cpx #2
        bcs :+
        adc #1
:       clc
        adc #1
        inx
        cpx #6
        bne next
        rts
.endproc

; A is the first of two 8 KiB halves.
.proc nes_select_bank
        pha
        lda #6
        sta NES_MMC3_SELECT
        pla
        sta NES_MMC3_DATA
        ora #1
        pha
        lda #7
        sta NES_MMC3_SELECT
        pla
        sta NES_MMC3_DATA
        rts
.endproc

.elseif .defined(NES_CNROM)
        .export nes_set_tile_bank
        nes_latch 0
        jmp nes_reset

.proc nes_set_tile_bank
        and #3
        tax
        sta numbers,x
        rts
numbers: .byte 0, 1, 2, 3
.endproc

.else
        nes_map_bank NES_HOME_BANK
        jmp nes_reset
.endif

.ifdef NES_RAM_PAGES
; Needs the bottom of the zero page at zero, and leaves it so.
.proc nes_clear_cartridge_ram
        pointer = $00
        lda #0
        tay
        ldx #>$6000 + NES_RAM_PAGES - 1
page:   stx pointer+1
byte:   sta (pointer),y
        iny
        bne byte
        dex
        cpx #>$6000
        bcs page
        sta pointer+1
        rts
.endproc
.endif

.ifdef NES_TILE_PAGES
.proc nes_load_tiles
        nes_map_bank 0
        jsr nes_copy_tiles
        nes_map_bank NES_HOME_BANK
        rts
.endproc
.endif
        .res NES_BOOT_SIZE - (* - nes_boot), $FF

.ifdef NES_TILE_PAGES
; Borrows the bottom of the zero page, and leaves it at zero as reset did.
.segment "TILES"
.proc nes_copy_tiles
        from = $00
        lda #<nes_tile_data
        sta from
        lda #>nes_tile_data
        sta from+1
        ldy #0
        sty NES_PPUADDR
        sty NES_PPUADDR
        ldx #NES_TILE_PAGES
next:   lda (from),y
        sta NES_PPUDATA
        iny
        bne next
        inc from+1
        dex
        bne next
        stx from
        stx from+1
        rts
.endproc
.endif

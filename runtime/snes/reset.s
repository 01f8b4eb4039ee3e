; Power-on: sets every register, clears all memory, loads the tiles and jumps to nespc_main with the picture off.

.include "nespc.inc"
.export snes_reset

.segment "CODE"
.proc snes_reset
        sei
        clc
        xce
        jml SNES_FAST | fast
fast:   snes_wide
        cld
        ldx #$01FF
        txs
        lda #$0000
        tcd
        snes_narrow
        phk
        plb

        lda #SNES_FORCED_BLANK
        sta SNES_INIDISP
        ldx #SNES_HDMAEN - SNES_NMITIMEN
cpu:    stz SNES_NMITIMEN,x
        dex
        bpl cpu
        ; The PPU latches its counters only while bit 7 is set.
        stx SNES_WRIO
        lda #1
        sta SNES_MEMSEL

        ; Some registers take two bytes, and a second zero harms none.
        ldx #SNES_SETINI - SNES_INIDISP
ppu:    stz SNES_INIDISP,x
        stz SNES_INIDISP,x
        dex
        bne ppu
        lda #%11100000
        sta SNES_COLDATA
        lda #%00110000
        sta SNES_CGWSEL
        lda #1
        sta SNES_BGMODE
        lda #>SNES_BG1_MAP | 1
        sta SNES_BG1SC
        lda #>SNES_BG2_MAP | 1
        sta SNES_BG1SC+1
        ; Sprites of 8 and of 16 pixels.
        lda #SNES_SPRITE_TILES >> 13
        sta SNES_OBSEL
        lda #SNES_ACROSS
        sta SNES_VMAIN
        lda #SNES_TOP_LINE - 1
        sta SNES_BG1VOFS
        stz SNES_BG1VOFS
        ; Without snes_oam nothing hides the sprites, so they must not be shown.
        lda #%00001 | .defined(::SNES_WITH_OAM) << 4
        sta SNES_TM

        FROM_ONE_BYTE = %00001000
        stz SNES_WMADD+2
        rep #$20
        .a16
        stz SNES_WMADD
        snes_copy SNES_WMDATA, FROM_ONE_BYTE, zero, $10000
        ; The count has run down to 0, which stands for another 64 KiB.
        stx SNES_MDMAEN
        snes_copy SNES_VMDATA, FROM_ONE_BYTE | 1, zero, $10000
        snes_copy SNES_CGDATA, FROM_ONE_BYTE, zero, 256*2
    .ifdef ::snes_background_tiles_size
        lda #SNES_BACKGROUND_TILES
        sta SNES_VMADD
        snes_copy SNES_VMDATA, 1, ::snes_background_tiles, ::snes_background_tiles_size
    .endif
    .ifdef ::snes_sprite_tiles_size
        lda #SNES_SPRITE_TILES
        sta SNES_VMADD
        snes_copy SNES_VMDATA, 1, ::snes_sprite_tiles, ::snes_sprite_tiles_size
    .endif
    .ifdef ::SNES_WITH_UPLOADS
        lda #4096
        sta snes_upload_budget
    .endif
        snes_narrow

    .ifdef ::SNES_WITH_OAM
        IN_FRONT = $20
        ldx #0
hide:   lda #SNES_HIDDEN
        sta snes_oam+SNES_OAM_Y,x
        sta snes_oam+SNES_OAM_Y+256,x
        lda #IN_FRONT
        sta snes_oam+SNES_OAM_ATTRIBUTES,x
        sta snes_oam+SNES_OAM_ATTRIBUTES+256,x
        inx
        inx
        inx
        inx
        bne hide
    .endif
    .ifdef ::SNES_WITH_DATA
        jsr snes_copy_data
    .endif
    .ifdef ::SNES_WITH_C_STACK
        jsr snes_start_c_stack
    .endif
    .ifdef ::SNES_WITH_GATE
        jsr snes_pass_gate
    .endif
        jmp nespc_main

zero:   .byte 0
.endproc

; The processor's two sets of vectors. It leaves the second behind as it starts.
.segment "VECTORS"
        .addr 0, 0, snes_no_interrupt, snes_no_interrupt, snes_no_interrupt, snes_nmi, 0, snes_irq
        .addr 0, 0, snes_no_interrupt, 0, snes_no_interrupt, snes_no_interrupt, snes_reset, snes_no_interrupt

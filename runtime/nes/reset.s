; Power-on: clears RAM and video memory, hides the sprites and jumps to nespc_main.

.include "nespc.inc"
.export nes_reset

.segment "CODE"
.proc nes_reset
        ; Zero every page from $20 down. The first holds the PPU's registers, so the NMI and rendering go off at once.
        ; The rest are RAM and its mirrors, which take three frames: longer than the PPU needs to warm up.
        pointer = $00
        lda #0
        tay
        sta pointer
        ldx #>NES_PPUCTRL
page:   stx pointer+1
byte:   sta (pointer),y
        iny
        bne byte
        dex
        bpl page
        txs

        ; 16 KiB of zeros cover the nametables and the palette wherever they start. X ends on $FF, which hides a sprite.
        ldx #256 - $4000/256
video:  sta NES_PPUDATA
        stx NES_OAMDATA
        iny
        bne video
        inx
        bne video

    .ifdef ::NES_WITH_OAM
        lda #NES_HIDDEN
hide:   sta nes_oam+NES_OAM_Y,x
        inx
        inx
        inx
        inx
        bne hide
    .endif
    .ifdef ::NES_RAM_PAGES
        jsr nes_clear_cartridge_ram
    .endif
    .ifdef ::NES_TILE_PAGES
        jsr nes_load_tiles
    .endif
    .ifdef ::NES_WITH_IRQ_HOOK
        ; The APU's frame counter starts with its interrupt on.
        lda #$40
        sta $4017
    .endif
    .ifdef ::NES_WITH_UPLOADS
        jsr nes_start_video
    .endif
    .ifdef ::NES_WITH_SOUND
        jsr nes_start_sound
    .endif
    .ifdef ::NES_WITH_ENGINE
        jsr nes_start_engine
    .endif
    .ifdef ::NES_WITH_DATA
        jsr nes_copy_data
    .endif
    .ifdef ::NES_WITH_C_STACK
        jsr nes_start_c_stack
    .endif
        jmp nespc_main
.endproc

.segment "VECTORS"
.ifdef NES_HOME_BANK
        .addr nes_nmi, nes_boot, nes_irq
.else
        .addr nes_nmi, nes_reset, nes_irq
.endif

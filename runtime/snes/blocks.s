; Fills and copies for compiled code, which is their only caller. Each takes its target in work RAM in A, X and Y.

.include "nespc.inc"
.export snes_fill_block, snes_copy_block, snes_copy_block_downward, snes_block

; The first consoles can crash when a DMA ends as an HDMA starts, so a program with splits leaves this to the processor.
SNES_BLOCKS_BY_DMA = .not .defined(SNES_WITH_BANDS)
SNES_BLOCK_CHANNEL = 5
; A DMA holds the NMI up, and so takes a line and a half at a time.
SNES_BLOCK_STEP = 256
SNES_OPCODE_MVN = $54
SNES_OPCODE_MVP = $44

.struct SnesBlock
        count   .word
        source  .faraddr        ; or in its first byte, what to fill with
.endstruct

.segment "BSS"
snes_block:         .tag SnesBlock
snes_block_target:  .res 2
; mvn and mvp have their banks in the instruction, which is therefore made here, with an rts after it.
snes_block_mover:   .res 4

.segment "CODE"
.proc snes_fill_block
    .if ::SNES_BLOCKS_BY_DMA
        jsr snes_aim_block
        lda #^bytes
        sta snes_block+SnesBlock::source+2
        ldx snes_block+SnesBlock::source
        rep #$21
        .a16
        txa
        adc #.loword(bytes)
        sta snes_block+SnesBlock::source
        snes_narrow
        lda #%00001000          ; from one byte
        jmp snes_send_block

bytes:
      .repeat 256, I
        .byte I
      .endrepeat
    .else
        ; The first byte is stored, and each of the others is copied from the one before.
        jsr snes_aim_block
        sty snes_block+SnesBlock::source+2
        lda snes_block+SnesBlock::count
        ora snes_block+SnesBlock::count+1
        beq done
        lda snes_block+SnesBlock::source
        phy
        rep #$10
        .i16
        ldx snes_block_target
        plb
        sta a:0,x
        phk
        plb
        snes_wide
        stx snes_block+SnesBlock::source
        inc snes_block_target
        dec snes_block+SnesBlock::count
        snes_narrow
        jmp snes_move_block
done:   rts
    .endif
.endproc

.proc snes_copy_block
        jsr snes_aim_block
    .if ::SNES_BLOCKS_BY_DMA
        ; ROM has the banks from $80 up, and the upper half of bank 0. DMA cannot go from work RAM to work RAM.
        lda #0
        ldx snes_block+SnesBlock::source+2
        bne :+
        ldx snes_block+SnesBlock::source+1
:       bmi snes_send_block
    .endif
        jmp snes_move_block
.endproc

; The source and the target are given by their last bytes.
.proc snes_copy_block_downward
        jsr snes_aim_block
        lda #::SNES_OPCODE_MVP
        bra snes_run_mover
.endproc

.proc snes_aim_block
        sta snes_block_target
        stx snes_block_target+1
        sty snes_block_mover+1
        sta SNES_WMADD
        stx SNES_WMADD+1
        sty SNES_WMADD+2
        rts
.endproc

.proc snes_move_block
        lda #::SNES_OPCODE_MVN
        ; Falls through.
.endproc

; Takes the opcode in A.
.proc snes_run_mover
        sta snes_block_mover
        lda snes_block+SnesBlock::source+2
        sta snes_block_mover+2
        lda #$60
        sta snes_block_mover+3
        snes_wide
        lda snes_block+SnesBlock::count
        beq done
        dec a
        ldx snes_block+SnesBlock::source
        ldy snes_block_target
        phb
        jsr snes_block_mover
        plb
done:   snes_narrow
        rts
.endproc

.if SNES_BLOCKS_BY_DMA
; Takes the mode in A.
.proc snes_send_block
        CHANNEL = $10*::SNES_BLOCK_CHANNEL
        sta SNES_DMAP+CHANNEL
        lda #<SNES_WMDATA
        sta SNES_BBAD+CHANNEL
        lda snes_block+SnesBlock::source+2
        sta SNES_A1B+CHANNEL
        ldx #1 << ::SNES_BLOCK_CHANNEL
        rep #$20
        .a16
        lda snes_block+SnesBlock::source
        sta SNES_A1T+CHANNEL
        lda snes_block+SnesBlock::count
        beq done
next:   cmp #::SNES_BLOCK_STEP + 1
        bcc last
        sbc #::SNES_BLOCK_STEP
        pha
        lda #::SNES_BLOCK_STEP
        sta SNES_DAS+CHANNEL
        stx SNES_MDMAEN
        pla
        bra next
last:   sta SNES_DAS+CHANNEL
        stx SNES_MDMAEN
done:   snes_narrow
        rts
.endproc
.endif

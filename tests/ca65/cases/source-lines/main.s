; The debug directives that a compiler writes. Line 4 gives two stretches of code, with a macro in one.
.dbg file, "game.pas", 120, 1700000000
.macro add_one
    clc
    adc #1
.endmacro
.zeropage
score: .res 1
.code
.dbg sym, "Score", "00", static, "score"
.proc update
    .dbg func, "Update", "00", extern, "update"
    .dbg sym, "Step", "00", auto, -2
    .dbg sym, "Total", "00", register, "score", 1
    .dbg line, "game.pas", 4
    lda score
    add_one
    .dbg line, "game.pas", 5
    sta score
.data
    .word update
.code
    .dbg line, "game.pas", 4
    bne update
    .dbg line
    rts
.endproc

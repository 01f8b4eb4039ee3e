.feature dollar_is_pc, pc_assignment, c_comments, underline_in_numbers, at_in_identifiers, dollar_in_identifiers
a@b = 1_000
c$d = %1010_0101
.word $, a@b, c$d, $12_34, 0FFh /* a comment
   over two lines */ , 7
* = $1234
.word *
.reloc
.feature labels_without_colons
bare lda bare
.feature string_escapes
.byte "a\tb\n\r\x41\"\\\'"
.feature loose_char_term
lda #"x"
.feature missing_char_term
lda #'y
.feature loose_string_term
.byte 'several', 'z' + 1
.feature ubiquitous_idents
.macro nop
    .byte 1, 2
.endmacro
nop
.feature leading_dot_in_identifiers
.macro .literal value
    .byte value + 1
.endmacro
.literal 4
.feature bracket_as_indirect
lda [2], y
lda [2, x]
lda (1 + 2) * 3
jmp [bare]
.feature force_range
lda #-1
.byte -2, bare
.word -3
.feature addrsize
.byte .addrsize(bare), .addrsize(c$d)
.feature org_per_seg
.org $100
.data
.word *
.org $200
.byte 0
.code
.word *
.linecont +
.byte 1, \
      2
.localchar '?'
?here: bne ?here
.case -
Mixed = 5
.byte MIXED, mixed
.end
never read

; Every flag, with widths and precisions, on positive, zero and negative numbers.
.macro show format
    .byte .sprintf(.concat("[%", format, "]"), 0), .sprintf(.concat("[%", format, "]"), 27)
    .byte .sprintf(.concat("[%", format, "]"), -300)
.endmacro
.macro letters flags
    .repeat 6, i
        show .sprintf("%s%c", flags, .strat("diuoxX", i))
    .endrepeat
.endmacro
letters ""
letters "6"
letters "-6"
letters "06"
letters "-06"
letters "+"
letters " 5"
letters "+06"
letters "#"
letters "#8"
letters "#08"
letters ".0"
letters ".4"
letters "#.4"
letters "8.4"
letters "08.4"
letters "-8.4"
.byte .sprintf("%5s|%-5s|%.2s|%5.1s|%c|%3c|%-3c|%%", "ab", "cd", "efgh", "ij", 65, 66, 67)
.byte .string(::foo::bar), .string(1 + 2), .string(-5)

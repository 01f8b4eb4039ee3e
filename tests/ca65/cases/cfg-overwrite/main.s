; Segments that patch an earlier one, and the stray fill that ld65 2.19 adds after them.
.import __ROM_LAST__
.byte "0123456789"
.word __ROM_LAST__
.rodata
.byte "a"
.res 1
.data
.word *

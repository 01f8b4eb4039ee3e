.macpack apple2
scrcode "Hello", 'x', 3
.repeat 128, i
    scrcode i
.endrepeat

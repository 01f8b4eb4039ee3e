.macpack atari
scrcode "Hello", 'x', 3
.repeat 256, i
    scrcode i
.endrepeat

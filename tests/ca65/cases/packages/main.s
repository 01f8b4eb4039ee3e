.macpack generic
.macpack longbranch
.macpack cpu
.macpack cbm
.macpack module
start:
    add #1
    add $10, x
    sub ($10), y
    sub $1234
    bge start
    blt start
    bgt start
    ble start
    bnz start
    bze start
    jeq start
    jne ahead
    jmi $1234
    jpl start
    .res 95
.repeat 4
    jcs start
    jcc start
    jvs start
    jvc start
.endrepeat
ahead:
.word CPU_NONE, CPU_6502, CPU_6502X, CPU_65SC02, CPU_65C02, CPU_65816, CPU_SWEET16, CPU_HUC6280, CPU_4510, .cpu
scrcode "Hello", 'x', 3
.repeat 256, i
    scrcode i
.endrepeat
DYN_COPY = DYN_DRV
.byte DYN_COPY

; Everything that asks about the state of the assembly, under each of its spellings.
.fileopt author, "nobody"
.fopt 3, "remark"
.pagelength 40
.pagelen unlimited
.listbytes 8
.list -
.list +
.mac which_cpu
    .byte .cpu
    .ifp02
        .byte 1
    .endif
    .ifpsc02
        .byte 2
    .endif
    .ifpc02
        .byte 3
    .endif
    .ifp816
        .byte 4, .asize, .isize
    .endif
    .ifp4510
        .error "not this CPU"
        .fatal "nor this"
    .endif
    .byte .ismnem(stz), .ismnemonic(rmb0), .ismnem(swa), .ismnem(which_cpu)
    .exitmac
    .byte 9
.endmacro
which_cpu
.pushcpu
.psc02
which_cpu
.pc02
which_cpu
.p816
.a16
.i16
which_cpu
.a8
.i8
which_cpu
.setcpu "none"
which_cpu
.popcpu
.p02
.byte .definedmacro(which_cpu)
.delmac which_cpu
.byte .definedmacro(which_cpu)

.globalzp pointer
.zeropage
pointer: .res 2
.code
KNOWN = 3
.ifconst KNOWN + 1
    .byte 5
.endif
.ifnconst pointer
    .byte 6
.endif
.ifdef missing
    .byte 0
.elseif .def(KNOWN) .and .const(KNOWN)
    .byte 7
.endif
.ifref KNOWN
    .byte 8
.endif
.ifnref unused
    .byte 9, .ref(unused), .referenced(pointer)
.endif
.define SOON 1
.undef SOON
SOON = 2
.repeat 2
    .byte SOON .bitor 4 .shl 2, .lobyte(.bitnot 3), .hibyte($1234 .shr 1), .bankbyte($123456)
.endrep
.word .version
.byte .time >= 0
.null
.code
.out "printed"
.warning "only a warning"

; The part that the screen code packages share.

.macro scrcode first, a2, a3, a4, a5, a6, a7, a8, a9
    .ifnblank first
        .if .match({first}, "")
            .repeat .strlen(first), index
                __screen_code {.strat(first, index)}
            .endrepeat
        .else
            __screen_code {first}
        .endif
        scrcode {a2}, {a3}, {a4}, {a5}, {a6}, {a7}, {a8}, {a9}
    .endif
.endmacro

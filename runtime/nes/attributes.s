; A copy of the attribute bytes of both nametables, so that one cell of a byte can change.

.include "nespc.inc"
.export nes_attributes

.bss
nes_attributes: .res 2*64

.segment "CODE"
.ifdef NES_WITH_QUEUE
; A, X: an address in nametable 0, low byte first. Y: the value on its way there. Keeps all three.
.proc nes_note_attribute
        cpx #$23
        bne done
        cmp #$C0
        bcc done
        tax
        tya
        sta nes_attributes-$C0,x
        txa
        ldx #$23
done:   rts
.endproc
.endif

; Takes the attributes of a whole screen that has gone into nametable 0.
.macro nes_note_attributes source
        ldx #63
:       lda source,x
        sta nes_attributes,x
        dex
        bpl :-
.endmacro

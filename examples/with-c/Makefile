NESPC ?= nespc
TILES ?= ../lantern/tiles.chr

# none.lib holds the helper routines that cc65's code calls.
game.nes: main.pas sparks.s
	$(NESPC) main.pas sparks.s $(shell cl65 --print-target-path)/../lib/none.lib --chr $(TILES) -o $@

sparks.s: sparks.c main.h
	cc65 -t none -O sparks.c

main.h: main.pas
	$(NESPC) main.pas --emit=headers

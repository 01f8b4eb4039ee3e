NESPC ?= nespc

game.nes: game.cfg main.o orbit.o
	ld65 -C game.cfg main.o orbit.o -o $@

# orbit.inc comes with orbit.o.
main.o: main.s orbit.o
	ca65 main.s

orbit.o: orbit.pas
	$(NESPC) orbit.pas --emit=obj

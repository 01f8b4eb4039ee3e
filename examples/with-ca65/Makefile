NESPC ?= nespc

game.nes: main.pas ball.s
	$(NESPC) main.pas ball.s -o $@

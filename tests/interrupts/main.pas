{ The main program and the NMI both call Work, which the file work.inc declares. }
program Shared;

var
  Turn: byte absolute $6000;
  Answer: word absolute $6002;
  NmiTurn: byte absolute $6004;
  NmiAnswer: word absolute $6006;

{$include work.inc}

procedure Vblank;
begin
  NmiAnswer := Work(NmiTurn);
  inc(NmiTurn);
end;

begin
  nes.on_vblank(Vblank);
  nes.run;
  while true do
  begin
    Answer := Work(Turn);
    inc(Turn);
  end;
end.

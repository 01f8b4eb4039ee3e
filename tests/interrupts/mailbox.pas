{ The main program hands the NMI words through a queue and through a record that a flag guards. }
program Mailbox;

var
  Turn: byte absolute $6000;
  Answer: word absolute $6002;
  Queue: array[0..7] of word;
  Head, Tail: byte;
  Letter: record Amount: word; Times: byte; end;
  Posted: boolean;
  Total: word;

procedure Vblank;
begin
  while Tail <> Head do
  begin
    inc(Total, Queue[Tail]);
    Tail := (Tail + 1) and 7;
  end;
  if Posted then inc(Total, Letter.Amount * Letter.Times);
  Posted := false;
end;

procedure Send(Value: word);
begin
  while (Head + 1) and 7 = Tail do ;
  Queue[Head] := Value;
  Head := (Head + 1) and 7;
end;

var
  I: byte;

begin
  nes.on_vblank(Vblank);
  nes.run;
  while true do
  begin
    for I := 1 to 20 do Send(Turn * I);
    Letter.Amount := Turn + 1000;
    Letter.Times := Turn;
    Posted := true;
    repeat until not Posted;
    Answer := Total;
    inc(Turn);
  end;
end.

{ Checksum 0 }
program Random;
var
  Phase: byte absolute $6000;
  Seed: word absolute $6002;
  Checksum: word absolute $6004;
var
  RandA, RandB, SumA, SumB: byte;
procedure Mix(Value: byte);
begin
  SumA := byte(SumA + Value);
  SumB := byte(SumB + SumA);
end;
var G9: byte; zeropage;
type T12 = ^byte;
var G13: T12 = nil;
begin
  G13 := @G9;
  Mix(ord(G13 = nil));
  Checksum := SumB * 256 + SumA;
  Phase := 2;
  nes.run;
end.

{ Checksum 0 }
program Random;
{$include preamble.inc}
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

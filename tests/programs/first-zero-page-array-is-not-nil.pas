{ Checksum 0 }
program Random;
{$include preamble.inc}
type T2 = array[boolean] of boolean;
type T3 = array[2..6] of T2;
var G4: T3; zeropage;
type T11 = ^T3;
var G12: T11;
type T13 = ^T11;
var G14: T13;
begin
  G12 := @G4;
  G14 := @G12;
  Mix(ord(G12 = nil));
  Checksum := SumB * 256 + SumA;
  Phase := 2;
  nes.run;
end.

{ Checksum 0 }
program Random;
{$include preamble.inc}
type T1 = -7..9;
type T2 = set of 0..15;
type T5 = record X4: byte; end;
var G11: T2;
var G13: byte;
var G15: T2;
function F17(A18: byte; A19: byte; A20: T2): byte; recursive;
begin
  Result := 0;
  if A18 > 0 then A19 := F17(A18 - 1, 0, G11);
  A20 := ((G15 + A20) - [(A18)]);
end;
function F27(var A28: T1; A29: T5; var A30: byte): byte;
begin
  Result := 0;
  G15 := [7, 8, 9];
end;
begin
  G11 := [1, 11, 13];
  G13 := F17(1, 0, ([((0 and 15))] - [6, 7, 9]));
  Checksum := SumB * 256 + SumA;
  Phase := 2;
  nes.run;
end.

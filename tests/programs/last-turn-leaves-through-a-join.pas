{ Checksum 41120 }
program Random;
{$include preamble.inc}
type T1 = 0..31;
type T5 = record X3: shortint; X4: byte; end;
type T6 = array[0..1] of T5;
var G7: T6;
var G12: T1;
var G13: byte;
function F28(const A29: shortint; A30: shortint; const A31: shortint; const A32: byte; const A33: byte): byte;
begin
  Result := (-(A32));
  if odd(G12) then exit;
  inc(Result, (G7[0].X3 shr (1 and 7)));
end;
type T36 = function (const A16: shortint; A17: shortint; const A18: shortint; const A19: byte; const A20: byte): byte;
var G37: T36;
var
  I38: byte;
begin
  for I38 := 0 to 1 do
  begin
    G7[I38].X3 := shortint(Rand);
  end;
  G12 := T1(Rand and 31);
  G37 := @F28;
  for I38 := 1 to 125 do G13 := G37(0, 7, 0, I38, 0);
  Mix(byte(G13));
  Checksum := SumB * 256 + SumA;
  Phase := 2;
  nes.run;
end.

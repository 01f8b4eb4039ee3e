{ Checksum 0 }
program Random;
{$include preamble.inc}
type T2 = string[20];
type T3 = string[5];
var G12: T2;
var G13: byte;
type T16 = ^T2;
var G17: T16;
function F18(A19: T3): byte;
var
  I20: byte;
begin
  Result := ((0 - G13) div 179);
  for I20 := 7 downto 0 do
  begin
    Result := Result shr 2;
  end;
end;
begin
  G13 := byte(Rand);
  G17 := @G12;
  if (F18('cc') = 1) then
  begin
    G13 := F18(G17^ + G12);
  end
  else
  begin
  end;
  Checksum := SumB * 256 + SumA;
  Phase := 2;
  nes.run;
end.

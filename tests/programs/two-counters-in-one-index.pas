{ Checksum 513 }
program Regression;
{$include preamble.inc}
var
  Sum: word;
  I, J: byte;
  Cells: array[0..255] of byte;
begin
  for I := 0 to 255 do Cells[I] := I xor lo(Seed);
  I := 0;
  J := Seed and 3;
  while (I < 20) and (J < 15) do
  begin
    Sum := Sum + Cells[I * 2 + J * 3];
    inc(I);
    inc(J);
  end;
  Checksum := Sum;
  Phase := 2;
end.

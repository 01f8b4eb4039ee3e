function Work(N: byte): word;
var
  Wide: longword;
  Signed: smallint;
  Small: byte;
  Ratio: fixed;
begin
  Small := (N xor $5A) or 1;
  Signed := N * Small - 20000;
  Wide := word(Signed) * word(N * 259 + 7);
  Ratio := N / 7;
  Ratio := Ratio * Ratio / (Small / 16 + 1);
  Result := Wide div (Small * 3) + Wide mod 1000 + Signed div Small + Signed mod (N + 1) + N div Small
    + (Wide shr (N and 15)) + (Small shl (N and 7)) + round(Ratio);
end;

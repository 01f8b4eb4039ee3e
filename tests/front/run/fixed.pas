program FixedPoint;
{$include expect.inc}
const
  Third = 1 / 3;
  Speeds: array[0..1] of fixed = (1.5, -0.25);
var
  A, B, C: fixed;
  Far: longfixed;
  I, J: smallint;

function Raw(Value: longfixed): longint;
begin
  Result := trunc(Value * 256);
end;

function FloorDiv(N, D: longint): longint;
begin
  Result := N div D;
  if (N mod D <> 0) and ((N < 0) <> (D < 0)) then dec(Result);
end;

begin
  for I := -20 to 20 do
    for J := -20 to 20 do
    begin
      A := I * 37 / 256;
      B := J * 53 / 256;
      Expect(Raw(A * B), FloorDiv(I * 37 * J * 53, 256));
      Expect(Raw(A - B), I * 37 - J * 53);
      Expect(round(A), FloorDiv(I * 37 + 128, 256));
      Expect(trunc(A), I * 37 div 256);
      Expect(Raw(frac(A)), I * 37 mod 256);
      Expect(Raw(max(A, B)), max(I * 37, J * 53));
      Expect(Raw(abs(A)), abs(I * 37));
      if J <> 0 then
      begin
        Expect(Raw(A / B), FloorDiv(I * 37 * 256, J * 53));
        Expect(Raw(A / B * B), I * 37);
        Expect(Raw(min(A / B, 1)), min(FloorDiv(I * 37 * 256, J * 53), 256));
        Holds((A / B < 0) = (I * J < 0));
      end;
    end;
  C := Third * 3;
  Holds(C = 1);
  inc(C, Speeds[0]);
  Expect(Raw(C + Speeds[1]), 576);
  Far := 30000.5;
  Expect(round(Far), 30001);
  Expect(sizeof(Far), 3);
end.

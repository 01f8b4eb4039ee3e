{ What the test reads and writes, and the helpers of generated programs. }
var
  Phase: byte absolute $6000;
  Seed: word absolute $6002;
  Checksum: word absolute $6004;
  RandA, RandB, SumA, SumB: byte;
function Rand: byte;
begin
  RandA := byte(RandA * 5 + 59);
  RandB := byte((RandB xor (RandB shr 3)) + RandA);
  Result := RandB;
end;
procedure Mix(Value: byte);
begin
  SumA := byte(SumA + Value);
  SumB := byte(SumB + SumA);
end;

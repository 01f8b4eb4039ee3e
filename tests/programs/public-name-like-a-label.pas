{ Checksum 30 }
program Regression;
var
  Phase: byte absolute $6000;
  Seed: word absolute $6002;
  Checksum: word absolute $6004;
  Sum: word;
  L1: byte; public;
  I: byte;
begin
  L1 := 1;
  for I := 0 to lo(Seed) do Sum := Sum + L1;
  Checksum := Sum;
  Phase := 2;
end.

{ Checksum 30 }
program Regression;
{$include preamble.inc}
var
  Sum: word;
  L1: byte; public;
  I: byte;
begin
  L1 := 1;
  for I := 0 to lo(Seed) do Sum := Sum + L1;
  Checksum := Sum;
  Phase := 2;
end.

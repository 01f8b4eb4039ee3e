{ Checksum 15 }
program Regression;
{$include preamble.inc}
var
  Sum: word;
function Total(N: byte): byte; recursive;
var
  Kept: byte; volatile;
begin
  Kept := N;
  if N = 0 then exit(0);
  Result := Total(N - 1);
  inc(Result, Kept);
end;
begin
  Sum := Total(Seed and 7);
  Checksum := Sum;
  Phase := 2;
end.

{ Checksum 10 }
program Regression;
{$include preamble.inc}
var
  Sum: word;
  I: byte;
begin
  for I := 0 to 9 do
  begin
    Checksum := 0;
    Sum := I + 1;
  end;
  Checksum := Sum;
  Phase := 2;
end.

{ Checksum 1022 }
program Regression;
{$include preamble.inc}
var
  Sum: word;
  I: byte;
begin
  for I := 0 to 9 do
  begin
    Sum := Sum * 2;
    if I < 9 then Sum := Sum + 1;
  end;
  Checksum := Sum;
  Phase := 2;
end.

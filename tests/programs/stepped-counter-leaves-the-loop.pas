{ Checksum 10 }
program Regression;
var
  Phase: byte absolute $6000;
  Seed: word absolute $6002;
  Checksum: word absolute $6004;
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

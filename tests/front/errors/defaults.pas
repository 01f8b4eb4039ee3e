program Defaults;
var N: byte = 0; S: string[3] = '';
procedure Gap(A: byte = 1; B: byte); begin end; // 3066
procedure Shared(var A: byte = 1); begin end; // 3066
procedure Late(A: byte = N); begin end; // 3067
procedure Fine(A: byte; B: byte = 2); begin end;
var Call: procedure(A: byte; B: byte);
begin
  Fine; // 3016
  Call := @Fine;
  Call(1); // 3016
  setlength(N, 1); // 4004
  S := copy(N, 1, 1); // 4004
  str(N, S:2); // 2102
  N := default(N); // 4001
  Pos := 1; // 3007
end.

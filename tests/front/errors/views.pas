program Views;
const
  Word = 'abc';
  Past = Word[4]; // 4012
var
  Wide: longint;
  Letter: char;
procedure Sort(Items: array of byte); public; // 3006
begin
  Items[0] := 0;
end;
procedure Look(const Items: array of char);
begin
  byte(Items[0]) := 0; // 3006
end;
begin
  byte(Wide) := 1; // 3006
  byte(Wide + 1) := 1; // 3006
  Word[1] := Letter; // 3006
end.

program Syntax;
uses Missing; // 3070
label Again; // 2104
const
  Table: array[0..1] of byte = (1, , 2); // 2102
  Quote = 'open; // 1004
  Fine = 1;
type
  TThing = class Size: byte; end; // 2104
  TList = array of byte; // 2104
var
  A: byte // 2102
  B: ; // 2102
procedure Broken(N byte); // 2102
begin
end;
begin
  A := $; // 1002
  A := "a" + 1; // 1000
  A := 1 ? 2; // 1000
  A = 2; // 2102
  if A > then A := 300; // 2102 4003
  A := 0x1F; // 1000
  if A := 1 then; // 2102
  goto Again; // 2104
  write(A:3); // 2104
  A := 1 // 2102
  B := Table[0];
  Broken(1);
  while A > 0 begin A := true end; // 2102 4004
  A := ord('€'); // 1005
  {$else} // 1006
  {$include nowhere.inc} // 1007
end.

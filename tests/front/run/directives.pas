{$mode objfpc}{$define FAST}
program Directives;
{$I expect.inc}
(* Comments { nest } (* in kind *) *)
const
{$if defined(NES) and not defined(SLOW)}
  {$ifdef FAST} Speed = 1; {$else} Speed = 2; {$endif}
{$elseif defined(FAST)}
  Speed = ?;
{$endif}
var
  Größe, case, asm: byte; // New keywords stay usable as names.
begin
  GRÖßE := Speed;
  case := größe;
  asm := 2;
  case case of 1: Expect(asm, 2) else Holds(false) end
end.
Whatever follows the end is not read?

program Language;

uses Console;

type
  TLetters = set of char;

var
  Text, Other: string[100];
  Letters, Others: TLetters;
  Letter: char;
  Bytes: array[0..299] of byte;
  Copies: array[0..299] of byte;
  Points: array[0..99] of record Left, Top: byte end;

{$include clock.inc}

{ Makes both strings the same, of this length. }
procedure Spell(Count: byte); noinline;
var
  At: byte;
begin
  for At := 1 to Count do Text[At] := chr(A + At);
  Text[0] := chr(Count);
  Other := Text;
end;

{ Gives both sets the same members, so many from 0 up. }
procedure Gather(Count: byte); noinline;
begin
  Letters := [#0..chr(Count - A)];
  Others := Letters;
end;

procedure Keep; noinline;
begin
  A := ord(Text[B]) + ord(Other[B]) + Bytes[U] + Copies[U] + Points[B].Top + ord(chr(B) in Letters);
end;

begin
  Run;
end.

program Drawing;

{$define DRAWS}

uses Console, Screen, Split;

var
  Few: array[0..1] of byte;
  Many: array[0..29] of byte;
  Text: string[32];

{$include clock.inc}

procedure Spell(Count: byte); noinline;
begin
  fillchar(Text[1], Count, A + ord('a'));
  Text[0] := chr(Count);
  fillchar(Few, sizeof(Few), A);
  fillchar(Many, sizeof(Many), A);
end;

procedure Keep; noinline;
begin
  A := ord(Text[B]);
end;

begin
  Run;
end.

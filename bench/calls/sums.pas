program Sums;

uses Console, Maths, Numbers;

var
  Text: TNumberText;
  Digits: array[0..5] of byte;

{$include clock.inc}

procedure Keep; noinline;
begin
  A := ord(Text[B]) + Digits[B];
end;

begin
  Run;
end.

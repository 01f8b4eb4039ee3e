{ What the programs with sprites share. }

const
  MaxSprites = 32;

var
  { The first sprite, the last, and one for a result. }
  Root, S, T: TSprite; volatile;
  Kind: TAnimation; volatile;
  Left, Top: smallint; volatile;
  Width, Height: byte; volatile;

{$include clock.inc}

{ So many sprites of one hardware sprite each, moving apart from one another. }
procedure Crowd(Count: byte); noinline;
var
  Number: byte;
begin
  DisposeAllSprites;
  Kind := DotMain;
  for Number := 1 to Count do
  begin
    S := CreateSprite(Kind, 7 * Number + 8, 7 * Number + 8);
    SetVelocity(S, 0.25, -0.25);
    SetGroups(S, [0]);
    if Number = 1 then Root := S;
  end;
end;

{ So many sprites, each the child of the one before. }
procedure Chain(Count: byte); noinline;
var
  Number: byte;
begin
  Crowd(1);
  for Number := 2 to Count do S := CreateChild(S, Kind, 7, 5);
end;

procedure Keep; noinline;
begin
  X := smallint(Left + Top + Width + Height);
end;

program Scenes;

{$define DRAWS}

uses Console, Art, Screen, World, Sprites, Sound;

const
  Beep: array[0..0] of TTone = ((Frames: 30; Note: 9; Slide: -0.25; Volume: 15; Fade: 0.5));

var
  S: TSprite; volatile;
  Column, Row, Width, Height: byte; volatile;

{$include clock.inc}

{ So many sprites made of tiles, and no others, all drawn and standing still. }
procedure Stage(Count: byte); noinline;
var
  Number: byte;
begin
  DisposeAllSprites;
  for Number := 1 to Count do
  begin
    S := CreateSprite(BlockMain, 24 * Number, 100);
    ShowFrame(S, BlockMain, 0);
  end;
  for Number := 1 to 10 do
  begin
    UpdateSprites;
    DrawSprites;
    NextFrame;
  end;
end;

procedure Keep; noinline;
begin
  A := byte(Column + Row + Width + Height);
end;

begin
  ShowScreen(RoomScreen);
  Run;
end.

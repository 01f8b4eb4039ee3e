{ Sixteen marchers, whose frames are streamed from ROM as they are needed. Hold A to hurry them, and B to turn them. }
program Parade;

uses Console, Art, Screen, Sprites;

const
  MaxSprites = 16;
  { The street goes on a little past each edge of the screen. }
  StreetStart = -16;
  StreetLength = 288;
  CanalRow = 27;

var
  Marchers: array[0..MaxSprites - 1] of TSprite;
  Clock: byte = 0;

procedure DrawCanal;
var
  Column: byte;
begin
  for Column := 0 to 31 do
  begin
    PutTile(Column, CanalRow, CanalTiles + Column mod 2);
    PutTile(Column, CanalRow + 1, CanalTiles + 2 + Column mod 2);
  end;
end;

procedure March(Number: byte);
var
  Marcher: TSprite;
  Speed: fixed;
begin
  Marcher := Marchers[Number];
  Speed := 0.5 + Number div 4 / 8;
  if Held(ButtonA) then SetRate(Marcher, 4) else SetRate(Marcher, 2.5);
  if odd(Number div 4) <> Held(ButtonB) then Speed := -Speed;
  SetFlipX(Marcher, Speed < 0);
  MoveBy(Marcher, Speed, 0);
  if SpriteX(Marcher) < StreetStart then SetPosition(Marcher, ExactX(Marcher) + StreetLength, ExactY(Marcher));
  if SpriteX(Marcher) >= StreetStart + StreetLength then
    SetPosition(Marcher, ExactX(Marcher) - StreetLength, ExactY(Marcher));
end;

procedure Step;
var
  Number: byte;
begin
  for Number := 0 to high(Marchers) do March(Number);
  Clock := byte(Clock + 1);
  StreamFrame(CanalStream, Clock div 8 mod CanalFrameCount);
  UpdateSprites;
  DrawSprites;
  NextFrame;
end;

var
  Number: byte;

begin
  ShowScreen(StreetScreen);
  DrawCanal;
  { They set out a frame apart, and so do not all want a new picture at once. }
  for Number := 0 to high(Marchers) do
  begin
    Marchers[Number] := CreateSprite(TAnimation(Number + 1), 16 + 72 * (Number mod 4), 90 + 33 * (Number div 4));
    Step;
  end;
  while true do Step;
end.

{ A balloon drifts over a valley, under a status bar. Steer it to the stars; A makes the wind blow harder. }
program Scroller;

uses Console, Art, Screen, Split, World, Sprites;

const
  MaxSprites = 1;
  Width = 16;
  Height = 24;
  AllStars = 20;
  Breeze = 2;
  Gale = 8;

var
  Balloon: TSprite;
  X, Y: smallint;
  Heading: -1..1 = 1;
  Speed: byte = Breeze;
  Stars: byte = 0;

procedure DrawBar;
begin
  UseFont(FontTiles, ' ', 'Z');
  FillTiles(0, 0, 32, 3, FontTiles);
  FillTiles(0, 3, 32, 1, FontTiles + ord('=') - ord(' '));
  Print(2, 2, 'Starry valley');
  Print(23, 2, '* 00/');
  PrintNumber(28, 2, AllStars, 2);
end;

function IsFree(AtX, AtY: smallint): boolean;
begin
  Result := (AtX >= 0) and (AtX + Width <= MapWidth) and (AtY >= 0) and not SolidIn(AtX, AtY, Width, Height);
end;

procedure Fly;
begin
  if Held(ButtonLeft) then Heading := -1;
  if Held(ButtonRight) then Heading := 1;
  if Held(ButtonUp) and IsFree(X, Y - 2) then dec(Y, 2);
  if Held(ButtonDown) and IsFree(X, Y + 2) then inc(Y, 2);
  if Held(ButtonA) then Speed := min(Speed + 1, Gale) else Speed := max(Speed - 1, Breeze);
  if IsFree(X + Heading * Speed, Y) then inc(X, Heading * Speed) else Heading := -Heading;
end;

procedure Collect(AtX, AtY: smallint);
begin
  if (TerrainAt(AtX, AtY) = StarTerrain) and SetBlock(AtX, AtY, EmptyBlock) then
  begin
    inc(Stars);
    PrintNumber(25, 2, Stars, 2);
    if Stars = AllStars then Print(2, 2, 'Well flown!  ');
  end;
end;

procedure Draw;
begin
  FollowWithCamera(X + Width div 2, Y);
  SetPosition(Balloon, X, Y);
  UpdateSprites;
  DrawSprites;
end;

procedure Start;
var
  Number: byte;
  Thing: TMapObject;
begin
  TopBar(2);
  DrawBar;
  ShowMap(ValleyMap, 0, 0);
  for Number := 0 to ObjectCount - 1 do
  begin
    Thing := MapObject(Number);
    if Thing.Kind = StartKind then
    begin
      X := Thing.X;
      Y := Thing.Y;
    end;
  end;
  Balloon := CreateSprite(BalloonMain, X, Y);
  Draw;
end;

begin
  SetBrightness(Darkest);
  Start;
  FadeTo(0, 4);
  while true do
  begin
    Fly;
    Collect(X + Width div 2, Y + 4);
    Collect(X + Width div 2, Y + Height - 4);
    Draw;
    NextFrame;
  end;
end.

{ The enemies, which the map places. Beetles and burrs patrol, frogs leap at Pip, and bats swoop to and fro. }
unit Foes;

interface

procedure MoveFoes;
{ Forgets them all, but leaves their sprites. }
procedure ClearFoes;

implementation

uses Art, World, Placed, Sprites, Maths, Hero, Sounds, Sparks;

const
  FrogsRest = 70;
  Gravity = 0.25;

type
  TFoe = record
    Kind: TObjectKind;
    { Its number in the map. }
    Number: byte;
    Body: TSprite;
    { The point between its feet, and where that began. }
    X, Y, HomeY: smallint;
    Way: -1..1;
    Clock: byte;
    Lift: fixed;
  end;

var
  Crowd: pool[6] of TFoe;

function FirstLook(Kind: TObjectKind): TAnimation;
begin
  case Kind of
    BeetleKind: Result := BeetleMain;
    BurrKind: Result := BurrMain;
    FrogKind: Result := FrogSit;
  else
    Result := BatMain;
  end;
end;

procedure Enter(Which: byte);
var
  Thing: TMapObject;
  I: byte;
begin
  Thing := MapObject(Which);
  if Thing.Kind = StartKind then
    SuppressPlaced(Which)
  else if spawn(Crowd, I) then
    with Crowd[I] do
    begin
      TakePlaced(Which);
      Kind := Thing.Kind;
      Number := Which;
      X := Thing.X + 8;
      Y := Thing.Y + 16;
      HomeY := Y;
      Way := -1;
      Clock := 0;
      Body := CreateSprite(FirstLook(Kind), X, Y);
    end;
end;

{ Walks a pixel, or turns at a wall, a drop or spikes. }
procedure Patrol(var Foe: TFoe);
var
  Ahead: smallint;
begin
  with Foe do
  begin
    Ahead := X + 8 * Way;
    if (X and 7 = 0) and (SolidAt(Ahead, Y - 8) or not SolidAt(Ahead, Y) or (TerrainAt(Ahead, Y - 8) = SpikesTerrain)) then
      Way := -Way
    else
      inc(X, Way);
  end;
end;

procedure Leap(var Foe: TFoe);
begin
  with Foe do
    if Clock < FrogsRest then
    begin
      if PipX < X then Way := -1 else Way := 1;
      Lift := 4.5;
    end
    else
    begin
      Play(Body, FrogLeap);
      dec(Y, round(Lift));
      dec(Lift, Gravity);
      if not SolidAt(X + 8 * Way, HomeY - 8) and SolidAt(X + 8 * Way, HomeY) then inc(X, Way);
      if Y >= HomeY then
      begin
        Y := HomeY;
        Clock := 0;
        Play(Body, FrogSit);
      end;
    end;
end;

procedure Swoop(var Foe: TFoe);
begin
  with Foe do
  begin
    if Clock < 128 then Way := -1 else Way := 1;
    if odd(Clock) then inc(X, Way);
    Y := HomeY + round(16 * Sin(2 * Clock));
  end;
end;

{ Whether Pip has squashed it. The boxes are a little smaller than the pictures, to be kind. }
function Meet(const Foe: TFoe): boolean;
begin
  Result := false;
  if (abs(PipX - Foe.X) > 10) or (PipY < Foe.Y - 13) or (PipY > Foe.Y + 9) then exit;
  Result := (Foe.Kind <> BurrKind) and (SpeedY > 0) and (PipY < Foe.Y - 3);
  if not Result then Hurt;
end;

procedure MoveFoes;
var
  Which, I: byte;
begin
  while NextPlaced(Which) do Enter(Which);
  for I in Crowd do
    with Crowd[I] do
    begin
      inc(Clock);
      case Kind of
        BeetleKind: if odd(Clock) then Patrol(Crowd[I]);
        BurrKind: if Clock and 3 > 0 then Patrol(Crowd[I]);
        FrogKind: Leap(Crowd[I]);
        BatKind: Swoop(Crowd[I]);
      end;
      SetPosition(Body, X, Y);
      SetFlipX(Body, Way < 0);
      if Meet(Crowd[I]) then
      begin
        Bounce;
        PlayNoise(StompNoise);
        Spark(SparkPuff, X, Y, 0);
        SuppressPlaced(Number);
      end
      else if not PlacedLeaves(Number, X, Y) then
        continue;
      DisposeSprite(Body);
      dispose(Crowd, I);
    end;
end;

procedure ClearFoes;
var
  I: byte;
begin
  for I in Crowd do ReleasePlaced(Crowd[I].Number);
  dispose(Crowd);
end;

end.

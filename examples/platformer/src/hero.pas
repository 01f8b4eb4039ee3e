{ Pip: running, jumping, and meeting the map. A position is the point between his feet. }
unit Hero;

interface

type
  TFate = (Undecided, Lost, Home);

var
  PipX, PipY: smallint;
  SpeedY: fixed;
  Fate: TFate;

{ Makes the map's start the place to begin from, until Pip lights a lamp. }
procedure FindStart;
procedure StartHero;
procedure MoveHero;
procedure Bounce;
procedure Hurt;

implementation

uses Console, Art, World, Sprites, Bar, Sounds, Sparks;

const
  HalfWidth = 5;
  Height = 14;
  WalkSpeed = 1.5;
  RunSpeed = 2.5;
  Grip = 0.125;
  JumpSpeed = 5.5;
  SpringSpeed = 7.5;
  FastestFall = 5;
  { The first is for a rise while A is held, so that a tap makes a hop. }
  LightGravity = 0.25;
  Gravity = 0.4375;
  { A jump still counts if A comes so many frames before a landing, or after the ground has gone. }
  Grace = 6;
  SafeFrames = 100;
  ReelingFrames = 20;

var
  Pip: TSprite;
  X, Y: longfixed;
  SpeedX: fixed;
  StartX, StartY: smallint;
  SinceGround, SincePress, Safety: byte;
  Sprung: boolean;

procedure FindStart;
var
  Number: byte;
begin
  for Number := 0 to ObjectCount - 1 do
    with MapObject(Number) do
      if Kind = StartKind then
      begin
        StartX := X + 8;
        StartY := Y + 16;
      end;
end;

procedure StartHero;
begin
  X := StartX;
  Y := StartY;
  SpeedX := 0;
  SpeedY := 0;
  SinceGround := 0;
  SincePress := Grace;
  Safety := 0;
  Hearts := FullHearts;
  Fate := Undecided;
  Pip := CreateSprite(PipStand, StartX, StartY);
  SetZ(Pip, 1);
  MoveCamera(StartX - 128, 0);
end;

procedure Launch(Speed: fixed);
begin
  SpeedY := -Speed;
  SinceGround := Grace;
  SincePress := Grace;
end;

procedure Bounce;
begin
  Launch(JumpSpeed - 0.5);
end;

procedure Hurt;
begin
  if Safety > 0 then exit;
  dec(Hearts);
  Safety := SafeFrames;
  PlayNoise(HurtNoise);
  if FlippedX(Pip) then SpeedX := 1.5 else SpeedX := -1.5;
  Launch(4);
  if Hearts = 0 then Fate := Lost;
end;

function IsReeling: boolean;
begin
  Result := (Safety > SafeFrames - ReelingFrames) or (Fate = Lost);
end;

procedure Steer;
var
  Wanted: fixed;
begin
  if Held(ButtonB) then Wanted := RunSpeed else Wanted := WalkSpeed;
  if Held(ButtonLeft) then Wanted := -Wanted else if not Held(ButtonRight) then Wanted := 0;
  if Wanted <> 0 then SetFlipX(Pip, Wanted < 0);
  if SpeedX < Wanted then inc(SpeedX, Grip) else if SpeedX > Wanted then dec(SpeedX, Grip);

  if Pressed(ButtonA) then SincePress := 0 else if SincePress < Grace then inc(SincePress);
  if (SincePress < Grace) and (SinceGround < Grace) then
  begin
    Launch(JumpSpeed);
    PlayNoise(JumpNoise);
  end;
end;

procedure MoveAcross;
var
  Side: smallint;
begin
  if SpeedX = 0 then exit;
  Side := trunc(X + SpeedX);
  if SpeedX > 0 then inc(Side, HalfWidth) else dec(Side, HalfWidth);
  if (Side <= 0) or (Side >= MapWidth) or SolidAt(Side, PipY - 1) or SolidAt(Side, PipY - Height) then
    SpeedX := 0
  else
    inc(X, SpeedX);
  PipX := trunc(X);
end;

procedure Gather;
begin
  inc(Apples);
  PlayNoise(AppleNoise);
end;

procedure Rise;
var
  Head: smallint;
begin
  Head := trunc(Y + SpeedY) - Height;
  if not SolidIn(PipX - HalfWidth, Head, 2 * HalfWidth + 1, 1) then
  begin
    inc(Y, SpeedY);
    exit;
  end;
  SpeedY := 0;
  if (TerrainAt(PipX, Head) = CrateTerrain) and SetBlock(PipX, Head, BlockOf(StoneTerrain)) then
  begin
    Spark(SparkApple, (PipX and not 15) + 8, Head and not 15, 1);
    Gather;
  end;
end;

{ A ledge holds only those who come from above. }
function Holds(AtX, Floor: smallint): boolean;
begin
  Result := SolidAt(AtX, Floor) or (TerrainAt(AtX, Floor) = LedgeTerrain);
end;

procedure Fall;
var
  Floor: smallint;
begin
  inc(Y, SpeedY);
  Floor := trunc(Y) and not 15;
  if (PipY > Floor) or not (Holds(PipX - HalfWidth, Floor) or Holds(PipX + HalfWidth, Floor)) then exit;
  Y := Floor;
  SpeedY := 0;
  SinceGround := 0;
  Sprung := (TerrainAt(PipX - HalfWidth, Floor) = SpringTerrain) or (TerrainAt(PipX + HalfWidth, Floor) = SpringTerrain);
  if Sprung then
  begin
    Launch(SpringSpeed);
    PlayNoise(SpringNoise);
  end;
end;

procedure Touch;
var
  Middle: smallint;
begin
  Middle := PipY - Height div 2;
  case TerrainAt(PipX, Middle) of
    AppleTerrain:
      if SetBlock(PipX, Middle, EmptyBlock) then Gather;
    SpikesTerrain: Hurt;
    LampTerrain:
      if SetBlock(PipX, Middle, BlockOf(LitLampTerrain)) then
      begin
        StartX := PipX;
        StartY := (Middle and not 15) + 16;
        Hearts := FullHearts;
        PlayNoise(LampNoise);
      end;
    GoalTerrain: Fate := Home;
  end;
  if PipY > MapHeight + 16 then Fate := Lost;
end;

function Look: TAnimation;
begin
  if IsReeling then exit(PipHurt);
  if SpeedY < 0 then exit(PipJump);
  if SinceGround > 0 then exit(PipFall);
  if SpeedX <> 0 then Result := PipRun else Result := PipStand;
end;

procedure MoveHero;
begin
  PipX := trunc(X);
  PipY := trunc(Y);
  if Fate <> Undecided then SpeedX := 0 else if not IsReeling then Steer;
  if (Fate = Home) and (SinceGround = 0) then Launch(4);
  if SinceGround < Grace then inc(SinceGround);
  if (SpeedY < 0) and (Sprung or Held(ButtonA)) then inc(SpeedY, LightGravity)
  else SpeedY := min(SpeedY + Gravity, FastestFall);

  MoveAcross;
  if Fate = Lost then inc(Y, SpeedY) else if SpeedY < 0 then Rise else Fall;
  PipY := trunc(Y);
  if Fate = Undecided then Touch;

  if Safety > 0 then dec(Safety);
  SetVisible(Pip, IsReeling or (Safety and 4 = 0));
  SetPosition(Pip, PipX, PipY);
  Play(Pip, Look);
  FollowWithCamera(PipX + 16, PipY);
end;

end.

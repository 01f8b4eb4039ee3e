{ A sun with planets and moons, and a jointed crab that patrols above them.
  Left and Right turn the crab, and A mirrors it. }
program Orrery;

uses Console, Art, Screen, Sprites, Tweens;

type
  { Whatever has children that circle it. }
  TWheel = record
    Sprite: TSprite;
    Angle, Speed: fixed;
  end;

const
  MaxSprites = 16;
  MaxTweens = 3;
  SunX = 88;
  SunY = 144;

  { The body, then two arms of two limbs and a claw. The second arm is the first one mirrored. }
  CrabParts: array[0..6] of TRigPart = (
    (Animation: CrabMain),
    (Animation: LimbMain; Parent: 0; X: 10; Y: 2),
    (Animation: LimbMain; Parent: 0; X: -10; Y: 2),
    (Animation: LimbMain; Parent: 1; X: 11),
    (Animation: LimbMain; Parent: 2; X: 11),
    (Animation: ClawMain; Parent: 3; X: 11),
    (Animation: ClawMain; Parent: 4; X: 11));
  MirroredArm = 2;
  Patrol: array[0..3] of TWaypoint = ((X: 170; Y: 52), (X: 208; Y: 84), (X: 176; Y: 40), (X: 120; Y: 32));
  Wave: array[0..2] of TCue = (
    (Action: TurnToCue; Angle: 32; Frames: 50; Easing: EaseInOut),
    (Action: TurnToCue; Angle: 17; Frames: 70; Easing: EaseInOut),
    (Action: RepeatCue));
  Breathe: array[0..4] of TCue = (
    (Action: WaitCue; Frames: 150),
    (Action: ScaleCue; Scale: 1.25; Frames: 30; Easing: EaseOut),
    (Action: ScaleCue; Scale: 0.75; Frames: 90; Easing: EaseInOut),
    (Action: ScaleCue; Scale: 1; Frames: 40; Easing: Bounce),
    (Action: RepeatCue));

var
  Wheels: pool[5] of TWheel;
  Crab: TSprite;
  Joints: array[1..6] of TSprite;

{ Speed is in 256ths of a turn a frame. }
function Spinning(S: TSprite; Speed: fixed): TSprite;
var
  Wheel: byte;
begin
  spawn(Wheels, Wheel);
  Wheels[Wheel].Sprite := S;
  Wheels[Wheel].Angle := 50 * Wheel;
  Wheels[Wheel].Speed := Speed;
  Result := S;
end;

{ A planet hangs from an unseen pivot in the sun. }
function Planet(Animation: TAnimation; Radius: byte; Speed: fixed): TSprite;
begin
  Result := CreateChild(Spinning(CreateSprite(NoAnimation, SunX, SunY), Speed), Animation, Radius, 0);
end;

procedure BuildSky;
begin
  CreateSprite(SunMain, SunX, SunY);
  Planet(EmberMain, 28, 1.5);
  CreateChild(Spinning(Planet(EarthMain, 48, 0.75), 2), MoonMain, 12, 0);
  CreateChild(Spinning(Planet(GiantMain, 72, 0.375), -1.5), MoonMain, -11, -9);
end;

procedure BuildCrab;
var
  Part: byte;
begin
  Crab := CreateRig(CrabParts, Patrol[0].X, Patrol[0].Y, AllOrNothing);
  SetZ(Crab, 1);
  for Part := low(Joints) to high(Joints) do Joints[Part] := PartOf(Crab, Part);
  SetFlipX(Joints[MirroredArm], true);
  FollowPath(Crab, Patrol, 0.5, Circuit);
  StartTimeline(Crab, Breathe);
  StartTimeline(Joints[1], Wave);
end;

procedure Update;
var
  Wheel, Part, Bend: byte;
begin
  for Wheel in Wheels do
    with Wheels[Wheel] do
    begin
      inc(Angle, Speed);
      SetAngle(Sprite, byte(round(Angle)));
    end;
  if Held(ButtonLeft) then SetAngle(Crab, byte(AngleOf(Crab) - 2));
  if Held(ButtonRight) then SetAngle(Crab, byte(AngleOf(Crab) + 2));
  if Pressed(ButtonA) then SetFlipX(Crab, not FlippedX(Crab));
  UpdateTweens;
  Bend := AngleOf(Joints[1]);
  for Part := 2 to high(Joints) do SetAngle(Joints[Part], Bend);
  UpdateSprites;
end;

begin
  ShowScreen(SkyScreen);
  UseFont(FontTiles, ' ', 'Z');
  Print(2, 2, 'ORRERY');
  BuildSky;
  BuildCrab;
  while true do
  begin
    Update;
    DrawSprites;
    NextFrame;
  end;
end.

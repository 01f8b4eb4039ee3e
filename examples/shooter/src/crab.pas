{ The boss: a shell with two jointed arms. The shell is hard while it has a claw. }
unit Crab;

interface

uses Sprites;

procedure StartCrab;
{ Once a frame. Returns false when it has gone down. }
function MoveCrab: boolean;
function IsCrab(Part: TSprite): boolean;
procedure HurtCrab(Part: TSprite);

implementation

uses Art, Creatures, Maths, Noises, Status;

const
  { The numbers of the rig's parts. Each arm is a chain from the shell to a claw. }
  Links = 4;
  Rig: array[0..2 * Links] of TRigPart = (
    (Animation: CrabCalm),
    (Animation: JointMain; X: -8; Y: -18; Parent: 0),
    (Animation: JointMain; X: -9; Parent: 1),
    (Animation: JointMain; X: -9; Parent: 2),
    (Animation: ClawMain; X: -11; Parent: 3),
    (Animation: JointMain; X: -8; Y: 18; Parent: 0),
    (Animation: JointMain; X: -9; Parent: 5),
    (Animation: JointMain; X: -9; Parent: 6),
    (Animation: ClawMain; X: -11; Parent: 7));
  ClawHealth = 16;
  ShellHealth = 32;
  Home = 212;
  SinkingFrames = 150;
  { Any palette but its own. }
  Flash = 3;

var
  Parts: array[0..2 * Links] of TSprite;
  { Of the shell, and of each claw. }
  Health: array[0..2] of byte;
  Age: word;
  Sinking, Flashing: byte;
  Flashed: TSprite;

procedure StartCrab;
var
  Part: byte;
begin
  Parts[0] := CreateRig(Rig, 320, 124, AllOrNothing);
  for Part := 0 to high(Parts) do
  begin
    if Part > 0 then Parts[Part] := PartOf(Parts[0], Part);
    if Part mod Links = 0 then SetGroups(Parts[Part], [Prey, Harmful]);
  end;
  Health[0] := ShellHealth;
  Health[1] := ClawHealth;
  Health[2] := ClawHealth;
  Age := 0;
  Sinking := 0;
  Flashing := 0;
  ShowHealth;
end;

procedure ShowHealth;
begin
  ShowGauge((Health[0] + Health[1] + Health[2] + 7) div 8);
end;

function HasClaws: boolean;
begin
  Result := Health[1] + Health[2] > 0;
end;

{ A wave runs down each arm. }
procedure SwingArms;
var
  Link: byte;
  Angle: shortint;
begin
  for Link := 1 to Links - 1 do
  begin
    Angle := trunc(16 * Sin(2 * lo(Age) - 24 * Link));
    if Link = 1 then inc(Angle, 16) else dec(Angle, 6);
    SetAngle(Parts[Link], Angle);
    SetAngle(Parts[Links + Link], -Angle);
  end;
end;

procedure SpitFrom(Part: TSprite; Turn: shortint);
begin
  if SpriteExists(Part) then SpitAtTarget(WorldX(Part), WorldY(Part), Turn);
end;

procedure Fight;
var
  X: smallint;
begin
  X := max(320 - Age, Home);
  { Now and then it lunges. }
  if Age mod 512 >= 384 then dec(X, trunc(96 * Sin(Age mod 128)));
  SetPosition(Parts[0], X, 124 + trunc(44 * Sin(lo(Age))));
  if X <> Home then exit;
  case Age mod 64 of
    0: SpitFrom(Parts[Links], 0);
    32: SpitFrom(Parts[2 * Links], 0);
    10, 12, 14: if not HasClaws then SpitFrom(Parts[0], 8 * (Age mod 64 - 12));
  end;
end;

procedure Sink;
begin
  inc(Sinking);
  MoveBy(Parts[0], 0, 0.25);
  if Sinking mod 8 = 1 then
  begin
    Release(Burst, WorldX(Parts[0]) - 16 + Random(32), WorldY(Parts[0]) - 16 + Random(32));
    SoundWreck;
  end;
  if Sinking = SinkingFrames then DisposeSprite(Parts[0]);
end;

function MoveCrab: boolean;
begin
  inc(Age);
  if Flashing = 1 then ResetPalette(Flashed);
  if Flashing > 0 then dec(Flashing);
  if HasClaws then SwingArms;
  if Health[0] > 0 then Fight else Sink;
  Result := Sinking < SinkingFrames;
end;

function IsCrab(Part: TSprite): boolean;
begin
  Result := TagOf(Part) = 0;
end;

procedure HurtCrab(Part: TSprite);
var
  Limb: byte;
begin
  Limb := 0;
  while Parts[Limb * Links] <> Part do inc(Limb);
  if (Limb = 0) and HasClaws then exit;
  dec(Health[Limb]);
  ResetPalette(Flashed);
  SetPalette(Part, Flash);
  Flashed := Part;
  Flashing := 3;
  SoundHit;
  Award(2);
  if Health[Limb] mod 4 = 0 then ShowHealth;
  if Health[Limb] > 0 then exit;

  Award(200);
  SoundWreck;
  SetGroups(Part, []);
  if Limb = 0 then exit;
  Release(Pearl, WorldX(Part), WorldY(Part));
  { The arm's first link takes the others with it. }
  DisposeSprite(Parts[Limb * Links - Links + 1]);
  if not HasClaws then Play(Parts[0], CrabAngry);
end;

end.

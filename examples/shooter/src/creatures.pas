{ Everything in the water but the submarine, its torpedoes and the crab. }
unit Creatures;

interface

uses Sprites;

const
  { Groups of sprites. }
  Prey = 0;
  Harmful = 1;
  Treasure = 2;

type
  TKind = (Fish, Jelly, Eel, Puffer, Spit, Pearl, Burst);

var
  { Where the creatures see the submarine. }
  TargetX, TargetY: byte;

procedure Release(Kind: TKind; X, Y: byte);
{ Turn bends its course from the submarine, in 256ths of a circle. }
procedure SpitAtTarget(X, Y: byte; Turn: shortint);
procedure MoveCreatures;
{ For a sprite of the group Prey that belongs to this unit. }
procedure HurtCreature(Body: TSprite);
procedure RemoveCreature(Body: TSprite);
procedure RemoveCreatures;
function WaterIsEmpty: boolean;

implementation

uses Art, Maths, Noises, Status;

type
  TSpecies = record
    Look: TAnimation;
    Speed: fixed;
    Health, Tens: byte;
    Groups: TGroups;
  end;

  TCreature = record
    Body: TSprite;
    Kind: TKind;
    Health, Age: byte;
  end;

const
  Species: array[TKind] of TSpecies = (
    (Look: FishMain; Speed: -1.5; Health: 1; Tens: 5; Groups: [Prey, Harmful]),
    (Look: JellySwim; Speed: -0.75; Health: 3; Tens: 15; Groups: [Prey, Harmful]),
    (Look: EelMain; Speed: -0.5; Health: 1; Tens: 20; Groups: [Prey, Harmful]),
    (Look: PufferSwim; Speed: -1; Health: 5; Tens: 40; Groups: [Prey, Harmful]),
    (Look: SpitFly; Groups: [Harmful]),
    (Look: PearlMain; Speed: -0.75; Groups: [Treasure]),
    (Look: BurstPop; Speed: -0.5));
  KillsForAPearl = 12;

var
  Shoal: pool[11] of TCreature;
  Kills: byte = 0;

function NewCreature(Kind: TKind; X, Y: byte): TSprite;
var
  Slot: byte;
begin
  if (FreeSprites = 0) or not spawn(Shoal, Slot) then exit(NoSprite);
  Result := CreateSprite(Species[Kind].Look, X, Y);
  SetTag(Result, Slot);
  Shoal[Slot].Body := Result;
  Become(Slot, Kind);
end;

procedure Become(Slot: byte; NewKind: TKind);
begin
  with Shoal[Slot] do
  begin
    Kind := NewKind;
    Health := Species[Kind].Health;
    Age := 0;
    Play(Body, Species[Kind].Look);
    SetVelocity(Body, Species[Kind].Speed, 0);
    SetGroups(Body, Species[Kind].Groups);
  end;
end;

procedure Release(Kind: TKind; X, Y: byte);
begin
  NewCreature(Kind, X, Y);
end;

procedure SpitAtTarget(X, Y: byte; Turn: shortint);
var
  Angle: byte;
begin
  Angle := ArcTan2(TargetY - Y, TargetX - X) + Turn;
  SetVelocity(NewCreature(Spit, X, Y), 2 * Cos(Angle), 2 * Sin(Angle));
  SoundSpit;
end;

{ It stops, swells and spits twice, and swims on. }
procedure MovePuffer(Body: TSprite; Age: byte);
begin
  case Age of
    50: SetVelocity(Body, 0, 0);
    70, 150: Play(Body, PufferSwell);
    100, 180:
      begin
        Play(Body, PufferSwim);
        SpitAtTarget(SpriteX(Body), SpriteY(Body), 0);
      end;
    220: SetVelocity(Body, -3, 0);
  end;
end;

procedure MoveCreatures;
var
  Slot: byte;
begin
  for Slot in Shoal do
    with Shoal[Slot] do
    begin
      inc(Age);
      case Kind of
        Fish: if Age mod 4 = 1 then SetVelocity(Body, Species[Fish].Speed, Cos(2 * Age));
        Jelly: if Age mod 4 = 1 then SetVelocity(Body, Species[Jelly].Speed, Sin(4 * Age));
        Eel: if Age = 40 then SetVelocity(Body, -4, (TargetY - SpriteY(Body)) / 64);
        Puffer: MovePuffer(Body, Age);
        Burst: if AnimationFinished(Body) then Remove(Slot);
      end;
      if (Age mod 4 = 0) and not OnScreen(Body, 8) then Remove(Slot);
    end;
end;

procedure Remove(Slot: byte);
begin
  DisposeSprite(Shoal[Slot].Body);
  dispose(Shoal, Slot);
end;

procedure HurtCreature(Body: TSprite);
var
  Slot: byte;
begin
  Slot := TagOf(Body);
  dec(Shoal[Slot].Health);
  if Shoal[Slot].Health > 0 then
  begin
    MoveBy(Body, 2, 0);
    SoundHit;
    exit;
  end;
  Award(Species[Shoal[Slot].Kind].Tens);
  SoundPop;
  Kills := (Kills + 1) mod KillsForAPearl;
  if Kills = 0 then Become(Slot, Pearl) else Become(Slot, Burst);
end;

procedure RemoveCreature(Body: TSprite);
begin
  Remove(TagOf(Body));
end;

procedure RemoveCreatures;
var
  Slot: byte;
begin
  for Slot in Shoal do Remove(Slot);
  Kills := 0;
end;

function WaterIsEmpty: boolean;
begin
  Result := Shoal.Count = 0;
end;

end.

{ The player, and the torpedoes. }
unit Submarine;

interface

procedure LaunchSubmarine;
{ Before the sprites move. }
procedure SteerSubmarine;
{ After they have. }
procedure FindCollisions;
{ For a pause, which could fall in a blink of the shield. }
procedure RevealSubmarine;
{ Whether the last life is gone, and its wreck has cleared. }
function IsSunk: boolean;

implementation

uses Console, Art, Crab, Creatures, Maths, Noises, Sprites, Status;

const
  { The frames between torpedoes. Each pearl moves on to the next. }
  Reloads: array[0..2] of byte = (18, 13, 9);
  WreckFrames = 70;
  ShieldFrames = 150;

var
  Hull: TSprite;
  Torpedoes: pool[4] of TSprite;
  Pearls, Reloading, Wrecked, Shielded: byte;

procedure Refloat;
begin
  TargetX := 40;
  TargetY := 124;
  SetPosition(Hull, TargetX, TargetY);
  Pearls := 0;
  Reloading := 0;
  Wrecked := 0;
  Shielded := ShieldFrames;
end;

procedure LaunchSubmarine;
begin
  dispose(Torpedoes);
  Hull := CreateSprite(SubSail, 0, 0);
  SetRadius(Hull, 4);
  Refloat;
end;

procedure Fire;
var
  Slot: byte;
begin
  if (FreeSprites = 0) or not spawn(Torpedoes, Slot) then exit;
  Torpedoes[Slot] := CreateSprite(TorpedoMain, TargetX + 8, TargetY + 2);
  SetVelocity(Torpedoes[Slot], 5, 0);
  Reloading := Reloads[Pearls];
  SoundShot;
end;

procedure SteerSubmarine;
begin
  if Wrecked > 0 then
  begin
    if Wrecked < WreckFrames then inc(Wrecked) else if Lives > 0 then Refloat;
    exit;
  end;
  TargetX := Clamp(TargetX + 2 * (ord(Held(ButtonRight)) - ord(Held(ButtonLeft))), 16, 232);
  TargetY := Clamp(TargetY + 2 * (ord(Held(ButtonDown)) - ord(Held(ButtonUp))), Surface, Seabed);
  SetPosition(Hull, TargetX, TargetY);
  if Shielded > 0 then dec(Shielded);
  SetVisible(Hull, Shielded mod 8 < 5);
  if Reloading > 0 then dec(Reloading) else if Held(ButtonA) or Held(ButtonB) then Fire;
end;

procedure RevealSubmarine;
begin
  SetVisible(Hull, Wrecked = 0);
end;

procedure Wreck;
begin
  SetVisible(Hull, false);
  Release(Burst, TargetX, TargetY);
  SoundWreck;
  ChangeLives(-1);
  Wrecked := 1;
end;

procedure FindHits(Slot: byte);
var
  Victim: TSprite;
begin
  Victim := FirstTouching(Torpedoes[Slot], [Prey]);
  if Victim = NoSprite then
  begin
    if SpriteX(Torpedoes[Slot]) < 252 then exit;
  end
  else if IsCrab(Victim) then
    HurtCrab(Victim)
  else
    HurtCreature(Victim);
  DisposeSprite(Torpedoes[Slot]);
  dispose(Torpedoes, Slot);
end;

procedure FindCollisions;
var
  Slot: byte;
  Other: TSprite;
begin
  { Nothing is so fast that it could pass through a torpedo in two frames, so they take turns. }
  for Slot in Torpedoes do
    if odd(Slot) = odd(Clock) then FindHits(Slot);

  if Wrecked > 0 then exit;
  Other := FirstTouching(Hull, [Harmful, Treasure]);
  if Other = NoSprite then exit;
  if AnimationOf(Other) = PearlMain then
  begin
    RemoveCreature(Other);
    Pearls := min(Pearls + 1, high(Reloads));
    Award(50);
    SoundPearl;
  end
  else if Shielded = 0 then
    Wreck;
end;

function IsSunk: boolean;
begin
  Result := (Lives = 0) and (Wrecked = WreckFrames);
end;

end.

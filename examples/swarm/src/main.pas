{ Wasps pour in faster than a pool of 24 can hold them, under a row of pods that is drawn on the background.
  Left and Right steer, and A fires. }
program Swarm;

uses Console, Art, Maths, Screen, Sprites;

const
  MaxSprites = 40;
  Foes = 0;
  PodCount = 6;
  MaxTileSprites = PodCount;
  PodRow = 48;
  { With few slots left, a queen comes without her wings. }
  Queen: array[0..2] of TRigPart = ((Animation: QueenMain), (Animation: WingMain; X: 11), (Animation: WingMain; X: -11));

type
  TEnemy = record
    Sprite: TSprite;
    IsDying: boolean;
  end;

var
  Enemies: pool[24] of TEnemy;
  Pods: array[1..PodCount] of TSprite;
  Shots: array[0..3] of TSprite;
  Ship: TSprite;
  Clock: byte = 0;
  Score: word = 0;

procedure AddEnemy;
var
  Enemy: byte;
  S: TSprite;
begin
  if not spawn(Enemies, Enemy) then exit;
  if Random(4) = 0 then
  begin
    S := CreateRig(Queen, RandomRange(32, 224), 64, MostImportantFirst);
    SetFlipX(PartOf(S, 2), true);
  end
  else
    S := CreateSprite(WaspMain, RandomRange(32, 224), 64);
  SetVelocity(S, (RandomByte - 128) / 256, 0.375 + Random(64) / 256);
  SetGroups(S, [Foes]);
  SetTag(S, Enemy);
  Enemies[Enemy].Sprite := S;
  Enemies[Enemy].IsDying := false;
  if S = NoSprite then dispose(Enemies, Enemy);
end;

{ A quarter of them in each frame is often enough. }
procedure ClearAway;
var
  Enemy: byte;
begin
  for Enemy in Enemies do
    with Enemies[Enemy] do
      if (Enemy mod 4 = Clock mod 4) and (not OnScreen(Sprite, 8) or IsDying and AnimationFinished(Sprite)) then
      begin
        DisposeSprite(Sprite);
        dispose(Enemies, Enemy);
      end;
end;

{ A pod that is hit leaves the background, and falls as a hardware sprite. Its tag is 0, which is no enemy's. }
procedure Hit(Foe: TSprite);
begin
  SetGroups(Foe, []);
  inc(Score);
  if TagOf(Foe) = 0 then
  begin
    SetBackEnd(Foe, HardwareSprites);
    SetVelocity(Foe, 0, -1);
    SetAcceleration(Foe, 0, 0.0625);
  end
  else
  begin
    Enemies[TagOf(Foe)].IsDying := true;
    while PartOf(Foe, 1) <> NoSprite do DisposeSprite(PartOf(Foe, 1));
    Play(Foe, BurstMain);
  end;
end;

{ One pod steps in each frame, so the row ripples. }
procedure March;
var
  Pod, Step: byte;
begin
  Pod := Clock mod 32;
  if (Pod < 1) or (Pod > PodCount) then exit;
  if not OnScreen(Pods[Pod], 16) then
  begin
    DisposeSprite(Pods[Pod]);
    Pods[Pod] := CreateSprite(PodMain, 0, PodRow);
    SetGroups(Pods[Pod], [Foes]);
  end;
  Step := Clock div 32;
  if VelocityY(Pods[Pod]) = 0 then SetPosition(Pods[Pod], 32 * Pod + 8 * min(Step, 8 - Step), PodRow);
end;

procedure Steer;
var
  Shot: TSprite;
begin
  if Held(ButtonLeft) and (SpriteX(Ship) > 16) then MoveBy(Ship, -2, 0);
  if Held(ButtonRight) and (SpriteX(Ship) < 240) then MoveBy(Ship, 2, 0);
  if Held(ButtonA) and (Clock mod 8 = 0) then
    for Shot in Shots do
      if not SpriteVisible(Shot) then
      begin
        SetPosition(Shot, SpriteX(Ship), SpriteY(Ship) - 8);
        SetVisible(Shot, true);
        exit;
      end;
end;

procedure Collide;
var
  Shot, Foe: TSprite;
begin
  for Shot in Shots do
    if SpriteVisible(Shot) then
    begin
      Foe := FirstTouching(Shot, [Foes]);
      if Foe <> NoSprite then Hit(Foe);
      if (Foe <> NoSprite) or (SpriteY(Shot) < 32) then SetVisible(Shot, false);
    end;
  Foe := FirstTouching(Ship, [Foes]);
  if Foe <> NoSprite then Hit(Foe);
end;

procedure ShowCounts;
begin
  if Clock mod 16 = 8 then PrintNumber(8, 2, Score, 4);
  if Clock mod 16 = 12 then PrintNumber(26, 2, Enemies.Overflows + RefusedSprites, 4);
end;

{ The shots keep their slots, so a full swarm cannot disarm the ship. }
procedure Start;
var
  Shot: byte;
begin
  ShowScreen(SkyScreen);
  UseFont(FontTiles, ' ', 'Z');
  Print(2, 2, 'SCORE       TURNED AWAY');
  Ship := CreateSprite(ShipMain, 128, 212);
  SetZ(Ship, 1);
  for Shot := 0 to high(Shots) do
  begin
    Shots[Shot] := CreateSprite(ShotMain, 0, 0);
    SetVelocity(Shots[Shot], 0, -5);
    SetVisible(Shots[Shot], false);
  end;
end;

begin
  Start;
  while true do
  begin
    inc(Clock);
    if Clock mod 8 = 7 then AddEnemy;
    March;
    Steer;
    UpdateSprites;
    Collide;
    ClearAway;
    ShowCounts;
    DrawSprites;
    NextFrame;
  end;
end.

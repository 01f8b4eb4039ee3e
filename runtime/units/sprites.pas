{ Sprites as game objects. A frame changes them, calls UpdateSprites, tests for collisions, and calls DrawSprites.
  Given NoSprite or a sprite that has been disposed of, a call does nothing, and a function gives 0 or false. }
unit Sprites;

interface

uses Art;

const
  MaxSprites: 1..128 = 24; default;
  MaxTileSprites: 1..128 = MaxSprites; default;
  ZLevels: 1..16 = 4; default;
  { On the SNES, the video memory that a sprite of a streamed sheet takes, if that suits the frames and their number. }
  SlotBytes: 256..4096 = 1024; default;
  NoSprite = 0;

type
  { A slot in the low byte, and above it how often that slot had been given up. }
  TSprite = 0..$FFFFFF;
  TZ = 0..ZLevels - 1;
  TPlayback = (AsListed, Looping, Once, PingPong);
  TFade = -4..4;
  TBackEnd = (HardwareSprites, BackgroundTiles);
  TGroups = set of 0..7;
  { One sprite of a rig. Parent is the number of an earlier part, counted from 0. }
  TRigPart = record
    Animation: TAnimation;
    Parent: byte;
    X, Y: shortint;
  end;
  TShortage = (MostImportantFirst, AllOrNothing);

{ With no slot free, these give NoSprite, and RefusedSprites counts it. }
function CreateSprite(Animation: TAnimation; X, Y: smallint): TSprite;
function CreateChild(Parent: TSprite; Animation: TAnimation; X, Y: smallint): TSprite;
function CreateRig(const Parts: array of TRigPart; X, Y: smallint; Shortage: TShortage): TSprite;
{ Its children go with it. }
procedure DisposeSprite(S: TSprite);
procedure DisposeAllSprites;
function SpriteExists(S: TSprite): boolean;
function FreeSprites: byte;
function RefusedSprites: word;

{ Moves and animates every sprite, and then places the children. }
procedure UpdateSprites;
{ Changes no sprite. }
procedure DrawSprites;
{ For a game with no map. With one, the camera is World's. }
procedure PlaceCamera(X, Y: smallint);

{ A child's position is its offset from its parent. }
procedure SetPosition(S: TSprite; X, Y: longfixed);
procedure MoveBy(S: TSprite; X, Y: fixed);
function SpriteX(S: TSprite): smallint;
function SpriteY(S: TSprite): smallint;
function ExactX(S: TSprite): longfixed;
function ExactY(S: TSprite): longfixed;
procedure SetVelocity(S: TSprite; X, Y: fixed);
procedure SetAcceleration(S: TSprite; X, Y: fixed);
function VelocityX(S: TSprite): fixed;
function VelocityY(S: TSprite): fixed;

procedure SetVisible(S: TSprite; Visible: boolean);
procedure SetFlipX(S: TSprite; Flipped: boolean);
procedure SetFlipY(S: TSprite; Flipped: boolean);
procedure SetPalette(S: TSprite; Palette: byte);
procedure ResetPalette(S: TSprite);
{ From black to white, for all that shares the sprite's palette. }
procedure SetFade(S: TSprite; Level: TFade);
function FadeOf(S: TSprite): TFade;
procedure SetBehind(S: TSprite; Behind: boolean);
{ A higher level is in front. }
procedure SetZ(S: TSprite; Z: TZ);
{ For a root: its position, and its family's, is then on the screen and not in the world. }
procedure FixToScreen(S: TSprite; Fixed: boolean);
{ Counts while its sheet has both. }
procedure SetBackEnd(S: TSprite; BackEnd: TBackEnd);
function SpriteVisible(S: TSprite): boolean;
function FlippedX(S: TSprite): boolean;
function FlippedY(S: TSprite): boolean;
function SpriteWidth(S: TSprite): byte;
function SpriteHeight(S: TSprite): byte;
{ Whether its anchor is on the screen, or within Margin pixels of it. }
function OnScreen(S: TSprite; Margin: byte): boolean;
{ A number of the game's own, such as a slot of its pool. }
procedure SetTag(S: TSprite; Tag: byte);
function TagOf(S: TSprite): byte;

{ These two leave an animation alone if the sprite has it already, finished or not. }
procedure Play(S: TSprite; Animation: TAnimation);
procedure PlayAs(S: TSprite; Animation: TAnimation; Playback: TPlayback);
procedure Replay(S: TSprite);
procedure ShowFrame(S: TSprite; Animation: TAnimation; Number: byte);
{ 1 is the listed speed, and 0 a pause. }
procedure SetRate(S: TSprite; Rate: fixed);
function AnimationOf(S: TSprite): TAnimation;
function FrameOf(S: TSprite): byte;
function AnimationFinished(S: TSprite): boolean;
{ Notes the state, and plays the table's animation for it. }
procedure SetState(S: TSprite; State: byte; const Animations: array of TAnimation);
function StateOf(S: TSprite): byte;

{ Fails, and changes nothing, if the parent is the sprite itself or one of its descendants. }
function Attach(S, Parent: TSprite; X, Y: smallint): boolean;
{ The sprite stays as it is in the world. }
procedure Detach(S: TSprite);
function ParentOf(S: TSprite): TSprite;
{ 0 is the sprite itself, and its descendants follow in the order in which they joined. }
function PartOf(S: TSprite; Number: byte): TSprite;
{ Clockwise, with 256 to a turn. }
procedure SetAngle(S: TSprite; Angle: byte);
procedure SetScale(S: TSprite; Scale: fixed);
function AngleOf(S: TSprite): byte;
function ScaleOf(S: TSprite): fixed;
{ For a child, as the last UpdateSprites left them. }
function WorldX(S: TSprite): smallint;
function WorldY(S: TSprite): smallint;
function WorldAngle(S: TSprite): byte;
function WorldScale(S: TSprite): fixed;

{ Makes it collide as a circle about its anchor. With 0 it has its frame's hit box again. }
procedure SetRadius(S: TSprite; Radius: byte);
procedure SetGroups(S: TSprite; Groups: TGroups);
function Touches(S, Other: TSprite): boolean;
function TouchesPoint(S: TSprite; X, Y: smallint): boolean;
{ Another sprite that is in one of these groups and touches this one, or NoSprite. }
function FirstTouching(S: TSprite; Groups: TGroups): TSprite;
function NextTouching(S: TSprite; Groups: TGroups; After: TSprite): TSprite;
procedure GetHitBox(S: TSprite; out X, Y: smallint; out Width, Height: byte);

implementation

uses ConsoleVideo {$ifdef NESPC_SPRITES_ON_MAPS}, World {$endif};

{$include sheet_tables.inc}
{$include sprites/slots.inc}
{$include sprites/motion.inc}
{$include sprites/animation.inc}
{$include sprites/family.inc}
{$include sprites/turning.inc}
{$include sprites/collision.inc}
{$include sprites/drawing.inc}
{$ifdef SNES} {$include snes/sprite_drawing.inc} {$else} {$include nes/sprite_drawing.inc} {$endif}

{$ifdef NESPC_TILE_SPRITES}
{$include sprites/tiles.inc}
{$ifdef SNES} {$include snes/tile_sprites.inc} {$else} {$include nes/tile_sprites.inc} {$endif}
{$else}
procedure SetBackEnd(S: TSprite; BackEnd: TBackEnd);
begin
end;
{$endif}

procedure UpdateSprites;
var
  Slot: TSlot;
begin
  for Slot := Top downto 1 do
  begin
    if Motions[Slot] <> Still then Travel(Slot);
    Animate(Slot);
  end;
  if UsesFamilies then PlaceChildren(1);
end;

initialization
  { So that NoSprite does not exist. }
  Lives[0] := 1;
end.

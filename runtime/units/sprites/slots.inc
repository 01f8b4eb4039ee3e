{ Slots and handles. Every property has an array of its own, which is zero for a new sprite: so the optimiser removes
  each that a program never sets, with the code that reads it. The flags named Uses... serve the same end. }

type
  { 0 is none. }
  TSlot = 0..MaxSprites;

const
  { The bits of a look. }
  PaletteBits = $07;
  HiddenBit = $08;
  FixedBit = $10;
  BehindBit = $20;
  FlipXBit = $40;
  FlipYBit = $80;

var
  { The highest slot that has been used. }
  Top: TSlot = 0;
  FirstFree: TSlot = 0;
  Refusals: word = 0;
  Lives: array[TSlot] of word;
  { The next free slot or, while sprites are drawn, the next of the same level. Otherwise it is free for notes. }
  Links: array[TSlot] of TSlot;
  { As the sprite is drawn, with what it inherits. A free slot is hidden. }
  Looks: array[TSlot] of byte;
  Tags: array[TSlot] of byte;

function SpriteExists(S: TSprite): boolean; inline;
begin
  Result := Lives[lo(S)] = S shr 8;
end;

function HandleOf(Slot: TSlot): TSprite; inline;
begin
  Result := Slot or (Lives[Slot] shl 8);
end;

procedure Refuse; noinline;
begin
  if Refusals < high(Refusals) then inc(Refusals);
end;

function CreateSprite(Animation: TAnimation; X, Y: smallint): TSprite;
var
  Slot: TSlot;
begin
  Slot := FirstFree;
  if Slot <> 0 then
    FirstFree := Links[Slot]
  else if Top < MaxSprites then
  begin
    inc(Top);
    Slot := Top;
  end
  else
  begin
    Refuse;
    exit(NoSprite);
  end;
  Xs[Slot] := X;
  Ys[Slot] := Y;
  Looks[Slot] := 0;
  Parents[Slot] := 0;
  Rewind(Slot, Animation);
  Result := HandleOf(Slot);
end;

procedure Release(Slot: TSlot); inline;
begin
  Lives[Slot] := word(Lives[Slot] + 1);
  Links[Slot] := FirstFree;
  FirstFree := Slot;
  Looks[Slot] := HiddenBit;
  FractionXs[Slot] := 0;
  FractionYs[Slot] := 0;
  Timers[Slot] := 0;
  Tags[Slot] := 0;
  Motions[Slot] := Still;
  Playbacks[Slot] := Listed;
  Hastes[Slot] := 0;
  States[Slot] := 0;
  Turned[Slot] := false;
  Variants[Slot] := 0;
  HasChildren[Slot] := false;
  Memberships[Slot] := [];
  Radii[Slot] := 0;
  Levels[Slot] := 0;
  Palettes[Slot] := 0;
  if Faded[Slot] <> 0 then EndFade(Slot);
  {$ifdef NESPC_TILE_SPRITES} Shunned[Slot] := 0; {$endif}
end;

procedure DisposeSprite(S: TSprite);
begin
  if not SpriteExists(S) then exit;
  if UsesFamilies and HasChildren[lo(S)] then
    ReleaseDescendants(lo(S))
  else if UsesFamilies and (Parents[lo(S)] <> 0) then
    Orphan(lo(S));
  Release(lo(S));
end;

procedure DisposeAllSprites;
var
  Slot: TSlot;
begin
  for Slot := Top downto 1 do Release(Slot);
  Top := 0;
  FirstFree := 0;
  ChildCount := 0;
end;

function FreeSprites: byte;
var
  Slot: TSlot;
begin
  Result := MaxSprites - Top;
  Slot := FirstFree;
  while Slot <> 0 do
  begin
    inc(Result);
    Slot := Links[Slot];
  end;
end;

function RefusedSprites: word;
begin
  Result := Refusals;
end;

procedure SetTag(S: TSprite; Tag: byte);
begin
  if SpriteExists(S) then Tags[lo(S)] := Tag;
end;

function TagOf(S: TSprite): byte;
begin
  if SpriteExists(S) then Result := Tags[lo(S)] else Result := 0;
end;

{ How sprites look, and the pass that draws them. }

const
  ScreenWidth = 256;
  ScreenHeight = 8 * TileRows;
  { The start of the order steps round a ring by about its golden section, so that successive starts lie far apart. }
  Ring = 32 shl (ord(MaxSprites >= 32) + ord(MaxSprites >= 64) + ord(MaxSprites >= 128));
  Stride = 3 * Ring div 8 + 1;

var
  UsesFlipX: boolean = false;
  UsesFlipY: boolean = false;
  UsesFixed: boolean = false;
  UsesLevels: boolean = false;
  Levels: array[TSlot] of TZ;
  HighestLevel: TZ = 0;
  { The chosen palette plus 1, or 0 for the frame's own. }
  Palettes: array[TSlot] of byte;
  { The sprites' palettes, then the background's. }
  Fades: array[0..2 * SpritePalettes - 1] of TFade;
  { The palette that a sprite has faded, plus 1. }
  Faded: array[TSlot] of byte;
  { The first sprite to draw of each level. }
  Fronts: array[TZ] of TSlot;
  { The order of drawing starts beside this slot. }
  Pivot: TSlot = 0;
  Reversed: boolean = false;

function IsFlippedX(Look: byte): boolean; inline;
begin
  Result := (Look and FlipXBit <> 0) and UsesFlipX;
end;

function IsFlippedY(Look: byte): boolean; inline;
begin
  Result := (Look >= FlipYBit) and UsesFlipY;
end;

function IsFixed(Look: byte): boolean; inline;
begin
  Result := (Look and FixedBit <> 0) and UsesFixed;
end;

function OwnLook(Slot: TSlot): byte; inline;
begin
  if Parents[Slot] = 0 then Result := Looks[Slot] else Result := OwnLooks[Slot];
end;

{ A child's look changes at once too, as far as its parent's is settled. }
procedure ChangeLook(Slot: TSlot; Mask, Bits: byte); inline;
begin
  if Parents[Slot] = 0 then
    Looks[Slot] := (Looks[Slot] and not Mask) or Bits
  else
  begin
    OwnLooks[Slot] := (OwnLooks[Slot] and not Mask) or Bits;
    Inherit(Slot, Looks[Parents[Slot]]);
  end;
end;

procedure SetBit(S: TSprite; Bit: byte; Wanted: boolean); inline;
begin
  if not SpriteExists(S) then exit;
  if Wanted then ChangeLook(lo(S), 0, Bit) else ChangeLook(lo(S), Bit, 0);
end;

procedure SetVisible(S: TSprite; Visible: boolean);
begin
  SetBit(S, HiddenBit, not Visible);
end;

procedure SetFlipX(S: TSprite; Flipped: boolean);
begin
  UsesFlipX := true;
  SetBit(S, FlipXBit, Flipped);
end;

procedure SetFlipY(S: TSprite; Flipped: boolean);
begin
  UsesFlipY := true;
  SetBit(S, FlipYBit, Flipped);
end;

procedure SetBehind(S: TSprite; Behind: boolean);
begin
  SetBit(S, BehindBit, Behind);
end;

procedure FixToScreen(S: TSprite; Fixed: boolean);
begin
  UsesFixed := true;
  if Parents[lo(S)] = 0 then SetBit(S, FixedBit, Fixed);
end;

function SpriteVisible(S: TSprite): boolean;
begin
  Result := SpriteExists(S) and (OwnLook(lo(S)) and HiddenBit = 0);
end;

function FlippedX(S: TSprite): boolean;
begin
  Result := SpriteExists(S) and IsFlippedX(OwnLook(lo(S)));
end;

function FlippedY(S: TSprite): boolean;
begin
  Result := SpriteExists(S) and IsFlippedY(OwnLook(lo(S)));
end;

{ A look's palette bits are xor-ed with each part's, which turns the main one into the chosen one. }
procedure Tint(Slot: TSlot);
begin
  ChangeLook(Slot, PaletteBits, (Palettes[Slot] - 1) xor MainPalettes[StepFrames[Steps[Slot]]]);
end;

procedure SetPalette(S: TSprite; Palette: byte);
begin
  if not SpriteExists(S) then exit;
  Palettes[lo(S)] := Palette mod SpritePalettes + 1;
  Tint(lo(S));
end;

procedure ResetPalette(S: TSprite);
begin
  if not SpriteExists(S) then exit;
  Palettes[lo(S)] := 0;
  ChangeLook(lo(S), PaletteBits, 0);
end;

function PaletteIn(Slot: TSlot): byte;
begin
  {$ifdef NESPC_TILE_SPRITES}
  if IsOnTiles(Slot) then exit(SpritePalettes + TilePaletteIn(Slot, FramePictures[0, FrameIn(Slot)]));
  {$endif}
  Result := (MainPalettes[StepFrames[Steps[Slot]]] xor Looks[Slot]) mod SpritePalettes;
end;

procedure FadePalette(Palette: byte; Level: TFade);
begin
  if Fades[Palette] = Level then exit;
  ShadePalette(Palette, Fades[Palette], Level);
  Fades[Palette] := Level;
end;

procedure EndFade(Slot: TSlot); noinline;
begin
  FadePalette(Faded[Slot] - 1, 0);
  Faded[Slot] := 0;
end;

procedure SetFade(S: TSprite; Level: TFade);
var
  Slot: TSlot;
  Palette: byte;
begin
  if not SpriteExists(S) then exit;
  Slot := lo(S);
  Palette := PaletteIn(Slot);
  { It may have had another palette last time. }
  if (Faded[Slot] <> 0) and (Faded[Slot] <> Palette + 1) then EndFade(Slot);
  FadePalette(Palette, Level);
  if Level = 0 then Faded[Slot] := 0 else Faded[Slot] := Palette + 1;
end;

function FadeOf(S: TSprite): TFade;
begin
  if SpriteExists(S) then Result := Fades[PaletteIn(lo(S))] else Result := 0;
end;

procedure SetZ(S: TSprite; Z: TZ);
begin
  UsesLevels := true;
  if not SpriteExists(S) then exit;
  Z := min(Z, high(TZ));
  Levels[lo(S)] := Z;
  HighestLevel := max(HighestLevel, Z);
end;

procedure PlaceCamera(X, Y: smallint);
begin
  ViewX := word(X);
  ViewY := word(Y);
end;

function FieldTop: byte; inline;
begin
  Result := byte(16 * BarAbove);
end;

function FieldBottom: byte; inline;
begin
  Result := byte(ScreenHeight - 16 * BarBelow);
end;

function ScreenX(Slot: TSlot): smallint; inline;
begin
  if IsFixed(Looks[Slot]) then Result := Xs[Slot] else Result := smallint(Xs[Slot] - ViewX);
end;

function ScreenY(Slot: TSlot): smallint; inline;
begin
  if IsFixed(Looks[Slot]) then Result := Ys[Slot] else Result := smallint(Ys[Slot] - ViewY + FieldTop);
end;

function IsNearScreen(X, Y: smallint; Margin: byte): boolean; inline;
begin
  Result := (word(X + Margin) < ScreenWidth + 2 * Margin) and (word(Y + Margin) < ScreenHeight + 2 * Margin);
end;

function OnScreen(S: TSprite; Margin: byte): boolean;
begin
  Result := SpriteExists(S) and IsNearScreen(ScreenX(lo(S)), ScreenY(lo(S)), Margin);
end;

function IsDrawn(Slot: TSlot): boolean; inline;
begin
  Result := Looks[Slot] and HiddenBit = 0;
  {$ifdef NESPC_TILE_SPRITES} Result := Result and not (IsOnTiles(Slot) and (HasPatch[Slot] or FoundPatch(Slot))); {$endif}
end;

procedure Enqueue(Slot: TSlot); inline;
begin
  if not IsDrawn(Slot) then exit;
  Links[Slot] := Fronts[Levels[Slot]];
  Fronts[Levels[Slot]] := Slot;
end;

{ Lists each level's sprites, last first. }
procedure SortSprites; inline;
var
  Slot: TSlot;
begin
  if Reversed then
  begin
    for Slot := Pivot + 1 to Top do Enqueue(Slot);
    for Slot := 1 to Pivot do Enqueue(Slot);
  end
  else
  begin
    for Slot := Pivot downto 1 do Enqueue(Slot);
    for Slot := Top downto Pivot + 1 do Enqueue(Slot);
  end;
end;

{ With one level, the order is the slots on one side of the pivot and then those on the other. }
procedure FindRun(Run: byte; out First, Stop: byte); inline;
begin
  First := 0;
  Stop := Pivot;
  if odd(Run) <> Reversed then
  begin
    First := Pivot;
    Stop := Top;
  end;
  if Reversed then
  begin
    Run := First;
    First := Stop;
    Stop := Run;
  end
  else
  begin
    inc(First);
    inc(Stop);
  end;
end;

{ An order is followed by its reverse, so a line with twice the sprites that fit shows them all in two frames; then the
  order starts somewhere else, which serves a fuller line. }
procedure ChangeOrder; inline;
var
  Next: byte;
begin
  Reversed := not Reversed;
  if Reversed then exit;
  Next := Pivot;
  repeat Next := (Next + Stride) mod Ring until Next <= Top;
  Pivot := Next;
end;

{ For a sprite at an edge or beyond it, or one that the quick way does not serve. }
procedure DrawWithCare(Slot: TSlot); noinline;
var
  X, Y: smallint;
  Upper, Lower: byte;
begin
  X := ScreenX(Slot);
  Y := ScreenY(Slot);
  if not IsNearScreen(X, Y, PartReach) then exit;
  Upper := FieldTop;
  Lower := FieldBottom;
  if IsFixed(Looks[Slot]) then
  begin
    Upper := 0;
    Lower := ScreenHeight;
  end;
  DrawClipped(FrameToDraw(Slot), Looks[Slot], X, Y, Upper, Lower);
end;

function ClearsBars(Y: byte): boolean; inline;
begin
  Result := ((BarAbove = 0) or (Y >= FieldTop + PartReach)) and ((BarBelow = 0) or (Y + PartReach <= FieldBottom));
end;

function DrewQuickly(Slot: TSlot): boolean; inline;
var
  X, Y: smallint;
begin
  X := ScreenX(Slot);
  if hi(X) <> 0 then exit(false);
  Y := ScreenY(Slot);
  Result := (hi(Y) = 0) and (ClearsBars(lo(Y)) or IsFixed(Looks[Slot])) and
    DrewWhole(FrameIn(Slot), Looks[Slot], lo(X), lo(Y));
end;

procedure DrawSprites;
var
  Run, Slot, Stop, Step: byte;
begin
  Pivot := min(Pivot, Top);
  if UsesLevels then SortSprites;
  if Reversed then Step := 255 else Step := 1;
  StartDrawing;
  if UsesLevels then Run := HighestLevel else Run := 1;
  repeat
    if UsesLevels then
    begin
      Slot := Fronts[Run];
      Fronts[Run] := 0;
      Stop := 0;
    end
    else
      FindRun(Run, Slot, Stop);
    while Slot <> Stop do
    begin
      if (UsesLevels or IsDrawn(Slot)) and not DrewQuickly(Slot) then DrawWithCare(Slot);
      if UsesLevels then Slot := Links[Slot] else Slot := byte(Slot + Step);
    end;
    Run := byte(Run - 1);
  until Run = 255;
  ChangeOrder;
  FinishDrawing;
  {$ifdef NESPC_TILE_SPRITES} DrawTiles; {$endif}
end;

{ The NES's side of the unit Sprites. A look is an OAM attribute byte, of which the PPU ignores the unit's own bits. }

const
  SpritePalettes = 4;
  OamY = 0;
  OamTile = 1;
  OamAttributes = 2;
  OamX = 3;
  Unused = $FF;
  NoRun = $FF;

var
  Oam: array[0..255] of byte; external name 'nes_oam';
  { The run of slots between static sprites that is being filled, and its next slot's place in Oam. }
  FreeRun, Cursor: byte;
  Full: boolean;

{ Never counts a run's last slot, which is left to NextSlot. }
function HasRoom(Count: byte): boolean; inline;
begin
  Result := Cursor <= nes.free_run_last(FreeRun) - 4 * Count;
end;

{ DrewWhole draws a frame if it has code for it, and all of it is on the screen. }
{$include sheet_parts.inc}

function FrameToDraw(Slot: TSlot): TFrame; inline;
begin
  Result := FrameIn(Slot);
end;

procedure StartDrawing; inline;
begin
  if SpritesAreTall then SendTallness(false);
  FreeRun := 0;
  Cursor := nes.free_run_first(0);
  Full := Cursor = NoRun;
end;

procedure NextSlot; inline;
begin
  if Cursor <> nes.free_run_last(FreeRun) then
    Cursor := byte(Cursor + 4)
  else if (nes.free_run_first(1) = NoRun) or (nes.free_run_first(FreeRun + 1) = NoRun) then
    Full := true
  else
  begin
    inc(FreeRun);
    Cursor := nes.free_run_first(FreeRun);
  end;
end;

{ For a frame that has no code of its own. A flip makes an offset -Offset - 8, which is its complement less 7. }
procedure DrawUnclipped(Frame: TFrame; Look, X, Y: byte); inline;
var
  Part, Stop: TPartNumber;
  Slot, MaskX, MaskY: byte;
begin
  MaskX := 0;
  MaskY := 0;
  Y := byte(Y - 1);
  if IsFlippedX(Look) then
  begin
    MaskX := $FF;
    X := byte(X - 7);
  end;
  if IsFlippedY(Look) then
  begin
    MaskY := $FF;
    Y := byte(Y - 7);
  end;
  Slot := Cursor;
  Part := FirstParts[Frame];
  Stop := Part + PartCounts[Frame];
  while Part <> Stop do
  begin
    Oam[Slot + OamY] := byte((PartTops[Part] xor MaskY) + Y);
    Oam[Slot + OamX] := byte((PartLefts[Part] xor MaskX) + X);
    Oam[Slot + OamTile] := PartTiles[Part];
    Oam[Slot + OamAttributes] := PartAttributes[Part] xor Look;
    Slot := byte(Slot + 4);
    inc(Part);
  end;
  Cursor := Slot;
end;

{ Draws the parts that lie from line Upper to just above Lower. The PPU cannot show one that starts left of the screen
  or on its first line. }
procedure DrawClipped(Frame: TFrame; Look: byte; X, Y: smallint; Upper, Lower: byte); inline;
var
  Part, Stop: TPartNumber;
  Left, Line: smallint;
  Reach: byte;
begin
  Reach := FrameReaches[Frame];
  if (hi(X) = 0) and (hi(Y) = 0) and (lo(X) >= Reach) and (lo(X) + Reach < ScreenWidth) and (lo(Y) > Upper + Reach) and
    (lo(Y) + Reach <= Lower) and HasRoom(PartCounts[Frame]) then
  begin
    DrawUnclipped(Frame, Look, lo(X), lo(Y));
    exit;
  end;
  Upper := max(Upper, 1);
  if Lower < ScreenHeight then Lower := byte(Lower - 7);
  if IsFlippedX(Look) then X := smallint(X - 8);
  if IsFlippedY(Look) then Y := smallint(Y - 8);
  Part := FirstParts[Frame];
  Stop := Part + PartCounts[Frame];
  while Part <> Stop do
  begin
    if IsFlippedX(Look) then Left := smallint(X - PartLefts[Part]) else Left := smallint(X + PartLefts[Part]);
    if hi(Left) = 0 then
    begin
      if IsFlippedY(Look) then Line := smallint(Y - PartTops[Part]) else Line := smallint(Y + PartTops[Part]);
      if (hi(Line) = 0) and (lo(Line) >= Upper) and (lo(Line) < Lower) then
      begin
        if Full then exit;
        Oam[Cursor + OamY] := byte(Line - 1);
        Oam[Cursor + OamX] := lo(Left);
        Oam[Cursor + OamTile] := PartTiles[Part];
        Oam[Cursor + OamAttributes] := PartAttributes[Part] xor Look;
        NextSlot;
      end;
    end;
    inc(Part);
  end;
end;

{ The slots in use come first, so those of the last frame end at one that is unused. }
procedure FinishDrawing; inline;
begin
  while not Full and (Oam[Cursor + OamY] <> Unused) do
  begin
    Oam[Cursor + OamY] := Unused;
    NextSlot;
  end;
end;

var
  Colors: array[0..7, 0..3] of byte; external name 'nes_palette';
  ColorsChanged: boolean; external name 'nes_palette_changed'; zeropage;
  { The colours of each palette before it was faded. }
  Unfaded: array[0..7, 1..3] of byte;

function Shaded(Color: byte; Level: TFade): byte;
var
  Shade: smallint;
begin
  if Level = 0 then exit(Color);
  { The last columns are black, and rise through the greys. }
  if Color and $0F >= $0D then Shade := 16 * (Level - 1) else Shade := Color + 16 * Level;
  if Shade < 0 then Result := $0F else if Shade > $3F then Result := $30 else Result := Shade;
end;

{ Unlike a sprite's, this palette's number counts on into the background's. }
procedure ShadePalette(Palette: byte; Before, Level: TFade);
var
  Entry, Color: byte;
begin
  Palette := Palette xor SpritePalettes;
  for Entry := 1 to 3 do
  begin
    Color := Colors[Palette, Entry];
    { A colour that is not as the last fade left it has been set since. }
    if (Before = 0) or (Color <> Shaded(Unfaded[Palette, Entry], Before)) then Unfaded[Palette, Entry] := Color;
    Colors[Palette, Entry] := Shaded(Unfaded[Palette, Entry], Level);
  end;
  ColorsChanged := true;
end;

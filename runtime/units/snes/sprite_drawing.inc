{ The SNES's side of the unit Sprites. }

const
  SpritePalettes = 8;
  OamX = 0;
  OamY = 1;
  OamTile = 2;
  OamAttributes = 3;
  Unused = 224;
  NoRun = $FF;
  TopLine = 8;
  ShownLines = 224;
  { The two bits that each of four sprites has in a byte of OamHigh: the sign of its X, and whether it is large. }
  HighBits: array[0..3] of byte = ($03, $0C, $30, $C0);
  SignBits = $55;
  LargeBits = $AA;
  PriorityBits = $30;

var
  Oam: array[0..127, 0..3] of byte; external name 'snes_oam';
  OamHigh: array[0..31] of byte; external name 'snes_oam_high';
  { The run of slots between static sprites that is being filled, and its next slot. }
  FreeRun: byte;
  Cursor: 0..127;
  Full: boolean;

{$include sheet_parts.inc}

{$ifdef STREAMED}
{$include snes/streaming.inc}
{$else}
const
  FirstTile = 0;

function FrameToDraw(Slot: TSlot): TFrame; inline;
begin
  Result := FrameIn(Slot);
end;

procedure AgeLeases; inline;
begin
end;
{$endif}

function DrewWhole(Frame: TFrame; Look, X, Y: byte): boolean; inline;
begin
  Result := false;
end;

procedure StartDrawing; inline;
begin
  FreeRun := 0;
  Full := snes.free_run_first(0) = NoRun;
  Cursor := snes.free_run_first(0) and 127;
  AgeLeases;
end;

procedure NextSlot; inline;
begin
  if Cursor <> snes.free_run_last(FreeRun) then
    inc(Cursor)
  else if snes.free_run_first(FreeRun + 1) = NoRun then
    Full := true
  else
  begin
    inc(FreeRun);
    Cursor := snes.free_run_first(FreeRun);
  end;
end;

{ Draws the parts that are on the screen, and that lie from line Upper to just above Lower. }
procedure DrawClipped(Frame: TFrame; Look: byte; X, Y: smallint; Upper, Lower: byte); inline;
var
  Part, Stop: TPartNumber;
  Left, Line: smallint;
  Side, Changes, Bits: byte;
  Tile: word;
begin
  Changes := (Look and (FlipXBit or FlipYBit)) or (2 * (Look and PaletteBits));
  if Look and BehindBit <> 0 then Changes := Changes or PriorityBits;
  Part := FirstParts[Frame];
  Stop := Part + PartCounts[Frame];
  while (Part <> Stop) and not Full do
  begin
    Side := PartSides[Part];
    if IsFlippedX(Look) then Left := smallint(X - PartLefts[Part] - Side) else Left := smallint(X + PartLefts[Part]);
    if IsFlippedY(Look) then Line := smallint(Y - PartTops[Part] - Side) else Line := smallint(Y + PartTops[Part]);
    if (word(Left + 15) < ScreenWidth + 15) and (word(Line - TopLine + 15) < ShownLines + 15) and
      ((Upper <= TopLine) or (Line >= Upper)) and ((Lower = ScreenHeight) or (Line + Side <= Lower)) then
    begin
      Tile := word(FirstTile + PartTiles[Part]);
      Oam[Cursor, OamX] := lo(Left);
      Oam[Cursor, OamY] := byte(Line - TopLine);
      Oam[Cursor, OamTile] := lo(Tile);
      Oam[Cursor, OamAttributes] := (PartAttributes[Part] xor Changes) or hi(Tile);
      Bits := hi(word(Left)) and SignBits;
      if Side = 16 then Bits := Bits or LargeBits;
      OamHigh[Cursor shr 2] := OamHigh[Cursor shr 2] xor ((OamHigh[Cursor shr 2] xor Bits) and HighBits[Cursor and 3]);
      NextSlot;
    end;
    inc(Part);
  end;
end;

{ The slots in use come first, so those of the last frame end at one that is unused. }
procedure FinishDrawing; inline;
begin
  while not Full and (Oam[Cursor, OamY] <> Unused) do
  begin
    Oam[Cursor, OamY] := Unused;
    NextSlot;
  end;
end;

var
  Colors: array[0..15, 0..15] of word; external name 'snes_palette';
  ColorsChanged: boolean; external name 'snes_palette_changed'; zeropage;
  { The colours of each palette before it was faded. }
  Unfaded: array[0..15, 0..15] of word;

{ Each level is a quarter of the way to black or to white. }
function Shaded(Color: word; Level: TFade): word;
const
  White = $7FFF;
  { Of red, green and blue at once, after a shift. }
  HalfBits = $3DEF;
  QuarterBits = $1CE7;
begin
  if Level > 0 then Color := Color xor White;
  case abs(Level) of
    0: Result := Color;
    1: Result := word(Color - ((Color shr 2) and QuarterBits));
    2: Result := (Color shr 1) and HalfBits;
    3: Result := (Color shr 2) and QuarterBits;
  else
    Result := 0;
  end;
  if Level > 0 then Result := Result xor White;
end;

{ Unlike a sprite's, this palette's number counts on into the background's. }
procedure ShadePalette(Palette: byte; Before, Level: TFade);
var
  Entry: byte;
  Color: word;
begin
  Palette := Palette xor SpritePalettes;
  ColorsChanged := false;
  for Entry := 1 to 15 do
  begin
    Color := Colors[Palette, Entry];
    { A colour that is not as the last fade left it has been set since. }
    if (Before = 0) or (Color <> Shaded(Unfaded[Palette, Entry], Before)) then Unfaded[Palette, Entry] := Color;
    Colors[Palette, Entry] := Shaded(Unfaded[Palette, Entry], Level);
  end;
  ColorsChanged := true;
end;

{ A camera over the project's maps. A map is made of blocks of 16 by 16 pixels, and positions are its pixels. }
unit World;

interface

{$include map_names.inc}

type
  TBlock = byte;
  TMapObject = record
    Kind: TObjectKind;
    X, Y, Width, Height, Value: smallint;
  end;

const
  EmptyBlock = 0;

{ Draws a map as it was made, with its palettes, between the bars. X and Y place the camera. }
procedure ShowMap(Map: TMap; X, Y: smallint);
{ Draws the map again with its changes, after another screen or a change of bars. }
procedure RedrawMap;
function MapWidth: word;
function MapHeight: word;

{ Puts the field's top left at this point, or as near as the map allows. }
procedure MoveCamera(X, Y: smallint);
{ Moves the camera by up to 8 pixels each way, to bring this point to the middle of the field. }
procedure FollowWithCamera(X, Y: smallint);
function CameraX: word;
function CameraY: word;
{ Where a point of the map is on the screen, and whether it is within the field. }
function ToScreen(X, Y: smallint; out ScreenX, ScreenY: byte): boolean;

{ Outside the map, all is EmptyBlock. }
function BlockAt(X, Y: smallint): TBlock;
function TerrainAt(X, Y: smallint): TTerrain;
function SolidAt(X, Y: smallint): boolean;
function SolidIn(X, Y: smallint; Width, Height: byte): boolean;

{ The map's first tile of this class. }
function BlockOf(Terrain: TTerrain): TBlock;
{ Fails outside the map, and if MaxChanges other places have been changed since ShowMap. }
function SetBlock(X, Y: smallint; Block: TBlock): boolean;

{ The map's objects, numbered from 0, from left to right. }
function ObjectCount: byte;
function MapObject(Number: byte): TMapObject;
{ Whether ShowMap has been called since this was last asked. The unit Placed asks it. }
function MapIsFresh: boolean;

{$ifdef NESPC_TILE_SPRITES}
{ For the unit Sprites: the blocks that the background holds, and the row of blocks in which it has one of the map's. }
procedure GetWindow(out Column, Row, Width, Height: byte);
function BackgroundRow(Row: byte): byte;
{$ifndef SNES}
function BlockTile(Block: TBlock; IsRight, IsLower: boolean): byte;
function BlockPalette(Block: TBlock): byte;
{$endif}
{$endif}

implementation

uses Art, ConsoleVideo;

const
  { The background holds a window on the map: the 17 columns that may be in view, and one to spare. }
  WindowColumns = 18;
  FastestFollow = 8;
  Chains = 16;

type
  { The maps' rows lie one after another in pieces, each of which fits in a bank. }
  TRow = record
    Piece: byte;
    Start: word;
    { The rows of its piece from this one on. }
    Rest: byte;
  end;
  TRows = array[0..239] of TRow;
  TMapInfo = record
    LastColumn, LastRow: byte;
    Rows: ^TRows;
    FirstObject: word;
    Objects: byte;
  end;
  { A changed block's number, or 0 for none. }
  TChange = 0..MaxChanges;

{$include map_data.inc}

var
  Current: TMap;
  Fresh: boolean;
  Rows: ^TRows;
  LastColumn, LastRow: byte;
  { From one row to the next. }
  Stride: word;
  FarthestX, HighestY, LowestY: word;

  { The window's top left block and its height. The background wraps, so its top is Turn rows down the field. }
  Left, Top, FieldRows, Turn: byte;

  { Each change is on a chain of its column and one of its row, so that a search meets few others. }
  ChangeCount: TChange;
  FirstInColumn, FirstInRow: array[0..Chains - 1] of TChange;
  Changes: array[1..MaxChanges] of record
    Column, Row: byte;
    Block: TBlock;
    NextInColumn, NextInRow: TChange;
  end;

{$ifdef SNES} {$include snes/world.inc} {$else} {$include nes/world.inc} {$endif}

function WindowRows: byte; inline;
begin
  Result := FieldRows + SpareRows;
end;

{ The row of the field that shows this one of the window. }
function FieldRow(WindowRow: byte): byte; inline;
begin
  Result := byte(WindowRow + Turn);
  if Result >= WindowRows then dec(Result, WindowRows);
end;

procedure DrawColumn(Column: byte);
var
  Row, Piece, Count: byte;
  Change: TChange;
begin
  StartStrip;
  Count := min(Rows^[Top].Rest, WindowRows);
  Piece := Rows^[Top].Piece;
  ReadColumn(Piece, Rows^[Top].Start + Column, Turn, Count);
  if Count < WindowRows then ReadColumn(Piece + 1, Column, FieldRow(Count), WindowRows - Count);
  Change := FirstInColumn[Column mod Chains];
  while Change <> 0 do
  begin
    Row := byte(Changes[Change].Row - Top);
    if (Changes[Change].Column = Column) and (Row < WindowRows) then Strip[FieldRow(Row)] := Changes[Change].Block;
    Change := Changes[Change].NextInColumn;
  end;
  SendColumn(Column, BarAbove, FieldRows);
end;

procedure DrawRow(Row, ShownRow: byte);
var
  Place: byte;
  Change: TChange;
begin
  StartStrip;
  ReadRow(Rows^[Row].Piece, Rows^[Row].Start + Left);
  Change := FirstInRow[Row mod Chains];
  while Change <> 0 do
  begin
    Place := byte(Changes[Change].Column - Left);
    if (Changes[Change].Row = Row) and (Place < WindowColumns) then Strip[Place] := Changes[Change].Block;
    Change := Changes[Change].NextInRow;
  end;
  SendRow(Left, ShownRow);
end;

function Clamped(Value: smallint; Least, Most: word): word; inline;
begin
  if Value < smallint(Least) then exit(Least);
  Result := min(word(Value), Most);
end;

{ The window may start at this column or at the one before. }
function ColumnInView: byte; inline;
begin
  Result := min(byte(ViewX shr 4), byte(LastColumn - (WindowColumns - 2)));
end;

procedure DrawWindow;
var
  Row: byte;
begin
  Left := max(ColumnInView, 1) - 1;
  Top := RowInView;
  Turn := 0;
  StopPicture;
  for Row := 0 to WindowRows - 1 do DrawRow(byte(Top + Row), ScreenRow(Row));
  StartPicture;
  MapShown := true;
  NoteOverdrawn(0, TileRows);
end;

{$ifdef NESPC_TILE_SPRITES}
procedure GetWindow(out Column, Row, Width, Height: byte);
begin
  Column := Left;
  Row := Top;
  Width := WindowColumns;
  Height := WindowRows;
end;

function BackgroundRow(Row: byte): byte;
begin
  Result := ScreenRow(FieldRow(byte(Row - Top)));
end;
{$endif}

procedure PlaceMap(X, Y: smallint);
begin
  FieldRows := BlockRows - BarAbove - BarBelow;
  FarthestX := 16 * (LastColumn + 1) - 256;
  HighestY := 0;
  LowestY := 16 * max(LastRow + 1 - FieldRows, 0);
  if (FieldRows < BlockRows) and (SpareRows = 0) then
  begin
    { A field that scrolled up or down would wrap into the bars. }
    HighestY := Clamped(Y, 0, LowestY) and not 15;
    LowestY := HighestY;
  end;
  ViewX := Clamped(X, 0, FarthestX);
  ViewY := Clamped(Y, HighestY, LowestY);
  DrawWindow;
  ShowView;
  UseBackgroundPalette(MapPalettes[Current]);
end;

procedure ShowMap(Map: TMap; X, Y: smallint);
var
  Chain: byte;
begin
  Current := Map;
  Fresh := true;
  Rows := Maps[Map].Rows;
  LastColumn := Maps[Map].LastColumn;
  LastRow := Maps[Map].LastRow;
  Stride := max(LastColumn + 1, WindowColumns);
  ChangeCount := 0;
  for Chain := 0 to Chains - 1 do
  begin
    FirstInColumn[Chain] := 0;
    FirstInRow[Chain] := 0;
  end;
  PlaceMap(X, Y);
end;

{ Whether ShowMap has been called. }
function HasMap: boolean; inline;
begin
  Result := LastColumn > 0;
end;

procedure RedrawMap;
begin
  if HasMap then PlaceMap(ViewX, ViewY);
end;

function MapWidth: word;
begin
  Result := 16 * (LastColumn + 1);
end;

function MapHeight: word;
begin
  Result := 16 * (LastRow + 1);
end;

procedure StepAcross(Rightwards: boolean);
begin
  if Rightwards then inc(Left) else dec(Left);
  DrawColumn(byte(Left + ord(Rightwards) * (WindowColumns - 1)));
end;

procedure StepDown(Downwards: boolean);
var
  Row, Place: byte;
begin
  Place := Turn;
  if Downwards then
  begin
    Row := byte(Top + WindowRows);
    inc(Top);
    inc(Turn);
    if Turn = WindowRows then Turn := 0;
  end
  else
  begin
    dec(Top);
    Row := Top;
    if Place = 0 then Place := WindowRows;
    dec(Place);
    Turn := Place;
  end;
  DrawRow(Row, ScreenRow(Place));
end;

{ For a camera that has outrun the window. A few steps take a frame each, and more are hidden. }
procedure CatchUp;
const
  MostSteps = 3;
begin
  if (abs(ColumnInView - Left) > MostSteps) or (abs(RowInView - Top) > MostSteps) then DrawWindow;
  while byte(ColumnInView - Left) > 1 do StepAcross(ColumnInView > Left);
  while RowInView <> Top do StepDown(RowInView > Top);
end;

procedure MoveCamera(X, Y: smallint);
var
  OldX: byte;
begin
  if not HasMap then exit;
  OldX := lo(ViewX);
  ViewX := Clamped(X, 0, FarthestX);
  ViewY := Clamped(Y, HighestY, LowestY);
  KeepUp(OldX);
  ShowView;
end;

function Towards(From: word; Goal: smallint): smallint; inline;
begin
  Result := min(max(Goal, smallint(From - FastestFollow)), smallint(From + FastestFollow));
end;

procedure FollowWithCamera(X, Y: smallint);
begin
  MoveCamera(Towards(ViewX, smallint(X - 128)), Towards(ViewY, smallint(Y - 8 * FieldRows)));
end;

function CameraX: word;
begin
  Result := ViewX;
end;

function CameraY: word;
begin
  Result := ViewY;
end;

function ToScreen(X, Y: smallint; out ScreenX, ScreenY: byte): boolean;
var
  Across, Down: word;
begin
  Across := word(X - ViewX);
  Down := word(Y - ViewY);
  ScreenX := lo(Across);
  ScreenY := byte(Down + 16 * BarAbove);
  Result := (Across < 256) and (Down < byte(16 * FieldRows));
end;

function IsInMap(X, Y: smallint): boolean; inline;
begin
  Result := (hi(X) < 16) and (hi(Y) < 16) and (byte(X shr 4) <= LastColumn) and (byte(Y shr 4) <= LastRow) and HasMap;
end;

function MadeBlock(Column, Row: byte): TBlock; inline;
begin
  Result := ReadBlock(Rows^[Row].Piece, Rows^[Row].Start + Column);
end;

function ChangeAt(Column, Row: byte): TChange; inline;
begin
  Result := FirstInColumn[Column mod Chains];
  while (Result <> 0) and ((Changes[Result].Row <> Row) or (Changes[Result].Column <> Column)) do
    Result := Changes[Result].NextInColumn;
end;

function PresentBlock(Column, Row: byte): TBlock; inline;
var
  Change: TChange;
begin
  Change := ChangeAt(Column, Row);
  if Change <> 0 then Result := Changes[Change].Block else Result := MadeBlock(Column, Row);
end;

function BlockAt(X, Y: smallint): TBlock;
begin
  if IsInMap(X, Y) then Result := PresentBlock(byte(X shr 4), byte(Y shr 4)) else Result := EmptyBlock;
end;

function TerrainAt(X, Y: smallint): TTerrain;
begin
  Result := BlockTerrains[BlockAt(X, Y)];
end;

function SolidAt(X, Y: smallint): boolean;
var
  Quarters: byte;
begin
  Quarters := SolidQuarters[BlockAt(X, Y)];
  if (X and 8) = 0 then Quarters := Quarters and %0101 else Quarters := Quarters and %1010;
  if (Y and 8) = 0 then Result := (Quarters and %0011) <> 0 else Result := (Quarters and %1100) <> 0;
end;

type
  { Its first and last blocks, and the low bytes of its first and last pixels. }
  TSpan = record First, Last, Head, Tail: byte end;

{ Cuts a span of pixels to the blocks from 0 to Limit, and tells whether any of it is left. }
function Clip(Start: smallint; Size, Limit: byte; out Span: TSpan): boolean; inline;
var
  Stop: word;
begin
  if Size = 0 then exit(false);
  Stop := word(Start + byte(Size - 1));
  if hi(Start) < 16 then
  begin
    Span.First := byte(Start shr 4);
    Span.Head := lo(Start);
    if Span.First > Limit then exit(false);
  end
  else if hi(Stop) = 0 then
  begin
    Span.First := 0;
    Span.Head := 0;
  end
  else
    exit(false);
  Span.Last := byte(Stop shr 4);
  Span.Tail := lo(Stop);
  if (hi(Stop) >= 16) or (Span.Last > Limit) then
  begin
    Span.Last := Limit;
    Span.Tail := 15;
  end;
  Result := true;
end;

function SolidIn(X, Y: smallint; Width, Height: byte): boolean;
var
  Across, Down: TSpan;
  Column, Row, Quarters: byte;
begin
  if not HasMap or not Clip(X, Width, LastColumn, Across) or not Clip(Y, Height, LastRow, Down) then exit(false);
  for Row := Down.First to Down.Last do
    for Column := Across.First to Across.Last do
    begin
      Quarters := SolidQuarters[PresentBlock(Column, Row)];
      if Quarters = 0 then continue;
      if SolidGrain = 16 then exit(true);
      if (Column = Across.First) and (Across.Head and 8 <> 0) then Quarters := Quarters and %1010;
      if (Column = Across.Last) and (Across.Tail and 8 = 0) then Quarters := Quarters and %0101;
      if (Row = Down.First) and (Down.Head and 8 <> 0) then Quarters := Quarters and %1100;
      if (Row = Down.Last) and (Down.Tail and 8 = 0) then Quarters := Quarters and %0011;
      if Quarters <> 0 then exit(true);
    end;
  Result := false;
end;

function BlockOf(Terrain: TTerrain): TBlock;
begin
  Result := TerrainBlocks[Current, Terrain];
end;

function SetBlock(X, Y: smallint; Block: TBlock): boolean;
var
  Column, Row: byte;
  Change: TChange;
begin
  if not IsInMap(X, Y) or (Block > high(SolidQuarters)) then exit(false);
  Column := byte(X shr 4);
  Row := byte(Y shr 4);
  Change := ChangeAt(Column, Row);
  if Change = 0 then
  begin
    if MadeBlock(Column, Row) = Block then exit(true);
    if ChangeCount = MaxChanges then exit(false);
    inc(ChangeCount);
    Change := ChangeCount;
    Changes[Change].Column := Column;
    Changes[Change].Row := Row;
    Changes[Change].NextInColumn := FirstInColumn[Column mod Chains];
    Changes[Change].NextInRow := FirstInRow[Row mod Chains];
    FirstInColumn[Column mod Chains] := Change;
    FirstInRow[Row mod Chains] := Change;
  end;
  Changes[Change].Block := Block;
  if (byte(Column - Left) < WindowColumns) and (byte(Row - Top) < WindowRows) then
    DrawBlock(Column mod (TileColumns div 2), ScreenRow(FieldRow(Row - Top)), Block);
  Result := true;
end;

function ObjectCount: byte;
begin
  Result := Maps[Current].Objects;
end;

function MapObject(Number: byte): TMapObject; inline;
begin
  Result := MapObjects[Maps[Current].FirstObject + Number];
end;

function MapIsFresh: boolean;
begin
  Result := Fresh;
  Fresh := false;
end;

end.

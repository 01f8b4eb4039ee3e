{ What lies under the sprites that are made of tiles. Video memory cannot be read while it is on show, and RAM has no
  room for a copy: so it is the screen's tiles in ROM, and a copy of each of a few rows that have been written since. }

var
  Scenery: PByte = nil;
  SceneryAttributes: array[0..63] of byte;
  { The row that each copy is of, plus 1. }
  KeptNumbers: array[0..KeptRows - 1] of byte;
  Kept: array[0..KeptRows - 1, 0..LongestRun - 1] of byte;

procedure UseScenery(Tiles: PByte);
var
  Place: byte;
begin
  Scenery := Tiles;
  for Place := 0 to 63 do SceneryAttributes[Place] := Attributes[Place];
  for Place := 0 to KeptRows - 1 do KeptNumbers[Place] := 0;
  MapShown := false;
  NoteOverdrawn(0, TileRows);
end;

function ScreenTile(Column, Row: byte): byte; inline;
begin
  if Scenery = nil then Result := 0 else Result := Scenery[(LongestRun * Row) or Column];
end;

{ Gives KeptRows if there is none. }
function CopyNumbered(Number: byte): byte; inline;
begin
  Result := 0;
  while (Result < KeptRows) and (KeptNumbers[Result] <> Number) do inc(Result);
end;

procedure FillFromScenery(Place, Count, Column, Row: byte);
var
  Copy, Tile: byte;
begin
  Copy := CopyNumbered(Row + 1);
  if (Copy = KeptRows) and (Scenery <> nil) then
    repeat
      dec(Count);
      Run[byte(Place + Count)] := Scenery[((LongestRun * Row) or Column) + Count];
    until Count = 0
  else
    repeat
      dec(Count);
      if Copy < KeptRows then Tile := Kept[Copy, byte(Column + Count)] else Tile := 0;
      Run[byte(Place + Count)] := Tile;
    until Count = 0;
end;

{ A copy that is not in use, or that has become like the screen's row again. }
function SpareCopy: byte;
var
  Copy, Column: byte;
begin
  Result := CopyNumbered(0);
  if Result < KeptRows then exit;
  for Copy := 0 to KeptRows - 1 do
  begin
    Column := 0;
    while Kept[Copy, Column] = ScreenTile(Column, KeptNumbers[Copy] - 1) do
    begin
      if Column = LongestRun - 1 then exit(Copy);
      inc(Column);
    end;
  end;
end;

function IsScenery(Column, Row: byte): boolean; inline;
begin
  Result := (Column < LongestRun) and (not MapShown or (Row < 2 * BarAbove) or (Row >= TileRows - 2 * BarBelow));
end;

procedure KeepTile(Column, Row, Tile: byte); noinline;
var
  Copy, Other: byte;
begin
  NoteOverdrawn(Row, Row + 1);
  if not IsScenery(Column, Row) then exit;
  Copy := CopyNumbered(Row + 1);
  if Copy = KeptRows then
  begin
    if Tile = ScreenTile(Column, Row) then exit;
    Copy := SpareCopy;
    if Copy = KeptRows then exit;
    KeptNumbers[Copy] := Row + 1;
    for Other := 0 to LongestRun - 1 do Kept[Copy, Other] := ScreenTile(Other, Row);
  end;
  Kept[Copy, Column] := Tile;
end;

{ For the run that is reserved. }
procedure KeepRun(Column, Row: byte; GoesDown: boolean); noinline;
var
  Place: byte;
begin
  for Place := UploadTail + RunHeader to UploadTail + RunHeader + UploadCount - 1 do
  begin
    KeepTile(Column, Row, Run[Place]);
    if GoesDown then inc(Row) else inc(Column);
  end;
end;

procedure KeepPalette(BlockColumn, BlockRow, Palette: byte); noinline;
var
  Place: byte;
begin
  NoteOverdrawn(2 * BlockRow, 2 * BlockRow + 2);
  if not IsScenery(2 * BlockColumn, 2 * BlockRow) then exit;
  Place := AttributePlace(BlockColumn, BlockRow);
  SceneryAttributes[Place] := Recolored(SceneryAttributes[Place], BlockColumn, BlockRow, Palette);
end;

function SceneryPalette(BlockColumn, BlockRow: byte): byte;
begin
  Result := SceneryAttributes[AttributePlace(BlockColumn, BlockRow)];
  if odd(BlockRow) then Result := Result shr 4;
  if odd(BlockColumn) then Result := Result shr 2;
  Result := Result and 3;
end;

{ By the costs in uploads.s, in eights of cycles. The rest of a vblank is left to palettes and splits. }
function RunsFit(Count, Length: byte): boolean;
const
  Budget = 150;
  RunCost = 14;
var
  Place, Number: byte;
  Cost: word;
begin
  Cost := 0;
  Place := UploadHead;
  if (Place < UploadTail) and (UploadTail > high(Run) div 2) then exit(false);
  while Place < UploadTail do
  begin
    inc(Cost, Run[Place]);
    Place := byte(Place + RunHeader + Run[Place + RunHeader - 1]);
  end;
  for Number := Count downto 1 do inc(Cost, RunCost + 2 * Length);
  Result := Cost <= Budget;
end;

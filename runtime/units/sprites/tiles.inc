{ The background as a back end. A patch remembers what a sprite last put there, and those whose sprites have changed
  take turns. A turn is a job: a rectangle that is painted anew, row by row, with what lies below and every sprite on it.
  Places count tiles, of the map or of the background's first page. }

type
  TPatch = 0..MaxTileSprites;
  TArea = record
    Left, Upper, Right, Lower: smallint;
  end;

const
  { The bits of a style. Between these two is the level. }
  StylePalette = $07;
  StyleOnMap = $80;
  { The bits of a sheet's back ends. }
  HasHardware = 1;
  HasTiles = 2;
  PrefersTiles = 4;

var
  { The back ends that SetBackEnd has ruled out. }
  Shunned: array[TSlot] of byte;
  HasPatch: array[TSlot] of boolean;
  { The highest patch that has been used. }
  LastPatch: TPatch = 0;
  Owners: array[TPatch] of TSlot;
  ShownPictures: array[TPatch] of TPicture;
  ShownLefts, ShownUppers: array[TPatch] of smallint;
  ShownStyles: array[TPatch] of byte;
  { Something else has been drawn over it. }
  Stale: array[TPatch] of boolean;
  { The patch whose turn came last. }
  Served: TPatch = 0;

  Job: TArea;
  JobOnMap: boolean;
  { The patches that show in the job's blocks, from the back to the front. }
  Overlaps: array[TPatch] of TPatch;
  OverlapCount: TPatch = 0;
  {$ifdef NESPC_SPRITES_ON_MAPS}
  { The part of the map that the background holds. }
  Window: TArea;
  {$endif}

function IsOnTiles(Slot: TSlot): boolean; inline;
var
  Choices: byte;
begin
  Choices := StepBackEnds[Steps[Slot]];
  if Choices and HasTiles = 0 then exit(false);
  if (Choices and HasHardware = 0) or (Shunned[Slot] = HasHardware) then exit(true);
  Result := (Shunned[Slot] = 0) and (Choices >= PrefersTiles);
end;

function FoundPatch(Slot: TSlot): boolean; noinline;
var
  Patch: TPatch;
begin
  for Patch := 1 to MaxTileSprites do
    if Owners[Patch] = 0 then
    begin
      Owners[Patch] := Slot;
      HasPatch[Slot] := true;
      LastPatch := max(LastPatch, Patch);
      exit(true);
    end;
  Result := false;
end;

procedure SetBackEnd(S: TSprite; BackEnd: TBackEnd);
begin
  if not SpriteExists(S) then exit;
  if BackEnd = BackgroundTiles then Shunned[lo(S)] := HasHardware else Shunned[lo(S)] := HasTiles;
end;

function TilePaletteIn(Slot: TSlot; Picture: TPicture): byte; inline;
begin
  if Palettes[Slot] <> 0 then Result := Palettes[Slot] - 1 else Result := PicturePalettes[Picture];
end;

function ShownRight(Patch: TPatch): smallint; inline;
begin
  Result := smallint(ShownLefts[Patch] + PictureColumns[ShownPictures[Patch]]);
end;

function ShownLower(Patch: TPatch): smallint; inline;
begin
  Result := smallint(ShownUppers[Patch] + PictureRows[ShownPictures[Patch]]);
end;

{ For an area that ends with this column and this row, and has so many more before them. }
function ShowsIn(Patch: TPatch; Column, Row: smallint; Columns, Rows: byte): boolean; inline;
begin
  Result := (word(Row - ShownUppers[Patch]) < byte(Rows + PictureRows[ShownPictures[Patch]])) and
    (word(Column - ShownLefts[Patch]) < byte(Columns + PictureColumns[ShownPictures[Patch]]));
end;

function IsOnMap(Style: byte): boolean; inline;
begin
  Result := {$ifdef NESPC_SPRITES_ON_MAPS} Style >= StyleOnMap {$else} false {$endif};
end;

procedure ClipJob(Left, Upper, Right, Lower: smallint);
begin
  Job.Left := max(Job.Left, Left);
  Job.Upper := max(Job.Upper, Upper);
  Job.Right := min(Job.Right, Right);
  Job.Lower := min(Job.Lower, Lower);
  if Job.Left >= Job.Right then Job.Lower := Job.Upper;
end;

{ A map leaves only the bars to the sprites that are not on it. }
procedure KeepJobInBounds;
begin
  {$ifdef NESPC_SPRITES_ON_MAPS}
  if JobOnMap then
    ClipJob(Window.Left, Window.Upper, Window.Right, Window.Lower)
  else
  {$endif}
  if not MapShown then
    ClipJob(0, 0, LongestRun, TileRows)
  else if Job.Upper < 2 * BarAbove then
    ClipJob(0, 0, LongestRun, 2 * BarAbove)
  else
    ClipJob(0, TileRows - 2 * BarBelow, LongestRun, TileRows);
end;

procedure FindOverlaps;
var
  Patch, Place: TPatch;
  Column, Row: smallint;
  Columns, Rows: byte;
begin
  Column := smallint(Job.Right - 1) or 1;
  Row := smallint(Job.Lower - 1) or 1;
  Columns := byte(Column - (Job.Left and not 1));
  Rows := byte(Row - (Job.Upper and not 1));
  OverlapCount := 0;
  for Patch := LastPatch downto 1 do
    if (ShownPictures[Patch] <> 0) and ShowsIn(Patch, Column, Row, Columns, Rows) and
      (IsOnMap(ShownStyles[Patch]) = JobOnMap) then
    begin
      Place := OverlapCount;
      inc(OverlapCount);
      while (Place > 0) and (ShownStyles[Overlaps[Place - 1]] > ShownStyles[Patch]) do
      begin
        Overlaps[Place] := Overlaps[Place - 1];
        dec(Place);
      end;
      Overlaps[Place] := Patch;
    end;
end;

{ Lays a sprite's share of the job's first row over a run of Count cells from column Left on. }
procedure Overlay(Patch: TPatch; Left: smallint; Place, Count: byte);
var
  Picture: TPicture;
  Row, Column, Cell: byte;
  First: TCellNumber;
begin
  Picture := ShownPictures[Patch];
  Row := byte(Job.Upper - ShownUppers[Patch]);
  if Row >= PictureRows[Picture] then exit;
  First := FirstCells[Picture];
  for Cell := Row downto 1 do inc(First, PictureColumns[Picture]);
  Column := byte(Left - ShownLefts[Patch]);
  repeat
    if (Column < PictureColumns[Picture]) and (Cells[First + Column] <> 0) then
      Run[Place] := Colored(Cells[First + Column], ShownStyles[Patch] and StylePalette);
    Column := byte(Column + 1);
    Place := byte(Place + 1);
    dec(Count);
  until Count = 0;
end;

{$ifndef SNES}
{ A patch that overlaps the job is so near that the low bytes of the places decide. }
function EntersBlock(Patch: TPatch; Left, Upper: byte): boolean; inline;
begin
  Result := (byte((Upper or 1) - lo(ShownUppers[Patch])) <= PictureRows[ShownPictures[Patch]]) and
    (byte((Left or 1) - lo(ShownLefts[Patch])) <= PictureColumns[ShownPictures[Patch]]);
end;

{ Each block takes the palette of the front sprite in it. }
procedure PaintPalettes(Row: byte);
var
  Left, Upper: smallint;
  Place: TPatch;
  Palette: byte;
begin
  Upper := Job.Upper and not 1;
  Left := Job.Left and not 1;
  repeat
    Place := OverlapCount;
    while (Place > 0) and not EntersBlock(Overlaps[Place - 1], lo(Left), lo(Upper)) do dec(Place);
    if Place > 0 then
      Palette := ShownStyles[Overlaps[Place - 1]] and StylePalette
    else
      Palette := PaletteBelow(Left, Upper, JobOnMap);
    SendCellPalette((lo(Left) mod TileColumns) shr 1, Row shr 1, Palette);
    inc(Left, 2);
  until Left >= Job.Right;
end;
{$endif}

procedure PaintRow;
var
  Left: smallint;
  Row, Count, Place: byte;
  Number: TPatch;
begin
  Row := lo(Job.Upper);
  {$ifdef NESPC_SPRITES_ON_MAPS}
  if JobOnMap then Row := byte(2 * BackgroundRow(lo(Job.Upper shr 1)) + (Row and 1));
  {$endif}
  Left := Job.Left;
  repeat
    Count := min(byte(Job.Right - Left), LongestRun - lo(Left) mod LongestRun);
    Place := ReserveRun(Count);
    FillFromBelow(Place, Count, Left, Job.Upper, JobOnMap);
    for Number := 1 to OverlapCount do Overlay(Overlaps[Number - 1], Left, Place, Count);
    SendCells(lo(Left) mod TileColumns, Row);
    inc(Left, Count);
  until Left = Job.Right;
  {$ifndef SNES} if odd(Row) or (Job.Upper + 1 = Job.Lower) then PaintPalettes(Row); {$endif}
  inc(Job.Upper);
end;

{ Paints as much as the next vblank has time for, and tells whether that was all. }
function FinishedJob: boolean;
begin
  while Job.Upper < Job.Lower do
  begin
    if not RunsFit(1, byte(Job.Right - Job.Left)) then exit(false);
    PaintRow;
  end;
  Result := true;
end;

procedure AimAt(Patch: TPatch);
begin
  Job.Left := ShownLefts[Patch];
  Job.Upper := ShownUppers[Patch];
  Job.Right := ShownRight(Patch);
  Job.Lower := ShownLower(Patch);
  JobOnMap := IsOnMap(ShownStyles[Patch]);
end;

type
  TTurn = (NotNeeded, Taken, HalfTaken, Postponed);

{ Sets up the job that brings a patch up to date. A sprite that has gone far takes two: one to leave, and one to arrive.
  A job that could be shown whole in the next frame is not begun in this one. }
function TakeTurn(Patch: TPatch; IsFirst: boolean): TTurn; inline;
var
  Picture: TPicture;
  Left, Upper, Right, Lower: smallint;
  Style, Look: byte;
  Slot: TSlot;
begin
  Slot := Owners[Patch];
  if Slot = 0 then exit(NotNeeded);
  Look := Looks[Slot];
  Picture := 0;
  if (Look and HiddenBit = 0) and IsOnTiles(Slot) then
    Picture := FramePictures[(Look shr 6) and BakedFlips, FrameIn(Slot)];
  if (Picture = 0) and (ShownPictures[Patch] = 0) then
  begin
    Owners[Patch] := 0;
    HasPatch[Slot] := false;
    exit(NotNeeded);
  end;
  Left := smallint(Xs[Slot] + PictureLefts[Picture]) shr 3;
  Upper := smallint(Ys[Slot] + PictureTops[Picture]) shr 3;
  Style := TilePaletteIn(Slot, Picture) or (Levels[Slot] shl 3);
  if not IsFixed(Look) then
    if MapShown then Style := Style or StyleOnMap else inc(Upper, 2 * BarAbove);
  if (Picture = ShownPictures[Patch]) and (Left = ShownLefts[Patch]) and (Upper = ShownUppers[Patch]) and
    (Style = ShownStyles[Patch]) and not Stale[Patch] then
    exit(NotNeeded);

  Result := Taken;
  Right := smallint(Left + PictureColumns[Picture]);
  Lower := smallint(Upper + PictureRows[Picture]);
  if ShownPictures[Patch] = 0 then
  begin
    Job.Left := Left;
    Job.Upper := Upper;
    Job.Right := Right;
    Job.Lower := Lower;
    JobOnMap := IsOnMap(Style);
  end
  else
  begin
    AimAt(Patch);
    if Picture = 0 then
      { Only leaving. }
    else if (IsOnMap(Style) = JobOnMap) and (Left <= Job.Right) and (Right >= Job.Left) and (Upper <= Job.Lower) and
      (Lower >= Job.Upper) then
    begin
      Job.Left := min(Job.Left, Left);
      Job.Upper := min(Job.Upper, Upper);
      Job.Right := max(Job.Right, Right);
      Job.Lower := max(Job.Lower, Lower);
    end
    else
    begin
      Picture := 0;
      Result := HalfTaken;
    end;
  end;
  KeepJobInBounds;
  if (Job.Upper < Job.Lower) and not IsFirst and not RunsFit(byte(Job.Lower - Job.Upper), byte(Job.Right - Job.Left)) then
  begin
    Job.Lower := Job.Upper;
    exit(Postponed);
  end;
  ShownPictures[Patch] := Picture;
  ShownLefts[Patch] := Left;
  ShownUppers[Patch] := Upper;
  ShownStyles[Patch] := Style;
  Stale[Patch] := false;
  if Job.Upper < Job.Lower then FindOverlaps;
end;

{$ifdef NESPC_SPRITES_ON_MAPS}
{ What lay outside the window gets the map's own tiles as it comes in. }
procedure FollowWindow; inline;
var
  Patch: TPatch;
  Column, Row, Columns, Rows: byte;
begin
  GetWindow(Column, Row, Columns, Rows);
  if not MapShown then Rows := 0;
  if (Window.Left = 2 * Column) and (Window.Upper = 2 * Row) and (Window.Lower = 2 * (Row + Rows)) then exit;
  for Patch := LastPatch downto 1 do
    if (ShownPictures[Patch] <> 0) and ((ShownLefts[Patch] < Window.Left) or (ShownRight(Patch) > Window.Right) or
      (ShownUppers[Patch] < Window.Upper) or (ShownLower(Patch) > Window.Lower)) and IsOnMap(ShownStyles[Patch]) then
      Stale[Patch] := true;
  Window.Left := 2 * Column;
  Window.Upper := 2 * Row;
  Window.Right := 2 * (Column + Columns);
  Window.Lower := 2 * (Row + Rows);
end;
{$endif}

procedure NoticeOverdrawing; inline;
var
  Patch: TPatch;
  Upper, Lower: smallint;
begin
  if OverdrawnTo = 0 then exit;
  for Patch := LastPatch downto 1 do
    if ShownPictures[Patch] <> 0 then
    begin
      Upper := 2 * BarAbove;
      Lower := TileRows - 2 * BarBelow;
      if not IsOnMap(ShownStyles[Patch]) then
      begin
        Upper := ShownUppers[Patch];
        Lower := ShownLower(Patch);
      end;
      if (Upper < OverdrawnTo) and (Lower > OverdrawnFrom) then Stale[Patch] := true;
    end;
  OverdrawnTo := 0;
end;

procedure DrawTiles; noinline;
var
  Left: byte;
  Patch: TPatch;
  Turn: TTurn;
  IsFirst: boolean;
begin
  {$ifdef NESPC_SPRITES_ON_MAPS}
  FollowWindow;
  {$endif}
  NoticeOverdrawing;
  IsFirst := Job.Upper >= Job.Lower;
  if not IsFirst then
  begin
    KeepJobInBounds;
    if not FinishedJob then exit;
  end;
  Left := LastPatch;
  while Left > 0 do
  begin
    if Served = LastPatch then Patch := 1 else Patch := Served + 1;
    Turn := TakeTurn(Patch, IsFirst);
    if Turn = Postponed then exit;
    if Turn <> HalfTaken then
    begin
      Served := Patch;
      dec(Left);
    end;
    if (Turn <> NotNeeded) and (Job.Upper < Job.Lower) then
    begin
      IsFirst := false;
      if not FinishedJob then exit;
    end;
  end;
end;

{ The SNES's side of the unit ConsoleVideo. The two pages are those of the first background's map. }

const
  MapAddress = $4000;
  GoingDown = $8000;
  PaletteBits = $1C00;
  PaletteShift = 2;
  CellColumns = TileColumns div 2;

var
  UploadHead: byte; external name 'snes_upload_head'; zeropage;
  UploadTail: byte; external name 'snes_upload_tail'; zeropage;
  Dimming: byte; external name 'snes_dimming'; zeropage;
  Whitening: byte; external name 'snes_next_whitening'; zeropage;

  RunStart, RunLength: byte;
  { Only a program that calls PutPalette, or has sprites of tiles, needs these two. }
  Entries: array[0..(TileRows + 2) * TileColumns - 1] of word;
  { Each as it stands in the high byte of an entry. }
  CellPalettes: array[0..BlockRows * CellColumns - 1] of byte;
  HasPalettes: boolean = false;

function Reserve(Count: byte): byte; external name 'snes_reserve_run';
procedure SendRun(Address: word); external name 'snes_send_run';

function ReserveRun(Count: byte): byte;
begin
  RunLength := Count;
  RunStart := Reserve(Count);
  Result := RunStart;
end;

function TileAddress(Column, Row: byte): word; inline;
begin
  Result := MapAddress or ((Column and 32) * 32) or (Row * 32) or (Column and 31);
end;

function EntryAt(Column, Row: byte): word; inline;
begin
  Result := Row * TileColumns + Column;
end;

procedure SendEntriesAcross(Column, Row: byte);
var
  I: TInRun;
begin
  for I := 0 to RunLength - 1 do Entries[EntryAt(Column, Row) + I] := Run[RunStart + I];
  SendRun(TileAddress(Column, Row));
end;

procedure SendEntriesDown(Column, Row: byte);
var
  At: word;
  I: TInRun;
begin
  At := EntryAt(Column, Row);
  for I := 0 to RunLength - 1 do
  begin
    Entries[At] := Run[RunStart + I];
    inc(At, TileColumns);
  end;
  SendRun(TileAddress(Column, Row) or GoingDown);
end;

function CellAt(Column, Row: byte): word; inline;
begin
  Result := (Row shr 1) * CellColumns + Column shr 1;
end;

{ Along is the first tile's column or row, whichever the run goes through. }
procedure Paint(Cell: word; Step, Along: byte); inline;
var
  I: TInRun;
begin
  if not HasPalettes then exit;
  for I := 0 to RunLength - 1 do
  begin
    Run[RunStart + I] := Run[RunStart + I] and not PaletteBits or 256 * CellPalettes[Cell];
    if odd(Along) then inc(Cell, Step);
    inc(Along);
  end;
end;

procedure SendAcross(Column, Row: byte);
begin
  Paint(CellAt(Column, Row), 1, Column);
  NoteOverdrawn(Row, Row + 1);
  SendEntriesAcross(Column, Row);
end;

procedure SendDown(Column, Row: byte);
begin
  Paint(CellAt(Column, Row), CellColumns, Row);
  NoteOverdrawn(Row, Row + RunLength);
  SendEntriesDown(Column, Row);
end;

procedure SendTile(Column, Row, Tile: byte);
begin
  Run[ReserveRun(1)] := Tile;
  SendAcross(Column, Row);
end;

procedure SendPalette(BlockColumn, BlockRow, Palette: byte);
var
  Place, Row: byte;
begin
  HasPalettes := true;
  CellPalettes[BlockRow * CellColumns + BlockColumn] := (Palette and 7) shl PaletteShift;
  for Row := 2 * BlockRow to 2 * BlockRow + 1 do
  begin
    Place := ReserveRun(2);
    Run[Place] := Entries[EntryAt(2 * BlockColumn, Row)];
    Run[Place + 1] := Entries[EntryAt(2 * BlockColumn, Row) + 1];
    SendAcross(2 * BlockColumn, Row);
  end;
end;

procedure ForgetPalettes;
begin
  if HasPalettes then fillchar(CellPalettes, sizeof(CellPalettes), 0);
  HasPalettes := false;
end;

function RunsAreWaiting: boolean;
begin
  Result := UploadHead <> UploadTail;
end;

procedure SendCells(Column, Row: byte);
begin
  SendRun(TileAddress(Column, Row));
end;

procedure FillFromScenery(Place, Count, Column, Row: byte);
var
  I: TInRun;
begin
  for I := 0 to Count - 1 do Run[Place + I] := Entries[EntryAt(Column, Row) + I];
end;

function RunsFit(Count, Length: byte): boolean;
const
  { The queue's places step by 2, and wrap at 128. }
  MostWaiting = 2 * 20;
begin
  Result := ((UploadTail - UploadHead) and 127) + 2 * Count <= MostWaiting;
end;

procedure SendBrightness(Level: shortint);
begin
  Dimming := min(4 * max(-Level, 0), 15);
  Whitening := min(8 * max(Level, 0), 31);
end;

{$include snes/bands.inc}

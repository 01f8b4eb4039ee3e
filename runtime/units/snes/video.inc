{ The SNES's side of the unit ConsoleVideo. The two pages are those of the first background's map. }

const
  MapAddress = $4000;
  GoingDown = $8000;
  PaletteBits = $1C00;
  PaletteShift = 10;

var
  UploadHead: byte; external name 'snes_upload_head'; zeropage;
  UploadTail: byte; external name 'snes_upload_tail'; zeropage;
  Dimming: byte; external name 'snes_dimming'; zeropage;
  Whitening: byte; external name 'snes_next_whitening'; zeropage;

  RunStart, RunLength: byte;
  { Only a program that calls PutPalette, or has sprites of tiles, needs these two. }
  Entries: array[0..TileRows + 1, 0..TileColumns - 1] of word;
  CellPalettes: array[0..BlockRows - 1, 0..TileColumns div 2 - 1] of byte;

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

procedure SendEntriesAcross(Column, Row: byte);
var
  I: byte;
begin
  for I := 0 to RunLength - 1 do Entries[Row, Column + I] := Run[RunStart + I];
  SendRun(TileAddress(Column, Row));
end;

procedure SendEntriesDown(Column, Row: byte);
var
  I: byte;
begin
  for I := 0 to RunLength - 1 do Entries[Row + I, Column] := Run[RunStart + I];
  SendRun(TileAddress(Column, Row) or GoingDown);
end;

procedure Paint(Place, Column, Row: byte); inline;
begin
  Run[Place] := Run[Place] and not PaletteBits or CellPalettes[Row shr 1, Column shr 1] shl PaletteShift;
end;

procedure SendAcross(Column, Row: byte);
var
  I: byte;
begin
  for I := 0 to RunLength - 1 do Paint(RunStart + I, Column + I, Row);
  NoteOverdrawn(Row, Row + 1);
  SendEntriesAcross(Column, Row);
end;

procedure SendDown(Column, Row: byte);
var
  I: byte;
begin
  for I := 0 to RunLength - 1 do Paint(RunStart + I, Column, Row + I);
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
  CellPalettes[BlockRow, BlockColumn] := Palette and 7;
  for Row := 2 * BlockRow to 2 * BlockRow + 1 do
  begin
    Place := ReserveRun(2);
    Run[Place] := Entries[Row, 2 * BlockColumn];
    Run[Place + 1] := Entries[Row, 2 * BlockColumn + 1];
    SendAcross(2 * BlockColumn, Row);
  end;
end;

procedure ForgetPalettes;
begin
  fillchar(CellPalettes, sizeof(CellPalettes), 0);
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
  I: byte;
begin
  for I := 0 to Count - 1 do Run[Place + I] := Entries[Row, Column + I];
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

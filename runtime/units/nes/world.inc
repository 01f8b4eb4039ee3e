{ The NES's side of the unit World: rows and columns of blocks on their way to the screen, and when each goes. }

const
  SpareRows = 0;

var
  Strip: array[0..WindowColumns - 1] of TBlock; external name 'nes_strip';
  StripWaiting: boolean; external name 'nes_strip_waiting'; zeropage;

function RowFits: boolean; external name 'nes_row_fits';
procedure SendRow(Left, Row: byte); external name 'nes_send_row';
procedure SendColumn(Column, Top, Rows: byte); external name 'nes_send_column';
procedure FlushUploads; external name 'nes_flush_uploads';

procedure StartStrip; inline;
begin
  if StripWaiting then FlushUploads;
end;

{ The background's row of blocks for this one of the field. }
function ScreenRow(Row: byte): byte; inline;
begin
  Result := byte(BarAbove + Row);
end;

procedure DrawBlock(Column, Row: byte; Block: TBlock);
var
  Place: byte;
begin
  Place := ReserveRun(2);
  Run[Place] := TopLeftTiles[Block];
  Run[Place + 1] := TopRightTiles[Block];
  SendAcross(2 * Column, 2 * Row);
  Place := ReserveRun(2);
  Run[Place] := BottomLeftTiles[Block];
  Run[Place + 1] := BottomRightTiles[Block];
  SendAcross(2 * Column, 2 * Row + 1);
  SendPalette(Column, Row, BlockAttributes[Block]);
end;

{$ifdef NESPC_TILE_SPRITES}
function BlockTile(Block: TBlock; IsRight, IsLower: boolean): byte;
begin
  if IsLower then
    if IsRight then Result := BottomRightTiles[Block] else Result := BottomLeftTiles[Block]
  else if IsRight then
    Result := TopRightTiles[Block]
  else
    Result := TopLeftTiles[Block];
end;

function BlockPalette(Block: TBlock): byte;
begin
  Result := BlockAttributes[Block] and 3;
end;
{$endif}

{ Rounded, so that the top and the bottom each show half of the row that they share. }
function RowInView: byte; inline;
begin
  Result := byte((ViewY + 8) shr 4);
end;

{ The camera is within 24 pixels of the window's top, which is Turn rows down the background. }
procedure ShowView; inline;
var
  Y: byte;
begin
  Y := byte(lo(ViewY) + 16 * (Turn - Top));
  if (Turn < 2) and (Y >= 128) then
    dec(Y, 16)
  else if Y >= 16 * BlockRows then
    dec(Y, 16 * BlockRows);
  SendScroll(ViewX mod (8 * TileColumns), Y);
end;

{ Whether more than so many lines at the top or the bottom show the wrong row. }
function SeamExceeds(Lines: byte): boolean; inline;
begin
  Result := byte(lo(ViewY) - 16 * Top + Lines) > 2 * Lines;
end;

{ A vblank has time for one row or one column. At 8 pixels a frame each is due every second frame at most, so they
  take turns: a column that has come into view goes first, then a row, and else the spare column moves ahead. }
procedure KeepUp(OldX: byte); inline;
var
  Across, Down: smallint;
begin
  Across := ColumnInView - Left;
  Down := RowInView - Top;
  if (Across < -1) or (Across > 2) or (Down < -1) or (Down > 1) then
    CatchUp
  else if byte(Across) > 1 then
  begin
    StepAcross(lo(Across) = 2);
    if SeamExceeds(16) then CatchUp;
  end
  else if lo(Down) <> 0 then
  begin
    { A row that is barely due gives way to the game's own writes. }
    if RowFits or SeamExceeds(12) then StepDown(lo(Down) = 1);
  end
  else if RunsAreWaiting then
    { The spare column can wait. }
  else if lo(Across) = 0 then
  begin
    if (shortint(ViewX - OldX) < 0) and (Left > 0) then StepAcross(false);
  end
  else if (shortint(ViewX - OldX) > 0) and (Left <= LastColumn - WindowColumns) then
    StepAcross(true);
end;

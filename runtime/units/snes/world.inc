{ The SNES's side of the unit World. The window has a row more than the field, so all its edges are exact. }

const
  SpareRows = 1;
  PageColumns = 16;

var
  Strip: array[0..WindowColumns - 1] of TBlock;
  UploadHead: byte; external name 'snes_upload_head'; zeropage;
  UploadTail: byte; external name 'snes_upload_tail'; zeropage;
  Backlog: word; external name 'snes_upload_backlog'; zeropage;
  Budget: word; external name 'snes_upload_budget';

procedure AwaitUploads; external name 'snes_await_uploads';

{ The scroll that follows must not be shown without its strip, so the next vblank must have room for that. }
procedure StartStrip;
const
  StripBytes = 8 * WindowColumns;
  { The queue's places step by 2, and wrap at 128. }
  MostAhead = 2 * 20;
begin
  while RunsAreWaiting and ((Backlog + StripBytes > Budget) or ((UploadTail - UploadHead) and 127 > MostAhead)) do
    AwaitUploads;
end;

{ The background's row of blocks for this one of the field. }
function ScreenRow(Row: byte): byte; inline;
begin
  if Row < FieldRows then Result := BarAbove + Row else Result := SpareRow;
end;

{ Reserves a run, and fills it with two tiles for each of so many blocks of the strip. }
procedure FillRun(First, Count: byte; const Ones, Others: array of word); inline;
var
  Place: byte;
  I: 0..LongestRun div 2 - 1;
begin
  Place := ReserveRun(2 * Count);
  for I := 0 to Count - 1 do
  begin
    Run[Place + 2 * I] := Ones[Strip[First + I]];
    Run[Place + 2 * I + 1] := Others[Strip[First + I]];
  end;
end;

procedure SendPartOfRow(First, Count, Column, Row: byte);
begin
  FillRun(First, Count, TopLeftTiles, TopRightTiles);
  SendEntriesAcross(2 * Column, 2 * Row);
  FillRun(First, Count, BottomLeftTiles, BottomRightTiles);
  SendEntriesAcross(2 * Column, 2 * Row + 1);
end;

procedure SendRow(Column, Row: byte);
var
  Done, Count: byte;
begin
  Done := 0;
  repeat
    Column := Column mod (2 * PageColumns);
    Count := min(WindowColumns - Done, PageColumns - Column mod PageColumns);
    SendPartOfRow(Done, Count, Column, Row);
    inc(Column, Count);
    inc(Done, Count);
  until Done = WindowColumns;
end;

procedure SendPartOfColumn(First, Count, Column, Row: byte);
begin
  FillRun(First, Count, TopLeftTiles, BottomLeftTiles);
  SendEntriesDown(2 * Column, 2 * Row);
  FillRun(First, Count, TopRightTiles, BottomRightTiles);
  SendEntriesDown(2 * Column + 1, 2 * Row);
end;

procedure SendColumn(Column, Row, Count: byte);
begin
  Column := Column mod (2 * PageColumns);
  if Row + Count = SpareRow then
    SendPartOfColumn(0, Count + 1, Column, Row)
  else
  begin
    SendPartOfColumn(0, Count, Column, Row);
    SendPartOfColumn(Count, 1, Column, SpareRow);
  end;
end;

procedure DrawBlock(Column, Row: byte; Block: TBlock);
begin
  Strip[0] := Block;
  SendPartOfRow(0, 1, Column, Row);
  NoteOverdrawn(2 * BarAbove, TileRows - 2 * BarBelow);
end;

function RowInView: byte; inline;
begin
  Result := min(ViewY shr 4, max(LastRow - FieldRows, 0));
end;

procedure ShowView;
var
  Y: word;
begin
  Y := word(ViewY + 16 * (Turn - Top));
  if Y >= 16 * WindowRows then dec(Y, 16 * WindowRows);
  SendRingScroll(ViewX mod (8 * TileColumns), Y);
end;

{ A vblank has time for both a row and a column. }
procedure KeepUp(OldX: byte); inline;
begin
  CatchUp;
end;

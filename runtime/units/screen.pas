{ Text, tiles, palettes and fades on the background. Columns 0 to 31 are on show, and 32 to 63 lie to their right.
  No write is lost, and all arrive in the order of their calls. What lies off the background is left out. }
unit Screen;

interface

const
  Darkest = -4;
  Brightest = 4;

type
  TBrightness = Darkest..Brightest;

procedure PutTile(Column, Row, Tile: byte);
procedure PutRow(Column, Row: byte; const Tiles: array of byte);
procedure PutColumn(Column, Row: byte; const Tiles: array of byte);
procedure FillTiles(Column, Row, Width, Height, Tile: byte);

{ Gives palette 0 to 3 to the cell of 2 by 2 tiles that holds this one. }
procedure PutPalette(Column, Row, Palette: byte);

{ The letters from First to Last have the tiles from FirstTile on. At first a letter's tile is its code. }
procedure UseFont(FirstTile: byte; First, Last: char);
procedure Print(Column, Row: byte; const Text: string);
{ With leading zeros, in 1 to 10 digits. A value that needs more shows as nines. }
procedure PrintNumber(Column, Row: byte; Value: longword; Digits: byte);

{ Whether some writes have yet to reach the screen. }
function StillDrawing: boolean;

{ Between these two the screen shows the backdrop, and writes take no vblank. Pairs may nest. }
procedure HidePicture;
procedure ShowPicture;

{ Level 0 shows the palettes as they are, Darkest is black and Brightest white. }
procedure SetBrightness(Level: TBrightness);
{ Goes there a level at a time, and returns when the last is on show. }
procedure FadeTo(Level: TBrightness; FramesPerLevel: byte);

{ The pixel of the background that is at the screen's top left. It wraps at 512 and at 240. }
procedure ScrollTo(X: word; Y: byte);

{$ifndef SNES} {$include nes/screen_interface.inc} {$endif}

implementation

uses Console, ConsoleVideo, Numbers;

var
  { From the code of a letter to its tile. }
  FontOffset: byte = 0;
  FirstLetter: char = #0;
  LastLetter: char = #255;
  Brightness: TBrightness = 0;

{$ifndef SNES} {$include nes/screen.inc} {$endif}

{ Reserves as many of Count tiles from here on as one run can take, unless that is none. }
function StartRun(Column, Row: byte; Count: word; out First, Last: byte): boolean; inline;
begin
  First := 0;
  Last := 0;
  if (Column >= TileColumns) or (Row >= TileRows) or (Count = 0) then exit(false);
  Last := min(Count, LongestRun - Column mod LongestRun);
  First := ReserveRun(Last);
  Last := byte(First + Last - 1);
  Result := true;
end;

{ Sends the run, and goes on to the next page. }
procedure FinishRun(var Column: byte; Row: byte); inline;
begin
  SendAcross(Column, Row);
  Column := (Column or (LongestRun - 1)) + 1;
end;

procedure PutTile(Column, Row, Tile: byte);
begin
  if (Column < TileColumns) and (Row < TileRows) then SendTile(Column, Row, Tile);
end;

procedure PutRow(Column, Row: byte; const Tiles: array of byte);
var
  Done, First, Last, Place: byte;
begin
  Done := 0;
  while StartRun(Column, Row, length(Tiles) - Done, First, Last) do
  begin
    for Place := First to Last do
    begin
      Run[Place] := Tiles[Done];
      inc(Done);
    end;
    FinishRun(Column, Row);
  end;
end;

procedure PutColumn(Column, Row: byte; const Tiles: array of byte);
var
  Count, Place, I: byte;
begin
  if (Column >= TileColumns) or (Row >= TileRows) or (length(Tiles) = 0) then exit;
  Count := min(length(Tiles), TileRows - Row);
  Place := ReserveRun(Count);
  for I := 0 to Count - 1 do Run[byte(Place + I)] := Tiles[I];
  SendDown(Column, Row);
end;

{ A run costs as much as seven tiles, so the runs lie along the longer side. }
procedure FillTiles(Column, Row, Width, Height, Tile: byte);
var
  Count, First, Line, Place: byte;
begin
  if (Column >= TileColumns) or (Row >= TileRows) or (Height = 0) then exit;
  Width := min(Width, TileColumns - Column);
  Height := min(Height, TileRows - Row);
  while Width > 0 do
  begin
    Count := min(Width, LongestRun - Column mod LongestRun);
    for Line := 0 to min(Count, Height) - 1 do
    begin
      First := ReserveRun(max(Count, Height));
      for Place := First to byte(First + max(Count, Height) - 1) do Run[Place] := Tile;
      if Count < Height then SendDown(byte(Column + Line), Row) else SendAcross(Column, byte(Row + Line));
    end;
    inc(Column, Count);
    dec(Width, Count);
  end;
end;

procedure PutPalette(Column, Row, Palette: byte);
begin
  if (Column < TileColumns) and (Row < TileRows) then SendPalette(Column shr 1, Row shr 1, Palette);
end;

procedure UseFont(FirstTile: byte; First, Last: char);
begin
  FontOffset := byte(FirstTile - ord(First));
  FirstLetter := First;
  LastLetter := Last;
end;

{ A font with no small letters lends its capitals. Any other letter that it lacks is tile 0, which is blank. }
function TileOf(Letter: char): byte; inline;
begin
  if Letter > LastLetter then
  begin
    if (Letter < 'a') or (Letter > 'z') then exit(0);
    dec(Letter, ord('a') - ord('A'));
    if Letter > LastLetter then exit(0);
  end;
  if Letter < FirstLetter then Result := 0 else Result := byte(ord(Letter) + FontOffset);
end;

procedure Print(Column, Row: byte; const Text: string);
var
  Done, First, Last, Place: byte;
begin
  Done := 0;
  while StartRun(Column, Row, length(Text) - Done, First, Last) do
  begin
    for Place := First to Last do
    begin
      inc(Done);
      Run[Place] := TileOf(Text[Done]);
    end;
    FinishRun(Column, Row);
  end;
end;

procedure PrintNumber(Column, Row: byte; Value: longword; Digits: byte);
begin
  Print(Column, Row, IntToDigits(Value, Digits));
end;

function StillDrawing: boolean;
begin
  Result := RunsAreWaiting;
end;

procedure HidePicture;
begin
  StopPicture;
end;

procedure ShowPicture;
begin
  StartPicture;
end;

procedure SetBrightness(Level: TBrightness);
begin
  Brightness := Level;
  SendBrightness(Level);
end;

procedure FadeTo(Level: TBrightness; FramesPerLevel: byte);
var
  Frame: byte;
begin
  while Brightness <> Level do
  begin
    if Brightness < Level then SetBrightness(Brightness + 1) else SetBrightness(Brightness - 1);
    for Frame := 1 to max(FramesPerLevel, 1) do NextFrame;
  end;
end;

procedure ScrollTo(X: word; Y: byte);
begin
  if Y >= 8 * TileRows then dec(Y, 8 * TileRows);
  SendScroll(X mod (8 * TileColumns), Y);
end;

end.

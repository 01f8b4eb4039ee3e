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
  FontTile: byte = 0;
  FirstLetter: char = #0;
  LastLetter: char = #255;
  Brightness: TBrightness = 0;

{$ifndef SNES} {$include nes/screen.inc} {$endif}

{ How many of Count tiles from here on one run can take. }
function RunAcross(Column, Row: byte; Count: word): byte;
begin
  if (Column >= TileColumns) or (Row >= TileRows) then exit(0);
  Result := min(Count, LongestRun - Column mod LongestRun);
end;

procedure PutTile(Column, Row, Tile: byte);
begin
  if (Column < TileColumns) and (Row < TileRows) then SendTile(Column, Row, Tile);
end;

procedure PutRow(Column, Row: byte; const Tiles: array of byte);
var
  Done, Count, Place: byte;
begin
  Done := 0;
  while true do
  begin
    Count := RunAcross(Column, Row, length(Tiles) - Done);
    if Count = 0 then exit;
    Place := ReserveRun(Count);
    repeat
      Run[Place] := Tiles[Done];
      inc(Place);
      inc(Done);
      dec(Count);
    until Count = 0;
    SendAcross(Column, Row);
    Column := (Column or (LongestRun - 1)) + 1;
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

procedure FillTiles(Column, Row, Width, Height, Tile: byte);
var
  Count, Place, Line, I: byte;
begin
  while true do
  begin
    Count := RunAcross(Column, Row, Width);
    if Count = 0 then exit;
    for Line := Row to min(Row + Height, TileRows) - 1 do
    begin
      Place := ReserveRun(Count);
      for I := Place to Place + Count - 1 do Run[I] := Tile;
      SendAcross(Column, Line);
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
  FontTile := FirstTile;
  FirstLetter := First;
  LastLetter := Last;
end;

{ A font with no small letters lends its capitals. Any other letter that it lacks is tile 0, which is blank. }
function TileOf(Letter: char): byte;
begin
  if (Letter > LastLetter) and (Letter >= 'a') and (Letter <= 'z') then dec(Letter, ord('a') - ord('A'));
  if (Letter < FirstLetter) or (Letter > LastLetter) then exit(0);
  Result := byte(FontTile + ord(Letter) - ord(FirstLetter));
end;

procedure Print(Column, Row: byte; const Text: string);
var
  Done, Count, Place: byte;
begin
  Done := 0;
  while true do
  begin
    Count := RunAcross(Column, Row, length(Text) - Done);
    if Count = 0 then exit;
    Place := ReserveRun(Count);
    repeat
      inc(Done);
      Run[Place] := TileOf(Text[Done]);
      inc(Place);
      dec(Count);
    until Count = 0;
    SendAcross(Column, Row);
    Column := (Column or (LongestRun - 1)) + 1;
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

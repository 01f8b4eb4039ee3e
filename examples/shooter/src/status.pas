{ The score, the lives and the bar that shows them. }
unit Status;

interface

const
  { The edges of the water, for the centre of anything that swims. }
  Surface = 48;
  Seabed = 204;

var
  { In tens of points. }
  Score: word = 0;
  Best: word = 0;
  Lives: byte = 0;
  { Counts updates. }
  Clock: word = 0;

procedure StartStatus;
procedure Award(Tens: byte);
procedure ChangeLives(Change: shortint);
procedure Announce(const Text: string);
{ Eight cells, of which so many are full. }
procedure ShowGauge(Full: byte);
procedure PrintScore(Column, Row: byte; Tens: word);
{ Once a frame. }
procedure DrawStatus;

implementation

uses Screen;

const
  MostLives = 5;
  BarRow = 2;
  NoticeColumn = 21;
  TensForALife = 1000;

var
  ScoreChanged: boolean = false;

{ The font has a submarine for `*`, and a gauge's cells for `#` and `$`. }
procedure PrintCells(Column, Count, Full: byte; Filled, Empty: char);
var
  Text: string[8];
  Cell: byte;
begin
  Text := '';
  for Cell := 1 to Count do
    if Cell <= Full then Text := Text + Filled else Text := Text + Empty;
  Print(Column, BarRow, Text);
end;

procedure StartStatus;
begin
  Score := 0;
  Lives := 0;
  ChangeLives(3);
  ScoreChanged := true;
end;

procedure Award(Tens: byte);
begin
  if (Score < TensForALife) and (Score + Tens >= TensForALife) then ChangeLives(1);
  Score := min(Score + Tens, high(word));
  Best := max(Best, Score);
  ScoreChanged := true;
end;

procedure ChangeLives(Change: shortint);
begin
  Lives := min(Lives + Change, MostLives);
  PrintCells(12, MostLives, Lives, '*', ' ');
end;

procedure Announce(const Text: string);
begin
  Print(NoticeColumn, BarRow, Text);
end;

procedure ShowGauge(Full: byte);
begin
  PrintCells(NoticeColumn, 8, Full, '#', '$');
end;

procedure PrintScore(Column, Row: byte; Tens: word);
begin
  PrintNumber(Column, Row, Tens, 5);
  Print(Column + 5, Row, '0');
end;

procedure DrawStatus;
begin
  if ScoreChanged then PrintScore(3, BarRow, Score);
  ScoreChanged := false;
end;

end.

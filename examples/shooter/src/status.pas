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
{ Covers the notice or the gauge, or brings it back. }
procedure ShowPause(Paused: boolean);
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

type
  TCells = string[8];

var
  Notice: TCells;
  ScoreChanged: boolean = false;

{ The font has a submarine for `*`, and a gauge's cells for `#` and `$`. }
function Cells(Count, Full: byte; Filled, Empty: char): TCells;
var
  Cell: byte;
begin
  Result := stringofchar(Empty, min(Count, high(TCells)));
  for Cell := 1 to Full do Result[Cell] := Filled;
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
  Print(12, BarRow, Cells(MostLives, Lives, '*', ' '));
end;

procedure Announce(const Text: string);
begin
  Notice := Text;
  ShowPause(false);
end;

procedure ShowPause(Paused: boolean);
begin
  if Paused then Print(NoticeColumn, BarRow, 'Paused  ') else Print(NoticeColumn, BarRow, Notice);
end;

procedure ShowGauge(Full: byte);
begin
  Announce(Cells(8, Full, '#', '$'));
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

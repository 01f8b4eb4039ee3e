{ Scrolling and splits, as two tables for HDMA: one of X and one of Y. A step of either is a count of lines and a word. }

const
  { Of the 240 lines that programs count in, these are on show. }
  FirstLine = 8;
  EndLine = 232;
  LongestStep = 127;
  TableBytes = 32;
  { The NES's limits, so that both consoles show the same. }
  MostBands = 8;
  FirstSplit = 8;
  { In place of a band's X. }
  WithField = $FFFF;

var
  Steps: array[0..2 * TableBytes - 1] of byte; external name 'snes_next_steps';
  StepsReady: boolean; external name 'snes_steps_ready'; zeropage;

  FieldX: word = 0;
  FieldY: byte = 0;
  { How many lines of the spare row the field wraps through. }
  SpareLines: byte = 0;
  { Sorted by line. The first starts at the top. }
  BandLines: array[0..MostBands - 1] of byte;
  BandXs: array[0..MostBands - 1] of word;
  LastBand: byte = 0;
  HasBands: boolean = false;

  NextStep, NextLine: byte;

{ The lines from the last step's end down to this one are scrolled by Value. }
procedure AddStep(Stop: byte; Value: word);
var
  Count: byte;
begin
  Stop := min(Stop, EndLine);
  while NextLine < Stop do
  begin
    Count := min(Stop - NextLine, LongestStep);
    Steps[NextStep] := Count;
    Steps[NextStep + 1] := lo(Value);
    Steps[NextStep + 2] := hi(Value);
    inc(NextStep, 3);
    inc(NextLine, Count);
  end;
end;

procedure StartTable(Start: byte); inline;
begin
  NextStep := Start;
  NextLine := FirstLine;
end;

procedure LayOutAcross;
var
  Band: byte;
  X: word;
begin
  StartTable(0);
  for Band := 0 to LastBand do
  begin
    X := BandXs[Band];
    if not HasBands or (X = WithField) then X := FieldX;
    if Band < LastBand then AddStep(BandLines[Band + 1], X) else AddStep(EndLine, X);
  end;
  Steps[NextStep] := 0;
end;

{ The PPU counts the first line on show as 1. }
procedure AddRows(Stop, Distance: byte); inline;
begin
  AddStep(Stop, byte(Distance + FirstLine - 1));
end;

procedure LayOutDown;
var
  Line, Bottom, Height, Y, Count, Source: byte;
begin
  StartTable(TableBytes);
  Line := 16 * BarAbove;
  Bottom := 16 * (BlockRows - BarBelow);
  Height := Bottom - Line;
  AddRows(Line, 0);
  Y := FieldY;
  while Line < Bottom do
  begin
    if Y >= Height + SpareLines then Y := 0;
    if Y < Height then
    begin
      Count := Height - Y;
      Source := 16 * BarAbove + Y;
    end
    else
    begin
      Count := Height + SpareLines - Y;
      Source := 16 * SpareRow + Y - Height;
    end;
    Count := min(Count, Bottom - Line);
    AddRows(Line + Count, byte(Source - Line));
    inc(Line, Count);
    inc(Y, Count);
  end;
  AddRows(EndLine, 0);
  Steps[NextStep] := 0;
end;

procedure SendSteps;
begin
  StepsReady := false;
  LayOutAcross;
  LayOutDown;
  StepsReady := true;
end;

procedure SendScroll(X: word; Y: byte);
begin
  FieldX := X;
  { As on the NES, a field beside a bar moves only sideways. }
  if BarAbove + BarBelow = 0 then FieldY := Y else FieldY := 0;
  SpareLines := 0;
  SendSteps;
end;

procedure SendRingScroll(X: word; Y: byte);
begin
  FieldX := X;
  FieldY := Y;
  SpareLines := 16;
  SendSteps;
end;

procedure SetBand(Line: byte; X: word);
var
  Band, Moved: byte;
begin
  if Line >= 16 * BlockRows then exit;
  Line := Line and not 1;
  if Line > 0 then Line := max(Line, FirstSplit);
  Band := LastBand;
  while BandLines[Band] > Line do dec(Band);
  if BandLines[Band] < Line then
  begin
    if LastBand = MostBands - 1 then exit;
    inc(Band);
    inc(LastBand);
    for Moved := LastBand downto Band + 1 do
    begin
      BandLines[Moved] := BandLines[Moved - 1];
      BandXs[Moved] := BandXs[Moved - 1];
    end;
    BandLines[Band] := Line;
  end;
  BandXs[Band] := X;
end;

procedure StartBands;
begin
  HasBands := true;
  LastBand := 0;
  BandXs[0] := 0;
  SetBand(16 * BarAbove, WithField);
  SetBand(16 * (BlockRows - BarBelow), 0);
end;

procedure SendBars;
begin
  StartBands;
  FieldY := 0;
  SendSteps;
end;

procedure SendBand(X: word; Line: byte);
begin
  if not HasBands then StartBands;
  SetBand(Line, X);
  SendSteps;
end;

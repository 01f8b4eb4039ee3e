{ The status bar, and what it counts. }
unit Bar;

interface

const
  FullHearts = 3;

var
  Hearts: 0..FullHearts = FullHearts;
  Apples: byte = 0;

procedure DrawBar(const Name: string);
procedure PrintInBar(const Text: string);
procedure UpdateBar;

implementation

uses Art, Screen;

const
  Row = 2;
  { The font has pictures in place of some signs. }
  HeartSigns: array[0..FullHearts] of string[FullHearts] = ('$$$', '#$$', '##$', '###');

var
  ShownHearts, ShownApples: byte;

procedure PrintHearts;
begin
  ShownHearts := Hearts;
  Print(2, Row, HeartSigns[Hearts]);
end;

procedure PrintApples;
begin
  ShownApples := Apples;
  PrintNumber(28, Row, Apples, 2);
end;

procedure PrintInBar(const Text: string);
begin
  Print(13, Row, Text);
end;

procedure DrawBar(const Name: string);
var
  Column: byte;
begin
  HidePicture;
  for Column := 0 to 15 do
  begin
    PutPalette(2 * Column, 0, 0);
    PutPalette(2 * Column, 2, 0);
  end;
  FillTiles(0, 0, 32, 3, FontTiles);
  FillTiles(0, 3, 32, 1, FontTiles + ord('=') - ord(' '));
  PrintInBar(Name);
  Print(26, Row, '*');
  PrintHearts;
  PrintApples;
  ShowPicture;
end;

procedure UpdateBar;
begin
  if Hearts <> ShownHearts then PrintHearts else if Apples <> ShownApples then PrintApples;
end;

end.

{ Parts of the screen that scroll apart. Each call takes effect with the next finished frame. }
unit Split;

interface

const
  TallestBar = 10;

type
  { In rows of 16 pixels. }
  TBarHeight = 0..TallestBar;

{ A bar shows columns 0 to 31 of the background, and stands still. Height 0 removes it. Both calls remove all bands. }
procedure TopBar(Height: TBarHeight);
procedure BottomBar(Height: TBarHeight);

{ From this line of pixels down to the next band, bar or field, the screen starts at X of the background. }
procedure ScrollBand(Line: byte; X: word);

implementation

uses ConsoleVideo;

{$ifndef SNES} {$include nes/split.inc} {$endif}

{ A row is always left for the field. }
procedure TopBar(Height: TBarHeight);
begin
  BarAbove := min(min(Height, TallestBar), BlockRows - 1 - BarBelow);
  {$ifdef SNES} SendBars; {$else} SendTopBar(16 * BarAbove); {$endif}
end;

procedure BottomBar(Height: TBarHeight);
begin
  BarBelow := min(min(Height, TallestBar), BlockRows - 1 - BarAbove);
  {$ifdef SNES} SendBars; {$else} SendBottomBar(16 * BarBelow); {$endif}
end;

procedure ScrollBand(Line: byte; X: word);
begin
  SendBand(X mod (8 * TileColumns), Line);
end;

end.

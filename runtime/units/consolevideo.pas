{ What the units Screen, World and Split share, and the console's side of drawing tiles. Not for programs. }
unit ConsoleVideo;

interface

const
  { Of the background, in tiles. The screen shows half its width. }
  TileColumns = 64;
  TileRows = 30;
  { A block is 2 by 2 tiles, with one palette. }
  BlockRows = 15;
  LongestRun = 32;

var
  { The heights of the bars, in blocks. }
  BarAbove: byte = 0;
  BarBelow: byte = 0;
  { The camera: the point of the world at the field's top left. }
  ViewX: word = 0;
  ViewY: word = 0;

{$ifdef SNES} {$include snes/video_interface.inc} {$else} {$include nes/video_interface.inc} {$endif}

implementation

{$ifdef SNES} {$include snes/video.inc} {$else} {$include nes/video.inc} {$endif}

end.

{ What the units Screen, World, Split and Sprites share, and the console's side of drawing tiles. Not for programs. }
unit ConsoleVideo;

interface

const
  { Of the background, in tiles. The screen shows half its width. }
  TileColumns = 64;
  TileRows = 30;
  { A block is 2 by 2 tiles, with one palette. }
  BlockRows = 15;
  LongestRun = 32;
  { The written rows that the NES can restore under sprites made of tiles. The SNES has a copy of them all. }
  KeptRows: 1..TileRows = 4; default;

type
  { A counter of this type is known to fit an index register, even over words. }
  TInRun = 0..LongestRun - 1;

var
  { The heights of the bars, in blocks. }
  BarAbove: byte = 0;
  BarBelow: byte = 0;
  { The camera: the point of the world at the field's top left. }
  ViewX: word = 0;
  ViewY: word = 0;
  { For sprites that are made of tiles: whether the field shows a map, and the rows that others have drawn on, up to
    but not including the second. }
  MapShown: boolean = false;
  OverdrawnFrom: byte = 0;
  OverdrawnTo: byte = 0;

procedure NoteOverdrawn(From, Stop: byte);

{$ifdef SNES} {$include snes/video_interface.inc} {$else} {$include nes/video_interface.inc} {$endif}

implementation

procedure NoteOverdrawn(From, Stop: byte);
begin
  {$ifdef NESPC_TILE_SPRITES}
  if (OverdrawnTo = 0) or (From < OverdrawnFrom) then OverdrawnFrom := From;
  OverdrawnTo := max(OverdrawnTo, Stop);
  {$endif}
end;

{$ifdef SNES} {$include snes/video.inc} {$else} {$include nes/video.inc} {$endif}

end.

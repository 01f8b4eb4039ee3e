{ The SNES's side of the unit ConsoleVideo. }

const
  { The background has a row of blocks below those that Screen knows. }
  SpareRow = BlockRows;

var
  Run: array[0..255] of word; external name 'snes_runs';

{ To write tiles: reserve a run, fill Run from the place that this gives, then send it. A run stays on its page. }
function ReserveRun(Count: byte): byte;
{ These give the tiles the palettes of their cells. }
procedure SendAcross(Column, Row: byte);
procedure SendDown(Column, Row: byte);
procedure SendTile(Column, Row, Tile: byte);
{ For whole entries of the map, which bring their own. }
procedure SendEntriesAcross(Column, Row: byte);
procedure SendEntriesDown(Column, Row: byte);
procedure SendPalette(BlockColumn, BlockRow, Palette: byte);
{ Gives palette 0 to the tiles that are written from now on. }
procedure ForgetPalettes;
function RunsAreWaiting: boolean;

procedure SendScroll(X: word; Y: byte);
{ The field wraps through the spare row, and its top shows line Y of that ring. }
procedure SendRingScroll(X: word; Y: byte);
{ Takes them from BarAbove and BarBelow. }
procedure SendBars;
procedure SendBand(X: word; Line: byte);

procedure SendBrightness(Level: shortint);
procedure StopPicture; external name 'snes_hide_picture';
procedure StartPicture; external name 'snes_show_picture';

{ For sprites that are made of tiles. This draws over the scenery without changing it. }
procedure SendCells(Column, Row: byte);
procedure FillFromScenery(Place, Count, Column, Row: byte);
{ Whether the next vblank has time for so many more runs. }
function RunsFit(Count, Length: byte): boolean;

type
  TCell = byte;

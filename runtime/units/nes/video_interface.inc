{ The NES's side of the unit ConsoleVideo. }

var
  Run: array[0..127] of byte; external name 'nes_uploads';
  SpritesAreTall: boolean = false;

{ To write tiles: reserve a run, fill Run from the place that this gives, then send it. A run stays on its page. }
function ReserveRun(Count: byte): byte; external name 'nes_reserve_upload';
procedure SendAcross(Column, Row: byte);
procedure SendDown(Column, Row: byte);
procedure SendTile(Column, Row, Tile: byte);
procedure SendPalette(BlockColumn, BlockRow, Palette: byte);
function RunsAreWaiting: boolean;

procedure SendScroll(X: word; Y: byte); external name 'nes_set_view';
procedure SendBrightness(Level: shortint); external name 'nes_set_brightness';
procedure SendTallness(Tall: boolean); external name 'nes_use_tall_sprites';
procedure StopPicture; external name 'nes_hide_picture';
procedure StartPicture; external name 'nes_show_picture';

{ For sprites that are made of tiles. These two draw over the scenery without changing it. }
procedure SendCells(Column, Row: byte);
procedure SendCellPalette(BlockColumn, BlockRow, Palette: byte);

{$ifdef NESPC_TILE_SPRITES}
type
  TCell = byte;

{ Whether the next vblank has time for so many more runs. }
function RunsFit(Count, Length: byte): boolean;
{ The first page has just been filled with these tiles. }
procedure UseScenery(Tiles: PByte);
procedure FillFromScenery(Place, Count, Column, Row: byte);
function SceneryPalette(BlockColumn, BlockRow: byte): byte;
{$endif}

{ The NES's side of the unit ConsoleVideo. The two pages are nametables 0 and 1. }

const
  { The bits of an attribute byte that each of its blocks has, by row and column. }
  AttributeMasks: array[0..3] of byte = ($03, $0C, $30, $C0);
  GoingDown = $8000;
  { The bytes before a run's tiles: first its cost, and last its length. }
  RunHeader = 4;

var
  Attributes: array[0..127] of byte; external name 'nes_attributes';
  UploadHead: byte; external name 'nes_upload_head'; zeropage;
  UploadTail: byte; external name 'nes_upload_tail'; zeropage;
  UploadCount: byte; external name 'nes_upload_count'; zeropage;

procedure SendRun(Address: word); external name 'nes_send_upload';
procedure SendByte(Address: word; Value: byte); external name 'nes_upload_byte';

function TileAddress(Column, Row: byte): word; inline;
begin
  Result := ($2000 + Row * 32) or ((Column and 32) * 32) or (Column and 31);
end;

procedure SendCells(Column, Row: byte);
begin
  SendRun(TileAddress(Column, Row));
end;

procedure SendAcross(Column, Row: byte);
begin
  {$ifdef NESPC_TILE_SPRITES} KeepRun(Column, Row, false); {$endif}
  SendCells(Column, Row);
end;

procedure SendDown(Column, Row: byte);
begin
  {$ifdef NESPC_TILE_SPRITES} KeepRun(Column, Row, true); {$endif}
  SendRun(TileAddress(Column, Row) or GoingDown);
end;

procedure SendTile(Column, Row, Tile: byte);
begin
  {$ifdef NESPC_TILE_SPRITES} KeepTile(Column, Row, Tile); {$endif}
  SendByte(TileAddress(Column, Row), Tile);
end;

function AttributePlace(BlockColumn, BlockRow: byte): byte; inline;
begin
  Result := ((BlockColumn and 16) * 4) or ((BlockRow and 14) * 4) or ((BlockColumn and 15) shr 1);
end;

function Recolored(Attribute, BlockColumn, BlockRow, Palette: byte): byte; inline;
const
  Fills: array[0..3] of byte = ($00, $55, $AA, $FF);
begin
  Result := (Attribute xor Fills[Palette and 3]) and AttributeMasks[(BlockRow and 1) * 2 + (BlockColumn and 1)];
  Result := Result xor Attribute;
end;

procedure SendCellPalette(BlockColumn, BlockRow, Palette: byte);
var
  Place, Attribute: byte;
begin
  Place := AttributePlace(BlockColumn, BlockRow);
  Attribute := Recolored(Attributes[Place], BlockColumn, BlockRow, Palette);
  if Attribute = Attributes[Place] then exit;
  Attributes[Place] := Attribute;
  SendByte($23C0 or ((Place and 64) * 16) or (Place and 63), Attribute);
end;

procedure SendPalette(BlockColumn, BlockRow, Palette: byte);
begin
  {$ifdef NESPC_TILE_SPRITES} KeepPalette(BlockColumn, BlockRow, Palette); {$endif}
  SendCellPalette(BlockColumn, BlockRow, Palette);
end;

function RunsAreWaiting: boolean;
begin
  Result := UploadHead < UploadTail;
end;

{$ifdef NESPC_TILE_SPRITES} {$include nes/scenery.inc} {$endif}

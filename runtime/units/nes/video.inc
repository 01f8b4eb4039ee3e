{ The NES's side of the unit ConsoleVideo. The two pages are nametables 0 and 1. }

const
  { The bits of an attribute byte that each of its blocks has, by row and column. }
  AttributeMasks: array[0..3] of byte = ($03, $0C, $30, $C0);
  GoingDown = $8000;

var
  Attributes: array[0..127] of byte; external name 'nes_attributes';
  UploadHead: byte; external name 'nes_upload_head'; zeropage;
  UploadTail: byte; external name 'nes_upload_tail'; zeropage;

procedure SendRun(Address: word); external name 'nes_send_upload';
procedure SendByte(Address: word; Value: byte); external name 'nes_upload_byte';

function TileAddress(Column, Row: byte): word; inline;
begin
  Result := ($2000 + Row * 32) or ((Column and 32) * 32) or (Column and 31);
end;

procedure SendAcross(Column, Row: byte);
begin
  SendRun(TileAddress(Column, Row));
end;

procedure SendDown(Column, Row: byte);
begin
  SendRun(TileAddress(Column, Row) or GoingDown);
end;

procedure SendTile(Column, Row, Tile: byte);
begin
  SendByte(TileAddress(Column, Row), Tile);
end;

procedure SendPalette(BlockColumn, BlockRow, Palette: byte);
const
  Fills: array[0..3] of byte = ($00, $55, $AA, $FF);
var
  Place, Change: byte;
begin
  Place := ((BlockColumn and 16) * 4) or ((BlockRow and 14) * 4) or ((BlockColumn and 15) shr 1);
  Change := (Attributes[Place] xor Fills[Palette and 3]) and AttributeMasks[(BlockRow and 1) * 2 + (BlockColumn and 1)];
  if Change = 0 then exit;
  Change := Change xor Attributes[Place];
  Attributes[Place] := Change;
  SendByte($23C0 or ((Place and 64) * 16) or (Place and 63), Change);
end;

function RunsAreWaiting: boolean;
begin
  Result := UploadHead < UploadTail;
end;

{ The SNES's side of sprites on the background. Each entry of the map has its own palette. }

function Colored(Cell, Palette: byte): word; inline;
begin
  Result := Cell or (Palette shl 10);
end;

{ Fills a run with what the background would show without its sprites. }
procedure FillFromBelow(Place, Count: byte; Column, Row: smallint; OnMap: boolean);
begin
  {$ifdef NESPC_SPRITES_ON_MAPS}
  if OnMap then Row := 2 * BackgroundRow(lo(Row shr 1)) + (Row and 1);
  {$endif}
  FillFromScenery(Place, Count, lo(Column) mod TileColumns, lo(Row));
end;

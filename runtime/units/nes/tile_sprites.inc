{ The NES's side of sprites on the background. A cell is a tile's number, and a block of four has a palette. }

function Colored(Cell, Palette: byte): byte; inline;
begin
  Result := Cell;
end;

{ Fills a run with what the background would show without its sprites. }
procedure FillFromBelow(Place, Count: byte; Column, Row: smallint; OnMap: boolean);
{$ifdef NESPC_SPRITES_ON_MAPS}
var
  Cell: byte;
  Block: TBlock;
{$endif}
begin
  {$ifdef NESPC_SPRITES_ON_MAPS}
  if OnMap then
  begin
    Block := EmptyBlock;
    for Cell := Place to Place + Count - 1 do
    begin
      if (Cell = Place) or not odd(Column) then Block := BlockAt(smallint(8 * Column), smallint(8 * Row));
      Run[Cell] := BlockTile(Block, odd(Column), odd(Row));
      inc(Column);
    end;
    exit;
  end;
  {$endif}
  FillFromScenery(Place, Count, lo(Column), lo(Row));
end;

function PaletteBelow(Column, Row: smallint; OnMap: boolean): byte;
begin
  {$ifdef NESPC_SPRITES_ON_MAPS}
  if OnMap then exit(BlockPalette(BlockAt(smallint(8 * Column), smallint(8 * Row))));
  {$endif}
  Result := SceneryPalette(lo(Column) shr 1, lo(Row) shr 1);
end;

{ The configured nametable, and the tiles that the PPU holds. }

type
  TTiles = array[0..29, 0..31] of byte;

var
  Loaded: boolean = false;
  {$ifdef TILE_COPY}
  Tiles: TTiles; external name 'nes_tiles';
  {$endif}
  {$ifdef FIXED_TILES}
  { No tile ever changes, so the ROM can answer and no RAM is spent. }
  Tiles: TTiles; external name 'nes_background';
  {$endif}

{$ifdef NAMETABLE}
procedure CopyNametable; external name 'nes_load_background';
{$endif}

procedure load_background;
begin
  {$ifdef NAMETABLE}
  CopyNametable;
  {$endif}
  Loaded := true;
end;

function get_tile(X, Y: byte): byte;
begin
  Result := 0;
  {$ifdef TILE_COPY}
  if (X < 32) and (Y < 30) then Result := Tiles[Y, X];
  {$endif}
  {$ifdef FIXED_TILES}
  if Loaded and (X < 32) and (Y < 30) then Result := Tiles[Y, X];
  {$endif}
end;

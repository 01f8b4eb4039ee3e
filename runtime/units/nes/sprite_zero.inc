{ Four bytes staged for slot 0. The flag is down while they change, so that the NMI never takes half of them. }

var
  SpriteZero: array[0..3] of byte; external name 'nes_sprite_zero';
  SpriteZeroStaged: boolean; external name 'nes_sprite_zero_staged'; zeropage;

procedure set_sprite_zero(X, Y, Tile, Attributes: byte);
begin
  SpriteZeroStaged := false;
  SpriteZero[OamY] := Y;
  SpriteZero[OamTile] := Tile;
  SpriteZero[OamAttributes] := Attributes;
  SpriteZero[OamX] := X;
  SpriteZeroStaged := true;
end;

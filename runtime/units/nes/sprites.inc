{ The library's sprite routines again, where the optimiser can reduce each call to a few stores. }

procedure sprite_set_x(S, X: byte); inline;
begin
  Oam[byte(S * 4) + OamX] := X;
end;

procedure sprite_set_y(S, Y: byte); inline;
begin
  HideCache[S] := Y;
  if Oam[byte(S * 4) + OamY] <> Hidden then Oam[byte(S * 4) + OamY] := Y;
end;

procedure sprite_set_position(S, X, Y: byte); inline;
begin
  sprite_set_x(S, X);
  sprite_set_y(S, Y);
end;

procedure sprite_set_tile(S, Tile: byte); inline;
begin
  Oam[byte(S * 4) + OamTile] := Tile;
end;

procedure sprite_set_attributes(S, Attributes: byte); inline;
begin
  Oam[byte(S * 4) + OamAttributes] := Attributes;
end;

procedure sprite_set_palette(S, P: byte); inline;
begin
  if P <= 3 then sprite_set_attributes(S, (Oam[byte(S * 4) + OamAttributes] and $FC) or P);
end;

procedure SetSpriteFlag(S, Flag: byte; Wanted: boolean); inline;
begin
  if Wanted then
    sprite_set_attributes(S, Oam[byte(S * 4) + OamAttributes] or Flag)
  else
    sprite_set_attributes(S, Oam[byte(S * 4) + OamAttributes] and (Flag xor $FF));
end;

procedure sprite_set_behind_background(S: byte; Behind: boolean); inline;
begin
  SetSpriteFlag(S, BehindBackground, Behind);
end;

procedure sprite_set_flip_horizontal(S: byte; Flipped: boolean); inline;
begin
  SetSpriteFlag(S, FlipHorizontal, Flipped);
end;

procedure sprite_set_flip_vertical(S: byte; Flipped: boolean); inline;
begin
  SetSpriteFlag(S, FlipVertical, Flipped);
end;

procedure sprite_hide(S: byte); inline;
var
  Y: byte;
begin
  Y := Oam[byte(S * 4) + OamY];
  if Y <> Hidden then
  begin
    HideCache[S] := Y;
    Oam[byte(S * 4) + OamY] := Hidden;
  end;
end;

procedure sprite_show(S: byte); inline;
begin
  Oam[byte(S * 4) + OamY] := HideCache[S];
end;

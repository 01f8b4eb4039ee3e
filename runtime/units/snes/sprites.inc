{ Single sprites. }

const
  OamX = 0;
  OamY = 1;
  OamTile = 2;
  OamAttributes = 3;
  Hidden = 224;
  TopLine = 8;
  SecondTable = $01;
  PaletteBits = $0E;
  { The PPU's two bits of priority are 2 for in front, and 1 for behind. }
  PriorityBits = $30;
  InFront = $20;
  BehindBackground = $10;
  FlipHorizontal = $40;
  FlipVertical = $80;
  SignBits: array[0..3] of byte = ($01, $04, $10, $40);

var
  Oam: array[0..127, 0..3] of byte; external name 'snes_oam';
  OamHigh: array[0..31] of byte; external name 'snes_oam_high';
  HideCache: array[0..127] of byte; external name 'snes_hide_cache';
  { A shown sprite may be at the Y that hides the others. }
  IsShown: array[0..127] of boolean;

procedure SetAttribute(S, Mask, Value: byte); inline;
begin
  Oam[S, OamAttributes] := (Oam[S, OamAttributes] and (Mask xor $FF)) or (Value and Mask);
end;

procedure SetHighBit(S, Mask, Value: byte); inline;
begin
  OamHigh[S shr 2] := (OamHigh[S shr 2] and (Mask xor $FF)) or (Value and Mask);
end;

procedure sprite_set_x(S: byte; X: integer);
begin
  { Nine bits would wrap it back onto the screen. }
  if (X < -128) or (X > 255) then X := -128;
  Oam[S, OamX] := byte(X);
  SetHighBit(S, SignBits[S and 3], hi(word(X)));
end;

procedure sprite_set_y(S, Y: byte);
begin
  HideCache[S] := Y;
  if IsShown[S] then Oam[S, OamY] := byte(Y - TopLine);
end;

procedure sprite_set_position(S: byte; X: integer; Y: byte);
begin
  sprite_set_x(S, X);
  sprite_set_y(S, Y);
end;

procedure sprite_set_tile(S: byte; Tile: word);
begin
  Oam[S, OamTile] := lo(Tile);
  SetAttribute(S, SecondTable, hi(Tile));
end;

procedure sprite_set_attributes(S, Attributes: byte);
begin
  Oam[S, OamAttributes] := Attributes;
end;

procedure sprite_set_palette(S, P: byte);
begin
  if P <= 7 then SetAttribute(S, PaletteBits, P * 2);
end;

procedure sprite_set_behind_background(S: byte; Behind: boolean);
begin
  SetAttribute(S, PriorityBits, InFront - ord(Behind) * (InFront - BehindBackground));
end;

procedure sprite_set_flip_horizontal(S: byte; Flipped: boolean);
begin
  SetAttribute(S, FlipHorizontal, ord(Flipped) * FlipHorizontal);
end;

procedure sprite_set_flip_vertical(S: byte; Flipped: boolean);
begin
  SetAttribute(S, FlipVertical, ord(Flipped) * FlipVertical);
end;

procedure sprite_set_large(S: byte; Large: boolean);
begin
  SetHighBit(S, SignBits[S and 3] * 2, ord(Large) * $FF);
end;

procedure sprite_hide(S: byte);
begin
  IsShown[S] := false;
  Oam[S, OamY] := Hidden;
end;

procedure sprite_show(S: byte);
begin
  IsShown[S] := true;
  Oam[S, OamY] := byte(HideCache[S] - TopLine);
end;

{$ifdef RECTANGLES}
procedure sprite_bounds(S, DX, DY, Width, Height: byte; var R: nes_rect);
begin
  SetBounds(Oam[S, OamX] + DX - 256 * ord((OamHigh[S shr 2] and SignBits[S and 3]) <> 0), HideCache[S] + DY,
    Width, Height, R);
end;
{$endif}

{ Palettes 0 to 7 are the backgrounds', and 8 to 15 the sprites'. }

var
  Colors: array[0..255] of word; external name 'snes_palette';
  ColorsChanged: boolean; external name 'snes_palette_changed'; zeropage;

function rgb(Red, Green, Blue: byte): word; inline;
begin
  Result := (Red and 31) or ((Green and 31) shl 5) or ((Blue and 31) shl 10);
end;

{ The flag is down while a colour changes, so that the NMI never takes half of it. }
procedure SetColor(P, Entry: byte; Color: word);
begin
  if Entry > 15 then exit;
  ColorsChanged := false;
  if Entry = 0 then Colors[0] := Color else Colors[byte(P * 16 + Entry)] := Color;
  ColorsChanged := true;
end;

procedure SetPalette(P: byte; Backdrop, C1, C2, C3: word);
begin
  ColorsChanged := false;
  Colors[0] := Backdrop;
  Colors[byte(P * 16 + 1)] := C1;
  Colors[byte(P * 16 + 2)] := C2;
  SetColor(P, 3, C3);
end;

procedure set_background_color(Color: word);
begin
  SetColor(0, 0, Color);
end;

procedure set_background_palette(P: byte; Backdrop, C1, C2, C3: word);
begin
  if P <= 7 then SetPalette(P, Backdrop, C1, C2, C3);
end;

procedure set_sprite_palette(P: byte; Backdrop, C1, C2, C3: word);
begin
  if P <= 7 then SetPalette(P + 8, Backdrop, C1, C2, C3);
end;

procedure set_background_palette_color(P, Entry: byte; Color: word);
begin
  if P <= 7 then SetColor(P, Entry, Color);
end;

procedure set_sprite_palette_color(P, Entry: byte; Color: word);
begin
  if P <= 7 then SetColor(P + 8, Entry, Color);
end;

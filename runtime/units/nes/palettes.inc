{ Palettes 0 to 3 are the background's, and 4 to 7 the sprites'. }

var
  Colors: array[0..31] of byte; external name 'nes_palette';
  ColorsChanged: boolean; external name 'nes_palette_changed'; zeropage;

procedure set_background_color(Color: byte); inline;
begin
  Colors[0] := Color;
  ColorsChanged := true;
end;

{ The flag is down while the colours change, so that the NMI never takes half of them. }
procedure SetPalette(First, Backdrop, C1, C2, C3: byte); inline;
begin
  repeat
    ColorsChanged := false;
    Colors[0] := Backdrop;
    Colors[First + 1] := C1;
    Colors[First + 2] := C2;
    Colors[First + 3] := C3;
  { The vblank callback may have mixed its own colours with these. }
  until {$ifdef VBLANK} not ColorsChanged {$else} true {$endif};
  ColorsChanged := true;
end;

procedure SetColor(First, Entry, Color: byte); inline;
begin
  if Entry = 0 then
    set_background_color(Color)
  else if Entry <= 3 then
  begin
    Colors[byte(First + Entry)] := Color;
    ColorsChanged := true;
  end;
end;

procedure set_background_palette(P, Backdrop, C1, C2, C3: byte);
begin
  if P <= 3 then SetPalette(P * 4, Backdrop, C1, C2, C3);
end;

procedure set_sprite_palette(P, Backdrop, C1, C2, C3: byte);
begin
  if P <= 3 then SetPalette(P * 4 + 16, Backdrop, C1, C2, C3);
end;

procedure set_background_palette_color(P, Entry, Color: byte);
begin
  if P <= 3 then SetColor(P * 4, Entry, Color);
end;

procedure set_sprite_palette_color(P, Entry, Color: byte);
begin
  if P <= 3 then SetColor(P * 4 + 16, Entry, Color);
end;

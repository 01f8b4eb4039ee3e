program Hardware;

uses Console, Art, Saves;

var
  Dots: array[0..7] of sprite;
  Spares: array[0..3] of sprite; volatile;
  {$ifdef SNES}
  Color: word; volatile;
  {$else}
  Color: nes_color; volatile;
  Blocks: array[0..1] of metasprite;
  SpareDots: array[0..0] of metasprite; volatile;
  {$endif}
  Box, Other: nes_rect;
  Progress: array[0..199] of byte; persistent;

{$include clock.inc}

{ Two boxes of 16 by 16 pixels, this far apart. }
procedure Apart(Distance: byte); noinline;
begin
  Box.X := A;
  Box.Y := A;
  Box.Width := 15 + A;
  Box.Height := 15 + A;
  Other := Box;
  inc(Other.X, Distance);
end;

procedure Keep; noinline;
begin
  Progress[B] := Box.X + Box.Y + Box.Width + Box.Height;
end;

begin
  {$ifdef SNES}
  snes.sprites_create(Dots);
  {$else}
  nes.sprites_create(Dots);
  nes.metasprites_create(Blocks, block.main_0);
  {$endif}
  Run;
end.

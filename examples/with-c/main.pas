{ Eight falling sparks. C moves them, and calls back into Pascal to draw each. }
program Sparks;

const
  SparkCount = 8;

var
  Slots: array[0..SparkCount - 1] of sprite;

procedure MoveSparks(Wind: shortint; Floor: byte); cdecl; external name '_move_sparks';

procedure DrawSpark(Number, X, Y: byte); cdecl; public name '_draw_spark';
begin
  nes.sprite_set_position(Slots[Number], X, Y);
  nes.sprite_set_tile(Slots[Number], 9);
  nes.sprite_show(Slots[Number]);
end;

procedure Update;
begin
  MoveSparks(ord(nes.controller_down(1, nes.button_right)) - ord(nes.controller_down(1, nes.button_left)), 216);
end;

begin
  nes.sprites_create(Slots);
  nes.set_sprite_palette(0, $0F, $21, $17, $28);
  nes.on_update(Update);
  nes.run;
end.

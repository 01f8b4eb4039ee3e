{ The compiler turns nes.foo(...) into a call of foo. Handles and colours arrive as plain numbers. }

procedure run; external name 'nes_run';
procedure wait_frame;
procedure step_animations;
procedure main_loop;
procedure on_scanline(Line: byte); external name 'nes_set_scanline';

procedure set_mirroring(Vertical: boolean); external name 'nes_set_mirroring';
procedure set_tile_bank(Bank: byte); external name 'nes_set_tile_bank';

{$ifdef SAVES}
procedure save;
function has_save: boolean;
{$endif}

{$ifdef CHECKS}
procedure check_failed(Kind, FileNumber: byte; Line: word);
procedure check_stack(FileNumber: byte; Line: word);
{$endif}

{$ifdef PADS}
function controller_down(Pad, Buttons: byte): boolean;
function controller_pressed(Pad, Buttons: byte): boolean;
function controller_released(Pad, Buttons: byte): boolean;
{$endif}

{$ifdef SPRITES}
{$ifdef FAST}
procedure sprite_set_x(S, X: byte);
procedure sprite_set_y(S, Y: byte);
procedure sprite_set_position(S, X, Y: byte);
procedure sprite_set_tile(S, Tile: byte);
procedure sprite_set_attributes(S, Attributes: byte);
procedure sprite_set_palette(S, P: byte);
procedure sprite_set_behind_background(S: byte; Behind: boolean);
procedure sprite_set_flip_horizontal(S: byte; Flipped: boolean);
procedure sprite_set_flip_vertical(S: byte; Flipped: boolean);
procedure sprite_hide(S: byte);
procedure sprite_show(S: byte);
{$else}
procedure sprite_set_x(S, X: byte); external name 'nes_sprite_set_x';
procedure sprite_set_y(S, Y: byte); external name 'nes_sprite_set_y';
procedure sprite_set_position(S, X, Y: byte); external name 'nes_sprite_set_position';
procedure sprite_set_tile(S, Tile: byte); external name 'nes_sprite_set_tile';
procedure sprite_set_attributes(S, Attributes: byte); external name 'nes_sprite_set_attributes';
procedure sprite_set_palette(S, P: byte); external name 'nes_sprite_set_palette';
procedure sprite_set_behind_background(S: byte; Behind: boolean); external name 'nes_sprite_set_behind_background';
procedure sprite_set_flip_horizontal(S: byte; Flipped: boolean); external name 'nes_sprite_set_flip_horizontal';
procedure sprite_set_flip_vertical(S: byte; Flipped: boolean); external name 'nes_sprite_set_flip_vertical';
procedure sprite_hide(S: byte); external name 'nes_sprite_hide';
procedure sprite_show(S: byte); external name 'nes_sprite_show';
{$endif}
{$endif}

{$ifdef SPRITE_ZERO}
procedure set_sprite_zero(X, Y, Tile, Attributes: byte);
{$endif}

{$ifdef PALETTES}
procedure set_background_color(Color: byte);
procedure set_background_palette(P, Backdrop, C1, C2, C3: byte);
procedure set_sprite_palette(P, Backdrop, C1, C2, C3: byte);
procedure set_background_palette_color(P, Entry, Color: byte);
procedure set_sprite_palette_color(P, Entry, Color: byte);
{$endif}

{$ifdef SCROLL}
procedure set_scroll(X, Y: byte); external name 'nes_set_scroll';
{$endif}

{$ifdef QUEUE}
procedure set_tile(X, Y, Tile: byte);
procedure set_attribute(X, Y, Value: byte);
procedure clear_background_updates;
function background_updates_overflowed: boolean;
procedure clear_background_update_overflow;
{$endif}

{$ifdef BACKGROUND}
procedure load_background;
function get_tile(X, Y: byte): byte;
{$endif}

{$ifdef RECTANGLES}
function point_in_rect(X, Y: byte; const R: nes_rect): boolean;
function collides(const A, B: nes_rect): boolean;
{$endif}

{$ifdef SPRITE_BOUNDS}
procedure sprite_bounds(S, DX, DY, Width, Height: byte; var R: nes_rect);
{$endif}

{$ifdef COLLISION_MAP}
function background_collision(X, Y: byte): boolean;
{$endif}

{$ifdef METASPRITES}
type
  TFrame = 0..LastFrame;
  TAnimation = 0..LastAnimation;

procedure metasprite_set_position(M, X, Y: byte);
procedure metasprite_set_flip_horizontal(M: byte; Flipped: boolean);
procedure metasprite_set_flip_vertical(M: byte; Flipped: boolean);
procedure metasprite_show(M: byte);
procedure metasprite_hide(M: byte);
procedure metasprite_set_frame(M: byte; F: TFrame);
procedure metasprite_set_animation(M: byte; A: TAnimation);
procedure metasprite_restart_animation(M: byte);
function metasprite_animation_finished(M: byte): boolean;
{$ifdef METASPRITE_BOUNDS}
procedure metasprite_bounds(M: byte; var R: nes_rect);
{$endif}
{$endif}

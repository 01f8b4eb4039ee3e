{ The compiler turns snes.foo(...) into a call of foo. Handles arrive as plain numbers. }

procedure run; external name 'snes_run';
procedure wait_frame;
procedure step_animations;
procedure main_loop;
procedure load_background; external name 'snes_load_background';

{$ifdef SAVES}
procedure save;
function has_save: boolean;
{$endif}

{$ifdef CHECKS}
procedure check_failed(Kind, FileNumber: byte; Line: word);
procedure check_stack(FileNumber: byte; Line: word);
{$endif}

{$ifdef PADS}
function controller_down(Pad: byte; Buttons: word): boolean;
function controller_pressed(Pad: byte; Buttons: word): boolean;
function controller_released(Pad: byte; Buttons: word): boolean;
{$endif}

{$ifdef SPRITES}
procedure sprite_set_x(S: byte; X: integer);
procedure sprite_set_y(S, Y: byte);
procedure sprite_set_position(S: byte; X: integer; Y: byte);
procedure sprite_set_tile(S: byte; Tile: word);
procedure sprite_set_attributes(S, Attributes: byte);
procedure sprite_set_palette(S, P: byte);
procedure sprite_set_behind_background(S: byte; Behind: boolean);
procedure sprite_set_flip_horizontal(S: byte; Flipped: boolean);
procedure sprite_set_flip_vertical(S: byte; Flipped: boolean);
procedure sprite_set_large(S: byte; Large: boolean);
procedure sprite_hide(S: byte);
procedure sprite_show(S: byte);
{$ifdef RECTANGLES}
procedure sprite_bounds(S, DX, DY, Width, Height: byte; var R: nes_rect);
{$endif}
{$endif}

{$ifdef PALETTES}
function rgb(Red, Green, Blue: byte): word;
procedure set_background_color(Color: word);
procedure set_background_palette(P: byte; Backdrop, C1, C2, C3: word);
procedure set_sprite_palette(P: byte; Backdrop, C1, C2, C3: word);
procedure set_background_palette_color(P, Entry: byte; Color: word);
procedure set_sprite_palette_color(P, Entry: byte; Color: word);
{$endif}

{$ifdef BACKGROUND}
procedure set_upload_budget(Bytes: word);
procedure set_brightness(Level: byte);
procedure set_scroll(X: word; Y: byte);
procedure set_tile(X, Y: byte; Entry: word);
procedure set_far_scroll(X: word; Y: byte);
procedure set_far_tile(X, Y: byte; Entry: word);
procedure show_far_background(Shown: boolean);
{$endif}

{$ifdef RECTANGLES}
function point_in_rect(X, Y: byte; const R: nes_rect): boolean;
function collides(const A, B: nes_rect): boolean;
{$endif}

{$ifdef COLLISION_MAP}
function background_collision(X, Y: byte): boolean;
{$endif}

{ Walk the keeper round the garden with the pad, and catch fireflies. }
program Lantern;

uses Maths, Numbers;

type
  TFirefly = record
    X, Y: longfixed;
    Heading: byte;
    Light: sprite;
  end;

const
  FireflyCount = 8;
  FireflyTile = 9;

var
  Keeper: metasprite;
  X, Y, Clock: byte;
  Lights: array[1..FireflyCount] of sprite;
  Fireflies: array[1..FireflyCount] of TFirefly;
  Caught: word;

{ Whether the keeper's feet would touch a hedge there. }
function Blocked(AtX, AtY: byte): boolean;
begin
  Result := nes.background_collision(AtX - 6, AtY) or nes.background_collision(AtX + 5, AtY)
    or nes.background_collision(AtX - 6, AtY + 7) or nes.background_collision(AtX + 5, AtY + 7);
end;

function Direction(Back, Forth: byte): shortint;
begin
  Result := ord(nes.controller_down(1, Forth)) - ord(nes.controller_down(1, Back));
end;

procedure MoveKeeper;
var
  DX, DY: shortint;
begin
  DX := Direction(nes.button_left, nes.button_right);
  DY := Direction(nes.button_up, nes.button_down);
  if not Blocked(X + DX, Y) then X := X + DX;
  if not Blocked(X, Y + DY) then Y := Y + DY;
  nes.metasprite_set_position(Keeper, X, Y);
  if DX <> 0 then nes.metasprite_set_flip_horizontal(Keeper, DX < 0);
  if (DX = 0) and (DY = 0) then
    nes.metasprite_set_frame(Keeper, keeper.walk_0)
  else
    nes.metasprite_set_animation(Keeper, keeper.walk);
end;

procedure Release(var Firefly: TFirefly);
begin
  Firefly.X := RandomRange(24, 224);
  Firefly.Y := RandomRange(72, 192);
  Firefly.Heading := RandomByte;
end;

procedure CountCatch;
var
  Digits: array[0..2] of byte;
  I: byte;
begin
  inc(Caught);
  SplitDigits(Caught, Digits);
  for I := 0 to 2 do nes.set_tile(18 + I, 3, ord('0') + Digits[I]);
end;

procedure Fly(var Firefly: TFirefly);
var
  Reach: nes_rect;
  AtX, AtY: byte;
begin
  Firefly.Heading := byte(Firefly.Heading + Random(9) - 4);
  Firefly.X := Firefly.X + Cos(Firefly.Heading) * 0.5;
  Firefly.Y := Firefly.Y + Sin(Firefly.Heading) * 0.5;
  AtX := trunc(Firefly.X);
  AtY := trunc(Firefly.Y);
  if (AtX < 16) or (AtX > 232) or (AtY < 64) or (AtY > 200) then Firefly.Heading := ArcTan2(132 - AtY, 128 - AtX);

  nes.sprite_set_position(Firefly.Light, AtX, AtY);
  nes.sprite_set_tile(Firefly.Light, FireflyTile + (Clock shr 2) and 1);
  nes.metasprite_bounds(Keeper, Reach);
  if nes.point_in_rect(AtX + 4, AtY + 4, Reach) then
  begin
    CountCatch;
    Release(Firefly);
  end;
end;

procedure Update;
var
  I: byte;
begin
  Clock := byte(Clock + 1);
  MoveKeeper;
  for I := 1 to FireflyCount do Fly(Fireflies[I]);
end;

procedure ReleaseAll;
var
  I: byte;
begin
  nes.sprites_create(Lights);
  for I := 1 to FireflyCount do
  begin
    Fireflies[I].Light := Lights[I];
    Release(Fireflies[I]);
    nes.sprite_set_position(Lights[I], trunc(Fireflies[I].X), trunc(Fireflies[I].Y));
    nes.sprite_set_palette(Lights[I], 1);
    nes.sprite_show(Lights[I]);
  end;
end;

begin
  nes.import_metasprite(keeper);
  nes.set_background_palette(0, $0F, $0B, $1A, $2A);
  nes.set_background_palette(1, $0F, $0B, $1A, $38);
  nes.set_sprite_palette(0, $0F, $13, $17, $38);
  nes.set_sprite_palette(1, $0F, $21, $17, $28);
  nes.load_background();

  X := 128;
  Y := 144;
  Keeper := nes.metasprite_create(keeper.walk_0);
  nes.metasprite_set_position(Keeper, X, Y);
  nes.metasprite_show(Keeper);
  ReleaseAll;

  nes.on_update(Update);
  nes.run;
end.

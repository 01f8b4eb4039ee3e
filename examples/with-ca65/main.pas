{ A bouncing ball. Hand-written assembly moves it, calls back into Pascal, and plays a blip from the NMI. }
program Bounce;

type
  TBall = record
    X: byte;
    Speed: shortint;
  end;

const
  LeftWall = 64;
  RightWall = 184;

var
  Ball: TBall; public name 'ball';
  Color: byte;

procedure MoveBall; external name 'move_ball';
procedure Blip(Period: word); external name 'blip';

procedure Bounced(Wall: byte); public name 'bounced';
begin
  Color := Color mod 12 + 1;
  nes.set_sprite_palette_color(0, 1, nes_color($20 + Color));
  if Wall = LeftWall then Blip(253) else Blip(169);
end;

procedure Update;
begin
  MoveBall;
  nes.sprite_set_position(0, Ball.X, 112);
end;

begin
  nes.set_sprite_palette(0, $0F, $30, $0F, $0F);
  Ball.X := 120;
  Ball.Speed := 2;
  nes.sprite_set_position(0, Ball.X, 112);
  nes.sprite_set_tile(0, 1);
  nes.sprite_show(0);
  nes.on_update(Update);
  nes.run;
end.

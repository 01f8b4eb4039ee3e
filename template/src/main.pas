{ Catch the pears. Left and right walk, and the third pear on the ground ends the game. }
program Pears;

uses Console, Art;

const
  PickerY = 196;
  GroundY = 202;
  TreeY = 64;
  Reach = 12;

var
  Picker, Pear: metasprite;
  PickerX, PearX: byte;
  PearY, PearSpeed: longfixed;
  Score, Lives: byte;
  Seed: byte = 7;

procedure ShowNumber(Column, Value: byte);
begin
  nes.set_tile(Column, 27, DigitTiles + Value div 10);
  nes.set_tile(Column + 1, 27, DigitTiles + Value mod 10);
end;

procedure ShowScore;
begin
  ShowNumber(9, Score);
  ShowNumber(27, Lives);
end;

procedure DropPear;
begin
  Seed := byte(Seed * 5 + 59);
  PearX := 32 + Seed * 3 div 4;
  PearY := TreeY;
end;

procedure MovePicker;
begin
  if Held(ButtonLeft) and (PickerX > 16) then dec(PickerX, 2);
  if Held(ButtonRight) and (PickerX < 240) then inc(PickerX, 2);
  if Held(ButtonLeft) or Held(ButtonRight) then
  begin
    nes.metasprite_set_animation(Picker, picker.walk);
    nes.metasprite_set_flip_horizontal(Picker, Held(ButtonLeft));
  end
  else
    nes.metasprite_set_animation(Picker, picker.stand);
  nes.metasprite_set_position(Picker, PickerX, PickerY);
end;

procedure MovePear;
begin
  PearY := PearY + PearSpeed;
  if (PearY >= PickerY - Reach) and (abs(PearX - PickerX) <= Reach) then
  begin
    if Score < 99 then inc(Score);
    PearSpeed := PearSpeed + 0.0625;
    ShowScore;
    DropPear;
  end
  else if PearY >= GroundY then
  begin
    dec(Lives);
    ShowScore;
    DropPear;
  end;
  nes.metasprite_set_position(Pear, PearX, trunc(PearY));
end;

procedure Play;
begin
  Score := 0;
  Lives := 3;
  PickerX := 128;
  PearSpeed := 1;
  DropPear;
  ShowScreen(OrchardScreen);
  ShowScore;
  nes.metasprite_set_animation(Pear, pear.fall);
  nes.metasprite_show(Picker);
  nes.metasprite_show(Pear);
  repeat
    MovePicker;
    MovePear;
    NextFrame;
  until Lives = 0;
  nes.metasprite_hide(Picker);
  nes.metasprite_hide(Pear);
end;

begin
  Picker := nes.metasprite_create(picker.stand_0);
  Pear := nes.metasprite_create(pear.fall_0);
  while true do
  begin
    ShowScreen(TitleScreen);
    repeat
      NextFrame;
    until Pressed(ButtonStart);
    Play;
  end;
end.

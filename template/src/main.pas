{ Catch the pears. Left and right walk, and the third pear on the ground ends the game. }
program Pears;

uses Console, Art, Screen, Sprites;

const
  MaxSprites = 2;
  PickerY = 196;
  GroundY = 202;
  TreeY = 64;

var
  Picker, Pear: TSprite;
  PearSpeed: fixed;
  Score, Lives: byte;
  Seed: byte = 7;

procedure ShowScore;
begin
  PrintNumber(9, 27, Score, 2);
  PrintNumber(27, 27, Lives, 2);
end;

procedure DropPear;
begin
  Seed := byte(Seed * 5 + 59);
  SetPosition(Pear, 32 + Seed * 3 div 4, TreeY);
  SetVelocity(Pear, 0, PearSpeed);
end;

procedure MovePicker;
begin
  if Held(ButtonLeft) and (SpriteX(Picker) > 16) then MoveBy(Picker, -2, 0);
  if Held(ButtonRight) and (SpriteX(Picker) < 240) then MoveBy(Picker, 2, 0);
  if Held(ButtonLeft) or Held(ButtonRight) then
  begin
    Play(Picker, PickerWalk);
    SetFlipX(Picker, Held(ButtonLeft));
  end
  else
    Play(Picker, PickerStand);
end;

procedure CheckPear;
begin
  if Touches(Pear, Picker) then
  begin
    if Score < 99 then inc(Score);
    if PearSpeed < 8 then PearSpeed := PearSpeed + 0.0625;
  end
  else if SpriteY(Pear) >= GroundY then
    dec(Lives)
  else
    exit;
  ShowScore;
  DropPear;
end;

procedure PlayRound;
begin
  Score := 0;
  Lives := 3;
  PearSpeed := 1;
  ShowScreen(OrchardScreen);
  ShowScore;
  Picker := CreateSprite(PickerStand, 128, PickerY);
  Pear := CreateSprite(PearFall, 0, 0);
  DropPear;
  repeat
    MovePicker;
    UpdateSprites;
    CheckPear;
    DrawSprites;
    NextFrame;
  until Lives = 0;
  DisposeAllSprites;
  DrawSprites;
end;

begin
  UseFont(DigitTiles, '0', '9');
  while true do
  begin
    ShowScreen(TitleScreen);
    repeat
      NextFrame;
    until Pressed(ButtonStart);
    PlayRound;
  end;
end.

{ Catch the pears. Left and right walk, and the third pear on the ground ends the game. }
program Pears;

uses Console, Art, Screen, Sprites;

const
  MaxSprites = 2;
  PickerY = 196;
  GroundY = 202;
  TreeY = 64;
  Reach = 12;

var
  Picker, Pear: TSprite;
  PickerX, PearX: byte;
  PearY, PearSpeed: longfixed;
  Score, Lives: byte;
  Seed: byte = 7;

procedure ShowNumber(Column, Value: byte);
begin
  PutTile(Column, 27, DigitTiles + Value div 10);
  PutTile(Column + 1, 27, DigitTiles + Value mod 10);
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
  SetPosition(Picker, PickerX, PickerY);
  if Held(ButtonLeft) or Held(ButtonRight) then
  begin
    Play(Picker, PickerWalk);
    SetFlipX(Picker, Held(ButtonLeft));
  end
  else
    Play(Picker, PickerStand);
end;

procedure MovePear;
begin
  PearY := PearY + PearSpeed;
  SetPosition(Pear, PearX, trunc(PearY));
  if (PearY >= PickerY - Reach) and (abs(PearX - PickerX) <= Reach) then
  begin
    if Score < 99 then inc(Score);
    if PearSpeed < 8 then PearSpeed := PearSpeed + 0.0625;
  end
  else if PearY >= GroundY then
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
  PickerX := 128;
  PearSpeed := 1;
  ShowScreen(OrchardScreen);
  ShowScore;
  Picker := CreateSprite(PickerStand, PickerX, PickerY);
  Pear := CreateSprite(PearFall, 0, 0);
  DropPear;
  repeat
    MovePicker;
    MovePear;
    UpdateSprites;
    DrawSprites;
    NextFrame;
  until Lives = 0;
  DisposeAllSprites;
  DrawSprites;
end;

begin
  while true do
  begin
    ShowScreen(TitleScreen);
    repeat
      NextFrame;
    until Pressed(ButtonStart);
    PlayRound;
  end;
end.

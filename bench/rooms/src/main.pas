{ Forty screens of art. A shows the next. }
program Rooms;

uses Console, Art;

var
  Room: TScreen;

begin
  while true do
    for Room := low(TScreen) to high(TScreen) do
    begin
      ShowScreen(Room);
      repeat
        NextFrame;
      until Pressed(ButtonA);
    end;
end.

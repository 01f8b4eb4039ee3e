{ Brine: steer a submarine through four waves of sea life, and sink the crab. }
program Brine;

uses Console, Art, Screen, Sound, Split, Sprites, Crab, Creatures, Noises, Status, Submarine, Waves;

const
  { The submarine, four torpedoes, the crab's nine parts, and what it spits. }
  MaxSprites = 22;
  ZLevels = 1;

type
  TScene = (Title, Diving, Fighting, Paused, Won, Lost);

var
  Scene: TScene;
  Distance: byte = 0;

procedure Step;
begin
  DrawSprites;
  inc(Clock);
  NextFrame;
end;

procedure Fade(Level, Last: shortint);
var
  Frame: byte;
begin
  repeat
    if Level < Last then inc(Level) else dec(Level);
    SetBrightness(Level);
    for Frame := 1 to 3 do Step;
  until Level = Last;
end;

{ Leaves the picture black. }
procedure ChangeScreen(Which: TScreen; BarHeight: byte);
begin
  Fade(0, Darkest);
  RemoveCreatures;
  DisposeAllSprites;
  ShowScreen(Which);
  TopBar(BarHeight);
  ScrollTo(0, 0);
  { The field starts below the bar. This makes a sprite's position its place on the screen. }
  PlaceCamera(0, 16 * BarHeight);
end;

procedure WaitForStart(Row: byte);
var
  Blink: byte = 0;
begin
  Fade(Darkest, 0);
  repeat
    case Blink mod 64 of
      0: Print(10, Row, 'Press start');
      48: Print(10, Row, '           ');
    end;
    inc(Blink);
    UpdateSprites;
    Step;
  until Pressed(ButtonStart);
end;

procedure ShowTitle;
begin
  Scene := Title;
  ChangeScreen(TitleScreen, 0);
  Print(10, 20, 'Best');
  PrintScore(15, 20, Best);
  CreateSprite(SubSail, 124, 126);
  PlaySong(TitleSong);
  WaitForStart(18);
end;

procedure Pause;
var
  Before: TScene;
begin
  Before := Scene;
  Scene := Paused;
  PauseSong;
  SoundPause;
  ShowPause(true);
  RevealSubmarine;
  repeat Step until Pressed(ButtonStart);
  ShowPause(false);
  ResumeSong;
  Scene := Before;
end;

procedure Dive;
begin
  StopSong;
  ChangeScreen(SeaScreen, 2);
  StartStatus;
  StartWaves;
  LaunchSubmarine;
  Fade(Darkest, 0);
  PlaySong(DiveSong);
  Scene := Diving;
  repeat
    if Pressed(ButtonStart) then Pause;
    SteerSubmarine;
    MoveCreatures;
    if Scene = Fighting then
    begin
      if not MoveCrab then Scene := Won;
    end
    else if not SendWaves then
    begin
      Scene := Fighting;
      StartCrab;
      PlaySong(CrabSong);
    end;
    UpdateSprites;
    FindCollisions;
    if IsSunk then Scene := Lost;
    DrawStatus;
    if odd(Clock) then inc(Distance);
    ScrollTo(Distance, 0);
    Step;
  until Scene in [Won, Lost];
end;

procedure ShowEnding;
begin
  StopSong;
  Award(50 * Lives);
  ChangeScreen(SeaScreen, 0);
  if Scene = Won then
  begin
    Print(8, 12, 'The sea is safe');
    PlaySong(VictorySong);
  end
  else
  begin
    Print(11, 12, 'Game over');
    PlaySong(SunkSong);
  end;
  Print(9, 15, 'Score');
  PrintScore(16, 15, Score);
  WaitForStart(18);
end;

begin
  UseFont(FontTiles, ' ', 'Z');
  nes.set_background_color($0F);
  while true do
  begin
    ShowTitle;
    Dive;
    ShowEnding;
  end;
end.

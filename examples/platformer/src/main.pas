{ Pip's Peak: a fox gathers apples on the way up a mountain. A jumps, B runs and Start pauses. }
program Platformer;

uses Console, Art, Screen, Split, World, Sprites, Sound, Saves, Bar, Foes, Hero, Sparks, Sounds;

const
  MaxSprites = 12;
  ZLevels = 2;
  Songs: array[TMap] of TSong = (MeadowSong, CavernSong, SummitSong);
  Names: array[TMap] of string[6] = ('Meadow', 'Cavern', 'Summit');

type
  TScene = (Resting, OnTitle, Playing, AtTheEnd);

var
  Scene: TScene;
  { The level to go on with, and the apples gathered before it. }
  Level: TMap; persistent;
  SavedApples: byte; persistent;
  MostApples: byte; persistent;

procedure Show;
begin
  UpdateSprites;
  DrawSprites;
  NextFrame;
end;

procedure FadeOut;
begin
  Scene := Resting;
  FadeTo(Darkest, 3);
  ClearFoes;
  DisposeAllSprites;
end;

procedure FadeIn(Next: TScene);
begin
  Show;
  FadeTo(0, 3);
  Scene := Next;
end;

procedure ShowPeak(Animation: TAnimation; X, Y: smallint);
begin
  TopBar(0);
  ScrollTo(0, 0);
  PlaceCamera(0, 0);
  ShowScreen(TitleScreen);
  CreateSprite(Animation, X, Y);
  PlaySong(TitleSong);
end;

procedure Title;
const
  Pointers: array[boolean] of string[1] = (' ', '>');
var
  CanGoOn, GoesOn: boolean;
begin
  ShowPeak(PipStand, 100, 208);
  CanGoOn := Level <> MeadowMap;
  GoesOn := CanGoOn;
  Print(8, 17, 'New game');
  if CanGoOn then Print(8, 19, 'Continue');
  if MostApples > 0 then
  begin
    Print(8, 21, 'Best *');
    PrintNumber(14, 21, MostApples, 2);
  end;
  FadeIn(OnTitle);
  repeat
    if CanGoOn and (Pressed(ButtonUp) or Pressed(ButtonDown) or Pressed(ButtonSelect)) then GoesOn := not GoesOn;
    Print(6, 17, Pointers[not GoesOn]);
    Print(6, 19, Pointers[GoesOn]);
    Show;
  until Pressed(ButtonStart) or Pressed(ButtonA);
  PlayNoise(LampNoise);
  if not GoesOn then
  begin
    Level := MeadowMap;
    SavedApples := 0;
  end;
  Apples := SavedApples;
  FadeOut;
end;

procedure Pause;
begin
  PauseSong;
  PrintInBar('Paused');
  repeat NextFrame until Pressed(ButtonStart);
  PrintInBar(Names[Level]);
  ResumeSong;
end;

{ From the last lamp until Pip is lost or home. }
procedure PlayOneLife;
begin
  StartHero;
  PlaySong(Songs[Level]);
  DrawBar(Names[Level]);
  FadeIn(Playing);
  repeat
    if Pressed(ButtonStart) then Pause;
    MoveHero;
    MoveFoes;
    SweepSparks;
    UpdateBar;
    Show;
  until Fate <> Undecided;
end;

procedure PlayLevel;
var
  Frame: byte;
begin
  TopBar(2);
  ShowMap(Level, 0, 0);
  FindStart;
  repeat
    PlayOneLife;
    if Fate = Home then PlaySong(HomeSong) else PlaySong(LostSong);
    for Frame := 1 to 130 do
    begin
      MoveHero;
      SweepSparks;
      Show;
    end;
    FadeOut;
  until Fate = Home;
end;

procedure Ending;
begin
  ShowPeak(PipJump, 200, 154);
  Print(4, 17, 'You made it!');
  Print(4, 19, 'Apples *');
  PrintNumber(12, 19, Apples, 2);
  FadeIn(AtTheEnd);
  repeat Show until Pressed(ButtonStart);
  FadeOut;
end;

begin
  SetBrightness(Darkest);
  UseFont(FontTiles, ' ', 'Z');
  while true do
  begin
    Title;
    PlayLevel;
    while Level < high(TMap) do
    begin
      inc(Level);
      SavedApples := Apples;
      SaveGame;
      PlayLevel;
    end;
    Level := MeadowMap;
    MostApples := max(MostApples, Apples);
    SaveGame;
    Ending;
  end;
end.

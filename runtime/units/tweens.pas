{ Changes to sprites that take time: tweens, paths and timelines. Call UpdateTweens once a frame, before UpdateSprites.
  Each takes one of MaxTweens tracks, which it gives up when it ends or its sprite is disposed of. }
unit Tweens;

interface

uses Art, Sprites;

const
  MaxTweens: 1..128 = 8; default;

type
  TEasing = (Linear, EaseIn, EaseOut, EaseInOut, Bounce);
  TWaypoint = record X, Y: smallint end;
  TRoute = (OneWay, Circuit);
  TAction = (WaitCue, MoveToCue, MoveByCue, TurnToCue, TurnByCue, ScaleCue, FadeCue, PlayCue, DisposeCue, RepeatCue);
  { A step of a timeline. Its action says which of the last six fields count. }
  TCue = record
    Action: TAction;
    Frames: word;
    Easing: TEasing;
    X, Y: smallint;
    Angle: smallint;
    Scale: fixed;
    Level: TFade;
    Animation: TAnimation;
  end;

procedure UpdateTweens;

{ Each replaces the sprite's earlier tween of that property. With no track free, it goes to its end at once. }
procedure TweenPosition(S: TSprite; X, Y: smallint; Frames: word; Easing: TEasing);
{ The shorter way round. }
procedure TweenAngle(S: TSprite; Angle: byte; Frames: word; Easing: TEasing);
{ By any angle, with 256 to a turn. }
procedure TweenTurn(S: TSprite; Angle: smallint; Frames: word; Easing: TEasing);
procedure TweenScale(S: TSprite; Scale: fixed; Frames: word; Easing: TEasing);
procedure TweenFade(S: TSprite; Level: TFade; Frames: word; Easing: TEasing);

{ These two keep reading their array, so it is a constant or a global. The path is shifted to start at the sprite. }
procedure FollowPath(S: TSprite; const Points: array of TWaypoint; Speed: fixed; Route: TRoute);
procedure StartTimeline(S: TSprite; const Cues: array of TCue);

function IsTweening(S: TSprite): boolean;
{ Leaves the sprite as it is now. }
procedure StopTweens(S: TSprite);
function RefusedTweens: word;

implementation

uses Maths;

type
  TProperty = (NoProperty, OfPosition, OfAngle, OfScale, OfFade);
  TScript = (NoScript, Timeline, OpenPath, ClosedPath);
  TTrack = record
    Target: TSprite;
    Changing: TProperty;
    Easing: TEasing;
    FramesLeft: word;
    { In 65,536ths of the way; but a path's pace is in 256ths of a pixel. }
    Progress, Pace: word;
    { So many of the last frames go one further, to make up for the rounding of the pace. }
    Surplus: word;
    { Only a position has a Y. }
    FromX, FromY, ByX, ByY: smallint;
    Script: TScript;
    { The script's next element, and its last. }
    Next, Last: byte;
    Cues: ^TCue;
    Points: ^TWaypoint;
  end;

const
  { The way that each easing has gone, in 256ths, after each 32nd of the time. }
  Curves: array[EaseIn..Bounce, 0..32] of byte = (
    (0, 0, 1, 2, 4, 6, 9, 12, 16, 20, 25, 30, 36, 42, 49, 56, 64, 72, 81, 90,
      100, 110, 121, 132, 144, 156, 169, 182, 196, 210, 225, 240, 255),
    (0, 16, 31, 46, 60, 74, 87, 100, 112, 124, 135, 146, 156, 166, 175, 184, 192, 200, 207, 214,
      220, 226, 231, 236, 240, 244, 247, 250, 252, 254, 255, 255, 255),
    (0, 1, 3, 6, 11, 17, 24, 31, 40, 49, 59, 70, 81, 92, 104, 116, 128, 140, 152, 164,
      175, 186, 197, 207, 216, 225, 232, 239, 245, 250, 253, 255, 255),
    (0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225, 255, 238, 223, 213,
      207, 205, 207, 213, 223, 238, 255, 249, 245, 243, 245, 249, 255)
  );
  Fastest = 127;
  LongestScript = 255;

var
  Tracks: pool[MaxTweens] of TTrack;
  { These let the optimiser remove what a program does not use. }
  UsesAngles: boolean = false;
  UsesScales: boolean = false;
  UsesFades: boolean = false;
  UsesPaths: boolean = false;
  UsesTimelines: boolean = false;

function Eased(Easing: TEasing; Progress: word): word; inline;
var
  Piece, Before: byte;
begin
  if Easing = Linear then exit(Progress);
  Piece := hi(Progress) shr 3;
  Before := Curves[Easing, Piece];
  Result := word(256 * Before + shortint(Curves[Easing, Piece + 1] - Before) * byte(Progress shr 3));
end;

function Between(From, By: smallint; Way: word): smallint; noinline; hot;
var
  Size, Part: word;
begin
  if By = 0 then exit(From);
  Size := abs(By);
  Part := hi(lo(Size) * hi(Way) + 128);
  if hi(Size) <> 0 then Part := word(Part + hi(Size) * hi(Way) + hi(hi(Size) * lo(Way)));
  if By < 0 then Result := smallint(From - Part) else Result := smallint(From + Part);
end;

procedure Apply(Track: byte; X, Y: smallint);
begin
  with Tracks[Track] do
    case Changing of
      OfPosition: SetPosition(Target, X, Y);
      OfAngle: if UsesAngles then SetAngle(Target, lo(X));
      OfScale: if UsesScales then SetScale(Target, X / 256);
      OfFade: if UsesFades then SetFade(Target, shortint(X));
    end;
end;

procedure Finish(Track: byte);
begin
  with Tracks[Track] do Apply(Track, smallint(FromX + ByX), smallint(FromY + ByY));
end;

{ Starts a change of the property by this much, from what it is now. }
procedure Launch(Track: byte; Which: TProperty; X, Y: smallint; Frames: word; Way: TEasing); noinline;
begin
  with Tracks[Track] do
  begin
    Changing := Which;
    FromX := Present(Target, Which);
    FromY := SpriteY(Target);
    ByX := X;
    ByY := Y;
    Easing := Way;
    FramesLeft := Frames;
    Progress := 0;
    if Frames = 0 then
      Finish(Track)
    else if Which <> NoProperty then
    begin
      Pace := 65535 div Frames;
      Surplus := 65535 mod Frames;
    end;
  end;
end;

function Present(S: TSprite; Which: TProperty): smallint;
begin
  case Which of
    OfAngle: Result := AngleOf(S);
    OfScale: Result := round(256 * ScaleOf(S));
    OfFade: Result := FadeOf(S);
  else
    Result := SpriteX(S);
  end;
end;

{ The same, to this goal. }
procedure LaunchTo(Track: byte; Which: TProperty; X, Y: smallint; Frames: word; Way: TEasing);
begin
  X := smallint(X - Present(Tracks[Track].Target, Which));
  if Which = OfAngle then X := shortint(X);
  Launch(Track, Which, X, smallint(Y - SpriteY(Tracks[Track].Target)), Frames, Way);
end;

function IsPath(Track: byte): boolean; inline;
begin
  Result := (Tracks[Track].Script >= OpenPath) and UsesPaths;
end;

procedure Stop(Track: byte);
begin
  if IsPath(Track) then SetVelocity(Tracks[Track].Target, 0, 0);
  dispose(Tracks, Track);
end;

{ Gives the pool's spare slot if there is no other. }
function TrackFor(S: TSprite; Which: TProperty; Kind: TScript): byte;
var
  Track: byte;
begin
  for Track in Tracks do
    with Tracks[Track] do
      if not SpriteExists(Target) or (Target = S) and (Changing = Which) and (Script <> Timeline) then Stop(Track);
  spawn(Tracks, Track);
  with Tracks[Track] do
  begin
    Target := S;
    Changing := Which;
    Script := Kind;
    FramesLeft := 0;
    Next := 0;
  end;
  Result := Track;
end;

procedure Tween(S: TSprite; Which: TProperty; X, Y: smallint; Frames: word; Way: TEasing; IsGoal: boolean);
var
  Track: byte;
begin
  if not SpriteExists(S) then exit;
  Track := TrackFor(S, Which, NoScript);
  if Track = 0 then Frames := 0;
  if IsGoal then LaunchTo(Track, Which, X, Y, Frames, Way) else Launch(Track, Which, X, Y, Frames, Way);
  if Frames = 0 then dispose(Tracks, Track);
end;

procedure TweenPosition(S: TSprite; X, Y: smallint; Frames: word; Easing: TEasing);
begin
  Tween(S, OfPosition, X, Y, Frames, Easing, true);
end;

procedure TweenAngle(S: TSprite; Angle: byte; Frames: word; Easing: TEasing);
begin
  UsesAngles := true;
  Tween(S, OfAngle, Angle, 0, Frames, Easing, true);
end;

procedure TweenTurn(S: TSprite; Angle: smallint; Frames: word; Easing: TEasing);
begin
  UsesAngles := true;
  Tween(S, OfAngle, Angle, 0, Frames, Easing, false);
end;

procedure TweenScale(S: TSprite; Scale: fixed; Frames: word; Easing: TEasing);
begin
  UsesScales := true;
  Tween(S, OfScale, round(256 * Scale), 0, Frames, Easing, true);
end;

procedure TweenFade(S: TSprite; Level: TFade; Frames: word; Easing: TEasing);
begin
  UsesFades := true;
  Tween(S, OfFade, Level, 0, Frames, Easing, true);
end;

procedure FollowPath(S: TSprite; const Points: array of TWaypoint; Speed: fixed; Route: TRoute);
var
  Track: byte;
begin
  UsesPaths := true;
  if not SpriteExists(S) or (length(Points) < 2) then exit;
  Track := TrackFor(S, OfPosition, TScript(ord(OpenPath) + ord(Route)));
  Tracks[Track].Points := @Points[0];
  Tracks[Track].Last := min(high(Points), LongestScript - 1);
  Tracks[Track].Pace := min(max(round(256 * Speed), 1), 256 * Fastest);
end;

procedure StartTimeline(S: TSprite; const Cues: array of TCue);
var
  Track: byte;
begin
  UsesTimelines := true;
  UsesAngles := true;
  UsesScales := true;
  UsesFades := true;
  if not SpriteExists(S) or (length(Cues) = 0) then exit;
  Track := TrackFor(S, NoProperty, Timeline);
  Tracks[Track].Cues := @Cues[0];
  Tracks[Track].Last := min(high(Cues), LongestScript - 1);
end;

function Distance(Across, Down: word): word;
var
  Halvings: byte;
begin
  if (Across = 0) or (Down = 0) then exit(Across or Down);
  Halvings := 0;
  while Across or Down > 127 do
  begin
    Across := Across shr 1;
    Down := Down shr 1;
    inc(Halvings);
  end;
  Result := word(Sqrt(word(sqr(lo(Across)) + sqr(lo(Down)))) shl Halvings);
end;

{ In 256ths, rounded, and at most 32,767. Most legs are short enough for the narrower division. }
function Ratio(Pixels, Divisor: word): word; noinline;
begin
  if hi(Pixels) = 0 then
    Result := (256 * lo(Pixels) + min(Divisor shr 1, 255)) div Divisor
  else
    Result := min((256 * Pixels + Divisor shr 1) div Divisor, 32767);
  Result := min(Result, 32767);
end;

{ The velocity that covers this many pixels in so many frames. }
function Covering(Pixels: smallint; Frames: word): fixed;
begin
  Result := Ratio(abs(Pixels), Frames) / 256;
  if Pixels < 0 then Result := -Result;
end;

{ A leg is travelled by the sprite's velocity, which is the cheapest way, and its last frame makes it exact. }
procedure StartLeg(Track: byte); noinline;
var
  Goal: byte;
begin
  with Tracks[Track] do
  begin
    if Next = Last then Goal := 0 else Goal := Next + 1;
    FromX := SpriteX(Target);
    FromY := SpriteY(Target);
    ByX := smallint(Points[Goal].X - Points[Next].X);
    ByY := smallint(Points[Goal].Y - Points[Next].Y);
    Next := Goal;
    FramesLeft := max(Ratio(Distance(abs(ByX), abs(ByY)), Pace), 1);
    SetVelocity(Target, Covering(ByX, FramesLeft), Covering(ByY, FramesLeft));
  end;
end;

procedure StepPath(Track: byte); inline;
begin
  with Tracks[Track] do
  begin
    if FramesLeft = 0 then StartLeg(Track);
    dec(FramesLeft);
    if FramesLeft <> 0 then exit;
    SetVelocity(Target, 0, 0);
    Finish(Track);
    if (Script = OpenPath) and (Next = Last) then dispose(Tracks, Track);
  end;
end;

{ Runs the cues up to one that takes time, but at most once round. }
procedure RunCues(Track: byte); noinline;
var
  Cue: ^TCue;
  HasRepeated: boolean;
begin
  HasRepeated := false;
  with Tracks[Track] do
    while (FramesLeft = 0) and (Next <= Last) do
    begin
      Cue := @Cues[Next];
      inc(Next);
      case Cue^.Action of
        MoveToCue: LaunchTo(Track, OfPosition, Cue^.X, Cue^.Y, Cue^.Frames, Cue^.Easing);
        MoveByCue: Launch(Track, OfPosition, Cue^.X, Cue^.Y, Cue^.Frames, Cue^.Easing);
        TurnToCue: LaunchTo(Track, OfAngle, Cue^.Angle, 0, Cue^.Frames, Cue^.Easing);
        TurnByCue: Launch(Track, OfAngle, Cue^.Angle, 0, Cue^.Frames, Cue^.Easing);
        ScaleCue: LaunchTo(Track, OfScale, round(256 * Cue^.Scale), 0, Cue^.Frames, Cue^.Easing);
        FadeCue: LaunchTo(Track, OfFade, Cue^.Level, 0, Cue^.Frames, Cue^.Easing);
      else
        Launch(Track, NoProperty, 0, 0, Cue^.Frames, Linear);
        if Cue^.Action = PlayCue then Play(Target, Cue^.Animation);
        if Cue^.Action = DisposeCue then DisposeSprite(Target);
        if Cue^.Action = RepeatCue then
        begin
          Next := 0;
          if HasRepeated then exit;
          HasRepeated := true;
        end;
      end;
    end;
end;

procedure StepTween(Track: byte); inline;
var
  Way: word;
begin
  with Tracks[Track] do
  begin
    dec(FramesLeft);
    if FramesLeft = 0 then
      Finish(Track)
    else if Changing <> NoProperty then
    begin
      Progress := word(Progress + Pace + ord(FramesLeft < Surplus));
      Way := Eased(Easing, Progress);
      if Changing = OfPosition then
        SetPosition(Target, Between(FromX, ByX, Way), Between(FromY, ByY, Way))
      else
        Apply(Track, Between(FromX, ByX, Way), 0);
    end;
  end;
end;

procedure UpdateTweens;
var
  Track: byte;
begin
  for Track in Tracks do
    with Tracks[Track] do
      if not SpriteExists(Target) then
        dispose(Tracks, Track)
      else if IsPath(Track) then
        StepPath(Track)
      else
      begin
        if (FramesLeft = 0) and UsesTimelines then RunCues(Track);
        if FramesLeft <> 0 then StepTween(Track);
        if (FramesLeft = 0) and ((Script = NoScript) or (Next > Last)) then dispose(Tracks, Track);
      end;
end;

function IsTweening(S: TSprite): boolean;
var
  Track: byte;
begin
  for Track in Tracks do
    if Tracks[Track].Target = S then exit(SpriteExists(S));
  Result := false;
end;

procedure StopTweens(S: TSprite);
var
  Track: byte;
begin
  for Track in Tracks do
    if Tracks[Track].Target = S then Stop(Track);
end;

function RefusedTweens: word;
begin
  Result := Tracks.Overflows;
end;

end.

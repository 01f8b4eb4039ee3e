{ Animations, and the frame that a sprite shows. }

type
  { TPlayback, and two more. }
  TProgress = (Listed, Circling, OneWay, Forth, Back, Stopped);

const
  { A rate of 1. }
  Beat = 16;

var
  Steps: array[TSlot] of TStep;
  { Ticks to the next step, or 0 if there is none. }
  Timers: array[TSlot] of byte;
  Playbacks: array[TSlot] of TProgress;
  { The rate, xor Beat. }
  Hastes: array[TSlot] of byte;
  Phases: array[TSlot] of byte;
  { Which of the frame's baked variants it shows. }
  Variants: array[TSlot] of TVariant;
  States: array[TSlot] of byte;

function FrameIn(Slot: TSlot): TFrame; inline;
begin
  Result := StepFrames[Steps[Slot]] + Variants[Slot];
end;

{ The update that comes before the first picture takes a tick too. }
procedure Rewind(Slot: TSlot; Animation: TAnimation); inline;
begin
  Steps[Slot] := FirstSteps[ord(Animation)];
  Timers[Slot] := min(Durations[FirstSteps[ord(Animation)]] + 1, 255);
end;

procedure ChooseVariant(Slot: TSlot); inline;
begin
  Variants[Slot] := NearestVariant(Steps[Slot], Angles[Slot], ScaleInWorld(Slot));
end;

procedure Start(Slot: TSlot; Animation: TAnimation; Progress: TProgress);
begin
  Rewind(Slot, Animation);
  Playbacks[Slot] := Progress;
  if Turned[Slot] then ChooseVariant(Slot);
  if Palettes[Slot] <> 0 then Tint(Slot);
end;

{ For an animation that is not played as listed. }
function StepAfter(Slot: TSlot; Step: TStep): TStep;
var
  First, Last: TStep;
begin
  First := FirstSteps[StepAnimations[Step]];
  Last := LastSteps[StepAnimations[Step]];
  if (Playbacks[Slot] = Back) and (Step > First) then exit(Step - 1);
  if Step < Last then
  begin
    if Playbacks[Slot] = Back then Playbacks[Slot] := Forth;
    exit(Step + 1);
  end;
  if Playbacks[Slot] = OneWay then exit(0);
  if (Playbacks[Slot] = Circling) or (First = Last) then exit(First);
  Playbacks[Slot] := Back;
  Result := Step - 1;
end;

procedure Tick(Slot: TSlot); inline;
var
  Step: TStep;
begin
  if Timers[Slot] = 0 then exit;
  dec(Timers[Slot]);
  if Timers[Slot] <> 0 then exit;
  if UsesPlaybacks and (Playbacks[Slot] <> Listed) then
    Step := StepAfter(Slot, Steps[Slot])
  else
    Step := NextSteps[Steps[Slot]];
  if Step = 0 then exit;
  Steps[Slot] := Step;
  Timers[Slot] := Durations[Step];
end;

procedure TickAtRate(Slot: TSlot); noinline;
var
  Phase: word;
  Count: byte;
begin
  Phase := Phases[Slot] + (Hastes[Slot] xor Beat);
  Phases[Slot] := Phase mod Beat;
  for Count := Phase div Beat downto 1 do Tick(Slot);
end;

procedure Animate(Slot: TSlot); inline;
begin
  if Hastes[Slot] = 0 then Tick(Slot) else TickAtRate(Slot);
end;

var
  UsesPlaybacks: boolean = false;

procedure Play(S: TSprite; Animation: TAnimation);
begin
  if not SpriteExists(S) then exit;
  if (StepAnimations[Steps[lo(S)]] <> ord(Animation)) or (Playbacks[lo(S)] <> Listed) then
    Start(lo(S), Animation, Listed);
end;

{ The way in which the sprite's animation was started. }
function Manner(Slot: TSlot): TProgress; inline;
begin
  Result := Playbacks[Slot];
  if Result = Back then Result := Forth;
end;

procedure PlayAs(S: TSprite; Animation: TAnimation; Playback: TPlayback);
begin
  UsesPlaybacks := true;
  if not SpriteExists(S) then exit;
  if (StepAnimations[Steps[lo(S)]] <> ord(Animation)) or (ord(Manner(lo(S))) <> ord(Playback)) then
    Start(lo(S), Animation, TProgress(ord(Playback)));
end;

procedure Replay(S: TSprite);
begin
  if not SpriteExists(S) then exit;
  if Playbacks[lo(S)] = Stopped then Playbacks[lo(S)] := Listed;
  Start(lo(S), AnimationOf(S), Manner(lo(S)));
end;

procedure ShowFrame(S: TSprite; Animation: TAnimation; Number: byte);
begin
  if not SpriteExists(S) then exit;
  Start(lo(S), Animation, Stopped);
  Steps[lo(S)] := min(FirstSteps[ord(Animation)] + Number, LastSteps[ord(Animation)]);
  Timers[lo(S)] := 0;
end;

procedure SetRate(S: TSprite; Rate: fixed);
begin
  if not SpriteExists(S) then exit;
  if Hastes[lo(S)] = 0 then Phases[lo(S)] := 0;
  Hastes[lo(S)] := min(max(round(Rate * Beat), 0), 255) xor Beat;
end;

function AnimationOf(S: TSprite): TAnimation;
begin
  if SpriteExists(S) then Result := TAnimation(StepAnimations[Steps[lo(S)]]) else Result := NoAnimation;
end;

function FrameOf(S: TSprite): byte;
begin
  if SpriteExists(S) then Result := Steps[lo(S)] - FirstSteps[StepAnimations[Steps[lo(S)]]] else Result := 0;
end;

function AnimationFinished(S: TSprite): boolean;
begin
  Result := SpriteExists(S) and (Timers[lo(S)] = 0) and (Playbacks[lo(S)] <> Stopped);
end;

procedure SetState(S: TSprite; State: byte; const Animations: array of TAnimation);
begin
  if not SpriteExists(S) then exit;
  States[lo(S)] := State;
  if State <= high(Animations) then Play(S, Animations[State]);
end;

function StateOf(S: TSprite): byte;
begin
  if SpriteExists(S) then Result := States[lo(S)] else Result := 0;
end;

function SpriteWidth(S: TSprite): byte;
begin
  if SpriteExists(S) then Result := Widths[FrameIn(lo(S))] else Result := 0;
end;

function SpriteHeight(S: TSprite): byte;
begin
  if SpriteExists(S) then Result := Heights[FrameIn(lo(S))] else Result := 0;
end;

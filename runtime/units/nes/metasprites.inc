{ Metasprites. Each call brings the sprite page up to date at once, and writes only the bytes that it affects:
  Place writes positions, and Paint writes tiles and attributes. }

type
  TPlayback = (Stopped, Playing, Finished);

  TMetasprite = record
    X, Y: byte;
    { FlipHorizontal and FlipVertical. }
    Flips: byte;
    { NotShown, or the frame's shape plus its flips. }
    Shape: byte;
    Frame: TFrame;
    Animation: TAnimation;
    Playback: TPlayback;
    Timer: byte;
  end;

const
  NotShown = 0;

var
  Metasprites: array[0..LastInstance] of TMetasprite;

{ The offset in Oam of an instance's slot. }
function SlotOf(M, Part: byte): byte; inline;
begin
  {$ifdef SCATTERED}
  Result := Slots[byte(Instances[M].FirstSlot + Part)];
  {$else}
  Result := byte(Instances[M].Base + Part * 4);
  {$endif}
end;

{ Steps from one of an instance's slots to the next. }
procedure NextSlot(var Slot, Cursor: byte); inline;
begin
  {$ifdef SCATTERED}
  inc(Cursor);
  Slot := Slots[Cursor];
  {$else}
  Slot := byte(Slot + 4);
  {$endif}
end;

procedure HideFrom(M, Part: byte);
begin
  while Part < Instances[M].SlotCount do
  begin
    Oam[SlotOf(M, Part) + OamY] := Hidden;
    inc(Part);
  end;
end;

procedure Paint(M: byte); noinline;
var
  Part, Stop: TPartIndex;
  Slot, Cursor, Flips: byte;
begin
  Flips := Metasprites[M].Flips;
  Slot := Instances[M].Base;
  Cursor := Instances[M].FirstSlot;
  Part := Frames[Metasprites[M].Frame].FirstPart;
  Stop := Part + Frames[Metasprites[M].Frame].Count;
  while Part <> Stop do
  begin
    Oam[Slot + OamTile] := Parts[Part].Tile;
    Oam[Slot + OamAttributes] := Parts[Part].Attributes xor Flips;
    NextSlot(Slot, Cursor);
    inc(Part);
  end;
end;

{ Origin + Offset, or $FF if that is no byte. An offset is stored as it is, and a flip makes it -Offset - 8. }
function Displaced(Origin: byte; Offset: shortint; Flipped: boolean): byte; inline;
var
  Step: byte;
begin
  Step := byte(Offset);
  if Flipped then Step := byte(248 - Step);
  Result := byte(Origin + Step);
  if Step < $80 then
  begin
    if Result < Origin then Result := $FF;
  end
  else if Result >= Origin then
    Result := $FF;
end;

procedure PlaceClipped(M: byte); noinline;
var
  Part, Stop: TPartIndex;
  Slot, Cursor, Flips, X, Y, Left, Line: byte;
begin
  X := Metasprites[M].X;
  Y := Metasprites[M].Y;
  Flips := Metasprites[M].Flips;
  Slot := Instances[M].Base;
  Cursor := Instances[M].FirstSlot;
  Part := Frames[Metasprites[M].Frame].FirstPart;
  Stop := Part + Frames[Metasprites[M].Frame].Count;
  while Part <> Stop do
  begin
    Left := Displaced(X, Parts[Part].X, {$ifdef FLIPS_X} (Flips and FlipHorizontal) <> 0 {$else} false {$endif});
    Oam[Slot + OamX] := Left;
    Line := Hidden;
    if Left <= 248 then
    begin
      Line := byte(Displaced(Y, Parts[Part].Y, {$ifdef FLIPS_Y} Flips >= FlipVertical {$else} false {$endif}) - 1);
      if Line >= 232 then Line := Hidden;
    end;
    Oam[Slot + OamY] := Line;
    NextSlot(Slot, Cursor);
    inc(Part);
  end;
end;

procedure Place(M, X, Y: byte);
var
  Shape: byte;
begin
  Shape := Metasprites[M].Shape;
  {$ifdef FAST}
  if {$ifdef SCATTERED} Instances[M].Adjacent and {$endif} PlacedWhole(Shape, Instances[M].Base, X, Y) then exit;
  {$endif}
  if Shape <> NotShown then PlaceClipped(M);
end;

{ Redraws a shown instance whose frame or flips have changed. }
procedure Redraw(M: byte); noinline;
var
  Shape: byte;
begin
  Paint(M);
  Shape := Frames[Metasprites[M].Frame].Shape + Metasprites[M].Flips shr 6;
  if (Shape <> Metasprites[M].Shape) or (Shape >= UnlistedShape) then
  begin
    Metasprites[M].Shape := Shape;
    HideFrom(M, Frames[Metasprites[M].Frame].Count);
    Place(M, Metasprites[M].X, Metasprites[M].Y);
  end;
end;

procedure SelectFrame(M: byte; F: TFrame); inline;
begin
  if F <> Metasprites[M].Frame then
  begin
    Metasprites[M].Frame := F;
    if Metasprites[M].Shape <> NotShown then Redraw(M);
  end;
end;

procedure SetFlip(M, Flip: byte; Wanted: boolean); inline;
begin
  if ((Metasprites[M].Flips and Flip) <> 0) <> Wanted then
  begin
    Metasprites[M].Flips := Metasprites[M].Flips xor Flip;
    if Metasprites[M].Shape <> NotShown then Redraw(M);
  end;
end;

function Owns(M: byte; F: TFrame): boolean; inline;
begin
  Result := {$ifdef MANY_ASSETS} Frames[F].Asset = Instances[M].Asset {$else} true {$endif};
end;

procedure metasprite_set_position(M, X, Y: byte);
begin
  Metasprites[M].X := X;
  Metasprites[M].Y := Y;
  Place(M, X, Y);
end;

procedure metasprite_set_flip_horizontal(M: byte; Flipped: boolean);
begin
  SetFlip(M, FlipHorizontal, Flipped);
end;

procedure metasprite_set_flip_vertical(M: byte; Flipped: boolean);
begin
  SetFlip(M, FlipVertical, Flipped);
end;

procedure metasprite_show(M: byte);
begin
  if Metasprites[M].Shape = NotShown then Redraw(M);
end;

procedure metasprite_hide(M: byte);
begin
  if Metasprites[M].Shape <> NotShown then
  begin
    Metasprites[M].Shape := NotShown;
    HideFrom(M, 0);
  end;
end;

procedure metasprite_set_frame(M: byte; F: TFrame);
begin
  if Owns(M, F) then
  begin
    Metasprites[M].Playback := Stopped;
    SelectFrame(M, F);
  end;
end;

procedure Start(M: byte); noinline;
var
  F: TFrame;
begin
  F := Animations[Metasprites[M].Animation];
  Metasprites[M].Playback := Playing;
  Metasprites[M].Timer := Frames[F].Duration;
  SelectFrame(M, F);
end;

procedure metasprite_set_animation(M: byte; A: TAnimation);
begin
  if ((Metasprites[M].Animation <> A) or (Metasprites[M].Playback = Stopped)) and Owns(M, Animations[A]) then
  begin
    Metasprites[M].Animation := A;
    Start(M);
  end;
end;

procedure metasprite_restart_animation(M: byte);
begin
  if Metasprites[M].Playback <> Stopped then Start(M);
end;

function metasprite_animation_finished(M: byte): boolean;
begin
  Result := Metasprites[M].Playback = Finished;
end;

{$ifdef ANIMATIONS}
procedure Advance(M: byte); noinline;
var
  F: TFrame;
begin
  if Metasprites[M].Playback <> Playing then exit;
  F := Metasprites[M].Frame;
  {$ifdef ONE_SHOTS}
  if Frames[F].Ends then
  begin
    Metasprites[M].Playback := Finished;
    exit;
  end;
  {$endif}
  F := Frames[F].Next;
  Metasprites[M].Frame := F;
  Metasprites[M].Timer := Frames[F].Duration;
  if Metasprites[M].Shape = NotShown then exit;
  {$ifdef FAST}
  if {$ifdef SCATTERED} Instances[M].Adjacent and {$endif} PaintedStep(F, Instances[M].Base, Metasprites[M].Flips) then
    exit;
  {$endif}
  Redraw(M);
end;
{$endif}

{ An idle timer runs too, which costs less than asking whether it should. }
procedure step_animations;
{$ifdef ANIMATIONS}
var
  M: byte;
begin
  for M := 0 to LastInstance do
  begin
    Metasprites[M].Timer := byte(Metasprites[M].Timer - 1);
    if Metasprites[M].Timer = 0 then Advance(M);
  end;
end;
{$else}
begin
end;
{$endif}

{$ifdef METASPRITE_BOUNDS}
procedure metasprite_bounds(M: byte; var R: nes_rect);
var
  F: TFrame;
  DX, DY: shortint;
begin
  F := Metasprites[M].Frame;
  DX := Frames[F].BoxX;
  DY := Frames[F].BoxY;
  if (Metasprites[M].Flips and FlipHorizontal) <> 0 then DX := shortint(-DX - Frames[F].BoxWidth);
  if (Metasprites[M].Flips and FlipVertical) <> 0 then DY := shortint(-DY - Frames[F].BoxHeight);
  SetBounds(Metasprites[M].X + DX, Metasprites[M].Y + DY, Frames[F].BoxWidth, Frames[F].BoxHeight, R);
end;
{$endif}

procedure StartMetasprites;
var
  M: byte;
begin
  for M := 0 to LastInstance do Metasprites[M].Frame := Instances[M].FirstFrame;
end;

{ Collision by boxes and circles. }

type
  { Its place has BoxBias added, so that the offsets from an anchor need no sign. }
  TBox = record
    X, Y: smallint;
    Width, Height: byte;
  end;

const
  LargestRadius = 127;

var
  Memberships: array[TSlot] of TGroups;
  Radii: array[TSlot] of byte;
  { The largest radius that any sprite has had. }
  CircleReach: byte = 0;
  { The shape that others are tested against. A circle has its box too. }
  Probe: TBox;
  ProbeRadius: byte;

function BoxLeft(Slot: TSlot; Frame: TFrame): smallint; inline;
var
  Offset: byte;
begin
  if IsFlippedX(Looks[Slot]) then Offset := FlippedLefts[Frame] else Offset := BoxLefts[Frame];
  if Radii[Slot] <> 0 then Offset := BoxBias - Radii[Slot];
  Result := smallint(Xs[Slot] + Offset);
end;

function BoxTop(Slot: TSlot; Frame: TFrame): smallint; inline;
var
  Offset: byte;
begin
  if IsFlippedY(Looks[Slot]) then Offset := FlippedTops[Frame] else Offset := BoxTops[Frame];
  if Radii[Slot] <> 0 then Offset := BoxBias - Radii[Slot];
  Result := smallint(Ys[Slot] + Offset);
end;

function BoxWidth(Slot: TSlot; Frame: TFrame): byte; inline;
begin
  if Radii[Slot] = 0 then Result := BoxWidths[Frame] else Result := 2 * Radii[Slot];
end;

function BoxHeight(Slot: TSlot; Frame: TFrame): byte; inline;
begin
  if Radii[Slot] = 0 then Result := BoxHeights[Frame] else Result := 2 * Radii[Slot];
end;

procedure ProbeWith(Slot: TSlot);
var
  Frame: TFrame;
begin
  Frame := FrameIn(Slot);
  Probe.X := BoxLeft(Slot, Frame);
  Probe.Y := BoxTop(Slot, Frame);
  Probe.Width := BoxWidth(Slot, Frame);
  Probe.Height := BoxHeight(Slot, Frame);
  ProbeRadius := Radii[Slot];
end;

{ Whether two spans share a pixel, where the second starts Distance after the first. }
function Overlap(Distance: smallint; First, Second: byte): boolean; inline;
begin
  Result := (hi(Distance) = 0) and (lo(Distance) < First) or (hi(Distance) = 255) and (byte(not Distance) + 1 < Second);
end;

{ The gap between two overlapping spans, once each has shrunk by its radius at both ends. }
function Gap(Distance: smallint; First, Second, FirstRadius, SecondRadius: byte): byte;
begin
  Result := max(max(Distance - First, -Distance - Second) + FirstRadius + SecondRadius, 0);
end;

function TouchesProbe(Slot: TSlot): boolean; noinline;
var
  X, Y: smallint;
  Frame: TFrame;
  Across, Down, Both: byte;
begin
  Frame := FrameIn(Slot);
  X := smallint(BoxLeft(Slot, Frame) - Probe.X);
  if not Overlap(X, Probe.Width, BoxWidth(Slot, Frame)) then exit(false);
  Y := smallint(BoxTop(Slot, Frame) - Probe.Y);
  if not Overlap(Y, Probe.Height, BoxHeight(Slot, Frame)) then exit(false);
  if (BoxWidth(Slot, Frame) = 0) or (Probe.Width = 0) then exit(false);
  Both := ProbeRadius + Radii[Slot];
  if Both = 0 then exit(true);
  Across := Gap(X, Probe.Width, BoxWidth(Slot, Frame), ProbeRadius, Radii[Slot]);
  Down := Gap(Y, Probe.Height, BoxHeight(Slot, Frame), ProbeRadius, Radii[Slot]);
  Result := sqr(Across) + sqr(Down) < sqr(Both);
end;

function IsHit(Slot, Own: TSlot; Groups: TGroups): boolean; inline;
begin
  Result := (Memberships[Slot] * Groups <> []) and (Slot <> Own) and TouchesProbe(Slot);
end;

{ Searches the slots from this one down. The low bytes of their anchors rule most of them out. }
function Search(Own, From: TSlot; Groups: TGroups): TSprite; noinline;
var
  Slot: TSlot;
  Wide, Tall, Left, Upper, Across, Down: byte;
begin
  ProbeWith(Own);
  Wide := max(BoxReachX, CircleReach);
  Tall := max(BoxReachY, CircleReach);
  { Such large shapes leave the low bytes nothing to rule out. }
  if (Probe.Width + 2 * Wide > 255) or (Probe.Height + 2 * Tall > 255) then
  begin
    for Slot := From downto 1 do
      if IsHit(Slot, Own, Groups) then exit(HandleOf(Slot));
    exit(NoSprite);
  end;
  Left := byte(Probe.X - BoxBias - Wide);
  Upper := byte(Probe.Y - BoxBias - Tall);
  Across := max(byte(Probe.Width + 2 * Wide), 1);
  Down := byte(Probe.Height + 2 * Tall);
  { Slot 0 passes the first test, so the inner loop needs no other end. }
  Xs[0] := Left;
  Slot := From;
  while true do
  begin
    while byte(lo(Xs[Slot]) - Left) >= Across do dec(Slot);
    if Slot = 0 then exit(NoSprite);
    if (byte(lo(Ys[Slot]) - Upper) < Down) and IsHit(Slot, Own, Groups) then exit(HandleOf(Slot));
    dec(Slot);
  end;
end;

function FirstTouching(S: TSprite; Groups: TGroups): TSprite;
begin
  if SpriteExists(S) then Result := Search(lo(S), Top, Groups) else Result := NoSprite;
end;

function NextTouching(S: TSprite; Groups: TGroups; After: TSprite): TSprite;
begin
  if SpriteExists(S) and (lo(After) > 0) then Result := Search(lo(S), lo(After) - 1, Groups) else Result := NoSprite;
end;

function Touches(S, Other: TSprite): boolean;
var
  Reach: word;
begin
  Reach := 2 * max(max(BoxReachX, BoxReachY), CircleReach);
  if not SpriteExists(S) or not SpriteExists(Other) then exit(false);
  if byte(Xs[lo(S)] - Xs[lo(Other)] + Reach) > 2 * Reach then exit(false);
  if byte(Ys[lo(S)] - Ys[lo(Other)] + Reach) > 2 * Reach then exit(false);
  ProbeWith(lo(S));
  Result := TouchesProbe(lo(Other));
end;

function TouchesPoint(S: TSprite; X, Y: smallint): boolean;
begin
  Probe.X := smallint(X + BoxBias);
  Probe.Y := smallint(Y + BoxBias);
  Probe.Width := 1;
  Probe.Height := 1;
  ProbeRadius := 0;
  Result := SpriteExists(S) and TouchesProbe(lo(S));
end;

procedure GetHitBox(S: TSprite; out X, Y: smallint; out Width, Height: byte);
begin
  X := 0;
  Y := 0;
  Width := 0;
  Height := 0;
  if not SpriteExists(S) then exit;
  ProbeWith(lo(S));
  X := smallint(Probe.X - BoxBias);
  Y := smallint(Probe.Y - BoxBias);
  Width := Probe.Width;
  Height := Probe.Height;
end;

procedure SetRadius(S: TSprite; Radius: byte);
begin
  if not SpriteExists(S) then exit;
  Radius := min(Radius, LargestRadius);
  Radii[lo(S)] := Radius;
  CircleReach := max(CircleReach, Radius);
end;

procedure SetGroups(S: TSprite; Groups: TGroups);
begin
  if SpriteExists(S) then Memberships[lo(S)] := Groups;
end;

{ Collision by boxes and circles. }

type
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
begin
  if IsFlippedX(Looks[Slot]) then
    Result := smallint(Xs[Slot] - BoxRights[Frame])
  else
    Result := smallint(Xs[Slot] + BoxLefts[Frame]);
end;

function BoxTop(Slot: TSlot; Frame: TFrame): smallint; inline;
begin
  if IsFlippedY(Looks[Slot]) then
    Result := smallint(Ys[Slot] - BoxBottoms[Frame])
  else
    Result := smallint(Ys[Slot] + BoxTops[Frame]);
end;

var
  Found: TBox;

{ Leaves the sprite's box in Found. }
procedure FindBox(Slot: TSlot); noinline;
var
  Frame: TFrame;
begin
  if Radii[Slot] = 0 then
  begin
    Frame := FrameIn(Slot);
    Found.X := BoxLeft(Slot, Frame);
    Found.Y := BoxTop(Slot, Frame);
    Found.Width := BoxWidths[Frame];
    Found.Height := BoxHeights[Frame];
  end
  else
  begin
    Found.X := smallint(Xs[Slot] - Radii[Slot]);
    Found.Y := smallint(Ys[Slot] - Radii[Slot]);
    Found.Width := 2 * Radii[Slot];
    Found.Height := 2 * Radii[Slot];
  end;
end;

procedure ProbeWith(Slot: TSlot); inline;
begin
  FindBox(Slot);
  Probe.X := Found.X;
  Probe.Y := Found.Y;
  Probe.Width := Found.Width;
  Probe.Height := Found.Height;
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
  Across, Down, Both: byte;
begin
  FindBox(Slot);
  X := smallint(Found.X - Probe.X);
  if not Overlap(X, Probe.Width, Found.Width) then exit(false);
  Y := smallint(Found.Y - Probe.Y);
  if not Overlap(Y, Probe.Height, Found.Height) or (Found.Width = 0) or (Probe.Width = 0) then exit(false);
  Both := ProbeRadius + Radii[Slot];
  if Both = 0 then exit(true);
  Across := Gap(X, Probe.Width, Found.Width, ProbeRadius, Radii[Slot]);
  Down := Gap(Y, Probe.Height, Found.Height, ProbeRadius, Radii[Slot]);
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
  Reach, Left, Upper, Across, Down: byte;
begin
  ProbeWith(Own);
  Reach := max(BoxReach, CircleReach);
  Left := byte(Probe.X - Reach);
  Upper := byte(Probe.Y - Reach);
  { Such large shapes leave the low bytes nothing to rule out. }
  if max(Probe.Width, Probe.Height) + 2 * Reach > 255 then
  begin
    for Slot := From downto 1 do
      if IsHit(Slot, Own, Groups) then exit(HandleOf(Slot));
    exit(NoSprite);
  end;
  Across := byte(Probe.Width + 2 * Reach);
  Down := byte(Probe.Height + 2 * Reach);
  Slot := From;
  while Slot <> 0 do
  begin
    if (byte(lo(Xs[Slot]) - Left) < Across) and (byte(lo(Ys[Slot]) - Upper) < Down) and
      IsHit(Slot, Own, Groups) then
      exit(HandleOf(Slot));
    dec(Slot);
  end;
  Result := NoSprite;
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
  Reach := 2 * max(BoxReach, CircleReach);
  if not SpriteExists(S) or not SpriteExists(Other) then exit(false);
  if byte(Xs[lo(S)] - Xs[lo(Other)] + Reach) > 2 * Reach then exit(false);
  if byte(Ys[lo(S)] - Ys[lo(Other)] + Reach) > 2 * Reach then exit(false);
  ProbeWith(lo(S));
  Result := TouchesProbe(lo(Other));
end;

function TouchesPoint(S: TSprite; X, Y: smallint): boolean;
begin
  Probe.X := X;
  Probe.Y := Y;
  Probe.Width := 1;
  Probe.Height := 1;
  ProbeRadius := 0;
  Result := SpriteExists(S) and TouchesProbe(lo(S));
end;

procedure GetHitBox(S: TSprite; out X, Y: smallint; out Width, Height: byte);
begin
  if SpriteExists(S) then FindBox(lo(S)) else fillchar(Found, sizeof(Found), 0);
  X := Found.X;
  Y := Found.Y;
  Width := Found.Width;
  Height := Found.Height;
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

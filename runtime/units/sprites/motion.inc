{ Position, velocity and acceleration. }

type
  TCoordinate = record
    Fraction: byte;
    Whole: smallint;
  end;
  { A velocity or an acceleration that the motion lacks is stale, and counts as 0. }
  TMotion = (Still, Moving, Accelerating);

var
  { In the world. A child's follow from its offsets, and have no fractions. }
  Xs, Ys: array[TSlot] of TCoordinate;
  OffsetXs, OffsetYs: array[TSlot] of TCoordinate;
  Motions: array[TSlot] of TMotion;
  SpeedXs, SpeedYs, PullXs, PullYs: array[TSlot] of fixed;

function Exact(const Place: TCoordinate): longfixed; inline;
begin
  Result := ((Place.Whole shl 8) or Place.Fraction) / 256;
end;

procedure Put(var Place: TCoordinate; Value: longfixed); inline;
begin
  Place.Fraction := lo(round(Value * 256));
  Place.Whole := round(Value * 256) shr 8;
end;

procedure Shift(Slot: TSlot; X, Y: fixed); inline;
begin
  if Parents[Slot] = 0 then
  begin
    Put(Xs[Slot], Exact(Xs[Slot]) + X);
    Put(Ys[Slot], Exact(Ys[Slot]) + Y);
  end
  else
  begin
    Put(OffsetXs[Slot], Exact(OffsetXs[Slot]) + X);
    Put(OffsetYs[Slot], Exact(OffsetYs[Slot]) + Y);
  end;
end;

procedure Travel(Slot: TSlot); inline;
begin
  if Motions[Slot] = Accelerating then
  begin
    inc(SpeedXs[Slot], PullXs[Slot]);
    inc(SpeedYs[Slot], PullYs[Slot]);
  end;
  Shift(Slot, SpeedXs[Slot], SpeedYs[Slot]);
end;

procedure SetPosition(S: TSprite; X, Y: longfixed);
begin
  if not SpriteExists(S) then exit;
  if Parents[lo(S)] = 0 then
  begin
    Put(Xs[lo(S)], X);
    Put(Ys[lo(S)], Y);
  end
  else
  begin
    Put(OffsetXs[lo(S)], X);
    Put(OffsetYs[lo(S)], Y);
  end;
end;

procedure MoveBy(S: TSprite; X, Y: fixed);
begin
  if SpriteExists(S) then Shift(lo(S), X, Y);
end;

function ExactX(S: TSprite): longfixed;
begin
  if not SpriteExists(S) then exit(0);
  if Parents[lo(S)] = 0 then Result := Exact(Xs[lo(S)]) else Result := Exact(OffsetXs[lo(S)]);
end;

function ExactY(S: TSprite): longfixed;
begin
  if not SpriteExists(S) then exit(0);
  if Parents[lo(S)] = 0 then Result := Exact(Ys[lo(S)]) else Result := Exact(OffsetYs[lo(S)]);
end;

function SpriteX(S: TSprite): smallint;
begin
  if not SpriteExists(S) then exit(0);
  if Parents[lo(S)] = 0 then Result := Xs[lo(S)].Whole else Result := OffsetXs[lo(S)].Whole;
end;

function SpriteY(S: TSprite): smallint;
begin
  if not SpriteExists(S) then exit(0);
  if Parents[lo(S)] = 0 then Result := Ys[lo(S)].Whole else Result := OffsetYs[lo(S)].Whole;
end;

function WorldX(S: TSprite): smallint;
begin
  if SpriteExists(S) then Result := Xs[lo(S)].Whole else Result := 0;
end;

function WorldY(S: TSprite): smallint;
begin
  if SpriteExists(S) then Result := Ys[lo(S)].Whole else Result := 0;
end;

procedure SetVelocity(S: TSprite; X, Y: fixed);
begin
  if not SpriteExists(S) then exit;
  if Motions[lo(S)] = Still then Motions[lo(S)] := Moving;
  SpeedXs[lo(S)] := X;
  SpeedYs[lo(S)] := Y;
end;

procedure SetAcceleration(S: TSprite; X, Y: fixed);
begin
  if not SpriteExists(S) then exit;
  if Motions[lo(S)] = Still then
  begin
    SpeedXs[lo(S)] := 0;
    SpeedYs[lo(S)] := 0;
  end;
  Motions[lo(S)] := Accelerating;
  PullXs[lo(S)] := X;
  PullYs[lo(S)] := Y;
end;

function VelocityX(S: TSprite): fixed;
begin
  if SpriteExists(S) and (Motions[lo(S)] <> Still) then Result := SpeedXs[lo(S)] else Result := 0;
end;

function VelocityY(S: TSprite): fixed;
begin
  if SpriteExists(S) and (Motions[lo(S)] <> Still) then Result := SpeedYs[lo(S)] else Result := 0;
end;

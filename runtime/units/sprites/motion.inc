{ Position, velocity and acceleration. }

type
  { A velocity or an acceleration that the motion lacks is stale, and counts as 0. }
  TMotion = (Still, Moving, Accelerating);

var
  { In the world. A child's follow from its offsets, to which its fractions belong. }
  Xs, Ys, OffsetXs, OffsetYs: array[TSlot] of smallint;
  FractionXs, FractionYs: array[TSlot] of byte;
  Motions: array[TSlot] of TMotion;
  SpeedXs, SpeedYs, PullXs, PullYs: array[TSlot] of fixed;

function Exact(Whole: smallint; Fraction: byte): longfixed; inline;
begin
  Result := ((Whole shl 8) or Fraction) / 256;
end;

{ These two keep the fraction, and give the whole pixels. }
function PutX(Slot: TSlot; Value: longfixed): smallint; inline;
begin
  FractionXs[Slot] := lo(round(Value * 256));
  Result := round(Value * 256) shr 8;
end;

function PutY(Slot: TSlot; Value: longfixed): smallint; inline;
begin
  FractionYs[Slot] := lo(round(Value * 256));
  Result := round(Value * 256) shr 8;
end;

procedure ShiftAcross(Slot: TSlot; X: fixed); inline;
begin
  Xs[Slot] := PutX(Slot, Exact(Xs[Slot], FractionXs[Slot]) + X);
end;

procedure ShiftDown(Slot: TSlot; Y: fixed); inline;
begin
  Ys[Slot] := PutY(Slot, Exact(Ys[Slot], FractionYs[Slot]) + Y);
end;

procedure Shift(Slot: TSlot; X, Y: fixed); inline;
begin
  if Parents[Slot] = 0 then
  begin
    { With its sign known, a sum touches the top byte only on a carry. }
    if X >= 0 then ShiftAcross(Slot, X) else ShiftAcross(Slot, X);
    if Y >= 0 then ShiftDown(Slot, Y) else ShiftDown(Slot, Y);
  end
  else
  begin
    OffsetXs[Slot] := PutX(Slot, Exact(OffsetXs[Slot], FractionXs[Slot]) + X);
    OffsetYs[Slot] := PutY(Slot, Exact(OffsetYs[Slot], FractionYs[Slot]) + Y);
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
    Xs[lo(S)] := PutX(lo(S), X);
    Ys[lo(S)] := PutY(lo(S), Y);
  end
  else
  begin
    OffsetXs[lo(S)] := PutX(lo(S), X);
    OffsetYs[lo(S)] := PutY(lo(S), Y);
  end;
end;

procedure MoveBy(S: TSprite; X, Y: fixed);
begin
  if SpriteExists(S) then Shift(lo(S), X, Y);
end;

function ExactX(S: TSprite): longfixed;
begin
  if SpriteExists(S) then Result := Exact(SpriteX(S), FractionXs[lo(S)]) else Result := 0;
end;

function ExactY(S: TSprite): longfixed;
begin
  if SpriteExists(S) then Result := Exact(SpriteY(S), FractionYs[lo(S)]) else Result := 0;
end;

function SpriteX(S: TSprite): smallint;
begin
  if not SpriteExists(S) then exit(0);
  if Parents[lo(S)] = 0 then Result := Xs[lo(S)] else Result := OffsetXs[lo(S)];
end;

function SpriteY(S: TSprite): smallint;
begin
  if not SpriteExists(S) then exit(0);
  if Parents[lo(S)] = 0 then Result := Ys[lo(S)] else Result := OffsetYs[lo(S)];
end;

function WorldX(S: TSprite): smallint;
begin
  if SpriteExists(S) then Result := Xs[lo(S)] else Result := 0;
end;

function WorldY(S: TSprite): smallint;
begin
  if SpriteExists(S) then Result := Ys[lo(S)] else Result := 0;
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

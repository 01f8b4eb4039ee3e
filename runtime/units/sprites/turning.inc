{ Angles and scales. }

const
  { Scales are in 256ths. }
  FullSize = 256;
  LargestScale = 4095;
  { sin(I / 256 of a turn), in 256ths. The last three should be 256. }
  Sines: array[0..64] of byte = (
    0, 6, 13, 19, 25, 31, 38, 44, 50, 56, 62, 68, 74, 80, 86, 92, 98, 104, 109, 115, 121, 126,
    132, 137, 142, 147, 152, 157, 162, 167, 172, 177, 181, 185, 190, 194, 198, 202, 206, 209, 213, 216, 220, 223,
    226, 229, 231, 234, 237, 239, 241, 243, 245, 247, 248, 250, 251, 252, 253, 254, 255, 255, 255, 255, 255
  );
  { A half, plus what each lacks, in 256ths again. Rounding with this makes up for the lack at scales near 1. }
  Halves: array[0..64] of byte = (
    128, 200, 15, 85, 151, 214, 16, 68, 113, 151, 179, 199, 208, 205, 190, 162, 119, 61, 244, 153, 45, 174,
    28, 117, 185, 232, 255, 255, 231, 182, 107, 5, 132, 232, 46, 88, 100, 81, 31, 205, 91, 200, 20, 62,
    69, 42, 235, 137, 3, 88, 137, 148, 122, 58, 211, 71, 148, 187, 186, 147, 68, 206, 255, 255, 255
  );

var
  UsesTurns: boolean = false;
  UsesScales: boolean = false;
  { Whether some child may have the wrong scale, or be unturned under a turned parent. }
  Rescaled: boolean = false;
  { While this is false, the angles and scales are stale, and count as 0 and 1. }
  Turned: array[TSlot] of boolean;
  Angles, OwnAngles: array[TSlot] of byte;
  Scales, OwnScales: array[TSlot] of word;

function ScaleInWorld(Slot: TSlot): word; inline;
begin
  if UsesScales then Result := Scales[Slot] else Result := FullSize;
end;

procedure MakeTurned(Slot: TSlot); noinline;
begin
  Turned[Slot] := true;
  if HasChildren[Slot] then Rescaled := true;
  Angles[Slot] := 0;
  OwnAngles[Slot] := 0;
  Scales[Slot] := FullSize;
  OwnScales[Slot] := FullSize;
end;

{ A scale's whole part is small, so here and below adding beats a second multiplication. }
procedure FindBasis(Step: byte; Scale: word; out Sine, Cosine: word); inline;
var
  Count: byte;
begin
  Sine := hi(Sines[Step] * lo(Scale) + Halves[Step]);
  Cosine := hi(Sines[64 - Step] * lo(Scale) + Halves[64 - Step]);
  for Count := hi(Scale) downto 1 do
  begin
    Sine := word(Sine + Sines[Step]);
    Cosine := word(Cosine + Sines[64 - Step]);
  end;
  if byte(Step - 3) < 59 then exit;
  if Step < 3 then Cosine := Scale else Sine := Scale;
end;

{ Scales change seldom, so they have a pass of their own. }
procedure ScaleChildren; noinline; hot;
var
  Place, Slot, Parent: TSlot;
  Count: byte;
  Scale: word;
begin
  for Place := 1 to ChildCount do
  begin
    Slot := Children[Place];
    Parent := Parents[Slot];
    if not Turned[Parent] then continue;
    if not Turned[Slot] then MakeTurned(Slot);
    if not UsesScales then continue;
    Scale := 0;
    if lo(OwnScales[Slot]) <> 0 then
    begin
      Scale := hi(lo(OwnScales[Slot]) * lo(Scales[Parent]) + 128);
      for Count := hi(Scales[Parent]) downto 1 do Scale := word(Scale + lo(OwnScales[Slot]));
    end;
    for Count := hi(OwnScales[Slot]) downto 1 do Scale := word(Scale + Scales[Parent]);
    Scales[Slot] := min(Scale, LargestScale);
  end;
  Rescaled := false;
end;

{ Turns and scales an offset that points right and down, by less than a quarter turn. }
procedure Rotate(Across, Down: byte; Sine, Cosine: word; out X, Y: smallint); inline;
var
  Count: byte;
begin
  X := (Across * lo(Cosine) + 128 - Down * lo(Sine)) shr 8;
  Y := (Across * lo(Sine) + 128 + Down * lo(Cosine)) shr 8;
  for Count := hi(Cosine) downto 1 do
  begin
    X := smallint(X + Across);
    Y := smallint(Y + Down);
  end;
  for Count := hi(Sine) downto 1 do
  begin
    X := smallint(X - Down);
    Y := smallint(Y + Across);
  end;
end;

procedure PlaceTurned(Slot, Parent: TSlot); noinline; hot;
const
  { Mirrors that, with the axes exchanged in the odd ones, make whole quarter turns. }
  Mirrors: array[0..3] of byte = (0, FlipXBit, FlipXBit or FlipYBit, FlipYBit);
var
  Angle, Mirror: byte;
  Sine, Cosine, Across, Down: word;
  X, Y, Old: smallint;
begin
  Angle := Angles[Parent];
  { In a mirror of its own, with just one flip, it sees its parent turn the other way. }
  if (byte(OwnLooks[Slot] + FlipXBit) >= FlipYBit) and (UsesFlipX or UsesFlipY) then
    Angles[Slot] := byte(OwnAngles[Slot] - Angle)
  else
    Angles[Slot] := byte(OwnAngles[Slot] + Angle);
  ChooseVariant(Slot);
  FindBasis(Angle and 63, ScaleInWorld(Parent), Sine, Cosine);

  { The offset lends whole quarters to the angle, until it has no sign. }
  X := OffsetXs[Slot];
  Y := OffsetYs[Slot];
  if X >= 0 then
  begin
    if Y >= 0 then
    begin
      Across := X;
      Down := Y;
    end
    else
    begin
      Across := word(-Y);
      Down := X;
      Angle := byte(Angle - 64);
    end;
  end
  else if Y >= 0 then
  begin
    Across := Y;
    Down := word(-X);
    Angle := byte(Angle + 64);
  end
  else
  begin
    Across := word(-X);
    Down := word(-Y);
    Angle := Angle xor 128;
  end;
  while hi(Across) or hi(Down) <> 0 do
  begin
    Across := Across shr 1;
    Down := Down shr 1;
    Sine := word(Sine shl 1);
    Cosine := word(Cosine shl 1);
  end;

  Rotate(lo(Across), lo(Down), Sine, Cosine, X, Y);
  if Angle and 64 <> 0 then
  begin
    Old := X;
    X := Y;
    Y := Old;
  end;
  Mirror := Looks[Parent] xor Mirrors[Angle shr 6];
  Follow(Slot, Parent, X, Y, Mirror, true);
end;

{ Whether the sprite's angle and scale in the world are its own. }
function StandsAlone(Slot: TSlot): boolean; inline;
begin
  Result := (Parents[Slot] = 0) or not Turned[Parents[Slot]];
end;

procedure SetAngle(S: TSprite; Angle: byte);
var
  Slot: TSlot;
begin
  UsesTurns := true;
  if not SpriteExists(S) then exit;
  Slot := lo(S);
  if not Turned[Slot] then MakeTurned(Slot);
  OwnAngles[Slot] := Angle;
  if not StandsAlone(Slot) then exit;
  Angles[Slot] := Angle;
  ChooseVariant(Slot);
end;

procedure SetScale(S: TSprite; Scale: fixed);
var
  Slot: TSlot;
begin
  UsesTurns := true;
  UsesScales := true;
  if not SpriteExists(S) then exit;
  Slot := lo(S);
  if not Turned[Slot] then MakeTurned(Slot);
  Rescaled := true;
  OwnScales[Slot] := min(max(round(Scale * FullSize), 0), LargestScale);
  if not StandsAlone(Slot) then exit;
  Scales[Slot] := OwnScales[Slot];
  ChooseVariant(Slot);
end;

function AngleOf(S: TSprite): byte;
begin
  if SpriteExists(S) and Turned[lo(S)] then Result := OwnAngles[lo(S)] else Result := 0;
end;

function WorldAngle(S: TSprite): byte;
begin
  if SpriteExists(S) and Turned[lo(S)] then Result := Angles[lo(S)] else Result := 0;
end;

function ScaleOf(S: TSprite): fixed;
begin
  if not SpriteExists(S) then exit(0);
  if Turned[lo(S)] then Result := OwnScales[lo(S)] / FullSize else Result := 1;
end;

function WorldScale(S: TSprite): fixed;
begin
  if not SpriteExists(S) then exit(0);
  if Turned[lo(S)] then Result := Scales[lo(S)] / FullSize else Result := 1;
end;

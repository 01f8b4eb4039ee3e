{ Parents and children. A sprite is scaled, then turned, then flipped, and its children with it. }

const
  { The parent of a sprite that is being disposed of. }
  Gone = 255;

var
  UsesFamilies: boolean = false;
  Parents: array[TSlot] of byte;
  { True if it ever had any. }
  HasChildren: array[0..MaxSprites + 1] of boolean;
  { Each comes after its parent. }
  Children: array[TSlot] of TSlot;
  ChildCount: TSlot = 0;
  { A child's look, without what it inherits. }
  OwnLooks: array[TSlot] of byte;

procedure Inherit(Slot: TSlot; Look: byte); inline;
begin
  Looks[Slot] := (OwnLooks[Slot] xor (Look and (FlipXBit or FlipYBit))) or (Look and (HiddenBit or FixedBit));
end;

procedure PlaceChild(Slot: TSlot); inline;
var
  Parent: TSlot;
  Look: byte;
begin
  Parent := Parents[Slot];
  Look := Looks[Parent];
  if Turned[Parent] and UsesTurns then
  begin
    Inherit(Slot, Look);
    PlaceTurned(Slot, Parent);
  end
  else if Look and (FlipXBit or FlipYBit or HiddenBit or FixedBit) = 0 then
  begin
    Looks[Slot] := OwnLooks[Slot];
    Follow(Slot, Parent, OffsetXs[Slot], OffsetYs[Slot], 0, false);
  end
  else
  begin
    Inherit(Slot, Look);
    Follow(Slot, Parent, OffsetXs[Slot], OffsetYs[Slot], Look, false);
  end;
end;

{ Puts a child at this offset from its parent, mirrored by these flips. }
procedure Follow(Slot, Parent: TSlot; X, Y: smallint; Mirror: byte; IsTurned: boolean); inline;
begin
  if (Mirror and FlipXBit <> 0) and (IsTurned or UsesFlipX) then
    Xs[Slot] := smallint(Xs[Parent] - X)
  else
    Xs[Slot] := smallint(Xs[Parent] + X);
  if (Mirror >= FlipYBit) and (IsTurned or UsesFlipY) then
    Ys[Slot] := smallint(Ys[Parent] - Y)
  else
    Ys[Slot] := smallint(Ys[Parent] + Y);
end;

procedure PlaceChildren(From: byte); noinline;
begin
  if UsesTurns and Rescaled then ScaleChildren;
  Children[ChildCount + 1] := 0;
  while Children[From] <> 0 do
  begin
    PlaceChild(Children[From]);
    inc(From);
  end;
end;

function IsWithin(Slot, Ancestor: TSlot): boolean;
begin
  while (Slot <> Ancestor) and (Slot <> 0) do Slot := Parents[Slot];
  Result := Slot <> 0;
end;

{ The same for a whole pass through the children in their order, which leaves each one's answer in its link. }
function Descends(Slot, Ancestor: TSlot): boolean; inline;
var
  Parent: TSlot;
begin
  Parent := Parents[Slot];
  Result := (Parent = Ancestor) or (Parents[Parent] <> 0) and (Links[Parent] <> 0);
  Links[Slot] := ord(Result);
end;

{ Takes the sprite out of the list of children, and its descendants out of the game. }
procedure ReleaseDescendants(Ancestor: TSlot); noinline;
var
  Place, Kept, Slot: TSlot;
begin
  Parents[Ancestor] := Gone;
  Kept := 0;
  for Place := 1 to ChildCount do
  begin
    Slot := Children[Place];
    if Slot = Ancestor then continue;
    if Parents[Parents[Slot]] = Gone then
    begin
      Parents[Slot] := Gone;
      Release(Slot);
    end
    else
    begin
      inc(Kept);
      Children[Kept] := Slot;
    end;
  end;
  ChildCount := Kept;
end;

procedure Enlist(Slot: TSlot); inline;
begin
  inc(ChildCount);
  Children[ChildCount] := Slot;
end;

{ Makes a root the last child. }
procedure Adopt(Slot, Parent: TSlot; X, Y: smallint);
begin
  UsesFamilies := true;
  Parents[Slot] := Parent;
  HasChildren[Parent] := true;
  if Turned[Parent] or Turned[Slot] then Rescaled := true;
  OwnLooks[Slot] := Looks[Slot] and not FixedBit;
  OffsetXs[Slot] := PutX(Slot, X);
  OffsetYs[Slot] := PutY(Slot, Y);
  Enlist(Slot);
end;

function CreateChild(Parent: TSprite; Animation: TAnimation; X, Y: smallint): TSprite;
begin
  if not SpriteExists(Parent) then exit(NoSprite);
  Result := CreateSprite(Animation, 0, 0);
  if Result = NoSprite then exit;
  Levels[lo(Result)] := Levels[lo(Parent)];
  Adopt(lo(Result), lo(Parent), X, Y);
  PlaceChildren(ChildCount);
end;

function CreateRig(const Parts: array of TRigPart; X, Y: smallint; Shortage: TShortage): TSprite;
var
  Number: byte;
  Before: TSlot;
  Parent: TSprite;
begin
  if length(Parts) = 0 then exit(NoSprite);
  if (Shortage = AllOrNothing) and (FreeSprites < length(Parts)) then
  begin
    Refuse;
    exit(NoSprite);
  end;
  Result := CreateSprite(Parts[0].Animation, smallint(X + Parts[0].X), smallint(Y + Parts[0].Y));
  Before := ChildCount;
  for Number := 1 to min(high(Parts), MaxSprites) do
  begin
    Parent := Result;
    if (Parts[Number].Parent > 0) and (Parts[Number].Parent < Number) then
      Parent := HandleOf(Children[Before + Parts[Number].Parent]);
    if CreateChild(Parent, Parts[Number].Animation, Parts[Number].X, Parts[Number].Y) = NoSprite then break;
  end;
end;

{ Makes a child a root again. }
procedure Orphan(Slot: TSlot); noinline;
var
  Place, Later: TSlot;
begin
  Place := 1;
  while Children[Place] <> Slot do inc(Place);
  dec(ChildCount);
  for Later := Place to ChildCount do Children[Later] := Children[Later + 1];
  Parents[Slot] := 0;
end;

function Attach(S, Parent: TSprite; X, Y: smallint): boolean;
var
  Slot, Other, Place, Kept, Last: TSlot;
begin
  Result := SpriteExists(S) and SpriteExists(Parent) and not IsWithin(lo(Parent), lo(S));
  if not Result then exit;
  Slot := lo(S);
  if Parents[Slot] <> 0 then
  begin
    Orphan(Slot);
    Looks[Slot] := OwnLooks[Slot];
    Angles[Slot] := OwnAngles[Slot];
    Scales[Slot] := OwnScales[Slot];
    if Turned[Slot] then ChooseVariant(Slot);
  end;
  { Its descendants wait on a chain of links, and then follow it in their order. }
  Last := Slot;
  Kept := ChildCount;
  if HasChildren[Slot] then
  begin
    Kept := 0;
    for Place := 1 to ChildCount do
    begin
      Other := Children[Place];
      if Descends(Other, Slot) then
      begin
        Links[Last] := Other;
        Last := Other;
      end
      else
      begin
        inc(Kept);
        Children[Kept] := Other;
      end;
    end;
    ChildCount := Kept;
  end;
  Adopt(Slot, lo(Parent), X, Y);
  while Slot <> Last do
  begin
    Slot := Links[Slot];
    Enlist(Slot);
  end;
  PlaceChildren(Kept + 1);
end;

procedure Detach(S: TSprite);
var
  Slot: TSlot;
begin
  Slot := lo(S);
  if not SpriteExists(S) or (Parents[Slot] = 0) then exit;
  Orphan(Slot);
  Looks[Slot] := (OwnLooks[Slot] and not (FlipXBit or FlipYBit)) or (Looks[Slot] and (FlipXBit or FlipYBit or FixedBit));
  FractionXs[Slot] := 0;
  FractionYs[Slot] := 0;
  OwnAngles[Slot] := Angles[Slot];
  OwnScales[Slot] := Scales[Slot];
end;

function ParentOf(S: TSprite): TSprite;
begin
  if SpriteExists(S) and (Parents[lo(S)] <> 0) then Result := HandleOf(Parents[lo(S)]) else Result := NoSprite;
end;

function PartOf(S: TSprite; Number: byte): TSprite;
var
  Place: TSlot;
begin
  if not SpriteExists(S) then exit(NoSprite);
  if Number = 0 then exit(S);
  for Place := 1 to ChildCount do
    if Descends(Children[Place], lo(S)) then
    begin
      dec(Number);
      if Number = 0 then exit(HandleOf(Children[Place]));
    end;
  Result := NoSprite;
end;

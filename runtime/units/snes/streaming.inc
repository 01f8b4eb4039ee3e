{ Streamed sheets. A sprite on the screen leases a berth in video memory, into which its frames come one by one. All
  frames of a sheet have the same parts, and each arrives in one vblank, so a berth always shows a whole frame. }

{$include snes/slots.inc}

const
  { A cell is 16 by 16 pixels, and a row of eight takes 1 KiB. A berth is whole rows, or an even share of one. }
  CellBytes = 128;
  FreeCells = 8 * (16 - ResidentRows);
  { Where the sprites outnumber the berths of the usual size, a berth is only as large as it must be. }
  SlotCells = SlotBytes div CellBytes;
  WantedCells = max(LargestFrame, SlotCells * ord(FreeCells div SlotCells >= MaxSprites));
  BerthCells = ord(WantedCells <= 4) * (2 + 2 * ord(WantedCells > 2)) + ord(WantedCells > 4) * ((WantedCells + 7) and not 7);
  BerthCount = FreeCells div BerthCells;
  SpriteTiles = $6000;
  { A berth that the last pass drew is still on show. }
  LeasePasses = 2;

type
  { 0 is none. }
  TBerth = 0..BerthCount;

var
  Tenants: array[TBerth] of TSlot;
  Leases: array[TBerth] of byte;
  Layouts: array[TBerth] of TPartNumber;
  { Whether a frame of its tenant's has arrived. }
  Ready: array[TBerth] of boolean;
  { Where a sprite's frames go. }
  Berths: array[TSlot] of TBerth;
  { What it last showed, which it keeps until a frame of a new sheet has arrived. }
  ShownLives: array[TSlot] of word;
  ShownFrames: array[TSlot] of TFrame;
  ShownBerths: array[TSlot] of TBerth;
  { Of the frame that FrameToDraw gave. }
  FirstTile: word;

procedure AgeLeases;
var
  Berth: TBerth;
begin
  for Berth := 1 to BerthCount do
    if Leases[Berth] > 0 then dec(Leases[Berth]);
end;

function TileOfBerth(Berth: TBerth): word; inline;
var
  Cell: byte;
begin
  Cell := byte(8 * ResidentRows + (Berth - 1) * BerthCells);
  Result := 4 * (Cell and not 7) + 2 * (Cell and 7);
end;

procedure Request(Berth: TBerth; Frame: TFrame); noinline;
begin
  Upload.Address := SpriteTiles + 16 * TileOfBerth(Berth);
  Upload.Size := CellBytes * PartCounts[Frame];
  Upload.Below := CellBytes div 2 * (PartCounts[Frame] and 7);
  Stream(Berth - 1, FramePieces[Frame]);
end;

{ With no berth free, a sprite waits for one that is being left. Failing that it takes its own again, or gets none. }
function Claim(Slot: TSlot; Frame: TFrame): TBerth; noinline;
var
  Berth: TBerth;
  SomeoneIsLeaving: boolean;
begin
  Result := 0;
  SomeoneIsLeaving := false;
  for Berth := BerthCount downto 1 do
    if Leases[Berth] > 0 then
      SomeoneIsLeaving := SomeoneIsLeaving or (Berths[Tenants[Berth]] <> Berth)
    else if (Result = 0) or (Tenants[Berth] = 0) then
      Result := Berth;
  if (Result = 0) and not SomeoneIsLeaving and (Tenants[Berths[Slot]] = Slot) then Result := Berths[Slot];
  if Result = 0 then exit;
  Berths[Slot] := Result;
  Tenants[Result] := Slot;
  Layouts[Result] := FirstParts[Frame];
  Request(Result, Frame);
  Ready[Result] := not IsWaiting(Result - 1);
end;

function FrameToDraw(Slot: TSlot): TFrame;
var
  Frame: TFrame;
  Berth: TBerth;
begin
  if ShownLives[Slot] <> Lives[Slot] then
  begin
    ShownLives[Slot] := Lives[Slot];
    ShownFrames[Slot] := 0;
    Berths[Slot] := 0;
  end;
  Frame := FrameIn(Slot);
  Berth := 0;
  if FramePieces[Frame] <> 0 then
  begin
    Berth := Berths[Slot];
    if (Tenants[Berth] <> Slot) or (Layouts[Berth] <> FirstParts[Frame]) then
      Berth := Claim(Slot, Frame)
    else
    begin
      if not Ready[Berth] then Ready[Berth] := not IsWaiting(Berth - 1);
      if WantedPieces[Berth - 1] <> FramePieces[Frame] then Request(Berth, Frame);
    end;
    Leases[Berth] := LeasePasses;
  end;
  if Ready[Berth] or (FramePieces[Frame] = 0) then
  begin
    Berths[Slot] := Berth;
    ShownFrames[Slot] := Frame;
    ShownBerths[Slot] := Berth;
  end;

  Result := ShownFrames[Slot];
  Berth := ShownBerths[Slot];
  FirstTile := 0;
  if (Result = 0) or (Berth = 0) then exit;
  if (Tenants[Berth] <> Slot) or not Ready[Berth] then exit(0);
  Leases[Berth] := LeasePasses;
  FirstTile := TileOfBerth(Berth);
end;

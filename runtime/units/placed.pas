{ Says when each object of World's map should spawn and leave, as the camera moves. ShowMap starts it afresh. }
unit Placed;

interface

{ Gives the next object that is near the field and free to spawn. Call it until it returns false, once a frame. }
function NextPlaced(out Number: byte): boolean;
{ The game has spawned it. Otherwise it is offered again in the next frame. }
procedure TakePlaced(Number: byte);
{ It is gone, and may spawn again once its place has been out of reach. }
procedure ReleasePlaced(Number: byte);
{ It is gone until the next ShowMap. }
procedure SuppressPlaced(Number: byte);
{ Releases an object whose top left, now at X and Y, has got far from the field, and tells whether it did. }
function PlacedLeaves(Number: byte; X, Y: smallint): boolean;

implementation

uses World;

const
  FieldWidth = 256;
  FieldHeight = 240;
  { Distances from the field, whose corner is rounded down to a block so that most frames have nothing to do. }
  Block = 16;
  NearMargin = 32;
  FarMargin = 96;
  { After a jump of the camera, a search passes so many objects at a time. }
  Leap = 12;

type
  { A resting object has been released within reach. }
  TState = (Waiting, Taken, Resting, Suppressed);

var
  States: array[0..MaxMapObjects] of TState;
  CornerX, CornerY, Widest: smallint;
  { The objects are sorted from left to right, and those in reach lie from First to below Beyond. }
  First, Beyond: byte;
  { Where this frame's sweep goes on. }
  Next: byte;
  Sweeping: boolean;
  { The waiting objects in reach that the game has yet to take. }
  Untaken: byte;

function IsWithin(Margin: byte; X, Y, Width, Height: smallint): boolean; inline;
begin
  Result := (smallint(Y - CornerY) < FieldHeight + Block + Margin) and (smallint(Y + Height - CornerY) > -Margin)
    and (smallint(X - CornerX) < FieldWidth + Block + Margin) and (smallint(X + Width - CornerX) > -Margin);
end;

function IsInReach(Number: byte): boolean;
begin
  with MapObject(Number) do Result := IsWithin(NearMargin, X, Y, Width, Height);
end;

function LeftOf(Number: byte): smallint;
begin
  Result := MapObject(Number).X;
end;

{ The number of the first object at or right of an edge, to within a step, searched from a near one. }
function FirstFrom(Edge: smallint; Guess, Step: byte): byte; inline;
begin
  Result := Guess;
  while (Result >= Step) and (LeftOf(Result - Step) >= Edge) do dec(Result, Step);
  while (byte(ObjectCount - Result) >= Step) and (LeftOf(Result + Step - 1) < Edge) do inc(Result, Step);
end;

function FindEdge(Edge: smallint; Guess: byte; Jumped: boolean): byte;
begin
  if Jumped then Guess := FirstFrom(Edge, Guess, Leap);
  Result := FirstFrom(Edge, Guess, 1);
end;

{ For objects that have gone out of reach. }
procedure Wake(From, Stop: byte);
var
  Each: byte;
begin
  for Each := From to Stop - 1 do
    if States[Each] = Resting then States[Each] := Waiting;
end;

procedure NoticeNewMap;
var
  Number: byte;
begin
  if not MapIsFresh then exit;
  Widest := 0;
  for Number := 0 to ObjectCount - 1 do
  begin
    States[Number] := Waiting;
    Widest := max(Widest, MapObject(Number).Width);
  end;
  First := 0;
  Beyond := 0;
  Sweeping := false;
  { No block starts here or next to here, so a sweep follows as after a jump. }
  CornerX := -FieldWidth;
end;

function StartSweep: boolean;
var
  X, Y: smallint;
  OldFirst, OldBeyond: byte;
  Jumped: boolean;
begin
  X := CameraX and not (Block - 1);
  Y := CameraY and not (Block - 1);
  if (X = CornerX) and (Y = CornerY) and (Untaken = 0) then exit(false);
  Jumped := word(X - CornerX + Block) > 2 * Block;
  CornerX := X;
  CornerY := Y;
  Untaken := 0;
  OldFirst := First;
  OldBeyond := Beyond;
  First := FindEdge(smallint(X - NearMargin - Widest), First, Jumped);
  Beyond := FindEdge(smallint(X + FieldWidth + Block + NearMargin), max(First, Beyond), Jumped);
  Wake(OldFirst, min(OldBeyond, First));
  Wake(max(OldFirst, Beyond), OldBeyond);
  Next := First;
  Result := true;
end;

function NextPlaced(out Number: byte): boolean;
var
  Each: byte;
begin
  NoticeNewMap;
  Number := 0;
  if not Sweeping and not StartSweep then exit(false);
  Sweeping := true;
  for Each := Next to Beyond - 1 do
    if States[Each] = Waiting then
    begin
      if not IsInReach(Each) then continue;
      Number := Each;
      Next := Each + 1;
      inc(Untaken);
      exit(true);
    end
    else if (States[Each] = Resting) and not IsInReach(Each) then
      States[Each] := Waiting;
  Sweeping := false;
  Result := false;
end;

procedure Settle(Number: byte; State: TState);
begin
  NoticeNewMap;
  if (Number >= ObjectCount) or (States[Number] = Suppressed) then exit;
  if Sweeping and (Number + 1 = Next) and (States[Number] = Waiting) then dec(Untaken);
  States[Number] := State;
end;

procedure TakePlaced(Number: byte);
begin
  Settle(Number, Taken);
end;

procedure SuppressPlaced(Number: byte);
begin
  Settle(Number, Suppressed);
end;

procedure ReleasePlaced(Number: byte);
begin
  NoticeNewMap;
  if (Number >= ObjectCount) or (States[Number] <> Taken) then exit;
  if IsInReach(Number) then States[Number] := Resting else States[Number] := Waiting;
end;

function PlacedLeaves(Number: byte; X, Y: smallint): boolean;
begin
  Result := not IsWithin(FarMargin, X, Y, MapObject(Number).Width, MapObject(Number).Height);
  if Result then ReleasePlaced(Number);
end;

end.

program Structures;
{$include expect.inc}
type
  PNode = ^TNode;
  TNode = record Value: word; Next: PNode end;
  TPoint = record X, Y: smallint end;
  TShape = record Name: string[4]; Corners: array[-1..1] of TPoint end;
  TBytes = array[0..3] of byte;
const
  First: TNode = (Value: 1; Next: @Second);
  Second: TNode = (Value: 300; Next: nil);
  Wedge: TShape = (Name: 'wedg'; Corners: ((X: 1; Y: 2), (X: 3; Y: 4), (X: -5; Y: 6)));
var
  Shape: TShape;
  Origin: TPoint = (X: 7; Y: 8);
  Grid: array[1..3, boolean] of word;
  Row: array[1..8] of byte;
  Node: PNode;
  P: ^byte;
  Total: word;
  Halves: array[0..1] of byte absolute Total;
  I: byte;

function Swapped(const P: TPoint): TPoint;
begin
  Result.X := P.Y;
  Result.Y := P.X;
end;

function Spoil(P: TPoint): smallint;
begin
  Origin.X := 0;
  Result := P.X;
end;

function Reset: byte;
begin
  Origin.Y := 0;
  Result := 0;
end;

function PlusY(P: TPoint; N: byte): smallint;
begin
  Result := P.Y + N;
end;

function Sum(const Values: array of byte): word;
var
  Value: byte;
begin
  Result := length(Values) * 1000;
  for Value in Values do inc(Result, Value);
end;

begin
  Node := @First;
  while assigned(Node) do begin inc(Total, Node^.Value); Node := Node^.Next; end;
  Expect(Halves[0] + Halves[1] * 256, 301);
  Shape := Wedge;
  I := 1;
  with Shape, Corners[I] do begin I := 0; Expect(X + length(Name), -1); end;
  Origin := Swapped(Origin);
  Expect(Origin.X * 10 + Origin.Y, 87);
  Expect(Spoil(Origin), 8);
  Expect(PlusY(Origin, Reset), 7);
  Expect(Swapped(Shape.Corners[0]).X, 4);
  fillchar(Grid, sizeof(Grid), I + 1);
  Expect(Grid[3, true], 257);
  fillchar(Grid, 3, 0);
  Expect(Grid[1][true], 256);
  for I := low(Row) to high(Row) do Row[I] := I;
  move(Row[1], Row[I - 6], 4);
  Expect(Row[2] * 10 + Row[5], 14);
  move(Row[2], Row, 4);
  Expect(Row[1] * 10 + Row[4], 14);
  fillchar(Row[7], 2, 9);
  Expect(Sum(Row), 8038);
  Expect(Sum([I, 2]) + Sum([]) + Sum([1]), 3011);
  move(Row, Origin, 4);
  Expect(Origin.Y, $0403);
  Expect(TBytes(Origin)[1], 2);
  P := @Row[1];
  inc(P, 2);
  Expect(P^ * 10 + P[1], 34);
  Holds(P = @Row[3]);
end.

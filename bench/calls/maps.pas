program Maps;

{$define DRAWS}

uses Console, Art, Screen, World, Placed;

var
  Left, Top: byte;

{$include clock.inc}

{ Shows the map afresh, and changes so many blocks of the column at X = 320, from the top down. }
procedure Dig(Count: byte); noinline;
var
  Row: byte;
begin
  ShowMap(LandMap, 0, 0);
  for Row := 0 to Count - 1 do SetBlock(320, 16 * Row, EmptyBlock);
  X := 320;
end;

procedure TakeAll; noinline;
var
  Number: byte;
begin
  while NextPlaced(Number) do TakePlaced(Number);
end;

procedure Keep; noinline;
begin
  A := Left + Top;
end;

begin
  Run;
end.

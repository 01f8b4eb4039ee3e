program Types;
type
  TWay = (North, South, North); // 4015
  TNode = record Next: TNode end; // 4023
  TSpot = record X, Y, x: byte end; // 4019
  TBack = 5..2; // 4014
  TWords = set of word; // 4027
const
  Loop = Loop + 1; // 3064
  Pair: array[0..1] of byte = (1, 2, 3); // 4028
  Sky: nes_color = $40; // 4002
var
  Real1: real; // 4001
  A: byte;
  a: word; // 3004
  Way: TWay;
  Spot: TSpot;
  Sized: array[0..A] of byte; // 3067
  L: longword = 1;
  Name: string[2];
  X: byte; public; // 3068
  P, Q: byte absolute $6000; // 3066
procedure Change(var W: word); begin W := 0 end;
procedure Promised; forward; // 3069
begin
  Way := East; // 4018
  A := Spot; // 4025
  A := Pair; // 4013
  A := Spot.Z; // 4020
  A.X := 1; // 4021
  A := Pair[2]; // 4012
  A := Pair[true]; // 4011
  Pair[0] := 1; // 3006
  A := 1.5; // 4004
  A := byte; // 4029
  A := A^; // 4031
  A := word(@1); // 4032
  A := A div 0; // 4033
  if L * L * L > 0 then; // 4034
  Name := 'abc'; // 4003
  Change(A); // 4004
  Change; // 3016
  A := Change(A); // 3062
  writeln(A); // 3013
  case A of 1..5: ; 3: ; end; // 3073
  for A := 0 to 3 do inc(A); // 3012
  if A > 1 and Way then; // 4004
  nes.sprite_shwo(0); // 2101
  nes.call_update; // 2101
  asm lda Spot.Q end; // 4020
end.

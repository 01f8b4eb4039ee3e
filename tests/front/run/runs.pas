program Runs;
{$include expect.inc}
type
  TPair = record Head, Tail: array[0..1] of byte end;
var
  Rows: array[0..5, 0..1] of byte;
  Pair: TPair;
  Link: ^TPair;
  I, Count: byte;

begin
  // A run that starts at a row or a field goes on into its neighbours.
  for I := 0 to 11 do Rows[I div 2, I mod 2] := I;
  Count := 8;
  move(Rows[0], Rows[1], Count);
  for I := 2 to 9 do Expect(Rows[I div 2, I mod 2], I - 2);
  fillchar(Rows[2], Count, 77);
  Expect(Rows[5, 1], 77);
  Count := 3;
  Pair.Tail[0] := 1;
  fillchar(Pair.Head, Count, 9);
  Expect(Pair.Tail[0], 9);
  Link := @Pair;
  fillchar(Link^.Head[0], Count, 5);
  Expect(Pair.Tail[0] + Pair.Tail[1], 5);
end.

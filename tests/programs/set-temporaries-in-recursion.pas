{ Checksum 0 }
program Random;
{$include preamble.inc}
function RandLong: longword;
begin
  Result := Rand * 65793;
  Result := Result xor longword(Rand * 8421504);
  if RandA < 64 then Result := RandB;
end;
type T2 = set of 0..31;
type T3 = array[0..4] of word;
type T4 = array[1..5] of word;
type T5 = array[-1..0] of word;
const K7: T5 = (210, 117);
const K9: T4 = (8, 10, 10029, 261, 38232);
var G10: T3;
var G11: T3 = (9, 4, 32767, 13212, 45);
var G12: T2; volatile;
type T18 = ^word;
var G19: T18;
function F26(A27: byte; A28: byte; const A29: T18): byte; recursive;
var
  L30: T2;
begin
  L30 := ((G12 + [(3 - (A27))]) - [(A27)]);
  Result := 0;
  if A27 > 0 then Result := F26(A27 - 1, 0, A29);
end;
function F33(const A34: array of word; const A35: array of word): word;
begin
  Result := F26(2, 0, @K9[1]);
end;
var
  I42: byte;
begin
  for I42 := 0 to 4 do begin G10[I42] := word(RandLong); end;
  G19 := @K7[0];
  Mix(byte(F33(G10, G11)));
  Checksum := SumB * 256 + SumA;
  Phase := 2;
  nes.run;
end.

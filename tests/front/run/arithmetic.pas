program Arithmetic;
{$include expect.inc}
const
  Big = 1 shl 40;
  Mask = not 15;
var
  A, B, Flags: byte;
  S: shortint;
  W: word;
  L: longword;
begin
  A := 200; B := 100; S := -7; Flags := $F0; L := $FFFFFFFF;
  Expect(A + B, 300);
  Expect((A + B) div 2, 150);
  Expect(B - A, -100);
  Expect(S div 2, -3);
  Expect(S mod 2, -1);
  Expect(S shr 1, -4);
  Expect(not A, -201);
  Expect(A and Mask, 192);
  Expect(byte(A + B), 44);
  Expect(shortint(A), -56);
  Expect(hi(A * B), 78);
  Expect(lo(A * B), 32);
  Expect(1 shl (A - 167), 2);
  Expect(Big shr 38, 4);
  Expect((L * L) shr 56, 255);
  Expect(byte(L * L * L), 255);
  Expect(abs(S) + sqr(S), 56);
  Expect(min(S, A) + max(S, A), 193);
  Expect(%1010 + $10 + ord(#13) + ord('A'), 104);
  W := A * 400;
  Expect(W, 14464);
  Holds(A > 1 and B < 101);
  Holds(Flags and $0F = 0);
  Holds(A = 0 or B = 100 and not (S > 0));
  Holds(odd(S) xor odd(A));
  Holds(boolean(A));
end.

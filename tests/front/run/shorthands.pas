program Shorthands;
{$include expect.inc}

type
  TKeys = set of char;
  TEntry = record Name: string[3]; Score: uint16; end;

var
  Row: array[0..3] of int8;
  Calls: uint8 = 0;
  Keys: TKeys = [];
  Entry: TEntry;

function Next: byte;
begin
  inc(Calls);
  Result := Calls;
end;

function Sum(A: int32 = 1; B: int16 = -20; const Text: string = 'abc'; Keys: TKeys = ['a']): longint;
begin
  Result := A + B + length(Text) + 100 * ord('a' in Keys);
end;

begin
  Row[Next] += 7;
  Row[1] *= 3;
  Row[1] -= 1;
  Expect(Row[1] + Calls, 21);
  Keys += ['x', 'y'];
  Keys -= ['y'];
  Holds(Keys = ['x']);

  Expect(Sum, 84);
  Expect(Sum(2, 3), 108);
  Expect(Sum(2, 3, '', []), 5);

  Entry.Name := 'abc';
  for Entry.Score := 1 to 3 do Calls += Entry.Score;
  Expect(Calls, 7);
  Entry := default(TEntry);
  Expect(length(Entry.Name) + Entry.Score + default(byte), 0);
end.

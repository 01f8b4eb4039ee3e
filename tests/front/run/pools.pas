program Pools;
{$include expect.inc}
var
  { The objects name their own pool. }
  Chain: pool[3] of record Value: word; Before: handle of Chain; end;
  Last, Link, Lost: handle of Chain;
  Slots: array[1..4] of byte;
  I, Sum: byte;

procedure Grow(Value: word);
var
  Added: handle of Chain;
begin
  Added := spawn(Chain);
  Added^.Value := Value;
  Added^.Before := Last;
  if Added <> nil then Last := Added;
end;

function Total(From: handle of Chain): word; recursive;
begin
  if not assigned(From) then exit(0);
  Result := From^.Value + Total(From^.Before);
end;

begin
  for I := 1 to 4 do Grow(300 * I);
  Expect(Total(Last), 1800);
  Expect(Chain.Overflows, 1);
  Lost := Last^.Before;
  dispose(Lost);
  Grow(5);
  Lost^.Value := 9999;
  Expect(Total(Last), 905);
  Expect(Lost.Slot, 0);
  Holds(handle(Chain, Last.Slot) = Last);

  for Link in Chain do if Link^.Value > 100 then dispose(Link);
  Expect(Chain.Free, 2);
  dispose(Chain);
  Holds(not assigned(Last));
  for I := 1 to 4 do Holds(spawn(Chain, Slots[I]) = (I < 4));
  Expect(Slots[3] * 10 + Slots[4], 30);
  Sum := 0;
  for I in Chain do
  begin
    dispose(Chain, 2);
    inc(Sum, I);
  end;
  Expect(Sum, 4);
end.

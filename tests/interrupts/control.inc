type
  TStep = function(X: word): word;

function Doubled(X: word): word;
begin
  Result := X * 2 + 1;
end;

function Flipped(X: word): word;
begin
  Result := X xor $A55A;
end;

const
  Steps: array[0..1] of TStep = (@Doubled, @Flipped);

procedure Branch(Depth: byte; var Sum: word); recursive;
var
  Own: word;
begin
  Own := Sum + Depth;
  if Depth > 0 then
  begin
    Branch(Depth - 1, Own);
    Branch(Depth div 2, Sum);
  end;
  Sum := Steps[Own and 1](Sum + Own);
end;

function Work(N: byte): word;
var
  I: byte;
begin
  Result := N;
  for I := 0 to 7 do
    case (N + I * 3) mod 10 of
      0: inc(Result, 300);
      1: Result := Result shl 1;
      2: Result := Result xor N;
      3: dec(Result, I);
      4: Result := not Result;
      5: Result := Result + N * 4;
      6: Result := Result shr 1;
      7: Branch(N and 3, Result);
      8: inc(Result);
      9: Result := Result or 16;
    end;
end;

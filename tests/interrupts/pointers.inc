type
  PByte = ^byte;

const
  Odds: array[0..7] of byte = (1, 3, 5, 7, 9, 11, 13, 15);
  Primes: array[0..4] of byte = (2, 3, 5, 7, 11);

function Total(const Values: array of byte): word;
var
  I: word;
begin
  Result := 0;
  for I := 0 to high(Values) do Result := Result * 2 + Values[I];
end;

function Walk(P: PByte; Count: byte): byte;
begin
  Result := 0;
  while Count > 0 do
  begin
    Result := Result + P^;
    inc(P);
    dec(Count);
  end;
end;

function Work(N: byte): word;
var
  Own: array[0..5] of byte;
  Large: array[0..299] of byte;
  I: byte;
begin
  fillchar(Own, sizeof(Own), N);
  move(Odds[N and 3], Own[1], 4);
  for I := 0 to 5 do Large[N + I * 8] := Own[I];
  Result := Total(Own) + Total(Primes) + Walk(@Own[N and 1], 4) + Walk(@Odds[N and 3], 5) + Large[N + (N and 3) * 8];
end;

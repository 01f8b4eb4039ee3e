program Loops;
{$include expect.inc}
type
  TWay = (North, East = 5, South, West);
const
  Primes: array[1..4] of byte = (2, 3, 5, 7);
var
  I, Count: byte;
  S: shortint;
  Total, Wide: word;
  Way: TWay;
  C: char;

procedure Leap;
begin
  inc(I, 100);
end;

function Grade(N: word): char;
begin
  case N of
    0, 2..4: Result := 'a';
    1000..65535: exit('b');
  else
    Result := 'c';
  end;
end;

begin
  Count := 0; Wide := 300;
  for I := 0 to Count - 1 do inc(Total);
  for I := Count - 1 downto 0 do inc(Total);
  Expect(Total, 0);
  for I := 250 to Wide do inc(Total);
  Expect(Total * 1000 + I, 6255);
  for I := Count - 3 to 1 do inc(Total);
  Expect(Total, 8);
  for S := 127 downto -128 do inc(Total);
  Expect(Total + S, 136);
  for I := 0 to 150 do begin Leap; inc(Count); end;
  Expect(Count * 1000 + I, 2202);
  Total := 0;
  for I in Primes do begin if I = 3 then continue; if I = 7 then break; inc(Total, I); end;
  Expect(Total, 7);
  for C in 'abc' do inc(Total, ord(C));
  Expect(Total, 301);
  for Way in [West, North] do inc(Total, ord(Way));
  Expect(Total, 308);
  Holds((succ(East) = South) and (high(TWay) = West) and (North < East));
  repeat dec(Total) until Total < 300;
  Expect(Total, 299);
  Holds((Grade(3) = 'a') and (Grade(1000) = 'b') and (Grade(1) = 'c'));
end.

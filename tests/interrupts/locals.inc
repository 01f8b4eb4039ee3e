type
  TPoint = record X, Y: word; Tag: byte; end;
  TPoints = array[1..4] of TPoint;

function Moved(P: TPoint; Step: byte): TPoint;
begin
  inc(P.X, Step);
  dec(P.Y, P.Tag);
  Result := P;
end;

procedure Swap(var A, B: word);
var
  Kept: word;
begin
  Kept := A;
  A := B;
  B := Kept;
end;

function Work(N: byte): word;
var
  Points, Copy: TPoints;
  Seen: set of 0..31;
  Text: string[6];
  I: byte;
begin
  fillchar(Points, sizeof(Points), N);
  Seen := [];
  Text := '';
  for I := 1 to 4 do
  begin
    Points[I] := Moved(Points[(N + I) and 3 + 1], N + I);
    Swap(Points[I].X, Points[5 - I].Y);
    Seen := Seen + [Points[I].X and 31];
    Text := Text + chr(lo(Points[I].Y));
  end;
  Copy := Points;
  Result := ord(Text[N and 3 + 1]);
  for I in Seen do Result := Result * 3 + I + Copy[I and 3 + 1].Y;
end;

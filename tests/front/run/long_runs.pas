program LongRuns;
{$include expect.inc}
type
  TBytes = array[0..519] of byte;
const
  Counts: array[0..5] of word = (0, 1, 255, 256, 257, 513);
var
  Typed: TBytes;
  // A run through records goes by addresses.
  Pairs: array[0..259] of record Left, Right: byte end;
  Plain: TBytes absolute Pairs;
  Letters: set of char;
  Count: word; volatile;
  First, Last: byte; volatile;
  Turn, Kind: byte;

function Pattern(At: word): byte;
begin
  Result := lo(At) xor hi(At);
end;

// Whether both arrays have the pattern, but for Count bytes from Start on, which are shifted by so much, or else are 7.
function Changed(Start: word; Shift: shortint): boolean;
var
  At: word;
  Wanted: byte;
begin
  Result := true;
  for At := 0 to high(Typed) do
  begin
    Wanted := Pattern(At);
    if word(At - Start) < Count then
      if Shift = 0 then Wanted := 7 else Wanted := Pattern(At + Shift);
    if (Typed[At] <> Wanted) or (Plain[At] <> Wanted) then Result := false;
    Typed[At] := Pattern(At);
    Plain[At] := Pattern(At);
  end;
end;

function HasJustTheRange: boolean;
var
  Code: byte;
begin
  for Code := 0 to 255 do
    if (chr(Code) in Letters) <> ((Code >= First) and (Code <= Last)) then exit(false);
  Result := true;
end;

begin
  Holds(not Changed(0, 0));
  for Turn := 0 to high(Counts) do
  begin
    Count := Counts[Turn];
    fillchar(Typed[2], Count, 7);
    fillchar(Pairs[1], Count, 7);
    Holds(Changed(2, 0));
    move(Typed[2], Typed[0], Count);
    move(Pairs[1], Pairs[0], Count);
    Holds(Changed(0, 2));
    move(Typed[0], Typed[2], Count);
    move(Pairs[0], Pairs[1], Count);
    Holds(Changed(2, -2));
  end;
  for Turn := 0 to 2 do
    for Kind := 0 to 2 do
    begin
      First := 11 * Turn * Turn;
      Last := min(13 + 130 * Kind, 255);
      Letters := [chr(First)..chr(Last)];
      Holds(HasJustTheRange);
    end;
end.

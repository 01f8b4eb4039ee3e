{ What the compiler calls for strings, large sets and untyped memory. No program names this unit. }
unit System;

interface

procedure AssignString(var Target: string; Capacity: byte; const Source: string);
procedure AppendString(var Target: string; Capacity: byte; const Source: string);
{ 0, 1 or 2, as Left sorts before, with or after Right. }
function CompareStrings(const Left, Right: string): byte;
procedure CopyString(var Target: string; Capacity: byte; const Source: string; Index: word; Count: byte);
procedure AssignLetters(var Target: string; Capacity: byte; const Letters: array of char; EndsAtZero: boolean);
function FindString(const Part, Text: string): byte;
procedure RepeatLetter(var Target: string; Capacity: byte; Letter: char; Count: byte);
{ Changes the case of the 26 letters from First on. }
procedure FlipCase(var Target: string; Capacity: byte; const Source: string; First: byte);
{ Part must lie outside Target. }
procedure InsertString(var Target: string; Capacity: byte; const Part: string; Index: word);
procedure DeleteString(var Target: string; Capacity: byte; Index: word; Count: byte);
procedure FormatNumber(var Target: string; Capacity: byte; Negative: boolean; Size: longword; Width: byte);

{ A large set is an array of at least five bytes, in which member N is bit N. }
procedure AssignSet(var Target: array of byte; const Source: array of byte);
procedure WidenSet(var Target: array of byte; Bits: longword);
function NarrowSet(const Source: array of byte): longword;
procedure AddMembers(var Target: array of byte; First, Last: smallint);
{ Both sets have the same size. }
procedure UniteSets(var Target: array of byte; const Other: array of byte);
procedure IntersectSets(var Target: array of byte; const Other: array of byte);
procedure SubtractSets(var Target: array of byte; const Other: array of byte);
function SameSets(const Left, Right: array of byte): boolean;
function IsSubset(const Part, Whole: array of byte): boolean;

procedure FillBytes(Target, Count: word; Value: byte);
procedure MoveBytes(Source, Target, Count: word);

implementation

procedure AssignString(var Target: string; Capacity: byte; const Source: string);
var
  Count, I: byte;
begin
  Count := min(length(Source), Capacity);
  for I := 1 to Count do Target[I] := Source[I];
  Target[0] := chr(Count);
end;

procedure AppendString(var Target: string; Capacity: byte; const Source: string);
var
  Used, Count, I: byte;
begin
  Used := length(Target);
  Count := min(length(Source), Capacity - Used);
  for I := 1 to Count do Target[byte(Used + I)] := Source[I];
  Target[0] := chr(Used + Count);
end;

function CompareStrings(const Left, Right: string): byte;
var
  I: byte;
begin
  for I := 1 to min(length(Left), length(Right)) do
    if Left[I] <> Right[I] then exit(2 * ord(Left[I] > Right[I]));
  if Left[0] = Right[0] then Result := 1 else Result := 2 * ord(Left[0] > Right[0]);
end;

procedure CopyString(var Target: string; Capacity: byte; const Source: string; Index: word; Count: byte);
var
  Skipped, I: byte;
begin
  Skipped := min(max(Index, 1) - 1, length(Source));
  Count := min(min(Count, Capacity), length(Source) - Skipped);
  for I := 1 to Count do Target[I] := Source[byte(Skipped + I)];
  Target[0] := chr(Count);
end;

procedure AssignLetters(var Target: string; Capacity: byte; const Letters: array of char; EndsAtZero: boolean);
var
  Count: byte;
begin
  Count := 0;
  while (Count < Capacity) and not (EndsAtZero and (Letters[Count] = #0)) do
  begin
    Target[byte(Count + 1)] := Letters[Count];
    inc(Count);
  end;
  Target[0] := chr(Count);
end;

function FindString(const Part, Text: string): byte;
var
  Start, Alike: byte;
begin
  if length(Part) > 0 then
    for Start := 1 to length(Text) - length(Part) + 1 do
    begin
      Alike := 0;
      while Text[byte(Start + Alike)] = Part[byte(Alike + 1)] do
      begin
        inc(Alike);
        if Alike = length(Part) then exit(Start);
      end;
    end;
  Result := 0;
end;

procedure RepeatLetter(var Target: string; Capacity: byte; Letter: char; Count: byte);
var
  I: byte;
begin
  Target[0] := chr(min(Count, Capacity));
  for I := 1 to length(Target) do Target[I] := Letter;
end;

procedure FlipCase(var Target: string; Capacity: byte; const Source: string; First: byte);
var
  I: byte;
begin
  AssignString(Target, Capacity, Source);
  for I := 1 to length(Target) do
    if byte(ord(Target[I]) - First) < 26 then Target[I] := chr(ord(Target[I]) xor 32);
end;

procedure InsertString(var Target: string; Capacity: byte; const Part: string; Index: word);
var
  Ahead, Count, Total, I: byte;
begin
  Ahead := min(max(Index, 1) - 1, length(Target));
  Count := min(length(Part), Capacity - Ahead);
  Total := min(length(Target) + Count, Capacity);
  for I := Total downto Ahead + Count + 1 do Target[I] := Target[byte(I - Count)];
  for I := 1 to Count do Target[byte(Ahead + I)] := Part[I];
  Target[0] := chr(Total);
end;

procedure DeleteString(var Target: string; Capacity: byte; Index: word; Count: byte);
var
  I: byte;
begin
  if (Index = 0) or (Index > min(length(Target), Capacity)) then exit;
  Count := min(Count, length(Target) - Index + 1);
  Target[0] := chr(length(Target) - Count);
  for I := lo(Index) to length(Target) do Target[I] := Target[byte(I + Count)];
end;

{$include common/decimal.inc}

procedure FormatNumber(var Target: string; Capacity: byte; Negative: boolean; Size: longword; Width: byte);
var
  Decimal: TDecimal;
  Count, I: byte;
begin
  Count := FindDigits(Size, Decimal) + 1;
  Width := max(Width, Count + ord(Negative));
  Target[0] := chr(min(Width, Capacity));
  for I := 1 to length(Target) do
  begin
    dec(Width);
    if Width < Count then
      Target[I] := chr(ord('0') or Decimal[Width])
    else if Negative and (Width = Count) then
      Target[I] := '-'
    else
      Target[I] := ' ';
  end;
end;

procedure AssignSet(var Target: array of byte; const Source: array of byte);
var
  I: byte;
begin
  for I := 0 to lo(high(Target)) do
    if I <= lo(high(Source)) then Target[I] := Source[I] else Target[I] := 0;
end;

procedure WidenSet(var Target: array of byte; Bits: longword);
var
  I: byte;
begin
  for I := 0 to lo(high(Target)) do
  begin
    Target[I] := lo(Bits);
    Bits := Bits shr 8;
  end;
end;

function NarrowSet(const Source: array of byte): longword;
begin
  Result := Source[0] or (Source[1] shl 8) or (Source[2] shl 16) or (Source[3] shl 24);
end;

procedure AddMembers(var Target: array of byte; First, Last: smallint);
var
  Bits, I: byte;
begin
  First := max(First, 0);
  Last := min(Last, lo(high(Target)) * 8 + 7);
  if First > Last then exit;
  Bits := byte($FF shl (First and 7));
  for I := lo(First) shr 3 to lo(Last) shr 3 do
  begin
    if I = lo(Last) shr 3 then Bits := Bits and ($FF shr (7 - Last and 7));
    Target[I] := Target[I] or Bits;
    Bits := $FF;
  end;
end;

procedure UniteSets(var Target: array of byte; const Other: array of byte);
var
  I: byte;
begin
  for I := 0 to lo(high(Target)) do Target[I] := Target[I] or Other[I];
end;

procedure IntersectSets(var Target: array of byte; const Other: array of byte);
var
  I: byte;
begin
  for I := 0 to lo(high(Target)) do Target[I] := Target[I] and Other[I];
end;

procedure SubtractSets(var Target: array of byte; const Other: array of byte);
var
  I: byte;
begin
  for I := 0 to lo(high(Target)) do Target[I] := Target[I] and not Other[I];
end;

function SameSets(const Left, Right: array of byte): boolean;
var
  I: byte;
begin
  for I := 0 to lo(high(Left)) do
    if Left[I] <> Right[I] then exit(false);
  Result := true;
end;

function IsSubset(const Part, Whole: array of byte): boolean;
var
  I: byte;
begin
  for I := 0 to lo(high(Part)) do
    if (Part[I] and not Whole[I]) <> 0 then exit(false);
  Result := true;
end;

procedure FillBytes(Target, Count: word; Value: byte);
var
  Page, I: byte;
begin
  for Page := 1 to hi(Count) do
  begin
    for I := 0 to 255 do PByte(Target)[I] := Value;
    inc(Target, 256);
  end;
  for I := 0 to lo(Count) - 1 do PByte(Target)[I] := Value;
end;

procedure MoveBytes(Source, Target, Count: word);
var
  Page, I: byte;
begin
  if Count = 0 then exit;
  dec(Count);
  { Whether the target starts within the source. }
  if word(Target - Source) <= Count then
  begin
    inc(Source, 256 * hi(Count));
    inc(Target, 256 * hi(Count));
    for Page := hi(Count) downto 0 do
    begin
      for I := lo(Count) downto 0 do PByte(Target)[I] := PByte(Source)[I];
      Count := 255;
      dec(Source, 256);
      dec(Target, 256);
    end;
  end
  else
    for Page := hi(Count) downto 0 do
    begin
      for I := 0 to lo(Count) do PByte(Target)[I] := PByte(Source)[I];
      inc(Source, lo(Count) + 1);
      inc(Target, lo(Count) + 1);
      Count := 255;
    end;
end;

end.

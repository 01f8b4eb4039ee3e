{ Numbers as text and as digits. Nothing here divides, since the 6502 cannot. }
unit Numbers;

interface

type
  TNumberText = string[11];

function IntToStr(Value: longint): TNumberText;
function WordToStr(Value: word): TNumberText;
function IntToDigits(Value: longword; Digits: byte): TNumberText;
function IntToHex(Value: longword; Digits: byte): TNumberText;
procedure SplitDigits(Value: longword; var Digits: array of byte);

implementation

const
  Powers: array[0..9] of longword = (1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000);
  WordPowers: array[0..4] of word = (1, 10, 100, 1000, 10000);
  HexDigits: array[0..15] of char = '0123456789ABCDEF';

procedure Append(var Text: TNumberText; Letter: char);
begin
  Text[0] := chr(length(Text) + 1);
  Text[length(Text)] := Letter;
end;

{ Takes 10 to the power Place from Value as often as it goes, and counts. The higher places are gone already. }
function TakeDigit(var Value: longword; Place: byte): byte;
var
  Rest: word;
begin
  Result := 0;
  if Place >= high(WordPowers) then
    while Value >= Powers[Place] do
    begin
      dec(Value, Powers[Place]);
      inc(Result);
    end
  else
  begin
    Rest := word(Value);
    while Rest >= WordPowers[Place] do
    begin
      dec(Rest, WordPowers[Place]);
      inc(Result);
    end;
    Value := Rest;
  end;
end;

function IntToDigits(Value: longword; Digits: byte): TNumberText;
var
  Count, I: byte;
  TooLarge: boolean;
begin
  Count := min(Digits, length(Powers));
  TooLarge := (Count <= high(Powers)) and (Value >= Powers[Count]);
  Result[0] := chr(Count);
  for I := 1 to Count do
    if TooLarge then Result[I] := '9' else Result[I] := HexDigits[TakeDigit(Value, Count - I)];
end;

function IntToStr(Value: longint): TNumberText;
var
  Rest: longword;
  Place, First: byte;
begin
  Result := '';
  if Value < 0 then Append(Result, '-');
  Rest := abs(Value);
  First := 0;
  while (First < high(Powers)) and (Rest >= Powers[First + 1]) do inc(First);
  for Place := First downto 0 do Append(Result, HexDigits[TakeDigit(Rest, Place)]);
end;

function WordToStr(Value: word): TNumberText;
var
  Place, Digit: byte;
begin
  Result := '';
  for Place := high(WordPowers) downto 0 do
  begin
    Digit := 0;
    while Value >= WordPowers[Place] do
    begin
      dec(Value, WordPowers[Place]);
      inc(Digit);
    end;
    if (Digit > 0) or (Place = 0) or (length(Result) > 0) then Append(Result, HexDigits[Digit]);
  end;
end;

function IntToHex(Value: longword; Digits: byte): TNumberText;
var
  Place, Digit: byte;
begin
  Result := '';
  for Place := 7 downto 0 do
  begin
    Digit := Value shr 28;
    Value := longword(Value shl 4);
    if (Digit > 0) or (Place < Digits) or (Place = 0) or (length(Result) > 0) then Append(Result, HexDigits[Digit]);
  end;
end;

procedure SplitDigits(Value: longword; var Digits: array of byte);
var
  I, Place: word;
  TooLarge: boolean;
begin
  TooLarge := (length(Digits) <= high(Powers)) and (Value >= Powers[length(Digits)]);
  for I := 0 to high(Digits) do
  begin
    Place := high(Digits) - I;
    if TooLarge then
      Digits[I] := 9
    else if Place > high(Powers) then
      Digits[I] := 0
    else
      Digits[I] := TakeDigit(Value, Place);
  end;
end;

end.

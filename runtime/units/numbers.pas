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

{$include common/decimal.inc}

const
  HexDigits: array[0..15] of char = '0123456789ABCDEF';

{ All nines if the value needs more than so many digits. }
procedure FitDigits(Value: longword; Count: byte; out Decimal: TDecimal); inline;
begin
  if FindDigits(Value, Decimal) >= Count then fillchar(Decimal, sizeof(Decimal), 9);
end;

{ Ends the text with the lowest digits, after the letters that it keeps. }
procedure Spell(var Text: TNumberText; Kept: byte; const Decimal: TDecimal; Count: byte); inline;
begin
  while Count > 0 do
  begin
    dec(Count);
    inc(Kept);
    Text[Kept] := chr(ord('0') or Decimal[Count]);
  end;
  Text[0] := chr(Kept);
end;

function IntToDigits(Value: longword; Digits: byte): TNumberText;
var
  Decimal: TDecimal;
begin
  FitDigits(Value, Digits, Decimal);
  Spell(Result, 0, Decimal, min(Digits, length(Decimal)));
end;

function IntToStr(Value: longint): TNumberText;
var
  Decimal: TDecimal;
begin
  Result[1] := '-';
  Spell(Result, ord(Value < 0), Decimal, FindDigits(abs(Value), Decimal) + 1);
end;

function WordToStr(Value: word): TNumberText;
var
  Decimal: TDecimal;
begin
  Spell(Result, 0, Decimal, FindDigits(Value, Decimal) + 1);
end;

function IntToHex(Value: longword; Digits: byte): TNumberText;
const
  Largest: array[1..8] of longword = ($F, $FF, $FFF, $FFFF, $FFFFF, $FFFFFF, $FFFFFFF, $FFFFFFFF);
var
  Count: byte;
begin
  Count := min(max(Digits, 1), high(Largest));
  while Value > Largest[Count] do inc(Count);
  Result[0] := chr(Count);
  repeat
    Result[Count] := HexDigits[lo(Value) and 15];
    if Count = 1 then exit;
    Result[Count - 1] := HexDigits[lo(Value) shr 4];
    Value := Value shr 8;
    dec(Count, 2);
  until Count = 0;
end;

procedure SplitDigits(Value: longword; var Digits: array of byte);
var
  Decimal: TDecimal;
  Place, Count: byte;
begin
  Count := min(length(Digits), length(Decimal));
  FitDigits(Value, Count, Decimal);
  fillchar(Digits, length(Digits) - Count, 0);
  for Place := 0 to Count - 1 do Digits[high(Digits) - Place] := Decimal[Place];
end;

end.

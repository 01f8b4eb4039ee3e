{ Decimal digits, for the units Numbers and System. }

type
  { By place, so the units come first. }
  TDecimal = array[0..9] of byte;

{ Takes a digit out of Rest, which has no higher one. Inline, each place works on just the bytes that are left. }
function TakeDigit(var Rest: longword; Worth: longword): byte; inline;
begin
  Result := 0;
  while Rest >= Worth do
  begin
    dec(Rest, Worth);
    inc(Result);
  end;
end;

{ Returns the highest place that is not 0, or else 0. }
function FindDigits(Value: longword; out Decimal: TDecimal): byte;
begin
  fillchar(Decimal, sizeof(Decimal), 0);
  Result := 1;
  if Value >= 100 then
  begin
    Result := 5;
    if Value >= 1000000 then
    begin
      Result := 9;
      Decimal[9] := TakeDigit(Value, 1000000000);
      Decimal[8] := TakeDigit(Value, 100000000);
      Decimal[7] := TakeDigit(Value, 10000000);
      Decimal[6] := TakeDigit(Value, 1000000);
    end;
    Decimal[5] := TakeDigit(Value, 100000);
    Decimal[4] := TakeDigit(Value, 10000);
    Decimal[3] := TakeDigit(Value, 1000);
    Decimal[2] := TakeDigit(Value, 100);
  end;
  Decimal[1] := TakeDigit(Value, 10);
  Decimal[0] := lo(Value);
  while (Decimal[Result] = 0) and (Result > 0) do dec(Result);
end;

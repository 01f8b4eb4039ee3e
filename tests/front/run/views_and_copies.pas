program ViewsAndCopies;
{$include expect.inc}
type
  TWay = (North, East, South);
  TSum = function(Items: array of word): word;
const
  Greeting = 'hello';
  Second = Greeting[2];
  Code = ord(Greeting[5]) + 1;
  Table: array[0..2] of word = (1, 20, 300);
var
  Long: array[1..6] of word = (1, 2, 3, 4, 5, 6);
  Through: TSum;
  Letter: char;
  Text: ^char;
  Signed: shortint;
  Way: TWay;
  Keys: set of TWay;
  N: byte;

function Running(Items: array of word): word;
var
  I: byte;
  procedure Add; begin inc(Items[I], Items[I - 1]); end;
begin
  for I := 1 to high(Items) do Add;
  Result := Items[high(Items)];
end;

function PassedOn(const Items: array of word): word;
begin
  Result := Through(Items);
end;

procedure Double(var Value: byte);
begin
  Value := 2 * Value;
end;

begin
  Through := @Running;
  Expect(Running(Table), 321);
  Expect(PassedOn(Long), 21);
  Expect(Long[6], 6);
  Expect(Running([7, Long[2]]), 9);

  byte(Letter) := 65;
  Holds(Letter = 'A');
  Signed := 127;
  inc(byte(Signed));
  Expect(Signed, -128);
  byte(Way) := 1;
  Double(byte(Way));
  Holds(Way = South);
  byte(Keys) := 5;
  Holds(Keys = [North, South]);
  smallint(Long[2]) := -1;
  Expect(Long[2], 65535);

  Holds(Second = 'e');
  Expect(Code, 112);
  N := 1;
  case Greeting[N] of Greeting[1]: N := 5; end;
  Holds(Greeting[N] = 'o');
  Text := @Greeting[2];
  Holds(Text[1] = 'l');
end.

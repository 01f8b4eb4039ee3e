{ Integer mathematics for games. An angle is a byte: 256 make a full turn, 0 points right and 64 points down. }
unit Maths;

interface

function Clamp(Value, Least, Most: smallint): smallint;
function Sign(Value: smallint): shortint;
function Sin(Angle: byte): fixed;
function Cos(Angle: byte): fixed;
function ArcTan2(Y, X: smallint): byte;
function Sqrt(Value: word): byte;

procedure SeedRandom(Seed: word);
function RandomByte: byte;
function Random(Count: byte): byte;
function RandomRange(Least, Most: byte): byte;

implementation

const
  { sin(I / 256 of a turn), to the nearest 1/256. }
  Sines: array[0..64] of fixed = (
    0.0, 0.0234375, 0.05078125, 0.07421875, 0.09765625, 0.12109375, 0.1484375, 0.171875, 0.1953125, 0.21875,
    0.2421875, 0.265625, 0.2890625, 0.3125, 0.3359375, 0.359375, 0.3828125, 0.40625, 0.42578125, 0.44921875,
    0.47265625, 0.4921875, 0.515625, 0.53515625, 0.5546875, 0.57421875, 0.59375, 0.61328125, 0.6328125, 0.65234375,
    0.671875, 0.69140625, 0.70703125, 0.72265625, 0.7421875, 0.7578125, 0.7734375, 0.7890625, 0.8046875, 0.81640625,
    0.83203125, 0.84375, 0.859375, 0.87109375, 0.8828125, 0.89453125, 0.90234375, 0.9140625, 0.92578125, 0.93359375,
    0.94140625, 0.94921875, 0.95703125, 0.96484375, 0.96875, 0.9765625, 0.98046875, 0.984375, 0.98828125, 0.9921875,
    0.99609375, 0.99609375, 1.0, 1.0, 1.0
  );

  { arctan(I / 64), in 256ths of a turn. }
  Angles: array[0..64] of byte = (
    0, 1, 1, 2, 3, 3, 4, 4, 5, 6, 6, 7, 8, 8, 9, 9, 10, 11, 11, 12, 12, 13, 13, 14, 15, 15, 16, 16, 17, 17, 18, 18,
    19, 19, 20, 20, 21, 21, 22, 22, 23, 23, 24, 24, 25, 25, 25, 26, 26, 27, 27, 27, 28, 28, 29, 29, 29, 30, 30, 30,
    31, 31, 31, 32, 32
  );

  { The generator's state is stored xor this, so that zeroed RAM is a valid seed. }
  FirstState = $ACE1;

var
  State: word = 0;

function Clamp(Value, Least, Most: smallint): smallint;
begin
  if Value < Least then
    Result := Least
  else if Value > Most then
    Result := Most
  else
    Result := Value;
end;

function Sign(Value: smallint): shortint;
begin
  if Value < 0 then
    Result := -1
  else
    Result := ord(Value > 0);
end;

function Sin(Angle: byte): fixed;
var
  Step: byte;
begin
  Step := Angle and 127;
  if Step > 64 then Step := 128 - Step;
  Result := Sines[Step];
  if Angle >= 128 then Result := -Result;
end;

function Cos(Angle: byte): fixed;
begin
  Result := Sin(byte(Angle + 64));
end;

{ The angle of the slope Rise / Run, where Rise <= Run. Seven steps of a long division give that in 128ths. }
function ShallowAngle(Rise, Run: word): byte;
var
  Slope, Step: byte;
begin
  if Rise = Run then exit(32);
  Slope := 0;
  for Step := 1 to 7 do
  begin
    Slope := byte(2 * Slope);
    Rise := word(2 * Rise);
    if Rise >= Run then
    begin
      dec(Rise, Run);
      inc(Slope);
    end;
  end;
  Result := Angles[(Slope + 1) shr 1];
end;

function ArcTan2(Y, X: smallint): byte;
var
  Across, Down: word;
begin
  Across := abs(X);
  Down := abs(Y);
  if Down = 0 then
    Result := 0
  else if Down <= Across then
    Result := ShallowAngle(Down, Across)
  else
    Result := 64 - ShallowAngle(Across, Down);
  if X < 0 then Result := 128 - Result;
  if Y < 0 then Result := byte(-Result);
end;

{ Each step settles a bit of the root, and takes from Value what that bit adds to the square. }
function Sqrt(Value: word): byte;
var
  Root: word;
  Bit: byte;
begin
  Root := 0;
  for Bit := 7 downto 0 do
    if Value >= Root or (1 shl (2 * Bit)) then
    begin
      dec(Value, Root or (1 shl (2 * Bit)));
      Root := (Root shr 1) or (1 shl (2 * Bit));
    end
    else
      Root := Root shr 1;
  Result := lo(Root);
end;

procedure SeedRandom(Seed: word);
begin
  { This one seed would be the state 0, which never changes. }
  if Seed = FirstState then Seed := 0;
  State := Seed;
end;

{ A 16-bit xorshift, whose shifts of 7, 9 and 8 visit every state but 0. }
function RandomByte: byte;
var
  Bits: word;
begin
  Bits := State xor FirstState;
  Bits := Bits xor word(Bits shl 7);
  Bits := Bits xor (Bits shr 9);
  Bits := Bits xor word(Bits shl 8);
  State := Bits xor FirstState;
  Result := hi(Bits);
end;

{ 0..Most. Drawing again, where mod would fold the excess back, keeps every result equally likely. }
function RandomUpTo(Most: byte): byte;
var
  Mask: byte;
begin
  Mask := Most or (Most shr 1);
  Mask := Mask or (Mask shr 2);
  Mask := Mask or (Mask shr 4);
  repeat
    Result := RandomByte and Mask;
  until Result <= Most;
end;

function Random(Count: byte): byte;
begin
  if Count = 0 then
    Result := 0
  else
    Result := RandomUpTo(Count - 1);
end;

function RandomRange(Least, Most: byte): byte;
begin
  if Most <= Least then
    Result := Least
  else
    Result := Least + RandomUpTo(Most - Least);
end;

end.

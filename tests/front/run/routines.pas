program Routines;
{$include expect.inc}
type
  TThink = procedure(var Actor: TActor);
  TActor = record X: byte; Think: TThink end;
  TJoin = function(A, B: byte): word;
var
  Actor: TActor;
  Log: longword;

function IsOdd(N: byte): boolean; forward;

function IsEven(N: byte): boolean; recursive;
begin
  Result := (N = 0) or IsOdd(N - 1);
end;

function IsOdd(N: byte): boolean; recursive;
begin
  IsOdd := (N <> 0) and IsEven(N - 1);
end;

function Fibonacci(N: byte): word; recursive;
var
  Total: word = 0;

  procedure Add(Back: byte); recursive;
  begin
    inc(Total, Fibonacci(N - Back));
  end;

begin
  if N < 2 then exit(N);
  Add(1);
  Add(2);
  Result := Total;
end;

procedure Walk(var Actor: TActor);
begin
  inc(Actor.X);
  Actor.Think := @Jump;
end;

procedure Jump(var Actor: TActor);
begin
  inc(Actor.X, 10);
end;

function Product(A, B: byte): word; inline;
begin
  Result := A * B;
end;

function Note(Digit: byte): byte;
begin
  Log := Log * 10 + Digit;
  Result := Digit;
end;

procedure Split(Value: word; out Low, High: byte);
begin
  Low := lo(Value);
  High := hi(Value);
end;

const
  Joins: array[0..0] of TJoin = (@Product);
var
  A, B: byte;
begin
  Holds(IsOdd(7) and IsEven(10));
  Expect(Fibonacci(12), 144);
  Actor.Think := Walk;
  Actor.Think(Actor);
  with Actor do Think(Actor);
  Holds((Actor.X = 11) and (Actor.Think = @Jump));
  Expect(Joins[0](20, 30), 600);
  Split(Note(1) + Note(2) * 256, A, B);
  Note(max(Note(3), Note(4)));
  Expect(Log, 21344);
  Expect(A * 10 + B, 12);
  Expect(Note(5) + Log, 213450);
end.

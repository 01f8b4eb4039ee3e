{ What the programs here share. The test writes rows.inc from docs/calls.md: TimeAll puts each call between Start and Stop. }

var
  { Arguments and results that the compiler cannot see through. }
  A, B, C: byte; volatile;
  U, V, W: word; volatile;
  X, Y, Z: smallint; volatile;
  K, L, M: longint; volatile;
  E, F, G: fixed; volatile;
  P, Q: longfixed; volatile;
  Yes: boolean; volatile;
  Mark: byte absolute {$ifdef SNES} $7F8000 {$else} $7FF {$endif}; volatile;

{$ifdef SNES}
type
  TReadings = array[0..7] of word;

var
  Readings: TReadings absolute $7F9000; volatile;
  Log: array[byte] of TReadings absolute $7FA000;
  Logged: byte = 0;

procedure Clock(At: byte); external name 'clock';
{$endif}

procedure Start; noinline;
begin
  {$ifdef DRAWS} while StillDrawing do NextFrame; {$endif}
  NextFrame;
  {$ifdef SNES} Clock(0); {$else} Mark := 1; {$endif}
end;

procedure Stop; noinline;
begin
  {$ifdef SNES}
  Clock(8);
  Log[Logged] := Readings;
  inc(Logged);
  {$else}
  Mark := 2;
  {$endif}
end;

procedure Reset; noinline;
begin
  A := 1; B := 1; C := 1; U := 1; V := 1; W := 1; X := 1; Y := 1; Z := 1; K := 1; L := 1; M := 1;
  E := 1; F := 1; G := 1; P := 1; Q := 1; Yes := true;
end;

{$include rows.inc}

{ The loop tells the compiler that these calls are a game's work of every frame. }
procedure Run;
begin
  while true do
  begin
    TimeAll;
    Mark := 3;
    repeat until Mark = 0;
  end;
end;

program Flow;
type
  TWay = (North, South);
var
  Never, Idle, A: byte;
  Callback: procedure;

function Sometimes: byte; // 3063
begin
  if A > 0 then Result := 1;
end;

function Bumped: byte; // 3063
begin
  inc(Bumped);
end;

function Grown: string; // 3063
begin
  Result := Result + 'x';
end;

function Always(Way: TWay): byte;
begin
  case Way of North: Result := 1; South: Result := 2 end;
end;

function Fetch(out Value: byte): boolean;
var
  I: byte;
begin
  Value := 1;
  for I := 0 to 3 do Result := true;
end;

procedure Locals;
var
  First, Second: byte;
begin
  if (A > 0) and Fetch(First) then A := First;
  while true do begin Second := 1; break end;
  A := Second + Idle;
  A := First; // 3008
end;

procedure Again;
begin
  Callback; // 3014
end;

procedure Tick; interrupt;
begin
  nes.sprite_hide(0); // 3023
end;

begin
  Callback := @Again;
  A := Never; // 3008
end.

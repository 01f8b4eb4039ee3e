program Pools;
type
  TPool = pool[4] of byte;
  THolder = record Inner: TPool; end; // 4035
  TWrong = handle of Count; // 4035
  TMissing = handle of Nothing; // 3005
var
  Count: byte;
  Shots, Sparks: TPool;
  Huge: pool[254] of byte; // 4035
  Shared: TPool; public; // 4035
  Shot: handle of Shots;
  Flag: boolean;
procedure Pass(var All: TPool); // 4035
var Own: TPool; // 4035
begin
end;
begin
  Shot := spawn(Sparks); // 4004
  spawn(Count, Shot); // 4035
  spawn(Shots, Flag); // 4004
  for Shot in Sparks do; // 4004
  Shots := Sparks; // 4035 4035
  Shots[5] := 0; // 4012
  Count := Shots.Size; // 4020
  Shots.Count := 0; // 3006
  Shots.Free := 0; // 3006
  dispose(Count); // 4004
  Count := Shot.X; // 4021
end.

{ What Free Pascal needs to mean the same as nespc. Its range checks catch a program whose meaning is not defined. }
{$mode objfpc}{$H-}{$R+}{$Q-}{$packrecords 1}
uses SysUtils;

var
  Seed: word;
  Lowest, Highest: int64;

function lo(X: int64): int64; begin Result := X and 255; end;
function hi(X: int64): int64; begin Result := (X shr 8) and 255; end;
function min(A, B: int64): int64; begin if A < B then Result := A else Result := B; end;
function max(A, B: int64): int64; begin if A > B then Result := A else Result := B; end;

function Ordered(First, Last: int64; Down: boolean; Least, Most: int64): boolean;
begin
  Result := (First = Last) or ((First > Last) = Down);
  Lowest := min(max(min(First, Last), Least), Most);
  Highest := min(max(max(First, Last), Least), Most);
end;


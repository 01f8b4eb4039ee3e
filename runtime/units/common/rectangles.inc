{ Collisions between rectangles. Most tests fail, so they look for a gap first and for validity last. }

function Valid(const R: nes_rect): boolean; inline;
begin
  Result := (R.Width <> 0) and (R.Height <> 0) and (R.X + R.Width <= 256) and (R.Y + R.Height <= 256);
end;

function point_in_rect(X, Y: byte; const R: nes_rect): boolean;
begin
  Result := (byte(X - R.X) < R.Width) and (byte(Y - R.Y) < R.Height) and Valid(R);
end;

{ Two valid spans overlap when one starts inside the other. }
function Overlap(A, SizeA, B, SizeB: byte): boolean; inline;
begin
  Result := (byte(A - B) < SizeB) or (byte(B - A) < SizeA);
end;

function collides(const A, B: nes_rect): boolean;
begin
  Result := Overlap(A.X, A.Width, B.X, B.Width) and Overlap(A.Y, A.Height, B.Y, B.Height) and Valid(A) and Valid(B);
end;

procedure SetBounds(X, Y: smallint; Width, Height: byte; var R: nes_rect); inline;
begin
  if (hi(X) = 0) and (hi(Y) = 0) and (Width <> 0) and (Height <> 0)
    and (lo(X) <= byte(256 - Width)) and (lo(Y) <= byte(256 - Height)) then
  begin
    R.X := lo(X);
    R.Y := lo(Y);
    R.Width := Width;
    R.Height := Height;
  end
  else
  begin
    R.X := 0;
    R.Y := 0;
    R.Width := 0;
    R.Height := 0;
  end;
end;

{$ifdef SPRITE_BOUNDS}
procedure sprite_bounds(S, DX, DY, Width, Height: byte; var R: nes_rect);
begin
  SetBounds(Oam[byte(S * 4) + OamX] + DX, HideCache[S] + DY, Width, Height, R);
end;
{$endif}

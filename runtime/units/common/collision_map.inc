{ SolidCells has eight bytes a row and four cells a byte, so that Y needs no shift. Rows 30 and 31 are free. }

function background_collision(X, Y: byte): boolean;
begin
  Result := (SolidCells[(Y and $F8) or (X shr 5)] and (1 shl ((X shr 3) and 3))) <> 0;
end;

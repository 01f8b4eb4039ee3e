{ Writes to nametable 0, which wait for the next NMI. }

var
  QueueLength: byte; external name 'nes_queue_length'; zeropage;
  QueueOverflowed: boolean; external name 'nes_queue_overflowed'; zeropage;

procedure QueueWrite(Address: word; Value: byte); external name 'nes_queue_write';

procedure set_tile(X, Y, Tile: byte);
begin
  if (X < 32) and (Y < 30) then QueueWrite(($2000 + Y * 32) or X, Tile);
end;

procedure set_attribute(X, Y, Value: byte);
begin
  if (X < 8) and (Y < 8) then QueueWrite($23C0 or (Y * 8) or X, Value);
end;

procedure clear_background_updates;
begin
  QueueLength := 0;
end;

function background_updates_overflowed: boolean;
begin
  Result := QueueOverflowed;
end;

procedure clear_background_update_overflow;
begin
  QueueOverflowed := false;
end;

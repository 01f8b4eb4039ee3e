{ Questions about the latest poll. }

var
  Held: array[1..2] of word; external name 'snes_pads'; zeropage;
  HeldBefore: array[1..2] of word; external name 'snes_pads_before'; zeropage;

function controller_down(Pad: byte; Buttons: word): boolean; inline;
begin
  Result := (Pad >= 1) and (Pad <= 2) and ((Held[Pad] and Buttons) <> 0);
end;

function controller_pressed(Pad: byte; Buttons: word): boolean; inline;
begin
  Result := (Pad >= 1) and (Pad <= 2) and (((HeldBefore[Pad] xor $FFFF) and Held[Pad] and Buttons) <> 0);
end;

function controller_released(Pad: byte; Buttons: word): boolean; inline;
begin
  Result := (Pad >= 1) and (Pad <= 2) and (((Held[Pad] xor $FFFF) and HeldBefore[Pad] and Buttons) <> 0);
end;

{ Questions about the latest poll. }

var
  Held: array[1..2] of byte; external name 'nes_pads'; zeropage;
  HeldBefore: array[1..2] of byte; external name 'nes_pads_before'; zeropage;

function controller_down(Pad, Buttons: byte): boolean; inline;
begin
  Result := (Pad >= 1) and (Pad <= 2) and ((Held[Pad] and Buttons) <> 0);
end;

function controller_pressed(Pad, Buttons: byte): boolean; inline;
begin
  Result := (Pad >= 1) and (Pad <= 2) and (((HeldBefore[Pad] xor $FF) and Held[Pad] and Buttons) <> 0);
end;

function controller_released(Pad, Buttons: byte): boolean; inline;
begin
  Result := (Pad >= 1) and (Pad <= 2) and (((Held[Pad] xor $FF) and HeldBefore[Pad] and Buttons) <> 0);
end;

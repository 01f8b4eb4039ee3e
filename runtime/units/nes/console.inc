{ The NES's side of the unit Console. }

const
  Masks: array[TButton] of byte = (1, 2, 4, 8, 16, 32, 64, 128);

var
  Running: byte; external name 'nes_running'; zeropage;
  Hold: boolean; external name 'nes_hold'; zeropage;

procedure TurnOn; external name 'nes_run';

{ The SNES's side of the unit Console. }

const
  Masks: array[TButton] of word = ($0080, $8000, $2000, $1000, $0800, $0400, $0200, $0100, $0040, $4000, $0020, $0010);

var
  Running: byte; external name 'snes_running'; zeropage;
  Hold: boolean; external name 'snes_hold'; zeropage;

procedure TurnOn; external name 'snes_run';

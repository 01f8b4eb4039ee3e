{ The NES's side of the unit Console. }

const
  Masks: array[TButton] of byte = (1, 2, 4, 8, 16, 32, 64, 128);

var
  Running: byte; external name 'nes_running'; zeropage;
  Hold: boolean; external name 'nes_hold'; zeropage;

procedure TurnOn; external name 'nes_run';

procedure NextFrame;
begin
  if Running = 0 then
  begin
    { From now on the NMI shows only finished frames. }
    Hold := true;
    TurnOn;
  end;
  nes.wait_frame;
  nes.step_animations;
end;

function PlayerHeld(Player: byte; Button: TButton): boolean; inline;
begin
  Result := nes.controller_down(Player, Masks[Button]);
end;

function PlayerPressed(Player: byte; Button: TButton): boolean; inline;
begin
  Result := nes.controller_pressed(Player, Masks[Button]);
end;

function PlayerReleased(Player: byte; Button: TButton): boolean; inline;
begin
  Result := nes.controller_released(Player, Masks[Button]);
end;

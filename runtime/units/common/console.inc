{ The part of the unit Console that speaks to the runtime. }

{$ifdef SNES} {$include snes/console.inc} {$else} {$include nes/console.inc} {$endif}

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

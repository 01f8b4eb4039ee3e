{ The frame loop and the pads, under names that hold for any console. }
unit Console;

interface

type
  TButton = (ButtonA, ButtonB, ButtonSelect, ButtonStart, ButtonUp, ButtonDown, ButtonLeft, ButtonRight
    {$ifdef SNES}, ButtonX, ButtonY, ButtonL, ButtonR {$endif});

{ Shows all that has been drawn since the last call, then reads the pads and steps the animations.
  The first call turns the picture on. }
procedure NextFrame;

{ Player 1's buttons: down now, newly down, and newly up. }
function Held(Button: TButton): boolean;
function Pressed(Button: TButton): boolean;
function Released(Button: TButton): boolean;

{ The same for any player, counted from 1. }
function PlayerHeld(Player: byte; Button: TButton): boolean;
function PlayerPressed(Player: byte; Button: TButton): boolean;
function PlayerReleased(Player: byte; Button: TButton): boolean;

implementation

{$include common/console.inc}

function Held(Button: TButton): boolean; inline;
begin
  Result := PlayerHeld(1, Button);
end;

function Pressed(Button: TButton): boolean; inline;
begin
  Result := PlayerPressed(1, Button);
end;

function Released(Button: TButton): boolean; inline;
begin
  Result := PlayerReleased(1, Button);
end;

end.

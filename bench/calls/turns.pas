program Turns;

uses Console, Art, Sprites, Tweens;

{$include glides.inc}

begin
  Run;
end.

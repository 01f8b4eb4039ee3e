program Changes;

uses Console, Art, Sprites, Tweens;

const
  Near: array[0..1] of TWaypoint = ((X: 0; Y: 0), (X: 6; Y: 2));
  Far: array[0..1] of TWaypoint = ((X: 0; Y: 0), (X: 600; Y: 450));
  Cues: array[0..1] of TCue = ((Action: MoveByCue; X: 50; Y: 9; Frames: 20; Easing: EaseIn), (Action: RepeatCue));

{$include glides.inc}

begin
  Run;
end.

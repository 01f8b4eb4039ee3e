{ Sprites that play one animation and vanish. }
unit Sparks;

interface

uses Art;

procedure Spark(Animation: TAnimation; X, Y: smallint; Rise: fixed);
procedure SweepSparks;

implementation

uses Sprites;

var
  Flying: array[0..1] of TSprite;
  Oldest: 0..1 = 0;

procedure Spark(Animation: TAnimation; X, Y: smallint; Rise: fixed);
begin
  DisposeSprite(Flying[Oldest]);
  Flying[Oldest] := CreateSprite(Animation, X, Y);
  SetVelocity(Flying[Oldest], 0, -Rise);
  Oldest := 1 - Oldest;
end;

procedure SweepSparks;
var
  Each: TSprite;
begin
  for Each in Flying do
    if AnimationFinished(Each) then DisposeSprite(Each);
end;

end.

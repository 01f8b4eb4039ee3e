{ What the programs with tweens share. }

{$include crowds.inc}

{ So many sprites that each have a tween. }
procedure Glide(Count: byte; Easing: TEasing); noinline;
var
  Number: byte;
begin
  Crowd(0);
  UpdateTweens;
  for Number := 1 to Count do
  begin
    S := CreateSprite(Kind, Number, Number);
    TweenPosition(S, 200, 150, 60, Easing);
  end;
end;

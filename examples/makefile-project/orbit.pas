{ A moon that circles a point. The assembly program calls this unit, and knows it through orbit.inc. }
unit Orbit;

interface

type
  TPoint = record
    X, Y: byte;
  end;

var
  Moon: TPoint;

procedure MoveMoon(CentreX, CentreY, Radius: byte);

implementation

uses Maths;

var
  Angle: byte;

procedure MoveMoon(CentreX, CentreY, Radius: byte);
begin
  Angle := byte(Angle + 2);
  Moon.X := byte(CentreX + round(Cos(Angle) * Radius));
  Moon.Y := byte(CentreY + round(Sin(Angle) * Radius));
end;

end.

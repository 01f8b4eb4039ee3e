{ Who comes when. }
unit Waves;

interface

const
  LastWave = 4;

var
  Wave: byte = 0;

procedure StartWaves;
{ Once a frame. Returns false when the last wave has passed. }
function SendWaves: boolean;

implementation

uses Creatures, Status;

type
  { A line of creatures, each Drop lower and Gap frames later than the last. No creatures end a wave. }
  TLine = record
    Kind: TKind;
    Count, Y: byte;
    Drop: shortint;
    Gap, Rest: byte;
  end;

const
  Lines: array[0..25] of TLine = (
    (Kind: Fish; Count: 5; Y: 90; Gap: 16; Rest: 50),
    (Kind: Fish; Count: 5; Y: 160; Gap: 16; Rest: 50),
    (Kind: Jelly; Count: 3; Y: 70; Drop: 48; Gap: 40; Rest: 60),
    (Kind: Fish; Count: 6; Y: 80; Drop: 16; Gap: 16),
    (Rest: 60),

    (Kind: Puffer; Count: 1; Y: 120; Rest: 80),
    (Kind: Fish; Count: 5; Y: 170; Drop: -8; Gap: 16; Rest: 40),
    (Kind: Eel; Count: 3; Y: 70; Drop: 56; Gap: 45; Rest: 30),
    (Kind: Puffer; Count: 2; Y: 80; Drop: 90; Gap: 30; Rest: 90),
    (Kind: Fish; Count: 5; Y: 120; Gap: 16),
    (Rest: 60),

    (Kind: Jelly; Count: 4; Y: 176; Drop: -38; Gap: 12; Rest: 70),
    (Kind: Eel; Count: 4; Y: 190; Drop: -42; Gap: 30; Rest: 20),
    (Kind: Fish; Count: 6; Y: 80; Drop: 18; Gap: 14; Rest: 10),
    (Kind: Puffer; Count: 1; Y: 70; Rest: 60),
    (Kind: Jelly; Count: 3; Y: 100; Drop: 36; Gap: 30; Rest: 60),
    (Kind: Eel; Count: 3; Y: 60; Drop: 60; Gap: 15),
    (Rest: 60),

    (Kind: Puffer; Count: 3; Y: 70; Drop: 56; Gap: 26; Rest: 100),
    (Kind: Fish; Count: 5; Y: 170; Drop: -20; Gap: 14; Rest: 30),
    (Kind: Eel; Count: 5; Y: 60; Drop: 32; Gap: 24; Rest: 20),
    (Kind: Jelly; Count: 4; Y: 60; Drop: 38; Gap: 16; Rest: 70),
    (Kind: Puffer; Count: 2; Y: 170; Drop: -80; Gap: 40; Rest: 40),
    (Kind: Eel; Count: 4; Y: 190; Drop: -42; Gap: 30; Rest: 30),
    (Kind: Fish; Count: 6; Y: 124; Gap: 14),
    (Rest: 60));

var
  Line, Sent, Wait: byte;

procedure NextWave;
begin
  inc(Wave);
  if Wave <= LastWave then Announce('Wave ' + chr(ord('0') + Wave) + '  ');
end;

procedure StartWaves;
begin
  Line := 0;
  Sent := 0;
  Wait := 90;
  Wave := 0;
  NextWave;
end;

function SendWaves: boolean;
begin
  Result := Wave <= LastWave;
  if not Result then exit;
  if Wait > 0 then
    dec(Wait)
  else
    with Lines[Line] do
      if Sent < Count then
      begin
        Release(Kind, 255, Y + Sent * Drop);
        inc(Sent);
        Wait := Gap;
      end
      else if (Count > 0) or WaterIsEmpty then
      begin
        if Count = 0 then NextWave;
        Wait := Rest;
        Sent := 0;
        inc(Line);
      end;
end;

end.

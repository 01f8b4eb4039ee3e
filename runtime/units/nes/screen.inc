{ What only the NES has. }

function Status: byte; external name 'nes_read_status';

procedure UseTallSprites(Tall: boolean);
begin
  SpritesAreTall := Tall;
  SendTallness(Tall);
end;

function SpriteZeroHit: boolean;
begin
  Result := (Status and $40) <> 0;
end;

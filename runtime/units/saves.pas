{ Saved games, under names that hold for any console. }
unit Saves;

interface

{ Writes the persistent variables to the cartridge. }
procedure SaveGame;
{ Whether the cartridge holds a saved game. }
function HasSavedGame: boolean;

implementation

procedure SaveGame;
begin
  nes.save;
end;

function HasSavedGame: boolean;
begin
  Result := nes.has_save;
end;

end.

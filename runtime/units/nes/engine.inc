{ The unit Sound, on the FamiStudio engine. The NMI takes each request, and clears it. }

const
  StopRequest = $FF;

var
  Request: byte; external name 'nes_engine_song'; zeropage; volatile;
  Paused: boolean; external name 'nes_engine_paused'; zeropage; volatile;
  WantedEffects: array[0..3] of byte; external name 'nes_engine_effects'; zeropage; volatile;
  Hush: boolean; external name 'nes_engine_hush'; zeropage; volatile;
  Started: boolean = false;

procedure PlaySong(Song: TSong);
begin
  Request := ord(Song) + 1;
  Paused := false;
  Started := true;
end;

procedure StopSong;
begin
  Request := StopRequest;
  Paused := false;
  Started := false;
end;

procedure PauseSong;
begin
  Paused := true;
end;

procedure ResumeSong;
begin
  Paused := false;
end;

function SongPlaying: boolean;
begin
  Result := Started;
end;

{$ifdef EFFECTS}
procedure PlayEffect(Effect: TEffect);
begin
  WantedEffects[EngineStreams[Effect]] := ord(Effect) + 1;
end;
{$endif}

procedure StopEffects;
var
  Stream: byte;
begin
  for Stream := low(WantedEffects) to high(WantedEffects) do WantedEffects[Stream] := 0;
  Hush := true;
end;

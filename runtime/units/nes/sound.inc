{ The unit Sound, on the runtime's own driver. }

function ClaimChannel(Channel: TChannel; Priority: byte): boolean; external name 'nes_claim_channel';
procedure SendTones(First: pointer; Count: byte); external name 'nes_play_tones';
procedure SendStopEffects; external name 'nes_stop_effects';

{$ifdef SONGS}
procedure SendSong(Song: TSong); external name 'nes_play_song';
procedure SendStop; external name 'nes_stop_song';
procedure SendPause(Paused: boolean); external name 'nes_pause_song';
function AskPlaying: boolean; external name 'nes_song_playing';

procedure PlaySong(Song: TSong);
begin
  SendSong(Song);
end;

procedure StopSong;
begin
  SendStop;
end;

procedure PauseSong;
begin
  SendPause(true);
end;

procedure ResumeSong;
begin
  SendPause(false);
end;

function SongPlaying: boolean;
begin
  Result := AskPlaying;
end;
{$endif}

{$ifdef EFFECTS}
procedure SendEffect(Effect: TEffect); external name 'nes_play_effect';

procedure PlayEffect(Effect: TEffect);
begin
  SendEffect(Effect);
end;
{$endif}

procedure PlayTones(Channel: TChannel; Priority: byte; const Tones: array of TTone);
begin
  if ClaimChannel(Channel, Priority) then SendTones(@Tones[0], min(length(Tones), 254));
end;

procedure StopEffects;
begin
  SendStopEffects;
end;

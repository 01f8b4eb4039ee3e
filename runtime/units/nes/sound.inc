{ The unit Sound, on the runtime's own driver. }

{$ifdef SONGS}
procedure PlaySong(Song: TSong); external name 'nes_play_song';
procedure StopSong; external name 'nes_stop_song';
procedure PauseSong; external name 'nes_pause_song';
procedure ResumeSong; external name 'nes_resume_song';
function SongPlaying: boolean; external name 'nes_song_playing';
{$endif}

{$ifdef EFFECTS}
procedure PlayEffect(Effect: TEffect); external name 'nes_play_effect';
{$endif}
procedure StopEffects; external name 'nes_stop_effects';

procedure ChooseChannel(Channel: TChannel; Priority: byte); external name 'nes_choose_channel';
procedure SendTones(First: pointer; Count: byte); external name 'nes_play_tones';

procedure PlayTones(Channel: TChannel; Priority: byte; const Tones: array of TTone);
begin
  ChooseChannel(Channel, Priority);
  SendTones(@Tones[0], min(length(Tones), 254));
end;

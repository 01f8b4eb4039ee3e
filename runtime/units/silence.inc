{ The unit Sound, on a console for which it has no driver. Every song ends at once. }

{$ifdef SONGS}
procedure PlaySong(Song: TSong); begin end;
procedure StopSong; begin end;
procedure PauseSong; begin end;
procedure ResumeSong; begin end;
function SongPlaying: boolean; begin Result := false; end;
{$endif}

{$ifdef EFFECTS}
procedure PlayEffect(Effect: TEffect); begin end;
{$endif}
{$ifndef FAMISTUDIO}
procedure PlayTones(Channel: TChannel; Priority: byte; const Tones: array of TTone); begin end;
{$endif}
procedure StopEffects; begin end;

{ Songs and sound effects. The NMI plays them, so a slow frame does not slow them. }
unit Sound;

interface

{ TSong and TEffect, from the manifest. }
{$include soundnames.inc}

const
  NoteC = 0; NoteCSharp = 1; NoteD = 2; NoteDSharp = 3; NoteE = 4; NoteF = 5;
  NoteFSharp = 6; NoteG = 7; NoteGSharp = 8; NoteA = 9; NoteASharp = 10; NoteB = 11;
  { NoteA + 3 * Octave is 440 Hz on a pulse channel, as a tracker's A-3 is. }
  Octave = 12;

type
  TChannel = (Pulse1, Pulse2, Triangle, Noise);

  { One step of an effect. }
  TTone = record
    Frames: 1..255;
    { Noise has the notes 0 to 15. }
    Note: 0..95;
    { Notes up, each frame. }
    Slide: fixed;
    Volume: 0..15;
    { Volume down, each frame. }
    Fade: fixed;
    Duty: 0..3;
  end;

{$ifdef SONGS}
{ Starts a song from its beginning, in place of any other. }
procedure PlaySong(Song: TSong);
procedure StopSong;
{ Effects go on while the song is paused. }
procedure PauseSong;
procedure ResumeSong;
{ Whether a song has been started, and has not ended or been stopped. }
function SongPlaying: boolean;
{$endif}

{ An effect borrows each channel that it needs, unless an effect of a higher priority has that one. }
{$ifdef EFFECTS}
procedure PlayEffect(Effect: TEffect);
{$endif}
{$ifndef FAMISTUDIO}
{ The tones are read as they are played, so they must be constants or global variables. }
procedure PlayTones(Channel: TChannel; Priority: byte; const Tones: array of TTone);
{$endif}
procedure StopEffects;

implementation

{$if defined(SILENT)}
  {$include silence.inc}
{$elseif defined(FAMISTUDIO)}
  {$include nes/engine.inc}
{$else}
  {$include nes/sound.inc}
{$endif}

end.

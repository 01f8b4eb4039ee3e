{ The sound effects. They leave the tune its first pulse and its bass. }
unit Noises;

interface

procedure SoundShot;
procedure SoundHit;
procedure SoundPop;
procedure SoundSpit;
procedure SoundPearl;
procedure SoundWreck;
procedure SoundPause;

implementation

uses Sound;

const
  Shot: array[0..0] of TTone = ((Frames: 6; Note: 66; Slide: -3; Volume: 5; Fade: 0.6; Duty: 2));
  Hit: array[0..0] of TTone = ((Frames: 4; Note: 11; Volume: 8; Fade: 2; Duty: 1));
  Pop: array[0..0] of TTone = ((Frames: 14; Note: 10; Slide: -0.5; Volume: 12; Fade: 0.8));
  Spit: array[0..0] of TTone = ((Frames: 8; Note: 30; Slide: 2; Volume: 9; Fade: 0.8; Duty: 1));
  Wreck: array[0..1] of TTone = (
    (Frames: 6; Note: 8; Slide: -1; Volume: 15),
    (Frames: 50; Note: 6; Slide: -0.1; Volume: 15; Fade: 0.3));
  Pearl: array[0..2] of TTone = (
    (Frames: 4; Note: NoteE + 4 * Octave; Volume: 10; Duty: 2),
    (Frames: 4; Note: NoteB + 4 * Octave; Volume: 10; Duty: 2),
    (Frames: 16; Note: NoteE + 5 * Octave; Volume: 10; Fade: 0.6; Duty: 2));
  Ping: array[0..0] of TTone = ((Frames: 40; Note: NoteD + 5 * Octave; Volume: 9; Fade: 0.22; Duty: 2));

procedure SoundShot; begin PlayTones(Pulse2, 0, Shot); end;
procedure SoundHit; begin PlayTones(Noise, 0, Hit); end;
procedure SoundPop; begin PlayTones(Noise, 1, Pop); end;
procedure SoundSpit; begin PlayTones(Pulse2, 1, Spit); end;
procedure SoundPearl; begin PlayTones(Pulse2, 2, Pearl); end;
procedure SoundWreck; begin PlayTones(Noise, 2, Wreck); end;
procedure SoundPause; begin PlayTones(Pulse2, 2, Ping); end;

end.

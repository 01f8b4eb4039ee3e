{ The sound effects. }
unit Sounds;

interface

type
  TNoise = (JumpNoise, SpringNoise, AppleNoise, LampNoise, StompNoise, HurtNoise);

procedure PlayNoise(Which: TNoise);

implementation

uses Sound;

const
  Hop: array[0..0] of TTone = ((Frames: 10; Note: NoteE + 3 * Octave; Slide: 1.25; Volume: 9; Fade: 0.75; Duty: 2));
  Boing: array[0..1] of TTone = (
    (Frames: 4; Note: NoteC + 3 * Octave; Slide: -2; Volume: 11; Duty: 1),
    (Frames: 20; Note: NoteE + 2 * Octave; Slide: 1.5; Volume: 11; Fade: 0.5; Duty: 1));
  Munch: array[0..2] of TTone = (
    (Frames: 3; Note: NoteG + 4 * Octave; Volume: 8; Duty: 1),
    (Frames: 3; Note: NoteD + 5 * Octave; Volume: 8; Duty: 1),
    (Frames: 8; Note: NoteG + 5 * Octave; Volume: 8; Fade: 1; Duty: 1));
  Chime: array[0..2] of TTone = (
    (Frames: 6; Note: NoteC + 4 * Octave; Volume: 10; Fade: 0.5; Duty: 2),
    (Frames: 6; Note: NoteG + 4 * Octave; Volume: 10; Fade: 0.5; Duty: 2),
    (Frames: 20; Note: NoteE + 5 * Octave; Volume: 10; Fade: 0.5; Duty: 2));
  Squash: array[0..0] of TTone = ((Frames: 8; Note: 4; Slide: 1; Volume: 12; Fade: 1.25));
  Yelp: array[0..0] of TTone = ((Frames: 18; Note: NoteA + 4 * Octave; Slide: -1.5; Volume: 13; Fade: 0.5));

procedure PlayNoise(Which: TNoise);
begin
  case Which of
    JumpNoise: PlayTones(Pulse2, 0, Hop);
    SpringNoise: PlayTones(Pulse2, 1, Boing);
    AppleNoise: PlayTones(Pulse2, 1, Munch);
    LampNoise: PlayTones(Pulse2, 2, Chime);
    StompNoise: PlayTones(Noise, 0, Squash);
    HurtNoise: PlayTones(Pulse2, 2, Yelp);
  end;
end;

end.

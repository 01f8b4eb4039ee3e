program Objects;

uses Console, Art, Sprites;

const
  Rig: array[0..7] of TRigPart = (
    (Animation: BlockMain), (Animation: DotMain; X: 8), (Animation: DotMain; Parent: 1; X: 8),
    (Animation: DotMain; Parent: 2; X: 8), (Animation: DotMain; X: -8), (Animation: DotMain; Parent: 4; X: -8),
    (Animation: DotMain; Parent: 5; X: -8), (Animation: DotMain; Y: -8));

{$include crowds.inc}

begin
  Run;
end.

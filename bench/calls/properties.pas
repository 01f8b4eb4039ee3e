program Properties;

uses Console, Art, Sprites;

const
  Moods: array[0..1] of TAnimation = (DotMain, BlockMain);

{$include crowds.inc}

begin
  Run;
end.

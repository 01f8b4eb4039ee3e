{ Offers the unit Sprites to ca65, through the generated include file. }
unit SpritesForAsm;

interface

implementation

uses Art, Sprites;

{$include sprites/calls.inc}

end.

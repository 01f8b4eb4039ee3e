{ Offers the unit Sprites to cc65 C, through the generated header. }
unit SpritesForC;

interface

implementation

uses Art, Sprites;

{$define FOR_C}
{$include sprites/calls.inc}

end.

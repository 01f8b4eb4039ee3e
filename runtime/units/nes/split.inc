{ The NES's side of the unit Split. }

const
  { Reserved on every board, so that a change of mapper moves no sprite. }
  Marker: sprite = 0;

{$ifdef MMC3}
procedure SendTopBar(Lines: byte); external name 'nes_set_top_band';
{$else}
procedure SendTopBar(Lines: byte); external name 'nes_set_top_bar';
{$endif}
procedure SendBottomBar(Lines: byte); external name 'nes_set_bottom_bar';
procedure SendBand(X: word; Line: byte); external name 'nes_set_band';

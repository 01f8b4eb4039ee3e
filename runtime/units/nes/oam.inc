{ The sprite page: four bytes a slot. }

const
  OamY = 0;
  OamTile = 1;
  OamAttributes = 2;
  OamX = 3;
  Hidden = $FF;
  BehindBackground = $20;
  FlipHorizontal = $40;
  FlipVertical = $80;

var
  Oam: array[0..255] of byte; external name 'nes_oam';
  {$ifdef SPRITES}
  HideCache: array[0..63] of byte; external name 'nes_hide_cache';
  {$endif}

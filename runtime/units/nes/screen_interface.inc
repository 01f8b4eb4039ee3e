{ What only the NES has. }

type
  TPatternTable = 0..1;

procedure UsePatternTables(Background, Sprites: TPatternTable); external name 'nes_use_pattern_tables';
{ Sprites of 8 by 16 pixels, or of 8 by 8, which DrawSprites goes back to. }
procedure UseTallSprites(Tall: boolean);
{ The PPU's flag: sprite 0 has met the background in this picture. It stays set through the vblank. }
function SpriteZeroHit: boolean;

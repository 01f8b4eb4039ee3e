{ The routines of the generated unit Art. }

procedure UseBackgroundPalette(const Colors: TPalette);
var
  Entry: byte;
begin
  for Entry := 0 to 15 do
    if (Entry = 0) or ((Entry and 3) <> 0) then
      nes.set_background_palette_color(Entry shr 2, Entry and 3, Colors[Entry]);
end;

procedure UseSpritePalette(const Colors: TPalette);
var
  Entry: byte;
begin
  for Entry := 1 to 15 do
    if (Entry and 3) <> 0 then nes.set_sprite_palette_color(Entry shr 2, Entry and 3, Colors[Entry]);
end;

{$ifdef SCREENS}
procedure StartScreen; external name 'nes_start_screen';
function Unpack(Value: byte): boolean; external name 'nes_unpack_byte';
procedure Resume; external name 'nes_resume_picture';

procedure ShowScreen(Which: TScreen);
var
  Done: word;
begin
  StartScreen;
  Done := 0;
  while not Unpack(Starts[Which]^[Done]) do inc(Done);
  {$ifdef NESPC_TILE_SPRITES} UseScenery(PlainScreens[Which]); {$endif}
  UseBackgroundPalette(PaletteOfScreen[Which]);
  Resume;
end;
{$endif}

{$ifdef STREAMS} {$include nes/streams.inc} {$endif}

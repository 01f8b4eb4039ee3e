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

procedure UnpackScreen(Which: TScreen); inline;
var
  Page, At: byte;
begin
  for Page := 0 to 255 do
    for At := 0 to 255 do
      if Unpack(Starts[Which]^[256 * Page + At]) then exit;
end;

procedure ShowScreen(Which: TScreen);
begin
  StartScreen;
  UnpackScreen(Which);
  {$ifdef NESPC_TILE_SPRITES} UseScenery(PlainScreens[Which]); {$endif}
  UseBackgroundPalette(PaletteOfScreen[Which]);
  Resume;
end;
{$endif}

{$ifdef STREAMS} {$include nes/streams.inc} {$endif}

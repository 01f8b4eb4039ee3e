{ The routines of the generated unit Art. }

var
  Palettes: array[0..1] of TPalette; external name 'snes_palette';
  PalettesChanged: boolean; external name 'snes_palette_changed'; zeropage;

{ The flag is down while the colours change, so that the NMI never takes half of them. }
procedure UseBackgroundPalette(const Colors: TPalette);
begin
  PalettesChanged := false;
  Palettes[0] := Colors;
  PalettesChanged := true;
end;

procedure UseSpritePalette(const Colors: TPalette);
begin
  PalettesChanged := false;
  Palettes[1] := Colors;
  PalettesChanged := true;
end;

{$ifdef SCREENS}
procedure OpenPiece(Piece: word); external name 'snes_open_piece';
procedure ReadPiece(var First: word; Count: byte); external name 'snes_read_piece';

procedure ShowScreen(Which: TScreen);
var
  Row: byte;
begin
  StopPicture;
  ForgetPalettes;
  OpenPiece(ord(Which) + 1);
  for Row := 0 to TileRows - 1 do
  begin
    ReadPiece(Run[ReserveRun(LongestRun)], LongestRun);
    SendEntriesAcross(0, Row);
  end;
  PalettesChanged := false;
  ReadPiece(Palettes[0][0], length(Palettes[0]));
  PalettesChanged := true;
  MapShown := false;
  NoteOverdrawn(0, TileRows);
  StartPicture;
end;
{$endif}

{$ifdef STREAMS}
{$include snes/slots.inc}

const
  FirstSlot = 64;

procedure StreamFrame(Which: TStream; Frame: word);
begin
  if Frame >= FrameCounts[Which] then exit;
  { The first frame is there from the start. }
  if WantedPieces[FirstSlot + ord(Which)] = 0 then WantedPieces[FirstSlot + ord(Which)] := FirstPieces[Which];
  if WantedPieces[FirstSlot + ord(Which)] = FirstPieces[Which] + Frame then exit;
  Upload.Address := StreamAddresses[Which];
  Upload.Size := StreamSizes[Which];
  Upload.Below := 0;
  Stream(FirstSlot + ord(Which), FirstPieces[Which] + Frame);
end;

function StillStreaming(Which: TStream): boolean;
begin
  Result := IsWaiting(FirstSlot + ord(Which));
end;
{$endif}

initialization
  UseSpritePalette(SpritePalette);

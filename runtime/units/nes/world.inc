{ The NES's side of the unit World: a row or a column of blocks, as tiles and palettes. }

var
  Strip: array[0..3, 0..WindowColumns - 1] of byte; external name 'nes_strip';
  { Each block's palette, in all four places of an attribute byte. }
  StripPalettes: array[0..WindowColumns - 1] of byte; external name 'nes_strip_palettes';
  StripWaiting: boolean; external name 'nes_strip_waiting'; zeropage;

function RowFits: boolean; external name 'nes_row_fits';
procedure SendRow(Left, Row: byte); external name 'nes_send_row';
procedure SendColumn(Column, Top, Rows: byte); external name 'nes_send_column';
procedure FlushUploads; external name 'nes_flush_uploads';

procedure StartStrip; inline;
begin
  if StripWaiting then FlushUploads;
end;

procedure PutInRow(Place: byte; Block: TBlock); inline;
begin
  Strip[0, Place] := TopLeftTiles[Block];
  Strip[1, Place] := TopRightTiles[Block];
  Strip[2, Place] := BottomLeftTiles[Block];
  Strip[3, Place] := BottomRightTiles[Block];
  StripPalettes[Place] := BlockAttributes[Block];
end;

procedure PutInColumn(Place: byte; Block: TBlock); inline;
begin
  Strip[0, Place] := TopLeftTiles[Block];
  Strip[1, Place] := BottomLeftTiles[Block];
  Strip[2, Place] := TopRightTiles[Block];
  Strip[3, Place] := BottomRightTiles[Block];
  StripPalettes[Place] := BlockAttributes[Block];
end;

{ The NES's side of the unit World: a row or a column of blocks on its way to the screen. }

var
  Strip: array[0..WindowColumns - 1] of TBlock; external name 'nes_strip';
  StripWaiting: boolean; external name 'nes_strip_waiting'; zeropage;

function RowFits: boolean; external name 'nes_row_fits';
procedure SendRow(Left, Row: byte); external name 'nes_send_row';
procedure SendColumn(Column, Top, Rows: byte); external name 'nes_send_column';
procedure FlushUploads; external name 'nes_flush_uploads';

procedure StartStrip; inline;
begin
  if StripWaiting then FlushUploads;
end;

{ The two backgrounds: the near one, and the far one behind it. }

const
  NearMap = $4000;
  FarMap = $4800;
  FarLayer = $02;

var
  Dimming: byte; external name 'snes_dimming'; zeropage;
  Layers: byte; external name 'snes_layers';
  NextScroll: array[0..3] of word; external name 'snes_next_scroll';
  ScrollChanging: boolean; external name 'snes_scroll_changing'; zeropage;
  Runs: array[0..255] of word; external name 'snes_runs';

function ReserveRun(Count: byte): byte; external name 'snes_reserve_run';
procedure SendRun(Address: word); external name 'snes_send_run';

procedure set_brightness(Level: byte);
begin
  Dimming := 15 - min(Level, 15);
end;

procedure Scroll(At: byte; X: word; Y: byte); inline;
var
  WasChanging: boolean;
begin
  { The vblank callback may be scrolling in the middle of the main program's call. }
  WasChanging := ScrollChanging;
  ScrollChanging := true;
  NextScroll[At] := X;
  NextScroll[At + 1] := Y;
  ScrollChanging := WasChanging;
end;

procedure set_scroll(X: word; Y: byte);
begin
  Scroll(0, X, Y);
end;

procedure set_far_scroll(X: word; Y: byte);
begin
  Scroll(2, X, Y);
end;

procedure SetEntry(Map: word; X, Y: byte; Entry: word);
begin
  if (X >= 64) or (Y >= 32) then exit;
  Runs[ReserveRun(1)] := Entry;
  SendRun(Map or ((X and 32) * 32) or (Y * 32) or (X and 31));
end;

procedure set_tile(X, Y: byte; Entry: word);
begin
  SetEntry(NearMap, X, Y, Entry);
end;

procedure set_far_tile(X, Y: byte; Entry: word);
begin
  SetEntry(FarMap, X, Y, Entry);
end;

procedure show_far_background(Shown: boolean);
begin
  Layers := ord(Shown) * FarLayer;
end;

var
  Budget: word; external name 'snes_upload_budget';
  UploadsBusy: boolean; external name 'snes_upload_busy'; zeropage;

{ Each upload must fit, and a map's strips need some room. }
procedure set_upload_budget(Bytes: word);
begin
  UploadsBusy := true;
  Budget := min(max(Bytes, max(LargestFrame, 512)), 8192);
  UploadsBusy := false;
end;

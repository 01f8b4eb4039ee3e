{ Saved games. Battery RAM holds two copies, and a save replaces the older, so a power cut spoils at most that one.
  docs/cartridges.md gives the format. The compiler writes LoadVariables and SaveVariables. }

const
  CopyBytes = 2048;
  { The fields of a copy. }
  MarkAt = 0;
  SumAt = 1;
  FormatAt = 3;
  TurnAt = 4;
  SizeAt = 5;
  EntriesAt = 7;
  { An entry starts with its key, and then the size of its value. }
  KeyBytes = 4;
  EntryHead = 6;
  WholeMark = $A5;
  SaveFormat = 1;

var
  Battery: array[0..2 * CopyBytes - 1] of byte absolute
    {$if defined(LOROM)} $700000 {$elseif defined(HIROM)} $306000 {$else} $7000 {$endif};
  IsSaved: boolean = false;
  { Where the newest whole copy starts, and where a save writes next. }
  Newest: word = 0;
  Cursor: word = 0;

function BatteryWord(At: word): word; noinline;
begin
  Result := Battery[At] + 256 * Battery[At + 1];
end;

procedure PutWord(Value: word); noinline;
begin
  Battery[Cursor] := lo(Value);
  Battery[Cursor + 1] := hi(Value);
  inc(Cursor, 2);
end;

{ CRC-16/CCITT-FALSE, a byte at a time. }
function Checksum(Start: word): word; noinline;
var
  Last: word;
  Page, First, At, Top, Bottom, Mixed: byte;
begin
  Top := $FF;
  Bottom := $FF;
  First := FormatAt;
  Last := max(BatteryWord(Start + SizeAt), 1) - 1;
  for Page := 0 to hi(Last) do
  begin
    for At := First to min(Last - 256 * Page, 255) do
    begin
      Mixed := Top xor Battery[Start + 256 * Page + At];
      Mixed := Mixed xor (Mixed shr 4);
      Top := Bottom xor byte(Mixed shl 4) xor (Mixed shr 3);
      Bottom := Mixed xor byte(Mixed shl 5);
    end;
    First := 0;
  end;
  Result := 256 * Top + Bottom;
end;

function IsWhole(Start: word): boolean; noinline;
begin
  Result := (Battery[Start + MarkAt] = WholeMark) and (Battery[Start + FormatAt] = SaveFormat)
    and (BatteryWord(Start + SizeAt) <= CopyBytes) and (Checksum(Start) = BatteryWord(Start + SumAt));
end;

{ Copies as much as the variable and its entry both have. }
procedure LoadVariable(KeyLow, KeyHigh: word; var Value: array of byte); noinline;
var
  At, Size: word;
begin
  At := Newest + EntriesAt;
  while At < Newest + BatteryWord(Newest + SizeAt) do
  begin
    Size := BatteryWord(At + KeyBytes) mod CopyBytes;
    if (BatteryWord(At) = KeyLow) and (BatteryWord(At + 2) = KeyHigh) then
      move(Battery[At + EntryHead], Value, min(Size, length(Value)));
    inc(At, EntryHead + Size);
  end;
end;

procedure SaveVariable(KeyLow, KeyHigh: word; var Value: array of byte); noinline;
begin
  PutWord(KeyLow);
  PutWord(KeyHigh);
  PutWord(length(Value));
  move(Value, Battery[Cursor], length(Value));
  inc(Cursor, length(Value));
end;

procedure LoadGame;
begin
  IsSaved := IsWhole(0);
  if IsWhole(CopyBytes) and (not IsSaved or (Battery[CopyBytes + TurnAt] = byte(Battery[TurnAt] + 1))) then
  begin
    IsSaved := true;
    Newest := CopyBytes;
  end;
  if IsSaved then LoadVariables;
end;

procedure save; noinline;
var
  Start, Size: word;
begin
  Start := Newest xor CopyBytes;
  Battery[Start + MarkAt] := 0;
  Battery[Start + FormatAt] := SaveFormat;
  Battery[Start + TurnAt] := byte(Battery[Newest + TurnAt] + 1);
  Cursor := Start + EntriesAt;
  SaveVariables;
  Size := Cursor - Start;
  Cursor := Start + SizeAt;
  PutWord(Size);
  Cursor := Start + SumAt;
  PutWord(Checksum(Start));
  { This one write makes the new copy count. }
  Battery[Start + MarkAt] := WholeMark;
  Newest := Start;
  IsSaved := true;
end;

function has_save: boolean;
begin
  Result := IsSaved;
end;

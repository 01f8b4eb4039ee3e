{ Streams on the NES. Each frame hands the scheduler as many tiles as a vblank moves, and the streams take turns. }

const
  RunBytes = 32;
  RunsPerFrame = 2;

var
  { The frame that was last asked for, and the one that has been sent or is being sent. }
  WantedFrames, SentFrames: array[TStream] of word;
  Streaming: TStream = low(TStream);
  BytesLeft: word = 0;
  HasGivenWay: boolean = false;

procedure SendTiles(Address: word); external name 'nes_send_upload';

procedure StreamFrame(Which: TStream; Frame: word);
begin
  nes.use_streams;
  if Frame < FrameCounts[Which] then WantedFrames[Which] := Frame;
end;

function StillStreaming(Which: TStream): boolean;
begin
  Result := (WantedFrames[Which] <> SentFrames[Which]) or (Which = Streaming) and ((BytesLeft > 0) or RunsAreWaiting);
end;

{ A frame that one vblank can take is not begun with too few runs left for it. }
function BeganFrame(Runs: byte): boolean;
var
  Next, Tried: TStream;
begin
  Next := Streaming;
  for Tried := low(TStream) to high(TStream) do
  begin
    if Next = high(TStream) then Next := low(TStream) else inc(Next);
    if WantedFrames[Next] <> SentFrames[Next] then
    begin
      if (Runs < RunsPerFrame) and (StreamSizes[Next] > Runs * RunBytes) then exit(false);
      Streaming := Next;
      SentFrames[Next] := WantedFrames[Next];
      BytesLeft := StreamSizes[Next];
      exit(true);
    end;
  end;
  Result := false;
end;

{ The frame loop calls this. Tiles behind other uploads may be split between two vblanks, so they give way once. }
procedure SendStreams; public name 'nes_send_streams';
var
  Runs, Count, Place, I: byte;
  Done: word;
begin
  HasGivenWay := RunsAreWaiting and not HasGivenWay;
  if HasGivenWay then exit;
  Runs := RunsPerFrame;
  while (Runs > 0) and ((BytesLeft > 0) or BeganFrame(Runs)) do
  begin
    Count := min(BytesLeft, RunBytes);
    Done := StreamSizes[Streaming] - BytesLeft;
    Place := ReserveRun(Count);
    for I := 0 to Count - 1 do Run[Place + I] := FrameStarts[FirstFrames[Streaming] + SentFrames[Streaming]][Done + I];
    SendTiles(StreamAddresses[Streaming] + Done);
    dec(BytesLeft, Count);
    { While the picture is off, a run goes at once. }
    if RunsAreWaiting then dec(Runs);
  end;
end;

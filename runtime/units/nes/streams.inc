{ Streams on the NES, whose tiles go through the scheduler in runs of two. A vblank takes two such runs. }

const
  RunBytes = 32;

var
  StreamedFrames: array[TStream] of word;

procedure SendTiles(Address: word); external name 'nes_send_upload';
procedure AwaitUploads; external name 'nes_flush_uploads';

procedure StreamFrame(Which: TStream; Frame: word);
var
  Done: word;
  Count, Place, I: byte;
begin
  if (Frame >= FrameCounts[Which]) or (Frame = StreamedFrames[Which]) then exit;
  StreamedFrames[Which] := Frame;
  { A frame that one vblank can take must not be split between two. }
  if RunsAreWaiting then AwaitUploads;
  inc(Frame, FirstFrames[Which]);
  Done := 0;
  repeat
    Count := min(StreamSizes[Which] - Done, RunBytes);
    Place := ReserveRun(Count);
    for I := 0 to Count - 1 do Run[Place + I] := FrameStarts[Frame][Done + I];
    SendTiles(StreamAddresses[Which] + Done);
    inc(Done, Count);
  until Done = StreamSizes[Which];
end;

function StillStreaming(Which: TStream): boolean;
begin
  Result := RunsAreWaiting;
end;

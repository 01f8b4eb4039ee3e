{ Passing the time: nes.wait_frame, and the loop that follows the main block. }

{$ifdef SNES}
var
  FrameCount: byte; external name 'snes_frame'; zeropage;
  Hold: boolean; external name 'snes_hold'; zeropage;

procedure WaitForNmi; external name 'snes_wait_frame';
procedure KeepPace; external name 'snes_keep_pace';
{$else}
var
  FrameCount: byte; external name 'nes_frame'; zeropage;
  Hold: boolean; external name 'nes_hold'; zeropage;

procedure WaitForNmi; external name 'nes_wait_frame';
{$endif}

var
  { The NMI that began the present turn. }
  Seen: byte;

{$ifdef PADS}
procedure PollPads; external name {$ifdef SNES} 'snes_poll_pads' {$else} 'nes_poll_pads' {$endif};
{$else}
procedure PollPads; inline;
begin
end;
{$endif}

{$if defined(SNES) and defined(NESPC_GATE)}
var
  Running: boolean; external name 'snes_running'; zeropage;

procedure PassGate; external name 'snes_pass_gate';

procedure StartUpdate;
begin
  if Running then PassGate;
end;
{$define TURNS}
{$else}
procedure StartUpdate; inline;
begin
end;
{$endif}

{$ifdef STREAMS}
procedure SendStreams; external name 'nes_send_streams';
{$endif}

{$ifndef METASPRITES}
procedure step_animations;
begin
end;
{$endif}

{$ifdef VBLANK}
procedure Vblank; interrupt; public name {$ifdef SNES} 'snes_vblank_hook' {$else} 'nes_vblank_hook' {$endif};
begin
  nes.call_vblank;
end;
{$endif}

procedure wait_frame; waits;
begin
  {$ifdef STREAMS} SendStreams; {$endif}
  WaitForNmi;
  StartUpdate;
  {$ifdef WAITS_IN_ROUTINE}
  Seen := FrameCount;
  {$endif}
  PollPads;
end;

{$ifdef TURNS}
procedure main_loop;
var
  Behind: boolean;
begin
  Behind := false;
  Seen := FrameCount;
  while true do
  begin
    repeat until FrameCount <> Seen;
    {$ifdef SNES} KeepPace; {$endif}
    StartUpdate;
    Seen := FrameCount;
    Hold := true;
    PollPads;
    step_animations;
    nes.call_update;
    {$ifdef STREAMS} SendStreams; {$endif}
    Hold := false;
    { After one slow turn the next starts at once, to catch up. Further slow turns wait, or none would be shown. }
    if FrameCount = Seen then
      Behind := false
    else if Behind then
      Seen := FrameCount
    else
      Behind := true;
  end;
end;
{$else}
procedure main_loop;
begin
  while true do
  begin
  end;
end;
{$endif}

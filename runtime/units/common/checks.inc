{ What --checks calls. }

type
  TFailure = record
    Kind, FileNumber: byte;
    Line: word;
  end;

const
  { Room for the calls that a recursive routine makes before it checks again, and for an interrupt. }
  StackMargin = 48;
  { Follows the compiler's own kinds. }
  StackCheck = 5;

{$ifdef SNES}
var
  Failure: TFailure; external name 'snes_failure';

procedure Fail; external name 'snes_fail';
{$else}
var
  Failure: TFailure; external name 'nes_failure';

procedure Fail; external name 'nes_fail';
{$endif}

procedure check_failed(Kind, FileNumber: byte; Line: word); noinline;
begin
  Failure.Kind := Kind;
  Failure.FileNumber := FileNumber;
  Failure.Line := Line;
  Fail;
end;

{ The bytes that would be left after one more level of recursion. }
function StackFree: byte; noinline;
begin
  asm
    tsx
    txa
  .ifdef ::nespc_recursive_frame
    sec
    sbc #::nespc_recursive_frame
    bcs :+
    lda #0
  :
  .endif
    sta Result
  end;
end;

procedure check_stack(FileNumber: byte; Line: word); noinline;
begin
  if StackFree < StackMargin then check_failed(StackCheck, FileNumber, Line);
end;

program Cartridge;

uses Console, Screen;

{$include clock.inc}

{$ifndef SNES}
{ nes.on_scanline may only stand in the main block. }
procedure SetScanline(Line: byte); external name 'nes_set_scanline';
{$endif}

procedure Keep; noinline;
begin
end;

procedure Idle;
begin
end;

begin
  {$ifndef SNES} nes.on_scanline(200, Idle); {$endif}
  Run;
end.

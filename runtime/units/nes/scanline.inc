{ The routine that nes.on_scanline names. }

procedure Scanline; interrupt; public name 'nes_scanline_hook';
begin
  nes.call_scanline;
end;

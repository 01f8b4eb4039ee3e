{ Slots, in which pieces of art take turns. }

type
  TUpload = record
    Source: word;
    Bank, Step: byte;
    Address, Size, Below: word;
  end;

var
  Upload: TUpload; external name 'snes_upload'; zeropage;
  WantedPieces: array[0..95] of word; external name 'snes_slot_wanted';

procedure Stream(Slot: byte; Piece: word); external name 'snes_stream';
function IsWaiting(Slot: byte): boolean; external name 'snes_slot_is_waiting';

{ The rows of the generated tables Parts, Frames, Animations, Instances and Slots. }

type
  TPartIndex = 0..PartCount;

  TPart = record
    X, Y: shortint;
    Tile, Attributes: byte;
  end;

  TFrameRow = record
    Asset: byte;
    FirstPart: TPartIndex;
    Count: byte;
    Duration: byte;
    { The frame that follows in the animation. One that ends a one-shot has none. }
    Next: TFrame;
    Ends: boolean;
    { Frames whose parts lie alike share this number, and the three above it stand for their flips. }
    Shape: byte;
    BoxX, BoxY: shortint;
    BoxWidth, BoxHeight: byte;
  end;

  TInstanceRow = record
    Asset: byte;
    FirstFrame: TFrame;
    { Its slots' offsets in Oam are Slots[FirstSlot] onwards. Base is the first of them. }
    FirstSlot, SlotCount, Base: byte;
    Adjacent: boolean;
  end;

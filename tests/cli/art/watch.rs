//! Following a moving picture on each emulator. The program tells of it in `Told`, just after each `NextFrame`.

use super::CLEAR;
use crate::support::{Console, Snes, nestopia_frames};

pub const TOLD: &str = "{$ifdef SNES} const Top = $1F00; Slowness = 2; {$else} const Top = $0700; Slowness = 1; {$endif} \
    var Told: array[0..7] of word absolute Top + $F0;";
/// Burns about one and a half frames now and then, and several in a row less often.
pub const LAG: &str = "
var Ticks: word = 0; Burnt: byte absolute Top + $EF;
procedure Lag;
var I: word;
begin
  inc(Ticks);
  if (Ticks mod 7 = 0) or (Ticks mod 64 < 3) then for I := 0 to 2500 * Slowness + Ticks mod 512 do inc(Burnt);
end;";
/// An RGB colour's remainder by this finds its NES colour.
const SLOTS: usize = 65_521;

#[derive(Clone, Copy, Debug)]
pub enum Emulator {
    Tetanes,
    TetanesPal,
    Nestopia,
    Bsnes,
}

pub const EMULATORS: [Emulator; 3] = [Emulator::Tetanes, Emulator::TetanesPal, Emulator::Nestopia];

pub struct Frame<'a> {
    /// The first word is 0 until the picture is ready.
    pub told: [usize; 8],
    pixels: Vec<u32>,
    what: String,
    /// The NES colour of each of the emulator's, as learnt so far.
    colors: &'a mut [u8],
}

impl Frame<'_> {
    /// `expected` gives a line's NES colours, and `CLEAR` where any will do. The overscan may be left out.
    #[track_caller]
    pub fn assert_lines(&mut self, mut expected: impl FnMut(usize) -> Vec<u8>) {
        for (y, line) in ((240 - self.pixels.len() / 256) / 2..).zip(self.pixels.chunks(256)) {
            let wanted = &*expected(y);
            // Iterators would be ten times slower in a debug build.
            let (mut x, end) = (0, wanted.len());
            while x < end {
                let (slot, color) = (line[x] as usize % SLOTS, wanted[x]);
                if self.colors[slot] != color && color != CLEAR {
                    let is_new = self.colors[slot] == CLEAR && !self.colors.contains(&color);
                    let Self { what, told, .. } = self;
                    assert!(is_new, "{what}, told {told:?}: ({x}, {y}) is {:#x}, not ${color:02X}", line[x]);
                    self.colors[slot] = color;
                }
                x += 1;
            }
        }
    }
}

/// Reports so many frames from the first that is ready. On tetanes, no write may be late.
pub fn watch(rom: &[u8], emulator: Emulator, frames: u32, mut each: impl FnMut(Frame)) {
    const START_UP: u32 = 80;
    let is_raw = matches!(emulator, Emulator::Tetanes | Emulator::TetanesPal);
    let mut colors: Vec<_> = (0..SLOTS).map(|slot| if is_raw && slot < 64 { slot as u8 } else { CLEAR }).collect();
    let mut seen = 0;
    let mut report = |pixels: Vec<u32>, peek: &dyn Fn(usize) -> u8| {
        let told = std::array::from_fn(|at| u16::from_le_bytes([0x7F0, 0x7F1].map(|it| peek(it + 2 * at))).into());
        if told[0] == 1 && seen < frames {
            seen += 1;
            each(Frame { told, pixels, what: format!("{emulator:?}, frame {seen}"), colors: &mut colors });
        }
    };
    if is_raw {
        let mut console =
            if matches!(emulator, Emulator::Tetanes) { Console::started(rom) } else { Console::started_on_pal(rom) };
        for number in 0..frames + START_UP {
            assert_eq!(console.frame().late_writes, 0, "{emulator:?}, frame {number}");
            report(console.colours().iter().map(|color| *color as u32).collect(), &|at| console.peek(at as u16));
        }
    } else if matches!(emulator, Emulator::Bsnes) {
        let mut snes = Snes::new(rom);
        for _ in 0..frames + START_UP {
            snes.run(1);
            report(snes.0.screen().pixels, &|at| snes.ram()[0x1800 + at]);
        }
    } else {
        nestopia_frames(rom, frames + START_UP, |pixels, ram| report(pixels, &|at| ram[at]));
    }
    assert_eq!(seen, frames, "{emulator:?}: the picture was not ready in time");
}

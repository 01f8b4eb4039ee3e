//! nespc's own console, with what tests ask of it. Frame 1 starts at the first NMI.

use nespc::play::{self, Interrupt, Load, Meter, Script};
use std::ops::{Deref, DerefMut};

const CYCLE_LIMIT: u64 = 300_000_000;
const FIRST_HIDDEN_Y: u8 = 0xEF;

pub struct Console(play::Console);

impl Deref for Console {
    type Target = play::Console;

    fn deref(&self) -> &play::Console {
        &self.0
    }
}

impl DerefMut for Console {
    fn deref_mut(&mut self) -> &mut play::Console {
        &mut self.0
    }
}

impl Console {
    /// Powers on with junk in RAM.
    pub fn new(rom: &[u8]) -> Self {
        Self(play::Console::new(rom).unwrap())
    }

    /// Powers on and runs to the first NMI.
    pub fn started(rom: &[u8]) -> Self {
        let mut console = Self::new(rom);
        console.frame();
        console
    }

    /// The same on a European console, which the NES 2.0 header asks for.
    pub fn started_on_pal(rom: &[u8]) -> Self {
        let mut rom = rom.to_vec();
        (rom[7], rom[12]) = (rom[7] | 8, 1);
        let console = Self::started(&rom);
        let mut copy = console.0.clone();
        let steps = std::iter::repeat_with(|| copy.step()).take_while(|step| !step.ends_picture);
        assert!(steps.map(|step| step.cycles).sum::<u32>() > 33_000, "the console is not PAL");
        console
    }

    /// The palette index of each pixel of the frame just drawn.
    pub fn picture(&self) -> Vec<u16> {
        self.colours().to_vec()
    }

    /// Returns the cycles that it took.
    pub fn run_until(&mut self, mut done: impl FnMut(&Self) -> bool) -> u64 {
        let mut cycles = 0;
        while !done(self) {
            cycles += u64::from(self.step().cycles);
            assert!(cycles < CYCLE_LIMIT, "the program never got there");
        }
        cycles
    }

    /// Runs to the next NMI.
    pub fn frame(&mut self) -> Load {
        let mut meter = Meter::new(self);
        while meter.step(self).interrupt != Some(Interrupt::Nmi) {
            assert!(u64::from(meter.load.elapsed) < CYCLE_LIMIT / 10, "no NMI came");
        }
        meter.load
    }

    /// Plays from the first NMI, and reports each frame's number and load.
    pub fn play(rom: &[u8], script: &Script, frames: u32, mut each: impl FnMut(u32, &Self, Load)) -> Self {
        let mut console = Self::started(rom);
        for number in 1..=frames {
            console.hold(script.at(number));
            let load = console.frame();
            each(number, &console, load);
        }
        console
    }

    /// What changes on the screen in each frame, as a case's `trace` file has it.
    pub fn trace(rom: &[u8], script: &Script, frames: u32) -> String {
        let (mut trace, mut shown) = (String::new(), <[String; 4]>::default());
        Self::play(rom, script, frames, |number, console, load| {
            for (old, new) in shown.iter_mut().zip(console.describe()).filter(|(old, new)| *old != new) {
                trace += &format!("{number} {new}\n");
                *old = new;
            }
            if load.late_writes > 0 {
                trace += &format!("{number} late-writes {}\n", load.late_writes);
            }
        });
        trace
    }

    fn describe(&self) -> [String; 4] {
        let visible = (0..64).map(|slot| (slot, self.sprite(slot))).filter(|(_, [y, ..])| *y < FIRST_HIDDEN_Y);
        let sprites =
            visible.map(|(slot, [y, tile, flags, x])| format!(" {slot}:{y:02X},{tile:02X},{flags:02X},{x:02X}"));
        let colours = (0x3F00..0x3F20).filter(|address| address % 4 != 0 || *address == 0x3F00);
        let palette = colours.map(|address| format!(" {:02X}", self.peek_video(address) & 0x3F));
        let nametables: Vec<u8> = (0x2000..0x3000).map(|address| self.peek_video(address)).collect();
        let mut pixels = vec![0; 2 * self.colours().len()];
        for (bytes, pixel) in pixels.as_chunks_mut().0.iter_mut().zip(self.colours()) {
            *bytes = pixel.to_le_bytes();
        }
        [
            format!("sprites{}", sprites.collect::<String>()),
            format!("palette{}", palette.collect::<String>()),
            format!("nametables {:08x}", crc32fast::hash(&nametables)),
            format!("picture {:08x}", crc32fast::hash(&pixels)),
        ]
    }
}

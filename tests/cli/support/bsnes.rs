//! An SNES on bsnes's libretro core. One runs at a time, so a test drops one before it starts the next.

use super::Project;
use nespc::play::libretro::{Core, Memory, installed};

/// Notes the frame count and the beam's place in the record that X picks.
pub const CLOCK: &str = ".include \"nespc.inc\"
    .export clock
    clock: tax
    again: ldy snes_frame
        lda SNES_SLHV
        lda SNES_STAT78
    .repeat 4, I
        lda $213C + I / 2
        sta f:$7F9000 + I,x
    .endrepeat
        cpy snes_frame
        bne again
        tya
        sta f:$7F9004,x
        rts";
const CLOCKS_PER_LINE: u64 = 1364;
const LINES: u64 = 262;
pub const CLOCKS_PER_NES_CYCLE: u64 = 12;

pub struct Snes(pub Core);

impl Snes {
    pub fn new(rom: &[u8]) -> Self {
        let path = installed("bsnes_mercury_balanced_libretro.so")
            .expect("libretro-bsnes-mercury-balanced is installed: scripts/test does that");
        Self(Core::new(&path, c"game.sfc", rom).unwrap())
    }

    /// Runs some pictures with no button held. Clearing the memory takes the first 5.
    pub fn run(&mut self, pictures: u32) -> &mut Self {
        (0..pictures).for_each(|_| self.0.run([0; 2]));
        self
    }

    /// Runs until the program has made a byte of work RAM 1.
    pub fn run_until_set(&mut self, address: usize) -> &mut Self {
        assert!(self.comes_to(address, 1, 3000), "the program did not finish");
        self
    }

    pub fn comes_to(&mut self, address: usize, value: u8, most_pictures: u32) -> bool {
        self.run(5);
        (0..most_pictures).any(|_| self.run(1).ram()[address] == value)
    }

    /// All 128 KiB, from $7E0000.
    pub fn ram(&self) -> &[u8] {
        self.0.memory(Memory::Work)
    }

    pub fn word(&self, address: usize) -> u16 {
        u16::from_le_bytes([self.ram()[address], self.ram()[address + 1]])
    }

    /// The master clocks between two records of `CLOCK`, which lie 8 bytes apart.
    pub fn clocks(&self, records: usize) -> u64 {
        const WRAP: u64 = 256 * LINES * CLOCKS_PER_LINE;
        let [start, end] = [records, records + 8].map(|at| {
            let [dot, line] = [at, at + 2].map(|at| u64::from(self.word(at) & 511));
            // The frame count goes up in line 225.
            (u64::from(self.ram()[at + 4]) * LINES + (line + LINES - 225) % LINES) * CLOCKS_PER_LINE + 4 * dot
        });
        (end + WRAP - start) % WRAP
    }

    /// All 64 KiB. A word address is half of an index.
    pub fn vram(&self) -> &[u8] {
        self.0.memory(Memory::Video)
    }

    /// 224 rows of 256 colours of 15 bits.
    pub fn picture(&self) -> Vec<u16> {
        let color = |pixel: &u32| (pixel >> 19 & 31 | (pixel >> 11 & 31) << 5 | (pixel >> 3 & 31) << 10) as u16;
        self.0.screen().pixels.iter().map(color).collect()
    }
}

impl Project {
    /// The SNES ROM that nespc builds with these arguments, by its built-in toolchain.
    pub fn build_snes(&self, arguments: &str) -> Vec<u8> {
        self.run(&format!("nespc {arguments} --target=snes --toolchain=builtin -o built.sfc"));
        self.read("built.sfc")
    }
}

/// A kernel or a random program, with its seed, and with its other `absolute` variables from `$7F8000`.
pub fn ported_to_snes(source: &str, seed: u16) -> String {
    let source = source.replace("Seed: word absolute $6002;", &format!("Seed: word = {seed}; volatile;"));
    source.replace("absolute $600", "absolute $7F800").replace("nes.run;", "")
}

/// Where `ported_to_snes` puts them in work RAM.
pub const SNES_PHASE: usize = 0x18000;
pub const SNES_CHECKSUM: usize = 0x18004;

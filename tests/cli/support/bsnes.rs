//! An SNES on bsnes's libretro core. One runs at a time, so a test drops one before it starts the next.

use super::Project;
use nespc::play::libretro::{Core, Memory, installed};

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

    /// All 128 KiB, from $7E0000.
    pub fn ram(&self) -> &[u8] {
        self.0.memory(Memory::Work)
    }

    pub fn word(&self, address: usize) -> u16 {
        u16::from_le_bytes([self.ram()[address], self.ram()[address + 1]])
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

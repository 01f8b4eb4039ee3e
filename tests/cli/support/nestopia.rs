//! A second opinion from Nestopia's libretro core.

use nespc::play::libretro::{Core, Memory, installed};

/// The rows of 256 RGB pixels that are shown after some frames from power-on, with no button held.
pub fn nestopia_picture(rom: &[u8], frames: u32) -> Vec<u32> {
    let mut last = Vec::new();
    nestopia_frames(rom, frames, |picture, _| last = picture);
    last
}

/// Reports the picture and the console's RAM at the end of each frame.
pub fn nestopia_frames(rom: &[u8], frames: u32, mut each: impl FnMut(Vec<u32>, &[u8])) {
    let path = installed("nestopia_libretro.so").expect("libretro-nestopia is installed: scripts/test does that");
    let mut core = Core::new(&path, c"game.nes", rom).unwrap();
    for _ in 0..frames {
        core.run([0; 2]);
        each(core.screen().pixels, core.memory(Memory::Work));
    }
}

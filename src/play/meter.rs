//! Tells a program's work from its waiting, and watches its uploads to the PPU.

use super::{Console, Registers, Step};
use crate::target::nes::timing::OAM_DMA;
use std::collections::VecDeque;

const LONGEST_WAIT_LOOP: usize = 16;
const OAM_DATA: u16 = 0x2004;
const PPU_DATA: u16 = 0x2007;

/// What has happened in a frame so far.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub elapsed: u32,
    /// Cycles outside wait loops, OAM DMA included.
    pub busy: u32,
    /// Cycles from the frame's start to the end of its last upload.
    pub last_upload: u32,
    /// The same for the uploads made with the picture on, which must fit in the vblank.
    pub vblank_use: u32,
    /// Uploads made while the PPU was drawing.
    pub late_writes: u32,
    /// Whether the latest instruction was in a wait loop: code that comes back to the same registers and writes nothing.
    pub waiting: bool,
}

pub struct Meter {
    pub load: Load,
    recent: VecDeque<Registers>,
    /// OAM DMA holds up the instruction after the one that starts it.
    dma_pending: bool,
}

impl Meter {
    pub fn new(console: &mut Console) -> Self {
        console.log_writes();
        Self { load: Load::default(), recent: VecDeque::new(), dma_pending: false }
    }

    /// Runs one instruction, and adds it to the load.
    pub fn step(&mut self, console: &mut Console) -> Step {
        let (load, registers) = (&mut self.load, console.registers());
        load.waiting = self.recent.contains(&registers);
        self.recent.truncate(LONGEST_WAIT_LOOP - 1);
        self.recent.push_front(registers);

        let step = console.step();
        load.elapsed += step.cycles;
        load.busy += if load.waiting { 0 } else { step.cycles };
        let mut uploads = std::mem::take(&mut self.dma_pending);
        for address in console.take_writes() {
            self.recent.clear();
            self.dma_pending |= address == OAM_DMA.0;
            uploads |= matches!(address, OAM_DATA | PPU_DATA);
        }
        if uploads {
            load.late_writes += u32::from(console.is_drawing());
            load.last_upload = load.elapsed;
            load.vblank_use = if console.is_picture_on() { load.elapsed } else { load.vblank_use };
        }
        step
    }
}

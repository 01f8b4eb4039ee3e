//! An NES on tetanes-core, stepped one instruction at a time. Frame 1 starts at the first NMI.

use super::Script;
use std::collections::VecDeque;
use tetanes_core::control_deck::{Config, ControlDeck};
use tetanes_core::debug::{Access, Breakpoint, FrameKind};
use tetanes_core::input::{JoypadBtnState, Player};
use tetanes_core::memory::RamState;
use tetanes_core::video::VideoFilter;

const CYCLE_LIMIT: u64 = 300_000_000;
const LONGEST_WAIT_LOOP: usize = 16;
const FIRST_HIDDEN_Y: u8 = 0xEF;

pub struct Console(ControlDeck);

/// What happened between two NMIs.
#[derive(Default)]
pub struct Load {
    /// Cycles outside wait loops, OAM DMA included.
    pub busy: u64,
    /// OAM or VRAM writes made while the PPU was drawing.
    pub late_writes: u32,
}

impl Console {
    /// Powers on with junk in RAM.
    pub fn new(rom: &[u8]) -> Self {
        let config = Config::default()
            .with_sram_dir(None)
            .with_filter(VideoFilter::Pixellate)
            .with_ram_state(RamState::AllZeros)
            .with_emulate_ppu_warmup(true)
            .with_concurrent_dpad(true);
        let mut deck = ControlDeck::with_config(config);
        deck.load_rom("rom", &mut &rom[..]).unwrap();
        deck.set_concurrent_dpad(true);
        deck.wram_mut().fill(0xA5);
        Self(deck)
    }

    /// Powers on and runs to the first NMI.
    pub fn started(rom: &[u8]) -> Self {
        let mut console = Self::new(rom);
        console.frame();
        console
    }

    pub fn peek(&self, address: u16) -> u8 {
        self.0.bus().peek(address)
    }

    pub fn poke(&mut self, address: u16, value: u8) {
        self.0.bus_mut().poke(address, value);
    }

    pub fn peek_video(&self, address: u16) -> u8 {
        self.0.bus().ppu_bus_peek(address)
    }

    /// The Y, tile, attributes and X that the PPU holds for a slot.
    pub fn sprite(&self, slot: usize) -> [u8; 4] {
        let entry = &self.0.bus().ppu.oamdata[4 * slot..4 * slot + 4];
        [entry[0], entry[1], entry[2] & 0xE3, entry[3]]
    }

    /// The palette index of each pixel of the frame just drawn.
    pub fn picture(&self) -> Vec<u16> {
        self.0.frame_buffer_raw().to_vec()
    }

    pub fn hold(&mut self, pads: [u8; 2]) {
        for (player, mask) in [Player::One, Player::Two].into_iter().zip(pads) {
            self.0.joypad_mut(player).buttons = JoypadBtnState::from_bits_truncate(mask.into());
        }
    }

    /// Runs one instruction and returns its cycles.
    pub fn step(&mut self) -> u64 {
        let before = self.0.bus().cpu.cycle;
        self.0.clock_instr().unwrap();
        self.0.clear_audio_samples();
        self.0.bus().cpu.cycle.wrapping_sub(before).into()
    }

    /// Returns the cycles that it took.
    pub fn run_until(&mut self, mut done: impl FnMut(&Self) -> bool) -> u64 {
        let mut cycles = 0;
        while !done(self) {
            cycles += self.step();
            assert!(cycles < CYCLE_LIMIT, "the program never got there");
        }
        cycles
    }

    /// Runs to the next NMI. A wait loop is code that returns to the same CPU state without writing anything.
    pub fn frame(&mut self) -> Load {
        let access = Access::WRITE;
        self.0.set_breakpoints([Breakpoint {
            start: 0,
            end: 0xFFFF,
            offset: None,
            access,
            breaks: false,
            condition: None,
        }]);
        self.0.clear_interrupt();
        let (mut load, mut elapsed, mut dma_pending) = (Load::default(), 0, false);
        let mut recent = VecDeque::new();
        while self.0.interrupt_taken() != Some(FrameKind::Nmi) {
            let cpu = &self.0.bus().cpu;
            let state = (cpu.pc, cpu.acc, cpu.x, cpu.y, cpu.sp, cpu.status.bits());
            let waiting = recent.contains(&state);
            recent.push_front(state);
            recent.truncate(LONGEST_WAIT_LOOP);

            let cycles = self.step();
            elapsed += cycles;
            assert!(elapsed < CYCLE_LIMIT / 10, "no NMI came");
            load.busy += if waiting { 0 } else { cycles };
            let writes = self.0.drain_access_log();
            if !writes.is_empty() {
                recent.clear();
            }
            if dma_pending || writes.iter().any(|write| matches!(write.addr, 0x2004 | 0x2007)) {
                let ppu = &self.0.bus().ppu;
                load.late_writes += u32::from(ppu.mask_rendering_enabled && ppu.is_render_scanline);
            }
            dma_pending = writes.iter().any(|write| write.addr == 0x4014);
        }
        load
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
        let mut pixels = vec![0; 2 * self.0.frame_buffer_raw().len()];
        for (bytes, pixel) in pixels.as_chunks_mut().0.iter_mut().zip(self.0.frame_buffer_raw()) {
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

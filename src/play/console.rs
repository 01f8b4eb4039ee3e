//! An NES on tetanes-core, stepped one instruction at a time.

use super::Picture;
use tetanes_core::control_deck::{Config, ControlDeck, HeadlessMode};
use tetanes_core::cpu::{IrqFlags, Status};
use tetanes_core::debug::{Access, Breakpoint, FrameKind};
use tetanes_core::input::{JoypadBtnState, Player};
use tetanes_core::memory::{RamState, Src};

pub const SAMPLE_RATE: u32 = 48_000;
pub const FRAMES_PER_SECOND: f64 = 60.0988;

/// A real console's RAM does not start at zero.
const POWER_ON_RAM: u8 = 0xA5;
/// The scanlines into the vblank by which an NMI has come, even if OAM DMA held it up.
const NMI_DUE: u16 = 8;
const REMEMBERED_INSTRUCTIONS: usize = 256;
/// The emulator's loudest sound swings by less than a half.
const FULL_SCALE: f32 = 65_536.0;
const HEADER_BYTES: usize = 16;

/// The buttons held on both pads. From bit 0 up: A, B, Select, Start, Up, Down, Left, Right, and the SNES's X, Y, L, R.
pub type Pads = [u16; 2];

#[derive(Clone)]
pub struct Console {
    deck: ControlDeck,
    /// The PPU's count of pictures when the last one was finished.
    pictures: u32,
    /// Where the program's ROM lies in the emulator's memory.
    program: std::ops::Range<usize>,
}

/// One instruction, with the start of any interrupt that followed it.
#[derive(Clone, Copy)]
pub struct Step {
    pub cycles: u32,
    pub interrupt: Option<Interrupt>,
    /// A picture is finished at the NMI, or soon after it would have come.
    pub ends_picture: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interrupt {
    Nmi,
    Irq,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Registers {
    pub pc: u16,
    pub stack: u8,
    others: [u8; 4],
}

impl Registers {
    pub fn accumulator(self) -> u8 {
        self.others[0]
    }
}

impl Console {
    /// Powers on, silent, or says what is wrong with the ROM.
    pub fn new(mut rom: &[u8]) -> Result<Self, String> {
        let config = Config::default()
            .with_sram_dir(None)
            .with_ram_state(RamState::AllZeros)
            .with_headless_mode(HeadlessMode::NO_AUDIO)
            .with_emulate_ppu_warmup(true);
        let mut deck = ControlDeck::with_config(config);
        let _ = deck.load_rom("game", &mut rom).map_err(|error| error.to_string())?;
        deck.set_concurrent_dpad(true);
        deck.set_call_stack(true);
        deck.set_pc_history(Some(REMEMBERED_INSTRUCTIONS));
        deck.wram_mut().fill(POWER_ON_RAM);
        // The emulator tells where the ROM is only through a mapping.
        let mut memory = deck.bus().memory.clone();
        memory.map_prg(0x8000, 0x2000, 0, Src::PrgRom);
        let start = memory.prg_offset(0x8000).unwrap_or(0);
        let program = start..start + memory.region_ref(Src::PrgRom).len();
        Ok(Self { pictures: deck.frame_number(), deck, program })
    }

    #[inline]
    pub fn step(&mut self) -> Step {
        let before = self.deck.bus().cpu.cycle;
        self.deck.clear_interrupt();
        // A halted CPU stays on its opcode, where the guard finds it, and the PPU goes on.
        self.deck.clock();
        let bus = self.deck.bus();
        let interrupt =
            bus.interrupt_taken.map(|kind| if kind == FrameKind::Nmi { Interrupt::Nmi } else { Interrupt::Irq });
        let overdue = bus.ppu.frame_number() != self.pictures && bus.ppu.scanline > bus.ppu.vblank_scanline + NMI_DUE;
        let ends_picture = interrupt == Some(Interrupt::Nmi) || overdue;
        if ends_picture {
            self.pictures = bus.ppu.frame_number();
        }
        Step { cycles: bus.cpu.cycle.wrapping_sub(before), interrupt, ends_picture }
    }

    pub fn hold(&mut self, pads: Pads) {
        for (player, mask) in [Player::One, Player::Two].into_iter().zip(pads) {
            self.deck.joypad_mut(player).buttons = JoypadBtnState::from_bits_truncate(mask);
        }
    }

    #[inline]
    pub fn peek(&self, address: u16) -> u8 {
        self.deck.bus().peek(address)
    }

    pub fn poke(&mut self, address: u16, value: u8) {
        self.deck.bus_mut().poke(address, value);
    }

    /// Empty if the cartridge has no battery.
    pub fn battery_ram(&mut self) -> &mut [u8] {
        if self.deck.cart_battery_backed() == Some(true) { self.deck.bus_mut().memory.sram_mut() } else { &mut [] }
    }

    pub fn peek_video(&self, address: u16) -> u8 {
        self.deck.bus().ppu_bus_peek(address)
    }

    #[inline]
    pub fn registers(&self) -> Registers {
        let cpu = &self.deck.bus().cpu;
        Registers { pc: cpu.pc, stack: cpu.sp, others: [cpu.acc, cpu.x, cpu.y, cpu.status.bits()] }
    }

    pub fn jump(&mut self, address: u16) {
        self.deck.bus_mut().cpu.pc = address;
    }

    /// Takes an interrupt now, unless it is masked.
    pub fn interrupt(&mut self, kind: Interrupt) {
        let bus = self.deck.bus_mut();
        if kind == Interrupt::Nmi || !bus.cpu.status.contains(Status::I) {
            bus.cpu.irq_flags.set(IrqFlags::NMI, kind == Interrupt::Nmi);
            bus.irq();
        }
    }

    /// The place in the ROM file that an address shows now.
    pub fn rom_offset(&self, address: u16) -> Option<usize> {
        let offset = self.deck.bus().memory.prg_offset(address).filter(|offset| self.program.contains(offset))?;
        Some(offset - self.program.start + HEADER_BYTES)
    }

    /// The addresses of the next instruction and of the last ones, latest first.
    pub fn trail(&self) -> impl Iterator<Item = u16> {
        let trail: Vec<_> = self.deck.pc_history().iter().flat_map(|history| history.iter()).collect();
        [self.registers().pc].into_iter().chain(trail.into_iter().rev())
    }

    /// The addresses of the calls under way, innermost first, back to the latest interrupt.
    pub fn callers(&self) -> impl Iterator<Item = u16> {
        let frames = self.deck.call_stack().into_iter().flat_map(|stack| stack.frames().iter().rev());
        frames.take_while(|frame| frame.kind == FrameKind::Call).map(|frame| frame.caller)
    }

    /// Starts the log that `take_writes` empties.
    pub fn log_writes(&mut self) {
        let (access, breaks) = (Access::WRITE, false);
        self.deck.set_breakpoints([Breakpoint {
            start: 0,
            end: 0xFFFF,
            offset: None,
            access,
            breaks,
            condition: None,
        }]);
    }

    pub fn take_writes(&mut self) -> impl Iterator<Item = u16> + use<> {
        self.deck.drain_access_log().into_iter().map(|write| write.addr)
    }

    /// Whether the PPU is busy with the picture, so that video memory must be left alone.
    pub fn is_drawing(&self) -> bool {
        self.is_picture_on() && self.deck.bus().ppu.is_render_scanline
    }

    pub fn is_picture_on(&self) -> bool {
        self.deck.bus().ppu.mask_rendering_enabled
    }

    /// The Y, tile, attributes and X that the PPU holds for a slot.
    pub fn sprite(&self, slot: usize) -> [u8; 4] {
        let entry = &self.deck.bus().ppu.oamdata[4 * slot..4 * slot + 4];
        [entry[0], entry[1], entry[2] & 0xE3, entry[3]]
    }

    /// In pixels, if sprites are shown.
    pub fn sprite_height(&self) -> Option<usize> {
        let ppu = &self.deck.bus().ppu;
        (ppu.mask_bits.bits() & 0x10 != 0).then_some(ppu.ctrl_spr_height.into())
    }

    /// The PPU's colour for each pixel of the frame just drawn.
    pub fn colours(&self) -> &[u16] {
        self.deck.frame_buffer_raw()
    }

    pub fn screenshot(&self) -> Picture {
        let palette = tetanes_core::ppu::Ppu::NTSC_PALETTE.as_chunks().0;
        Picture(self.colours().iter().map(|&colour| palette[usize::from(colour)]).collect())
    }

    /// Starts the sound that `take_sound` returns.
    pub fn listen(&mut self) {
        self.deck.set_headless_mode(HeadlessMode::empty());
        self.deck.set_sample_rate(SAMPLE_RATE as f32);
    }

    pub fn take_sound(&mut self) -> Vec<i16> {
        self.deck.bus_mut().clock_sync();
        let sound = self.deck.audio_samples().iter().map(|sample| (sample * FULL_SCALE) as i16).collect();
        self.deck.clear_audio_samples();
        sound
    }
}

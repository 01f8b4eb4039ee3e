//! tetanes-core with the picture and the sound halted: several times faster, and no NMI comes unasked.

use tetanes_core::control_deck::{Config, ControlDeck, HeadlessMode};
use tetanes_core::cpu::IrqFlags;
use tetanes_core::memory::RamState;

const RTI: u8 = 0x40;
/// In instructions, for start-up or an interrupt handler.
const PATIENCE: u32 = 1_000_000;

pub struct Processor(ControlDeck);

impl Processor {
    /// Powers on with junk in RAM.
    pub fn new(rom: &[u8]) -> Self {
        let mut processor = Self::with_picture(rom);
        processor.halt_picture();
        processor
    }

    /// Powers on and runs to the end of the first NMI.
    pub fn started(rom: &[u8]) -> Self {
        let mut processor = Self::with_picture(rom);
        processor.finish_interrupt();
        processor.halt_picture();
        processor
    }

    fn with_picture(rom: &[u8]) -> Self {
        let config = Config::default().with_sram_dir(None).with_ram_state(RamState::AllZeros);
        let mut deck = ControlDeck::with_config(config);
        deck.load_rom("rom", &mut &rom[..]).unwrap();
        deck.set_headless_mode(HeadlessMode::all());
        deck.wram_mut().fill(0xA5);
        Self(deck)
    }

    /// The PPU runs while its clock is behind the processor's. Taking an NMI brings the two together again.
    fn halt_picture(&mut self) {
        self.0.bus_mut().ppu.master_clock = u32::MAX / 2;
    }

    pub fn peek(&self, address: u16) -> u8 {
        self.0.bus().peek(address)
    }

    pub fn peek_word(&self, address: u16) -> u16 {
        u16::from_le_bytes([self.peek(address), self.peek(address + 1)])
    }

    pub fn poke_all(&mut self, address: u16, bytes: &[u8]) {
        (address..).zip(bytes).for_each(|(address, &byte)| _ = self.0.bus_mut().poke(address, byte));
    }

    /// Runs until a byte changes. Tells whether it did within so many instructions.
    pub fn run_to_change(&mut self, address: u16, instructions: u32) -> bool {
        let bus = self.0.bus_mut();
        let before = bus.peek(address);
        bus.cpu.master_clock = 0;
        (0..instructions).any(|_| {
            bus.clock_instr();
            bus.peek(address) != before
        })
    }

    /// Runs one instruction and then the whole NMI handler.
    pub fn interrupt(&mut self) {
        self.0.bus_mut().cpu.irq_flags.insert(IrqFlags::NMI);
        self.0.bus_mut().clock_instr();
        self.halt_picture();
        self.finish_interrupt();
    }

    fn finish_interrupt(&mut self) {
        let bus = self.0.bus_mut();
        let returned = (0..PATIENCE).any(|_| {
            let opcode = bus.peek(bus.cpu.pc);
            bus.clock_instr();
            opcode == RTI
        });
        assert!(returned, "no interrupt handler returned");
    }
}

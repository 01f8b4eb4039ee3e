//! The NES.

pub mod art;
pub mod board;
pub mod calls;
pub mod cartridge;
pub mod library;
pub mod maps;
mod metasprites;
pub mod rom;
pub mod saves;
mod sheets;
pub mod sound;
pub mod timing;
pub mod units;
mod usage;

pub use usage::{Instance, SlotOwner, Usage};

pub static CONSOLE: super::Console = super::Console {
    name: "nes",
    extension: "nes",
    cpu: crate::isa::Cpu::M6502,
    last_address: 0xFFFF,
    further_ram: "cart RAM",
    lines: 240,
    oam_slots: cartridge::OAM_SLOTS as u8,
    own_calls: calls::CALLS,
    buttons: calls::BUTTONS,
    include: include_str!("../../../runtime/nes/nespc.inc"),
    mappers: board::Board::names,
    runtime_unit: units::runtime_unit,
};

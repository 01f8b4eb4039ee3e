//! The NES.

pub mod board;
pub mod calls;
pub mod cartridge;
pub mod library;
mod metasprites;
pub mod rom;
mod runtime;
pub mod sheets;
pub mod sound;
pub mod timing;

pub static CONSOLE: super::Console = super::Console {
    name: "nes",
    extension: "nes",
    save_extension: "sav",
    cpu: crate::isa::Cpu::M6502,
    last_address: 0xFFFF,
    further_ram: "cart RAM",
    lines: 240,
    oam_slots: cartridge::OAM_SLOTS as u8,
    own_calls: calls::CALLS,
    buttons: calls::BUTTONS,
    include: include_str!("../../../runtime/nes/nespc.inc"),
    mappers: board::Board::names,
    runtime_unit: runtime::runtime_unit,
};

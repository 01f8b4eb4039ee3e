//! The SNES.

pub mod art;
pub mod calls;
pub mod library;
pub mod rom;
mod runtime;
pub mod sheets;

pub static CONSOLE: super::Console = super::Console {
    name: "snes",
    extension: "sfc",
    save_extension: "srm",
    cpu: crate::isa::Cpu::W65816,
    last_address: 0xFF_FFFF,
    further_ram: "work RAM",
    lines: 224,
    oam_slots: 128,
    own_calls: calls::CALLS,
    buttons: calls::BUTTONS,
    include: include_str!("../../../runtime/snes/nespc.inc"),
    mappers: || rom::MAPPINGS.map(rom::Mapping::name).into(),
    runtime_unit: runtime::runtime_unit,
};

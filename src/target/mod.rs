//! What differs between consoles: memory, cartridges and built-in calls.

pub mod calls;
pub mod library;
pub mod nes;
pub mod pascal;
mod rom;
pub mod snes;
mod usage;

pub use rom::{Cartridge, Rom};
pub use usage::{Instance, SlotOwner, Usage};

use crate::assets::Assets;
use calls::Call;
use clap::ValueEnum;

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    Nes,
    Snes,
}

/// The facts of one console.
pub struct Console {
    /// As `--target` has it, and as it starts the built-in calls and the runtime's symbols.
    pub name: &'static str,
    pub extension: &'static str,
    /// That of a file of battery RAM, as the console's emulators have it.
    pub save_extension: &'static str,
    pub cpu: crate::isa::Cpu,
    pub last_address: u32,
    /// What the summary calls the RAM that large variables move to.
    pub further_ram: &'static str,
    /// Those of its picture, which is 256 pixels wide.
    pub lines: usize,
    pub oam_slots: u8,
    own_calls: &'static [Call],
    /// Each name with its mask.
    pub buttons: &'static [(&'static str, u16)],
    /// The text of `nespc.inc`.
    pub include: &'static str,
    /// The first is the default.
    pub mappers: fn() -> Vec<&'static str>,
    /// The text of the unit that serves the built-in calls.
    pub runtime_unit: fn(&Usage, &Assets, pascal::units::Options) -> String,
}

impl std::ops::Deref for Target {
    type Target = Console;

    fn deref(&self) -> &Console {
        match self {
            Self::Nes => &nes::CONSOLE,
            Self::Snes => &snes::CONSOLE,
        }
    }
}

impl Target {
    pub const ALL: [Self; 2] = [Self::Nes, Self::Snes];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|target| target.name == name)
    }

    pub fn all_mappers() -> Vec<&'static str> {
        Self::ALL.iter().flat_map(|target| (target.mappers)()).collect()
    }

    pub fn has_mapper(self, name: &str) -> bool {
        (self.mappers)().iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    pub fn calls(self) -> impl Iterator<Item = &'static Call> {
        calls::SHARED.iter().chain(self.own_calls)
    }

    pub fn call(self, name: &str) -> Option<&'static Call> {
        self.calls().find(|call| call.name == name)
    }

    /// One of the runtime's.
    pub fn symbol(self, name: &str) -> String {
        format!("{}_{name}", self.name)
    }

    /// Whether a symbol is of the kind that a runtime has.
    pub fn is_runtime_symbol(symbol: &str) -> bool {
        symbol.split_once('_').is_some_and(|(prefix, _)| Self::named(prefix).is_some())
    }
}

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
pub mod timing;
pub mod units;
mod usage;

pub use usage::{Instance, SlotOwner, Usage};

//! The NES.

mod usage;

pub use usage::{Instance, SlotOwner, Usage};

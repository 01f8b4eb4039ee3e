//! What differs between consoles: memory, cartridges and built-in calls.

pub mod nes;

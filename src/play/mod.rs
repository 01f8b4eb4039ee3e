//! Playing, testing and profiling a game on an emulator.

mod battery;
mod console;
mod guard;
pub mod headless;
pub mod libretro;
mod machine;
mod meter;
mod picture;
pub mod profile;
mod recording;
mod script;
mod session;
mod snes;
mod speaker;
pub mod testing;
pub mod window;
mod words;

pub use battery::Battery;
pub use console::{Console, FRAMES_PER_SECOND, Interrupt, Pads, Registers, SAMPLE_RATE, Step};
pub use machine::Emulation;
pub use meter::{Load, Meter};
pub use picture::{Picture, WIDTH};
pub use script::Script;
pub use session::Session;

/// Over four hours of play.
pub const MOST_FRAMES: u32 = 1_000_000;

pub const CANNOT_PLAY: u16 = 8001;
const BAD_SCRIPT: u16 = 8002;
const FAILED_CHECK: u16 = 8003;
const CRASH: u16 = 8004;
const FAILED_TEST: u16 = 8005;

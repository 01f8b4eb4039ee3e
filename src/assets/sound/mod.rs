//! Songs and sound effects. A FamiTracker module is parsed, played through at build time, and packed for the driver.

mod channel;
pub mod envelopes;
pub mod famistudio;
pub mod famitracker;
mod modulation;
pub mod module;
pub mod performance;
pub mod score;
pub mod tracks;
mod words;

use crate::diag::{Diagnostic, FileId, Span};

pub const MALFORMED: u16 = 6070;
pub const TOO_LARGE: u16 = 6071;
const NOT_PLAYED: u16 = 6072;
pub const MISMATCH: u16 = 6073;

pub const NOTES: i32 = 96;
pub const NTSC_CLOCK: f64 = 1_789_773.0;
pub const PAL_CLOCK: f64 = 1_662_607.0;
const LONGEST_PERIOD: i32 = 0x7FF;
const TICKS_PER_SECOND: u32 = 60;

type Result<T> = std::result::Result<T, Diagnostic>;

/// What a manifest's `[sound]` gives. The names are Pascal's.
#[derive(Clone, Debug, Default)]
pub struct Sound {
    pub songs: Vec<String>,
    /// Each with its priority.
    pub effects: Vec<(String, u8)>,
    pub driver: Driver,
}

#[derive(Clone, Debug)]
pub enum Driver {
    Own(score::Score),
    FamiStudio(famistudio::Engine),
}

impl Default for Driver {
    fn default() -> Self {
        Self::Own(score::Score::default())
    }
}

impl Sound {
    pub fn samples(&self) -> &[u8] {
        match &self.driver {
            Driver::Own(score) => &score.samples,
            Driver::FamiStudio(engine) => &engine.samples,
        }
    }
}

/// A note's period on a console with this clock. Note 0 is a tracker's C-0.
pub fn period(note: i32, clock: f64) -> i32 {
    // No console goes lower than NTSC can.
    let lowest = NTSC_CLOCK / 16.0 / f64::from(LONGEST_PERIOD + 1);
    let hertz = (440.0 * (f64::from(note - 45) / 12.0).exp2()).max(lowest);
    (clock / 16.0 / hertz).round() as i32 - 1
}

/// A file's text, which gives the place of any part of it.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub file: FileId,
    pub whole: &'a str,
}

impl Text<'_> {
    fn span(self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.whole.as_ptr().addr();
        Span { file: self.file, start: start as u32, end: (start + part.len()) as u32 }
    }

    fn fault(self, part: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(MALFORMED, message).at(self.span(part))
    }
}

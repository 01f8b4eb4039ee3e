//! A FamiTracker module: instruments, samples and tracks for the 2A03's five channels.

use crate::diag::{Diagnostic, Span};
use indexmap::IndexMap;

pub const CHANNELS: usize = 5;
pub const TRIANGLE: usize = 2;
pub const NOISE: usize = 3;
pub const SAMPLES: usize = 4;

#[derive(Debug, Default)]
pub struct Module {
    pub is_pal: bool,
    pub frame_rate: u32,
    /// `Fxx` sets the speed below this, and the tempo from it on.
    pub split: u8,
    pub has_old_vibrato: bool,
    /// By kind and number.
    pub sequences: IndexMap<(usize, i32), Sequence>,
    pub instruments: IndexMap<u8, Instrument>,
    pub samples: IndexMap<i32, Vec<u8>>,
    /// Each is the speeds of rows in turn.
    pub grooves: IndexMap<u8, Vec<u8>>,
    pub tracks: Vec<Track>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug, PartialEq)]
pub struct Sequence {
    pub values: Vec<i32>,
    pub repeat: Option<usize>,
    pub release: Option<usize>,
    /// For an arpeggio: 0 is around the note, 1 fixed, 2 moves the note, and 3 takes `0xy`'s steps.
    /// For a pitch: 0 adds up, and 1 is from the note.
    pub setting: i32,
}

#[derive(Debug, Default)]
pub struct Instrument {
    /// For volume, arpeggio, pitch, coarse pitch and duty.
    pub sequences: [i32; 5],
    /// By note.
    pub keys: IndexMap<i32, Key>,
}

#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub sample: i32,
    pub rate: u8,
    pub repeats: bool,
    pub level: Option<u8>,
}

#[derive(Debug)]
pub struct Track {
    pub title: String,
    pub span: Span,
    pub rows: usize,
    /// Or the number of its groove.
    pub speed: u8,
    pub has_groove: bool,
    pub tempo: u8,
    /// Each channel's pattern, in the order of play.
    pub frames: Vec<[u8; CHANNELS]>,
    /// By pattern, row and channel. Blank cells are left out.
    pub cells: IndexMap<(u8, usize, usize), Cell>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Cell {
    pub note: Option<Note>,
    pub instrument: Option<u8>,
    /// `&&`: the note changes, and the instrument goes on.
    pub is_tied: bool,
    pub volume: Option<u8>,
    /// Each a letter and its number.
    pub effects: Vec<(char, u8)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Note {
    Pitch(i32),
    Cut,
    Release,
    /// The note or cut that came before so many others.
    Echo(usize),
}

impl Module {
    /// How often a second its envelopes and effects move on.
    pub fn ticks_per_second(&self) -> u32 {
        match self.frame_rate {
            0 if self.is_pal => 50,
            0 => 60,
            rate => rate,
        }
    }
}

impl Cell {
    pub fn effect(&self, letter: char) -> Option<u8> {
        self.effects.iter().rfind(|effect| effect.0 == letter).map(|effect| effect.1)
    }
}

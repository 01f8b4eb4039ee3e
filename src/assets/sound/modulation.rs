//! What moves a channel's pitch and volume by itself, tick by tick: waves, the APU's sweep, and sequences.

use super::LONGEST_PERIOD;
use super::module::Sequence;

/// In periods, for each depth of `4xy`.
const DEPTHS: [f64; 16] = [1., 1.5, 2.5, 4., 5., 7., 10., 12., 14., 17., 22., 30., 44., 64., 96., 128.];
const OLD_DEPTHS: [i32; 16] = [1, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128, 255];

/// Vibrato or tremolo. A turn has 64 steps.
#[derive(Clone, Copy, Default)]
pub struct Wave {
    speed: u8,
    depth: usize,
    phase: u8,
}

impl Wave {
    pub fn set(&mut self, number: u8) {
        let phase = if number == 0 { 0 } else { self.phase };
        *self = Self { speed: number >> 4, depth: usize::from(number & 15), phase };
    }

    pub fn restart(&mut self) {
        self.phase = 0;
    }

    pub fn tick(&mut self) {
        self.phase = (self.phase + self.speed) & 63;
    }

    /// In the old style it only bends up.
    pub fn vibrato(self, is_old: bool) -> i32 {
        match is_old {
            true => (self.height(self.phase + 48, true) + self.height(15, true) + 1) >> 1,
            false => self.height(self.phase, false),
        }
    }

    pub fn tremolo(self, is_old: bool) -> i32 {
        self.height(self.phase / 2, is_old) / 2
    }

    fn height(self, step: u8, is_old: bool) -> i32 {
        let up = if step & 16 == 0 { step & 15 } else { 15 - (step & 15) };
        let height = match is_old {
            true => i32::from(up) * OLD_DEPTHS[self.depth] / 16 + 1,
            false => ((f64::from(up) * std::f64::consts::PI / 32.0).sin() * DEPTHS[self.depth]) as i32,
        };
        if step & 32 == 0 { height } else { -height }
    }
}

/// A pulse channel's sweep unit, which `Hxy` and `Ixy` give the period to.
#[derive(Clone, Copy)]
pub struct Sweep {
    rises: bool,
    /// It moves once in so many half frames.
    pace: u32,
    shift: u8,
    /// In half frames.
    waited: u32,
    period: Option<i32>,
}

impl Sweep {
    pub fn new(rises: bool, number: u8) -> Self {
        Self { rises, pace: u32::from(number >> 4 & 7) + 1, shift: number & 7, waited: 0, period: None }
    }

    /// The period for the next 60th of a second, unless the unit mutes it. It starts from this one.
    pub fn period(&mut self, channel: usize, first: i32) -> Option<i32> {
        let (rises, shift) = (self.rises, self.shift);
        // The first pulse's unit takes one more off.
        let next =
            |period: i32| period + if rises { -(period >> shift) - i32::from(channel == 0) } else { period >> shift };
        let sounds = |period: i32| period >= 8 && next(period) <= LONGEST_PERIOD;
        let period = self.period.get_or_insert(first);
        let heard = Some(*period).filter(|period| sounds(*period));
        for _ in 0..2 {
            self.waited = (self.waited + 1) % self.pace;
            if self.waited == 0 && shift > 0 && sounds(*period) {
                *period = next(*period);
            }
        }
        heard
    }
}

/// A place in one of an instrument's sequences.
#[derive(Clone, Copy)]
pub struct Running<'a> {
    pub sequence: &'a Sequence,
    /// One past the end lets a fixed arpeggio return to its note.
    pub at: usize,
}

impl Running<'_> {
    pub fn next(self, is_released: bool) -> Self {
        let Self { sequence: Sequence { values, repeat, release, .. }, at } = self;
        let at = match *release {
            Some(release) if release == at && !is_released => repeat.filter(|to| *to <= at).unwrap_or(at),
            _ if at + 1 == values.len() => repeat.filter(|to| Some(*to) > *release).unwrap_or(at + 1),
            _ => at + 1,
        };
        Self { at, ..self }
    }
}

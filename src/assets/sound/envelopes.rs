//! How a note's tone and pitch change, in the bytes that `voices.s` reads. Notes that start alike share an envelope.

use super::module::{NOISE, TRIANGLE};
use super::performance::Moment;
use std::collections::BTreeSet;

const STAY: u8 = 0x00;
const LONGEST_HOLD: usize = 0x2E;
const LEAP: u8 = 0x2E;
const LOOP: u8 = 0x2F;
const FIRST_VALUE: u8 = 0x30;
const NOTE_UP: i32 = 0x58;
pub const IN_TUNE: u8 = 0xC0;
/// A shorter loop is written out several times, since going round costs more than a step.
const SHORTEST_LOOP: usize = 16;

/// An envelope of silence for the pulses and the noise, and one for the triangle.
pub const SILENCES: [u8; 4] = [STAY, 0x30, STAY, 0x80];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tick {
    /// So many notes up, from here on.
    leap: i8,
    value: u8,
}

pub fn of_tone(channel: usize, note: &[Moment]) -> Vec<Tick> {
    let register = |tone: u8| match channel {
        TRIANGLE if tone == 0 => 0x80,
        TRIANGLE => 0xFF,
        _ => tone >> 4 << 6 | 0x30 | tone & 15,
    };
    note.iter().map(|moment| Tick { leap: 0, value: register(moment.tone) }).collect()
}

/// The note that the track names, and the ticks from it. The pitch of silence does not matter.
pub fn of_pitch(channel: usize, note: &[Moment]) -> Option<(u8, Vec<Tick>)> {
    let (first, last) = (note.iter().find(|it| it.tone != 0)?, note.iter().rposition(|it| it.tone != 0)?);
    let (mut base, mut heard) = (first.note, first);
    let ticks = note[..=last].iter().map(|moment| {
        heard = if moment.tone == 0 { heard } else { moment };
        let step = i32::from(heard.note) - i32::from(base);
        match (step, heard.fine) {
            // The register counts down from the highest note, and its top bit is the mode.
            _ if channel == NOISE => Tick { leap: 0, value: heard.tone >> 4 << 7 | FIRST_VALUE | -step as u8 & 15 },
            (-40..=-1 | 1..=40, 0) => Tick { leap: 0, value: (NOTE_UP + step - i32::from(step > 0)) as u8 },
            (_, fine) => {
                base = heard.note;
                Tick { leap: step as i8, value: IN_TUNE.wrapping_add_signed(fine) }
            }
        }
    });
    Some((if channel == NOISE { 15 - first.note } else { first.note }, ticks.collect()))
}

/// Some ticks, and then any others for ever.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Envelope {
    opening: Vec<Tick>,
    refrain: Vec<Tick>,
}

impl Envelope {
    /// A short one that starts with these ticks, of which there are some.
    pub fn new(ticks: &[Tick]) -> Self {
        let end = |period: usize| {
            (period..ticks.len()).rfind(|at| ticks[*at] != ticks[at - period]).map_or(period, |last| last + 1)
        };
        let period = (1..=ticks.len()).min_by_key(|period| end(*period)).unwrap_or(1);
        let (opening, refrain) = ticks[..end(period)].split_at(end(period) - period);
        let times = SHORTEST_LOOP.div_ceil(encode(refrain).len());
        let looped = Self { opening: opening.into(), refrain: refrain.repeat(times) };

        let last = Tick { leap: 0, ..ticks[ticks.len() - 1] };
        let changing = ticks.iter().rposition(|tick| *tick != last).map_or(0, |at| at + 1);
        let settled = Self { opening: ticks[..changing].into(), refrain: vec![last] };
        if settled.bytes(0).len() <= looped.bytes(0).len() { settled } else { looped }
    }

    /// For ticks that no note outlasts, and which so need no ending.
    pub fn exact(ticks: &[Tick]) -> Self {
        let (bare, endless) = (Self { opening: ticks.into(), refrain: Vec::new() }, Self::new(ticks));
        if bare.bytes(0).len() <= endless.bytes(0).len() { bare } else { endless }
    }

    pub fn starts_with(&self, ticks: &[Tick]) -> bool {
        self.opening.iter().chain(self.refrain.iter().cycle()).take(ticks.len()).eq(ticks)
    }

    /// As it lies at this offset in its page.
    pub fn bytes(&self, offset: u8) -> Vec<u8> {
        let opening = encode(&self.opening);
        let ending = match self.refrain[..] {
            [] => Vec::new(),
            [Tick { leap: 0, value }] => vec![STAY, value],
            _ => [encode(&self.refrain), vec![LOOP, offset.wrapping_add(opening.len() as u8)]].concat(),
        };
        [opening, ending].concat()
    }

    /// Whether its bytes are the same wherever it lies.
    pub fn is_movable(&self) -> bool {
        self.bytes(0) == self.bytes(1)
    }
}

fn encode(ticks: &[Tick]) -> Vec<u8> {
    let runs = ticks.chunk_by(|last, next| *next == Tick { leap: 0, ..*last }).flat_map(|run| run.chunks(LONGEST_HOLD));
    let mut bytes = Vec::new();
    for run in runs {
        let Tick { leap, value } = run[0];
        bytes.extend([LEAP, leap as u8].into_iter().filter(|_| leap != 0));
        match run.len() {
            // Two steps take less time than a hold.
            count @ ..=2 => bytes.extend(std::iter::repeat_n(value, count)),
            count => bytes.extend([count as u8 - 1, value]),
        }
    }
    bytes
}

/// Every series of ticks that is not the start of a longer one, with its envelope.
pub struct Envelopes(Vec<(Vec<Tick>, Envelope)>);

impl Envelopes {
    pub fn new(wanted: BTreeSet<&[Tick]>, make: fn(&[Tick]) -> Envelope) -> Self {
        // In this order, whatever starts with a series comes right after it.
        let next = wanted.iter().skip(1).map(Some).chain([None]);
        let longest = wanted.iter().zip(next).filter(|(own, next)| next.is_none_or(|next| !next.starts_with(own)));
        Self(longest.map(|(ticks, _)| (ticks.to_vec(), make(ticks))).collect())
    }

    /// One that starts with ticks that were wanted.
    pub fn find(&self, ticks: &[Tick]) -> &Envelope {
        &self.0[self.0.partition_point(|(other, _)| **other < *ticks)].1
    }
}

//! Plays a track as the tracker would, and notes what each channel does in each 60th of a second.

use super::channel::Channel;
use super::module::{CHANNELS, Module, SAMPLES, Track};
use super::{NTSC_CLOCK, TICKS_PER_SECOND, TOO_LARGE};
use crate::diag::Diagnostic;
use indexmap::IndexMap;

const MAX_MINUTES: usize = 20;
/// For a track whose groove is missing.
const USUAL_SPEED: u8 = 6;
/// The processor's cycles for a bit of a sample, at each rate.
const SAMPLE_PERIODS: [u16; 16] = [428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54];

#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// Whether a note is struck, released or cut.
    pub starts: bool,
    pub tone: u8,
    pub note: u8,
    pub fine: i8,
    pub strike: Strike,
}

/// What is done to the channel of samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Strike {
    pub level: Option<u8>,
    pub stops: bool,
    pub sample: Option<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub number: i32,
    pub rate: u8,
    pub repeats: bool,
    /// In units of 64 bytes.
    pub offset: u8,
}

/// One channel of a song or an effect.
#[derive(Debug, Default)]
pub struct Part {
    pub opening: Vec<Moment>,
    /// What follows for ever, if anything.
    pub refrain: Vec<Moment>,
}

/// A frame and a row.
type Place = (usize, usize);

impl Moment {
    fn is_heard(&self) -> bool {
        self.tone != 0 || self.strike != Strike::default()
    }

    fn sounds_like(&self, other: &Self) -> bool {
        let pitch = |moment: &Self| (moment.tone != 0).then_some((moment.note, moment.fine));
        (self.tone, pitch(self), self.strike) == (other.tone, pitch(other), other.strike)
    }
}

impl Part {
    pub fn is_heard(&self) -> bool {
        self.opening.iter().chain(&self.refrain).any(Moment::is_heard)
    }

    pub fn has_sample(&self) -> bool {
        self.opening.iter().chain(&self.refrain).any(|moment| moment.strike.sample.is_some())
    }
}

/// A song loops, unless `Cxx` ends it.
pub fn song(module: &Module, track: &Track) -> Result<[Part; CHANNELS], Diagnostic> {
    let mut player = Player::new(module, track);
    let refrain = player.play_from((0, 0))?;
    let first = std::mem::take(&mut player.heard);
    let Some((place, start)) = refrain else {
        return Ok(first.map(|opening| Part { opening, refrain: Vec::new() }));
    };
    // The end of the song may leave a note or a setting behind, which changes the second time through.
    player.play_from(place)?;
    let mut second = player.heard.into_iter();
    Ok(first.map(|mut opening| {
        let refrain = second.next().unwrap_or_default();
        let same =
            refrain.iter().rev().zip(opening[start..].iter().rev()).take_while(|(a, b)| a.sounds_like(b)).count();
        let at = (refrain.len() - same..refrain.len()).find(|at| *at == 0 || refrain[*at].starts);
        // The loop starts where the two passes come to agree.
        let shared = at.map_or(0, |at| refrain.len() - at);
        opening.truncate(opening.len() - shared);
        let (own, common) = refrain.split_at(refrain.len() - shared);
        Part { opening, refrain: [common, own].concat() }
    }))
}

/// An effect plays once, and holds each channel until its last sound there ends.
pub fn effect(module: &Module, track: &Track) -> Result<[Part; CHANNELS], Diagnostic> {
    let mut player = Player::new(module, track);
    player.play_from((0, 0))?;
    let whole = player.heard[SAMPLES].len();
    Ok(player.heard.map(|mut opening| {
        let last = opening.iter().rposition(Moment::is_heard);
        let end = last.map_or(0, |last| match opening[last].strike.sample {
            Some(Sample { repeats: true, .. }) => whole,
            Some(Sample { number, rate, .. }) => {
                let cycles = 8 * module.samples[&number].len() * usize::from(SAMPLE_PERIODS[usize::from(rate)]);
                last + 1 + (cycles as f64 / NTSC_CLOCK * f64::from(TICKS_PER_SECOND)).ceil() as usize
            }
            None => last + 1,
        });
        opening.resize(end, Moment::default());
        Part { opening, refrain: Vec::new() }
    }))
}

struct Player<'a> {
    module: &'a Module,
    track: &'a Track,
    speed: u8,
    /// The speeds that the rows take in turn, and how many have been taken.
    groove: Option<(&'a [u8], usize)>,
    tempo: u8,
    channels: [Channel<'a>; CHANNELS],
    heard: [Vec<Moment>; CHANNELS],
}

impl<'a> Player<'a> {
    fn new(module: &'a Module, track: &'a Track) -> Self {
        let channels = std::array::from_fn(Channel::new);
        let groove = module.grooves.get(&track.speed).filter(|_| track.has_groove).map(|speeds| (&**speeds, 0));
        let speed = if track.has_groove { USUAL_SPEED } else { track.speed.max(1) };
        Self { module, track, speed, groove, tempo: track.tempo, channels, heard: Default::default() }
    }

    /// Plays up to the end, or to a row that it has played. Returns that row, and the moment at which it first came.
    fn play_from(&mut self, mut place: Place) -> Result<Option<(Place, usize)>, Diagnostic> {
        let (mut played, mut time) = (IndexMap::new(), 0.0);
        loop {
            if let Some(&moment) = played.get(&place).filter(|moment| **moment < self.heard[0].len()) {
                return Ok(Some((place, moment)));
            }
            played.insert(place, self.heard[0].len());
            let next = self.start_row(place);
            time += self.row_seconds() * f64::from(TICKS_PER_SECOND);
            if time > (MAX_MINUTES * 60 * TICKS_PER_SECOND as usize) as f64 {
                let fault = Diagnostic::error(TOO_LARGE, format!("this track lasts over {MAX_MINUTES} minutes"));
                return Err(fault.at(self.track.span).hint("shorten it"));
            }
            // Patterns last a whole number of moments, so that each time is like the last.
            let ends_pattern = next != Some((place.0, place.1 + 1));
            time = if ends_pattern { time.round().max(self.heard[0].len() as f64 + 1.0) } else { time };
            while (self.heard[0].len() as f64) < time.round() {
                for (channel, heard) in self.channels.iter_mut().zip(&mut self.heard) {
                    heard.push(channel.moment(self.module));
                }
            }
            let Some(next) = next else { return Ok(None) };
            place = next;
        }
    }

    /// Returns the row that follows, if any does.
    fn start_row(&mut self, (frame, row): Place) -> Option<Place> {
        let Track { frames, cells, rows, .. } = self.track;
        let (mut jump, mut skip, mut halts) = (None, None, false);
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let cell = cells.get(&(frames[frame][index], row, index));
            channel.start_row(cell, self.module);
            for &(letter, number) in cell.iter().flat_map(|cell| &cell.effects) {
                match letter {
                    'B' => jump = Some(usize::from(number).min(frames.len() - 1)),
                    'C' => halts = true,
                    'D' => skip = Some(usize::from(number).min(rows - 1)),
                    'F' if number >= self.module.split && self.tempo > 0 => self.tempo = number.max(1),
                    'F' => (self.speed, self.groove) = (number.max(1), None),
                    'O' => self.groove = self.module.grooves.get(&number).map(|it| (&**it, 0)).or(self.groove),
                    _ => {}
                }
            }
        }
        if let Some((speeds, taken)) = &mut self.groove {
            (self.speed, *taken) = (speeds[*taken % speeds.len()], *taken + 1);
        }
        let next_frame = (frame + 1) % frames.len();
        match (jump, skip) {
            _ if halts => None,
            (Some(frame), _) => Some((frame, 0)),
            (_, Some(row)) => Some((next_frame, row)),
            _ => Some(if row + 1 < *rows { (frame, row + 1) } else { (next_frame, 0) }),
        }
    }

    /// With no tempo, the speed counts ticks. No row is shorter than one.
    fn row_seconds(&self) -> f64 {
        let (speed, tick) = (f64::from(self.speed), 1.0 / f64::from(self.module.ticks_per_second()));
        if self.tempo == 0 { speed * tick } else { (2.5 * speed / f64::from(self.tempo)).max(tick) }
    }
}

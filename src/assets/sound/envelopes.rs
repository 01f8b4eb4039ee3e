//! How a note's tone and pitch change, in the bytes that `tracks.s` reads. Notes that start alike share an envelope.

use super::performance::Moment;
use std::collections::BTreeSet;

const HOLD: u8 = 0x80;
const LONGEST_HOLD: usize = 64;
const SAME_NOTE: i16 = 0xDF;
const LEAP: u8 = 0xFE;
const LOOP: u8 = 0xFF;
const IN_TUNE: i16 = 64;

/// What happens in a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Change {
    None,
    Tone(u8),
    /// So many notes up, and then this fine pitch.
    Pitch(i8, i8),
}

pub fn of_tone(note: &[Moment]) -> Vec<Change> {
    let before = [None].into_iter().chain(note.iter().map(|moment| Some(moment.tone)));
    let change =
        |(now, before): (&Moment, _)| if Some(now.tone) == before { Change::None } else { Change::Tone(now.tone) };
    note.iter().zip(before).map(change).collect()
}

/// From the first moment's note. The pitch of the silence at the end does not matter.
pub fn of_pitch(note: &[Moment]) -> Vec<Change> {
    let heard = note.iter().rposition(|moment| moment.tone != 0).map_or(1, |last| last + 1);
    let later = note[..heard].windows(2).map(|pair| match (pair[1].note as i8 - pair[0].note as i8, pair[1].fine) {
        (0, fine) if fine == pair[0].fine => Change::None,
        (step, fine) => Change::Pitch(step, fine),
    });
    [Change::Pitch(0, note[0].fine)].into_iter().chain(later).collect()
}

/// Some changes, the last of which repeat for ever.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Envelope {
    changes: Vec<Change>,
    repeat: usize,
}

impl Envelope {
    /// The shortest that starts with these changes.
    pub fn new(changes: &[Change]) -> Self {
        let start = |period: usize| (period..changes.len()).rfind(|at| changes[*at] != changes[at - period]);
        let end = |period| start(period).map_or(period, |last| last + 1);
        let period = (1..=changes.len()).min_by_key(|period| end(*period)).unwrap_or(1);
        Self { changes: changes[..end(period)].into(), repeat: end(period) - period }
    }

    pub fn starts_with(&self, changes: &[Change]) -> bool {
        self.changes.iter().chain(self.changes[self.repeat..].iter().cycle()).zip(changes).all(|(own, it)| own == it)
    }

    /// As it lies at this offset in its page.
    pub fn bytes(&self, offset: u8) -> Vec<u8> {
        let (opening, refrain) = self.changes.split_at(self.repeat);
        let mut bytes = encode(opening);
        let repeat = offset.wrapping_add(bytes.len() as u8);
        bytes.extend(if refrain == [Change::None] { encode(&[Change::None; LONGEST_HOLD]) } else { encode(refrain) });
        bytes.extend([LOOP, repeat]);
        bytes
    }
}

fn encode(changes: &[Change]) -> Vec<u8> {
    let runs =
        changes.chunk_by(|a, b| (*a, *b) == (Change::None, Change::None)).flat_map(|run| run.chunks(LONGEST_HOLD));
    let fine = |fine: i8| (IN_TUNE + i16::from(fine)) as u8;
    let bytes = |run: &[Change]| match run[0] {
        Change::None => vec![HOLD + run.len() as u8 - 1],
        Change::Tone(tone) => vec![tone],
        Change::Pitch(0, pitch) => vec![fine(pitch)],
        Change::Pitch(step @ -31..=30, 0) => vec![(SAME_NOTE + i16::from(step)) as u8],
        Change::Pitch(step, pitch) => vec![LEAP, step as u8, fine(pitch)],
    };
    runs.flat_map(bytes).collect()
}

/// Every series of changes that is not the start of a longer one, with its envelope.
pub struct Envelopes(Vec<(Vec<Change>, Envelope)>);

impl Envelopes {
    pub fn new(wanted: BTreeSet<Vec<Change>>) -> Self {
        // In this order, whatever starts with a series comes right after it.
        let next = wanted.iter().skip(1).map(Some).chain([None]);
        let longest = wanted.iter().zip(next).filter(|(own, next)| next.is_none_or(|next| !next.starts_with(own)));
        Self(longest.map(|(changes, _)| (changes.clone(), Envelope::new(changes))).collect())
    }

    /// One that starts with changes that were wanted.
    pub fn find(&self, changes: &[Change]) -> &Envelope {
        &self.0[self.0.partition_point(|(other, _)| **other < *changes)].1
    }
}

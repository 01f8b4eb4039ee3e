//! A channel's notes, in the bytes that `tracks.s` reads.

use super::envelopes::{self, Envelope, Envelopes, Tick};
use super::performance::{Moment, Strike};
use indexmap::IndexMap;

const REST: u8 = 0x60;
const END: u8 = 0x61;
const LENGTH: u8 = 0x62;
const JUMP: u8 = 0x65;
const BORROW: u8 = 0x66;
const SHORT_LENGTH: u8 = 0x80;
/// For tone and for pitch: the setting that has a place, and those that name a common envelope.
pub const SETTINGS: [(u8, std::ops::RangeInclusive<u8>); 2] = [(0x63, 0xA0..=0xFF), (0x64, 0x67..=0x7F)];
pub const MAX_KEYS: usize = REST as usize;
pub const PAGE: usize = 256;
const JUMP_BYTES: usize = 3;
/// Borrowing takes four bytes, but it also breaks the run that is being written, which others might borrow.
const WORTH_BORROWING: usize = 13;
const LONGEST_NOTE: usize = 127;
/// An envelope of this many ticks always fits in a page.
const SAFE_NOTE: usize = 80;
/// How many earlier places are tried for each run of notes.
const SEARCH_DEPTH: usize = 64;

pub struct Note {
    /// A note, a key or a rest.
    value: u8,
    length: usize,
    /// Of its tone and its pitch.
    pub ticks: Option<[Vec<Tick>; 2]>,
}

/// A note with the settings that change for it.
pub struct Step<'a> {
    value: u8,
    length: Option<u8>,
    pub envelopes: [Option<&'a Envelope>; 2],
}

/// The driver steps before it reads, so it is given the offset before.
pub fn place_bytes(place: usize) -> [u8; 2] {
    [(place as u8).wrapping_sub(1), (place / PAGE) as u8]
}

pub fn with_place(start: &[u8], place: usize) -> Vec<u8> {
    [start, &place_bytes(place)].concat()
}

/// Starting a note takes longer than stepping an envelope, so one under `shortest` takes in those that follow.
pub fn notes(channel: usize, moments: &[Moment], shortest: usize) -> Vec<Note> {
    let note = |moments: &[Moment]| match envelopes::of_pitch(channel, moments) {
        Some((value, pitch)) => {
            Note { value, length: moments.len(), ticks: Some([envelopes::of_tone(channel, moments), pitch]) }
        }
        None => Note { value: REST, length: moments.len(), ticks: None },
    };
    let fits = |ticks: &Vec<Tick>| ticks.len() <= SAFE_NOTE || Envelope::new(ticks).bytes(0).len() <= PAGE;
    let mut length = 0;
    let whole = moments.chunk_by(|last, next| {
        // A cut changes nothing if the note has died away.
        let goes_on = !next.starts || (last.tone, next.tone) == (0, 0) || length + 1 < shortest;
        length = if goes_on { length + 1 } else { 0 };
        goes_on
    });
    let notes = whole.flat_map(|moments| moments.chunks(LONGEST_NOTE)).flat_map(|moments| match note(moments) {
        whole if whole.ticks.iter().flatten().all(fits) => vec![whole],
        _ => moments.chunks(SAFE_NOTE).map(note).collect(),
    });
    notes.collect()
}

pub fn strikes(moments: &[Moment], mut key: impl FnMut(Strike) -> u8) -> Vec<Note> {
    let is_idle = |moment: &Moment| moment.strike == Strike::default();
    let notes = moments.chunk_by(|_, next| is_idle(next)).flat_map(|moments| moments.chunks(u8::MAX.into()));
    let note = |moments: &[Moment]| {
        let value = if is_idle(&moments[0]) { REST } else { key(moments[0].strike) };
        Note { value, length: moments.len(), ticks: None }
    };
    notes.map(note).collect()
}

/// The first note has all its settings, so that the track may loop to it.
pub fn steps<'a>(notes: &[Note], envelopes: &'a [Envelopes; 2]) -> Vec<Step<'a>> {
    let (mut length, mut current) = (0, [None::<&Envelope>; 2]);
    let step = |note: &Note| Step {
        value: note.value,
        length: (std::mem::replace(&mut length, note.length) != note.length).then_some(note.length as u8),
        envelopes: [0, 1].map(|kind| {
            let ticks = &note.ticks.as_ref()?[kind];
            let suits = current[kind].is_some_and(|envelope| envelope.starts_with(ticks));
            (!suits).then(|| *current[kind].insert(envelopes[kind].find(ticks)))
        }),
    };
    notes.iter().map(step).collect()
}

impl Step<'_> {
    pub fn bytes(&self, settings: &[IndexMap<&Envelope, Vec<u8>>; 2]) -> Vec<u8> {
        let mut bytes = match self.length {
            Some(length @ ..=32) => vec![SHORT_LENGTH + length - 1],
            Some(length) => vec![LENGTH, length],
            None => Vec::new(),
        };
        bytes.extend([0, 1].into_iter().filter_map(|kind| Some(&settings[kind][self.envelopes[kind]?])).flatten());
        bytes.push(self.value);
        bytes
    }
}

/// Writes tracks, which borrow the runs of steps that are already written.
#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
    /// Each step that is written out, with its place. Anything else leaves a blank.
    written: Vec<(Vec<u8>, usize)>,
    /// Where in `written` each pair of steps starts.
    pairs: IndexMap<[Vec<u8>; 2], Vec<usize>>,
}

impl Writer {
    pub fn after(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// Returns its place.
    pub fn track(&mut self, opening: Vec<Vec<u8>>, refrain: Vec<Vec<u8>>) -> usize {
        let start = self.room_for(0);
        self.steps(&opening);
        let repeat = self.room_for(0);
        self.steps(&refrain);
        self.other(&if refrain.is_empty() { vec![END] } else { with_place(&[JUMP], repeat) });
        start
    }

    fn steps(&mut self, mut steps: &[Vec<u8>]) {
        while let [first, ..] = steps {
            let pair = steps.first_chunk().and_then(|pair: &[_; 2]| self.pairs.get(pair));
            let run = |&from: &usize| {
                let same = self.written[from..].iter().zip(steps).take_while(|(old, new)| old.0 == **new);
                (same.take(u8::MAX.into()).count(), self.written[from].1)
            };
            let (count, place) = pair.into_iter().flatten().rev().take(SEARCH_DEPTH).map(run).max().unwrap_or_default();
            if steps[..count].iter().map(Vec::len).sum::<usize>() >= WORTH_BORROWING {
                self.other(&with_place(&[BORROW, count as u8], place));
                steps = &steps[count..];
                continue;
            }
            if let Some((last, _)) = self.written.last() {
                self.pairs.entry([last.clone(), first.clone()]).or_default().push(self.written.len() - 1);
            }
            let place = self.room_for(first.len());
            self.written.push((first.clone(), place));
            self.bytes.extend(first);
            steps = &steps[1..];
        }
    }

    fn other(&mut self, bytes: &[u8]) {
        let place = self.room_for(bytes.len());
        self.written.push((Vec::new(), place));
        self.bytes.extend(bytes);
    }

    /// The next place. A page always keeps room for a jump to the next.
    fn room_for(&mut self, size: usize) -> usize {
        let next = (self.bytes.len() / PAGE + 1) * PAGE;
        if self.bytes.len() + size + JUMP_BYTES > next {
            self.bytes.extend(with_place(&[JUMP], next));
            self.bytes.resize(next, 0);
        }
        self.bytes.len()
    }
}

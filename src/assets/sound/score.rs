//! Packs songs and effects into the tracks and envelopes that `tracks.s` describes and plays.

use super::envelopes::{self, Change, Envelope, Envelopes};
use super::famitracker::{CHANNELS, Module, SAMPLES};
use super::performance::{Moment, Part, Sample, Strike};
use indexmap::{IndexMap, IndexSet};
use std::cmp::Reverse;

const REST: u8 = 0x60;
const END: u8 = 0x61;
const LENGTH: u8 = 0x62;
const JUMP: u8 = 0x65;
const BORROW: u8 = 0x66;
const SHORT_LENGTH: u8 = 0x80;
/// For tone and for pitch: the setting that has a place, the first that names a common envelope, and their number.
const SETTINGS: [(u8, u8, usize); 2] = [(0x63, 0xC0, 64), (0x64, 0x68, 24)];
const PAGE: usize = 256;
const JUMP_BYTES: usize = 3;
const BORROW_BYTES: usize = 4;
const LONGEST_NOTE: usize = 255;
/// An envelope of this many ticks always fits in a page.
const SAFE_NOTE: usize = 80;
/// How many earlier places are tried for each run of notes.
const SEARCH_DEPTH: usize = 64;
const SAMPLE_UNIT: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Score {
    pub bytes: Vec<u8>,
    /// The places of the commonest tone envelopes, and pitch envelopes.
    pub common: [Vec<usize>; 2],
    /// For each piece, the channels that it uses and the places of their tracks.
    pub pieces: Vec<Vec<(usize, usize)>>,
    pub keys: IndexSet<Key>,
    pub samples: Vec<u8>,
}

/// What the driver writes to the channel of samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// With the top bit set, it is not written.
    pub level: u8,
    /// $80 only stops the sample, and $C0 leaves it alone.
    pub rate: u8,
    /// In units of 64 bytes, from the first sample.
    pub start: usize,
    pub length: u8,
}

pub const MAX_KEYS: usize = REST as usize;

/// A song or an effect.
pub struct Piece<'a> {
    pub module: &'a Module,
    pub parts: [Part; CHANNELS],
}

struct Note {
    /// A note, a key or a rest.
    value: u8,
    length: usize,
    changes: Option<[Vec<Change>; 2]>,
}

/// A note with the settings that change for it.
struct Step<'a> {
    value: u8,
    length: Option<u8>,
    envelopes: [Option<&'a Envelope>; 2],
}

impl Score {
    pub fn new(pieces: &[Piece]) -> Self {
        let (mut score, mut placed, mut tracks) = (Self::default(), IndexMap::new(), Vec::new());
        // With no sample at all, the driver leaves that channel out.
        let channels = if pieces.iter().any(|piece| piece.parts[SAMPLES].has_sample()) { CHANNELS } else { SAMPLES };
        for (number, Piece { module, parts }) in pieces.iter().enumerate() {
            for (channel, part) in parts[..channels].iter().enumerate().filter(|(_, part)| part.is_heard()) {
                let sections = [&part.opening, &part.refrain].map(|moments| match channel {
                    SAMPLES => strikes(moments, |strike| score.key(strike, module, &mut placed)),
                    _ => notes(moments),
                });
                tracks.push((number, channel, sections));
            }
        }
        let changes = tracks.iter().flat_map(|track| track.2.iter().flatten()).flat_map(|note| &note.changes);
        let envelopes = [0, 1].map(|kind| Envelopes::new(changes.clone().map(|both| both[kind].clone()).collect()));
        let steps: Vec<_> =
            tracks.iter().map(|track| track.2.each_ref().map(|notes| steps(notes, &envelopes))).collect();

        let settings = [0, 1].map(|kind| {
            score.add_envelopes(kind, steps.iter().flatten().flatten().filter_map(|step| step.envelopes[kind]))
        });
        let mut writer = Writer { bytes: std::mem::take(&mut score.bytes), ..Writer::default() };
        score.pieces = vec![Vec::new(); pieces.len()];
        for (&(number, channel, _), sections) in tracks.iter().zip(&steps) {
            let [opening, refrain] =
                sections.each_ref().map(|steps| steps.iter().map(|it| it.bytes(&settings)).collect());
            score.pieces[number].push((channel, writer.track(opening, refrain)));
        }
        Self { bytes: writer.bytes, ..score }
    }

    fn key<'a>(&mut self, strike: Strike, module: &'a Module, placed: &mut IndexMap<&'a [u8], usize>) -> u8 {
        let rate = if strike.stops { 0x80 } else { 0xC0 };
        let mut key = Key { level: strike.level.unwrap_or(0x80), rate, start: 0, length: 0 };
        if let Some(Sample { number, rate, repeats, offset }) = strike.sample {
            let bytes = &module.samples[&number][..];
            // The APU plays 16 bytes for each unit of length, and one more.
            let length = ((bytes.len() - 1).div_ceil(16)).min(255);
            let start = *placed.entry(bytes).or_insert_with(|| {
                let start = self.samples.len();
                self.samples.extend(bytes);
                // These bits go up and down in turn, which is silence.
                self.samples.resize((start + 16 * length + 1).next_multiple_of(SAMPLE_UNIT), 0x55);
                start / SAMPLE_UNIT
            });
            let offset = usize::from(offset).min(length / 4);
            (key.rate, key.start, key.length) =
                (rate | u8::from(repeats) << 6, start + offset, (length - 4 * offset) as u8);
        }
        self.keys.insert_full(key).0 as u8
    }

    /// Returns the setting that picks each.
    fn add_envelopes<'a>(
        &mut self,
        kind: usize,
        uses: impl Iterator<Item = &'a Envelope>,
    ) -> IndexMap<&'a Envelope, Vec<u8>> {
        let mut counts = IndexMap::<_, usize>::new();
        uses.for_each(|envelope| *counts.entry(envelope).or_default() += 1);
        counts.sort_by_key(|_, count| Reverse(*count));
        let (placed, first_common, commons) = SETTINGS[kind];
        let (mut settings, mut gaps) = (IndexMap::new(), Vec::<std::ops::Range<usize>>::new());
        for (rank, (envelope, count)) in counts.into_iter().enumerate() {
            let size = envelope.bytes(0).len();
            let place = match gaps.iter_mut().find(|gap| gap.len() >= size) {
                Some(gap) => std::mem::replace(gap, gap.start + size..gap.end).start,
                None => {
                    let end = self.bytes.len();
                    let place = if end % PAGE + size > PAGE { end.next_multiple_of(PAGE) } else { end };
                    gaps.extend((place > end).then_some(end..place));
                    self.bytes.resize(place + size, 0);
                    place
                }
            };
            self.bytes[place..place + size].copy_from_slice(&envelope.bytes(place as u8));
            let is_common = rank < commons && count > 1;
            self.common[kind].extend(is_common.then_some(place));
            settings.insert(
                envelope,
                if is_common { vec![first_common + rank as u8] } else { with_place(&[placed], place) },
            );
        }
        settings
    }
}

fn with_place(start: &[u8], place: usize) -> Vec<u8> {
    [start, &(place as u16).to_le_bytes()].concat()
}

fn notes(moments: &[Moment]) -> Vec<Note> {
    let is_silent = |moments: &[Moment]| moments.iter().all(|moment| moment.tone == 0);
    let note = |moments: &[Moment]| match is_silent(moments) {
        true => Note { value: REST, length: moments.len(), changes: None },
        false => {
            let changes = Some([envelopes::of_tone(moments), envelopes::of_pitch(moments)]);
            Note { value: moments[0].note, length: moments.len(), changes }
        }
    };
    let fits = |changes: &Vec<Change>| changes.len() <= SAFE_NOTE || Envelope::new(changes).bytes(0).len() <= PAGE;
    // A cut changes nothing if the note has died away.
    let whole = moments.chunk_by(|last, next| !next.starts || (last.tone, next.tone) == (0, 0));
    let notes = whole.flat_map(|moments| moments.chunks(LONGEST_NOTE)).flat_map(|moments| match note(moments) {
        whole if whole.changes.iter().flatten().all(fits) => vec![whole],
        _ => moments.chunks(SAFE_NOTE).map(note).collect(),
    });
    notes.collect()
}

fn strikes(moments: &[Moment], mut key: impl FnMut(Strike) -> u8) -> Vec<Note> {
    let is_idle = |moment: &Moment| moment.strike == Strike::default();
    let notes = moments.chunk_by(|_, next| is_idle(next)).flat_map(|moments| moments.chunks(LONGEST_NOTE));
    let note = |moments: &[Moment]| {
        let value = if is_idle(&moments[0]) { REST } else { key(moments[0].strike) };
        Note { value, length: moments.len(), changes: None }
    };
    notes.map(note).collect()
}

/// The first note has all its settings, so that the track may loop to it.
fn steps<'a>(notes: &[Note], envelopes: &'a [Envelopes; 2]) -> Vec<Step<'a>> {
    let (mut length, mut current) = (0, [None::<&Envelope>; 2]);
    let step = |note: &Note| Step {
        value: note.value,
        length: (std::mem::replace(&mut length, note.length) != note.length).then_some(note.length as u8),
        envelopes: [0, 1].map(|kind| {
            let changes = &note.changes.as_ref()?[kind];
            let suits = current[kind].is_some_and(|envelope| envelope.starts_with(changes));
            (!suits).then(|| *current[kind].insert(envelopes[kind].find(changes)))
        }),
    };
    notes.iter().map(step).collect()
}

impl Step<'_> {
    fn bytes(&self, settings: &[IndexMap<&Envelope, Vec<u8>>; 2]) -> Vec<u8> {
        let mut bytes = match self.length {
            Some(length @ ..=64) => vec![SHORT_LENGTH + length - 1],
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
struct Writer {
    bytes: Vec<u8>,
    /// Each step that is written out, with its place. Anything else leaves a blank.
    written: Vec<(Vec<u8>, usize)>,
    /// Where in `written` each pair of steps starts.
    pairs: IndexMap<[Vec<u8>; 2], Vec<usize>>,
}

impl Writer {
    /// Returns its place.
    fn track(&mut self, opening: Vec<Vec<u8>>, refrain: Vec<Vec<u8>>) -> usize {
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
            // Borrowing also breaks the run that is being written, so it must save more than a byte or two.
            if steps[..count].iter().map(Vec::len).sum::<usize>() > BORROW_BYTES + 2 {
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

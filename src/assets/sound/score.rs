//! Packs songs and effects into the driver's envelopes, tracks, keys and samples.

use super::envelopes::{Envelope, Envelopes, SILENCES};
use super::module::{CHANNELS, Module, SAMPLES};
use super::performance::{Part, Sample, Strike};
use super::tracks::{self, PAGE, SETTINGS, Writer};
use indexmap::{IndexMap, IndexSet};
use std::cmp::Reverse;
use std::ops::Range;

const SAMPLE_UNIT: usize = 64;
/// In ticks. The driver reads only a song's notes beforehand, so an effect's are to be few.
const SHORTEST_NOTE_OF_SONG: usize = 2;
const SHORTEST_NOTE_OF_EFFECT: usize = 16;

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

/// A song or an effect.
pub struct Piece<'a> {
    pub module: &'a Module,
    pub parts: [Part; CHANNELS],
    pub is_effect: bool,
}

impl Score {
    pub fn new(pieces: &[Piece]) -> Self {
        let (mut score, mut placed, mut tracks) = (Self::default(), IndexMap::new(), Vec::new());
        // With no sample at all, the driver leaves that channel out.
        let channels = if pieces.iter().any(|piece| piece.parts[SAMPLES].has_sample()) { CHANNELS } else { SAMPLES };
        for (number, Piece { module, parts, is_effect }) in pieces.iter().enumerate() {
            let shortest = if *is_effect { SHORTEST_NOTE_OF_EFFECT } else { SHORTEST_NOTE_OF_SONG };
            for (channel, part) in parts[..channels].iter().enumerate().filter(|(_, part)| part.is_heard()) {
                let sections = [&part.opening, &part.refrain].map(|moments| match channel {
                    SAMPLES => tracks::strikes(moments, |strike| score.key(strike, module, &mut placed)),
                    _ => tracks::notes(channel, moments, shortest),
                });
                tracks.push((number, channel, sections));
            }
        }
        let ticks = tracks.iter().flat_map(|track| track.2.iter().flatten()).flat_map(|note| &note.ticks);
        let wanted = |kind: usize| ticks.clone().map(|both| &*both[kind]).collect();
        // A note's ticks of pitch stop where it falls silent.
        let envelopes = [Envelopes::new(wanted(0), Envelope::exact), Envelopes::new(wanted(1), Envelope::new)];
        let steps: Vec<_> =
            tracks.iter().map(|track| track.2.each_ref().map(|notes| tracks::steps(notes, &envelopes))).collect();

        let uses = |kind: usize| steps.iter().flatten().flatten().filter_map(move |step| step.envelopes[kind]);
        let (bytes, places) = lay_out(uses(0).chain(uses(1)).collect());
        let settings = [0, 1].map(|kind| score.settings(kind, uses(kind), &places));
        let mut writer = Writer::after(bytes);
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
            let length = (bytes.len() / 16).min(255);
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

    /// The setting that picks each envelope of a kind. The commonest get one of a single byte.
    fn settings<'a>(
        &mut self,
        kind: usize,
        uses: impl Iterator<Item = &'a Envelope>,
        places: &IndexMap<&Envelope, usize>,
    ) -> IndexMap<&'a Envelope, Vec<u8>> {
        let mut counts = IndexMap::<_, usize>::new();
        uses.for_each(|envelope| *counts.entry(envelope).or_default() += 1);
        counts.sort_by_key(|_, count| Reverse(*count));
        let (placed, mut commons) = SETTINGS[kind].clone();
        let setting = |(envelope, count)| match commons.next().filter(|_| count > 1) {
            Some(common) => {
                self.common[kind].push(places[envelope]);
                (envelope, vec![common])
            }
            None => (envelope, tracks::with_place(&[placed], places[envelope])),
        };
        counts.into_iter().map(setting).collect()
    }
}

/// The start of the score, and each envelope's place in it. One that is the end of another takes no room.
fn lay_out(mut envelopes: IndexSet<&Envelope>) -> (Vec<u8>, IndexMap<&Envelope, usize>) {
    envelopes.sort_by_cached_key(|envelope| Reverse(envelope.bytes(0).len()));
    let (mut bytes, mut gaps, mut endings) = (SILENCES.to_vec(), Vec::<Range<usize>>::new(), IndexMap::new());
    let place = |envelope: &Envelope| {
        let own = envelope.bytes(0);
        if let Some(&place) = endings.get(&own).filter(|_| envelope.is_movable()) {
            return place;
        }
        let place = match gaps.iter_mut().find(|gap| gap.len() >= own.len()) {
            Some(gap) => std::mem::replace(gap, gap.start + own.len()..gap.end).start,
            None => {
                let end = bytes.len();
                let place = if end % PAGE + own.len() > PAGE { end.next_multiple_of(PAGE) } else { end };
                gaps.extend((place > end).then_some(end..place));
                bytes.resize(place + own.len(), 0);
                place
            }
        };
        bytes[place..place + own.len()].copy_from_slice(&envelope.bytes(place as u8));
        if envelope.is_movable() {
            endings.extend((1..own.len()).map(|at| (own[at..].to_vec(), place + at)));
        }
        place
    };
    let places = envelopes.iter().copied().zip(envelopes.iter().copied().map(place)).collect();
    (bytes, places)
}

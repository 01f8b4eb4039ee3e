//! FamiTracker's text export, which FamiStudio and FamiTracker's forks write too.

use super::{MISMATCH, NOT_PLAYED, TOO_LARGE, Text};
use crate::diag::{Diagnostic, Span};
use indexmap::IndexMap;
use std::ops::RangeInclusive;

pub const CHANNELS: usize = 5;
pub const TRIANGLE: usize = 2;
pub const NOISE: usize = 3;
pub const SAMPLES: usize = 4;
const MAX_TRACKS: usize = 255;
const MAX_SAMPLE_BYTES: i32 = 4081;
const MAX_WARNINGS: usize = 20;
const EXPORT_AGAIN: &str = "export the module again, as FamiTracker text";

/// Commands that change nothing that the 2A03 plays.
const SILENT_COMMANDS: [&str; 9] =
    ["TITLE", "AUTHOR", "COPYRIGHT", "COMMENT", "N163CHANNELS", "BOOKMARK", "HIGHLIGHT", "GROOVE", "PLAYBACKRATE"];

type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Debug, Default)]
pub struct Module {
    is_pal: bool,
    frame_rate: u32,
    /// `Fxx` sets the speed below this, and the tempo from it on.
    pub split: u8,
    pub has_old_vibrato: bool,
    /// By kind and number.
    pub sequences: IndexMap<(usize, i32), Sequence>,
    pub instruments: IndexMap<u8, Instrument>,
    pub samples: IndexMap<i32, Vec<u8>>,
    pub tracks: Vec<Track>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug, PartialEq)]
pub struct Sequence {
    pub values: Vec<i32>,
    pub repeat: Option<usize>,
    pub release: Option<usize>,
    /// For an arpeggio: 0 is around the note, 1 fixed, 2 moves the note, and 3 takes `0xy`'s steps.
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
    pub speed: u8,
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
    pub volume: Option<u8>,
    /// Each a letter and its number.
    pub effects: Vec<(char, u8)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Note {
    Pitch(i32),
    Cut,
    Release,
}

impl Module {
    pub fn parse(text: Text) -> Result<Self> {
        if text.whole.starts_with("FamiTracker Module") || text.whole.starts_with("Dn-FamiTracker Module") {
            return Err(text.fault(&text.whole[..11], "this is a module, not its text export").hint(EXPORT_AGAIN));
        }
        let module = Self { split: 32, ..Self::default() };
        let mut parser = Parser { text, module, rest: "", pattern: None, sample: None, not_played: 0 };
        for line in text.whole.split(['\n', '\r']).map(str::trim) {
            if !line.is_empty() && !line.starts_with('#') {
                parser.rest = line;
                parser.command()?;
            }
        }
        parser.finish()
    }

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

fn is_played(letter: char, number: u8, channel: usize) -> bool {
    match letter {
        'B' | 'C' | 'D' | 'F' | 'G' => true,
        // The forks give the higher numbers to the triangle's own counter.
        'S' => number < 0x80,
        'W' | 'X' | 'Y' | 'Z' => channel == SAMPLES,
        _ => "012347APQRV".contains(letter) && channel != SAMPLES,
    }
}

struct Parser<'a> {
    text: Text<'a>,
    module: Module,
    /// What is left of the line.
    rest: &'a str,
    pattern: Option<u8>,
    /// The sample being read: its number, its stated size, and where that is stated.
    sample: Option<(i32, usize, &'a str)>,
    not_played: usize,
}

impl<'a> Parser<'a> {
    fn command(&mut self) -> Result<()> {
        let line = self.rest;
        let word = self.word("a command")?;
        let command = word.to_ascii_uppercase();
        if command != "DPCM" {
            self.finish_sample()?;
        }
        match &*command {
            "MACHINE" => self.module.is_pal = self.decimal("the machine", 0..=1)? == 1,
            "FRAMERATE" => self.module.frame_rate = self.decimal("the frame rate", 0..=800)? as u32,
            "VIBRATO" => self.module.has_old_vibrato = self.decimal("the style of vibrato", 0..=1)? == 0,
            "SPLIT" => self.module.split = self.decimal("the split", 0..=255)? as u8,
            "EXPANSION" if self.decimal("the expansion", 0..=255)? == 0 => {}
            "EXPANSION" => Err(Diagnostic::error(MISMATCH, "no cartridge of nespc's has an expansion sound chip")
                .at(self.text.span(line))
                .hint("turn the chip off in the module's properties"))?,
            "MACRO" => self.sequence()?,
            "DPCMDEF" => {
                let number = self.decimal("a sample's number", 0..=255)?;
                self.sample =
                    Some((number, self.decimal("a sample's size", 0..=MAX_SAMPLE_BYTES + 15)? as usize, line));
                self.module.samples.insert(number, Vec::new());
                return Ok(());
            }
            "DPCM" => self.sample_bytes(word)?,
            "INST2A03" => return self.instrument(),
            "KEYDPCM" => self.key()?,
            "TRACK" => return self.track(line),
            "COLUMNS" => return Ok(()),
            "ORDER" => self.order(word)?,
            "PATTERN" => self.pattern = Some(self.hex("a pattern's number", 0..=255)? as u8),
            "ROW" => self.row(word)?,
            _ if SILENT_COMMANDS.contains(&&*command) => return Ok(()),
            _ if matches!(&*command, "DETUNE" | "TUNING" | "USEGROOVE" | "LINEARPITCH") => {
                let mut values = self.rest.split([' ', '\t', ':']).filter(|value| !value.is_empty());
                if values.any(|value| value != "0") {
                    self.not_played(line, format!("the driver does not follow `{command}`"));
                }
                return Ok(());
            }
            _ => Err(self.text.fault(word, "this is no command of a FamiTracker text export").hint(EXPORT_AGAIN))?,
        }
        match self.rest {
            "" => Ok(()),
            rest => Err(self.text.fault(rest, "the line should end before this").hint(EXPORT_AGAIN)),
        }
    }

    fn finish(mut self) -> Result<Module> {
        self.finish_sample()?;
        if self.module.tracks.is_empty() {
            return Err(self.text.fault(&self.text.whole[..0], "this file has no `TRACK`").hint(EXPORT_AGAIN));
        }
        if let Some(track) = self.module.tracks.iter().find(|track| track.frames.is_empty()) {
            let fault = Diagnostic::error(super::MALFORMED, "this track has no `ORDER`");
            return Err(fault.at(track.span).hint(EXPORT_AGAIN));
        }
        if let (more @ 1.., Some(last)) =
            (self.not_played.saturating_sub(MAX_WARNINGS), self.module.warnings.last_mut())
        {
            last.hints.push(format!("{more} more follow in this file"));
        }
        Ok(self.module)
    }

    fn sequence(&mut self) -> Result<()> {
        let key = (self.decimal("a macro's kind", 0..=4)? as usize, self.decimal("a macro's number", 0..=255)?);
        let repeat = self.decimal("a loop point", -1..=255)?;
        let release = self.decimal("a release point", -1..=255)?;
        let setting = self.decimal("a macro's setting", 0..=3)?;
        self.colon()?;
        let mut values = Vec::new();
        while !self.rest.is_empty() {
            values.push(self.decimal("a macro's value", -128..=127)?);
        }
        let [repeat, release] = [repeat, release].map(|at| usize::try_from(at).ok().filter(|at| *at < values.len()));
        self.module.sequences.insert(key, Sequence { values, repeat, release, setting });
        Ok(())
    }

    fn sample_bytes(&mut self, command: &str) -> Result<()> {
        let (number, ..) = self.sample.ok_or_else(|| self.out_of_place(command, "DPCMDEF"))?;
        self.colon()?;
        while !self.rest.is_empty() {
            let byte = self.hex("a sample's byte", 0..=255)?;
            self.module.samples[&number].push(byte as u8);
        }
        Ok(())
    }

    fn finish_sample(&mut self) -> Result<()> {
        let Some((number, size, line)) = self.sample.take() else { return Ok(()) };
        match self.module.samples[&number].len() {
            found if found == size => Ok(()),
            found => {
                Err(self.text.fault(line, format!("this sample has {found} bytes, not {size}")).hint(EXPORT_AGAIN))
            }
        }
    }

    fn instrument(&mut self) -> Result<()> {
        let (number, mut instrument) = (self.decimal("an instrument's number", 0..=255)?, Instrument::default());
        for sequence in &mut instrument.sequences {
            *sequence = self.decimal("a macro's number", -1..=255)?;
        }
        self.module.instruments.insert(number as u8, instrument);
        Ok(())
    }

    fn key(&mut self) -> Result<()> {
        let line = self.rest;
        let number = self.decimal("an instrument's number", 0..=255)? as u8;
        let note = 12 * self.decimal("an octave", 0..=7)? + self.decimal("a note", 0..=11)?;
        let sample = self.decimal("a sample's number", 0..=255)?;
        let (rate, repeats) = (self.decimal("a pitch", 0..=15)? as u8, self.decimal("a loop flag", 0..=1)? == 1);
        self.decimal("a loop point", 0..=255)?;
        // The first exports had no such column.
        let level = if self.rest.is_empty() { -1 } else { self.decimal("a level", -1..=127)? };
        let missing = self.out_of_place(line, "INST2A03");
        let keys = &mut self.module.instruments.get_mut(&number).ok_or(missing)?.keys;
        keys.insert(note, Key { sample, rate, repeats, level: u8::try_from(level).ok() });
        Ok(())
    }

    fn track(&mut self, line: &str) -> Result<()> {
        let span = self.text.span(line);
        if self.module.tracks.len() == MAX_TRACKS {
            let fault = Diagnostic::error(TOO_LARGE, format!("a file may have {MAX_TRACKS} tracks"));
            return Err(fault.at(span).hint("leave some out"));
        }
        let rows = self.decimal("the length of a pattern", 1..=256)? as usize;
        let (speed, tempo) = (self.decimal("the speed", 1..=255)? as u8, self.decimal("the tempo", 0..=255)? as u8);
        let (title, frames, cells) = (self.rest.trim_matches('"').replace("\"\"", "\""), Vec::new(), IndexMap::new());
        self.module.tracks.push(Track { title, span, rows, speed, tempo, frames, cells });
        self.pattern = None;
        Ok(())
    }

    fn order(&mut self, command: &str) -> Result<()> {
        let next = self.module.tracks.last().ok_or_else(|| self.out_of_place(command, "TRACK"))?.frames.len() as i32;
        self.hex("the next frame's number", next.min(255)..=next.min(255))?;
        self.colon()?;
        let mut patterns = [0; CHANNELS];
        for pattern in &mut patterns {
            *pattern = self.hex("a pattern's number", 0..=255)? as u8;
        }
        self.module.tracks.last_mut().into_iter().for_each(|track| track.frames.push(patterns));
        Ok(())
    }

    fn row(&mut self, command: &str) -> Result<()> {
        let track = self.module.tracks.len().checked_sub(1).ok_or_else(|| self.out_of_place(command, "TRACK"))?;
        let pattern = self.pattern.ok_or_else(|| self.out_of_place(command, "PATTERN"))?;
        let row = self.hex("a row's number", 0..=255)? as usize;
        for channel in 0..CHANNELS {
            self.colon()?;
            let mut cell = Cell { note: self.note(channel)?, ..Cell::default() };
            cell.instrument = self.unless_blank("an instrument", Self::known_instrument)?;
            cell.volume = self.unless_blank("a volume", |parser| Ok(parser.hex("a volume", 0..=15)? as u8))?;
            let Track { title, rows, frames, .. } = &self.module.tracks[track];
            let is_heard = row < *rows && frames.iter().any(|frame| frame[channel] == pattern);
            let place = is_heard.then(|| format!("row {row:02X} of pattern {pattern:02X} in {title:?}"));
            while !self.rest.is_empty() && !self.rest.starts_with(':') {
                let Some((word, letter, number)) = self.unless_blank("an effect", Self::effect)? else { continue };
                match &place {
                    _ if is_played(letter, number, channel) => cell.effects.push((letter, number)),
                    Some(place) => self.not_played(word, format!("the driver does not play `{word}`, at {place}")),
                    None => {}
                }
            }
            if cell != Cell::default() {
                self.module.tracks[track].cells.insert((pattern, row, channel), cell);
            }
        }
        Ok(())
    }

    fn note(&mut self, channel: usize) -> Result<Option<Note>> {
        let word = self.word("a note")?;
        let pitch = match *word.to_ascii_uppercase().as_bytes() {
            [b'.', b'.', b'.'] => return Ok(None),
            [b'-', b'-', b'-'] => return Ok(Some(Note::Cut)),
            [b'=', b'=', b'='] => return Ok(Some(Note::Release)),
            [digit, b'-', b'#'] if channel == NOISE => char::from(digit).to_digit(16).map(|pitch| pitch as i32),
            [letter @ b'A'..=b'G', sign @ (b'-' | b'#'), octave @ b'0'..=b'7'] => {
                let step = [9, 11, 0, 2, 4, 5, 7][usize::from(letter - b'A')] + i32::from(sign == b'#');
                Some(12 * i32::from(octave - b'0') + step)
            }
            _ => None,
        };
        let example = if channel == NOISE { "`A-#`" } else { "`C-3`, `F#4`" };
        let hint = format!("a note is written as {example}, `---`, `===` or `...`");
        pitch.map(|pitch| Some(Note::Pitch(pitch))).ok_or_else(|| self.text.fault(word, "this is no note").hint(hint))
    }

    fn known_instrument(&mut self) -> Result<u8> {
        let start = self.rest;
        let number = self.hex("an instrument", 0..=255)? as u8;
        if self.module.instruments.contains_key(&number) {
            return Ok(number);
        }
        let word = start[..start.len() - self.rest.len()].trim_end();
        Err(self.text.fault(word, format!("the module has no instrument {number:02X}")).hint("add it, or use another"))
    }

    fn effect(&mut self) -> Result<(&'a str, char, u8)> {
        let word = self.word("an effect")?;
        let mut letters = word.chars();
        let letter = letters.next().unwrap_or_default().to_ascii_uppercase();
        let number = Some(letters.as_str()).filter(|it| it.len() == 2).and_then(|it| u8::from_str_radix(it, 16).ok());
        let fault = || self.text.fault(word, "this is no effect").hint("write a letter and two hexadecimal digits");
        Ok((word, letter, number.ok_or_else(fault)?))
    }

    fn unless_blank<T>(&mut self, what: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let start = self.rest;
        if self.word(what)?.bytes().all(|letter| letter == b'.') {
            return Ok(None);
        }
        self.rest = start;
        read(self).map(Some)
    }

    fn word(&mut self, what: &str) -> Result<&'a str> {
        let (word, rest) = self.rest.split_at(self.rest.find(char::is_whitespace).unwrap_or(self.rest.len()));
        if word.is_empty() {
            return Err(self.text.fault(word, format!("the line ends where {what} should be")).hint(EXPORT_AGAIN));
        }
        self.rest = rest.trim_start();
        Ok(word)
    }

    fn colon(&mut self) -> Result<()> {
        match self.word("`:`")? {
            ":" => Ok(()),
            word => Err(self.text.fault(word, "`:` should be here").hint(EXPORT_AGAIN)),
        }
    }

    fn decimal(&mut self, what: &str, valid: RangeInclusive<i32>) -> Result<i32> {
        self.number(what, 10, &valid, || format!("write a number from {} to {}", valid.start(), valid.end()))
    }

    fn hex(&mut self, what: &str, valid: RangeInclusive<i32>) -> Result<i32> {
        self.number(what, 16, &valid, || format!("write a number from {:02X} to {:02X}", valid.start(), valid.end()))
    }

    fn number(
        &mut self,
        what: &str,
        radix: u32,
        valid: &RangeInclusive<i32>,
        hint: impl Fn() -> String,
    ) -> Result<i32> {
        let word = self.word(what)?;
        let number = i32::from_str_radix(word, radix).ok().filter(|number| valid.contains(number));
        number.ok_or_else(|| self.text.fault(word, format!("this cannot be {what}")).hint(hint()))
    }

    fn out_of_place(&self, part: &str, missing: &str) -> Diagnostic {
        self.text.fault(part, format!("this needs its `{missing}` line before it")).hint(EXPORT_AGAIN)
    }

    fn not_played(&mut self, part: &str, message: String) {
        self.not_played += 1;
        if self.not_played <= MAX_WARNINGS {
            let warning = Diagnostic::warning(NOT_PLAYED, message).at(self.text.span(part));
            self.module
                .warnings
                .push(warning.hint("the track plays without it; remove it to hear the same in the tracker"));
        }
    }
}

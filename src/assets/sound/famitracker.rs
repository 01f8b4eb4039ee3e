//! FamiTracker's text export, which FamiStudio and FamiTracker's forks write too.

use super::module::{CHANNELS, Cell, Instrument, Key, Module, NOISE, Note, SAMPLES, Sequence, TRIANGLE, Track};
use super::words::{EXPORT_AGAIN, Words};
use super::{MALFORMED, MISMATCH, NOT_PLAYED, Result, TOO_LARGE, Text};
use crate::diag::Diagnostic;
use indexmap::IndexMap;

const MAX_TRACKS: usize = 255;
const MAX_SAMPLE_BYTES: i32 = 4081;
const MAX_EFFECTS: usize = 8;
const MAX_WARNINGS: usize = 20;
const PLAYS_WITHOUT: &str = "the track plays without it; remove it to hear the same in the tracker";

/// Commands that change nothing that the 2A03 plays. A module keeps a chip's instruments when the chip is turned off.
const SILENT_COMMANDS: &str = "TITLE AUTHOR COPYRIGHT COMMENT COLUMNS BOOKMARK HIGHLIGHT PLAYBACKRATE JSON
    N163CHANNELS USEEXTERNALOPLL OPLLPATCH MACROVRC6 MACRON163 MACROS5B INSTVRC6 INSTVRC7 INSTFDS INSTN163 INSTS5B
    FDSWAVE FDSMOD FDSMACRO N163WAVE";

pub fn parse(text: Text) -> Result<Module> {
    if text.whole.starts_with("FamiTracker Module") || text.whole.starts_with("Dn-FamiTracker Module") {
        return Err(text.fault(&text.whole[..11], "this is a module, not its text export").hint(EXPORT_AGAIN));
    }
    let (words, module) = (Words { text, rest: "" }, Module { split: 32, ..Module::default() });
    let mut parser = Parser { text, words, module, pattern: None, sample: None, warnings: 0, grooved: Vec::new() };
    for line in text.whole.split(['\n', '\r']).map(str::trim) {
        if !line.is_empty() && !line.starts_with('#') {
            parser.words.rest = line;
            parser.command()?;
        }
    }
    parser.finish()
}

fn is_played(letter: char, number: u8, channel: usize) -> bool {
    match letter {
        'B' | 'C' | 'D' | 'F' | 'G' | 'O' => true,
        'L' => number < 0x80,
        // The higher numbers are for the triangle's own counter.
        'S' => number < 0x80 || channel == TRIANGLE,
        'H' | 'I' => channel < TRIANGLE,
        'W' | 'X' | 'Y' | 'Z' => channel == SAMPLES,
        _ => "012347AMNPQRTV".contains(letter) && channel != SAMPLES,
    }
}

/// A word that is left out, the cause, and the cure.
type Unplayed<'a> = (&'a str, &'static str, &'static str);

struct Parser<'a> {
    text: Text<'a>,
    module: Module,
    words: Words<'a>,
    pattern: Option<u8>,
    /// The sample being read: its number, its stated size, and where that is stated.
    sample: Option<(i32, usize, &'a str)>,
    warnings: usize,
    /// The tracks that start with a groove, from 1.
    grooved: Vec<i32>,
}

impl<'a> Parser<'a> {
    fn command(&mut self) -> Result<()> {
        let line = self.words.rest;
        let word = self.words.word("a command")?;
        let command = word.to_ascii_uppercase();
        if command != "DPCM" {
            self.finish_sample()?;
        }
        match &*command {
            "MACHINE" => self.module.is_pal = self.words.decimal("the machine", 0..=1)? == 1,
            "FRAMERATE" => self.module.frame_rate = self.words.decimal("the frame rate", 0..=800)? as u32,
            "VIBRATO" => self.module.has_old_vibrato = self.words.decimal("the style of vibrato", 0..=1)? == 0,
            "SPLIT" => self.module.split = self.words.decimal("the split", 0..=255)? as u8,
            "EXPANSION" if self.words.decimal("the expansion", 0..=255)? == 0 => {}
            "EXPANSION" => Err(Diagnostic::error(MISMATCH, "no cartridge of nespc's has an expansion sound chip")
                .at(self.text.span(line))
                .hint("turn the chip off in the module's properties"))?,
            "MACRO" => self.sequence()?,
            "DPCMDEF" => {
                let number = self.words.decimal("a sample's number", 0..=255)?;
                self.sample =
                    Some((number, self.words.decimal("a sample's size", 0..=MAX_SAMPLE_BYTES + 15)? as usize, line));
                self.module.samples.insert(number, Vec::new());
                return Ok(());
            }
            "DPCM" => self.sample_bytes(word)?,
            "INST2A03" => return self.instrument(),
            "KEYDPCM" => self.key()?,
            "TRACK" => return self.track(line),
            "ORDER" => self.order(word)?,
            "PATTERN" => self.pattern = Some(self.words.hex("a pattern's number", 0..=255)? as u8),
            "ROW" => self.row(word)?,
            "GROOVE" => self.groove()?,
            "USEGROOVE" => self.grooved = self.words.list(|words| words.decimal("a track's number", 1..=255))?,
            "DETUNE" | "TUNING" | "LINEARPITCH" => {
                if self.words.rest.split_whitespace().any(|value| value != "0") {
                    self.warn(line, || format!("the driver does not follow `{command}`"), PLAYS_WITHOUT);
                }
                return Ok(());
            }
            _ if SILENT_COMMANDS.split_whitespace().any(|silent| silent == command) => return Ok(()),
            _ => Err(self.text.fault(word, "this is no command of a FamiTracker text export").hint(EXPORT_AGAIN))?,
        }
        match self.words.rest {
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
            let fault = Diagnostic::error(MALFORMED, "this track has no `ORDER`");
            return Err(fault.at(track.span).hint(EXPORT_AGAIN));
        }
        if let (more @ 1.., Some(last)) = (self.warnings.saturating_sub(MAX_WARNINGS), self.module.warnings.last_mut())
        {
            last.hints.push(format!("{more} more follow in this file"));
        }
        Ok(self.module)
    }

    fn sequence(&mut self) -> Result<()> {
        let key =
            (self.words.decimal("a macro's kind", 0..=4)? as usize, self.words.decimal("a macro's number", 0..=255)?);
        let repeat = self.words.decimal("a loop point", -1..=255)?;
        let release = self.words.decimal("a release point", -1..=255)?;
        let setting = self.words.decimal("a macro's setting", 0..=3)?;
        let values = self.words.list(|words| words.decimal("a macro's value", -128..=127))?;
        let [repeat, release] = [repeat, release].map(|at| usize::try_from(at).ok().filter(|at| *at < values.len()));
        self.module.sequences.insert(key, Sequence { values, repeat, release, setting });
        Ok(())
    }

    fn groove(&mut self) -> Result<()> {
        let number = self.words.decimal("a groove's number", 0..=255)? as u8;
        self.words.decimal("a groove's size", 1..=255)?;
        let speeds = self.words.list(|words| Ok(words.decimal("a speed", 1..=255)? as u8))?;
        self.module.grooves.extend((!speeds.is_empty()).then_some((number, speeds)));
        Ok(())
    }

    fn sample_bytes(&mut self, command: &str) -> Result<()> {
        let (number, ..) = self.sample.ok_or_else(|| self.out_of_place(command, "DPCMDEF"))?;
        self.module.samples[&number].extend(self.words.list(|words| Ok(words.hex("a sample's byte", 0..=255)? as u8))?);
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
        let (number, mut instrument) = (self.words.decimal("an instrument's number", 0..=255)?, Instrument::default());
        for sequence in &mut instrument.sequences {
            *sequence = self.words.decimal("a macro's number", -1..=255)?;
        }
        self.module.instruments.insert(number as u8, instrument);
        Ok(())
    }

    fn key(&mut self) -> Result<()> {
        let line = self.words.rest;
        let number = self.words.decimal("an instrument's number", 0..=255)? as u8;
        let note = 12 * self.words.decimal("an octave", 0..=7)? + self.words.decimal("a note", 0..=11)?;
        let sample = self.words.decimal("a sample's number", 0..=255)?;
        let (rate, repeats) =
            (self.words.decimal("a pitch", 0..=15)? as u8, self.words.decimal("a loop flag", 0..=1)? == 1);
        self.words.decimal("a loop point", 0..=255)?;
        // The first exports had no such column.
        let level = if self.words.rest.is_empty() { -1 } else { self.words.decimal("a level", -1..=127)? };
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
        let rows = self.words.decimal("the length of a pattern", 1..=256)? as usize;
        let (speed, tempo) =
            (self.words.decimal("the speed", 0..=255)? as u8, self.words.decimal("the tempo", 0..=255)? as u8);
        let has_groove = self.grooved.contains(&(self.module.tracks.len() as i32 + 1));
        let (title, frames, cells) =
            (self.words.rest.trim_matches('"').replace("\"\"", "\""), Vec::new(), IndexMap::new());
        self.module.tracks.push(Track { title, span, rows, speed, has_groove, tempo, frames, cells });
        self.pattern = None;
        Ok(())
    }

    fn order(&mut self, command: &str) -> Result<()> {
        let next = self.module.tracks.last().ok_or_else(|| self.out_of_place(command, "TRACK"))?.frames.len() as i32;
        self.words.hex("the next frame's number", next.min(255)..=next.min(255))?;
        self.words.colon()?;
        let mut patterns = [0; CHANNELS];
        for pattern in &mut patterns {
            *pattern = self.words.hex("a pattern's number", 0..=255)? as u8;
        }
        self.module.tracks.last_mut().into_iter().for_each(|track| track.frames.push(patterns));
        Ok(())
    }

    fn row(&mut self, command: &str) -> Result<()> {
        let track = self.module.tracks.len().checked_sub(1).ok_or_else(|| self.out_of_place(command, "TRACK"))?;
        let pattern = self.pattern.ok_or_else(|| self.out_of_place(command, "PATTERN"))?;
        let row = self.words.hex("a row's number", 0..=255)? as usize;
        for channel in 0..CHANNELS {
            let (cell, unplayed) = self.cell(channel)?;
            for (word, fault, hint) in unplayed {
                let Track { title, rows, frames, .. } = &self.module.tracks[track];
                if row < *rows && frames.iter().any(|frame| frame[channel] == pattern) {
                    let title: String = title.chars().take(80).collect();
                    let message =
                        || format!("{fault} `{word}`, at row {row:02X} of pattern {pattern:02X} in {title:?}");
                    self.warn(word, message, hint);
                }
            }
            if cell != Cell::default() {
                self.module.tracks[track].cells.insert((pattern, row, channel), cell);
            }
        }
        Ok(())
    }

    fn cell(&mut self, channel: usize) -> Result<(Cell, Vec<Unplayed<'a>>)> {
        self.words.colon()?;
        let note = self.words.column("a note")?.map(|word| self.note(word, channel)).transpose()?;
        let (mut cell, mut unplayed) = (Cell { note, ..Cell::default() }, Vec::new());
        if let Some(rest) = self.words.rest.strip_prefix("&&") {
            (cell.is_tied, self.words.rest) = (true, rest.trim_start());
        } else if let Some((number, word)) = self.words.hex_column("an instrument", 0..=255)? {
            match note {
                // The tracker ignores it there, and FamiStudio writes one that does not exist.
                Some(Note::Cut | Note::Release) => {}
                _ if self.module.instruments.contains_key(&number) => cell.instrument = Some(number),
                _ => unplayed.push((
                    word,
                    "the 2A03 has no instrument",
                    "the one before goes on; add it, or use another",
                )),
            }
        }
        cell.volume = self.words.hex_column("a volume", 0..=15)?.map(|(volume, _)| volume);
        while !self.words.rest.is_empty() && !self.words.rest.starts_with(':') {
            let Some(word) = self.words.column("an effect")? else { continue };
            match self.effect(word)? {
                _ if cell.effects.len() == MAX_EFFECTS => {
                    return Err(self.text.fault(word, "this cell has too many effects").hint(EXPORT_AGAIN));
                }
                (letter, number) if is_played(letter, number, channel) => cell.effects.push((letter, number)),
                _ => unplayed.push((word, "the driver does not play", PLAYS_WITHOUT)),
            }
        }
        Ok((cell, unplayed))
    }

    fn note(&self, word: &str, channel: usize) -> Result<Note> {
        let note = match *word.to_ascii_uppercase().as_bytes() {
            [b'-', b'-', b'-'] => Some(Note::Cut),
            [b'=', b'=', b'='] => Some(Note::Release),
            [b'^', b'-', back @ b'0'..=b'3'] => Some(Note::Echo(usize::from(back - b'0'))),
            [digit, b'-', b'#'] if channel == NOISE => {
                char::from(digit).to_digit(16).map(|pitch| Note::Pitch(pitch as i32))
            }
            [letter @ b'A'..=b'G', sign @ (b'-' | b'#'), octave @ b'0'..=b'7'] => {
                let step = [9, 11, 0, 2, 4, 5, 7][usize::from(letter - b'A')] + i32::from(sign == b'#');
                Some(Note::Pitch(12 * i32::from(octave - b'0') + step))
            }
            _ => None,
        };
        let example = if channel == NOISE { "`A-#`" } else { "`C-3`, `F#4`" };
        let hint = || format!("a note is written as {example}, `---`, `===` or `...`");
        note.ok_or_else(|| self.text.fault(word, "this is no note").hint(hint()))
    }

    fn effect(&self, word: &str) -> Result<(char, u8)> {
        let mut letters = word.chars();
        let letter = letters.next().unwrap_or_default().to_ascii_uppercase();
        let number = Some(letters.as_str()).filter(|it| it.len() == 2).and_then(|it| u8::from_str_radix(it, 16).ok());
        let fault = || self.text.fault(word, "this is no effect").hint("write a letter and two hexadecimal digits");
        Ok((letter, number.ok_or_else(fault)?))
    }

    fn out_of_place(&self, part: &str, missing: &str) -> Diagnostic {
        self.text.fault(part, format!("this needs its `{missing}` line before it")).hint(EXPORT_AGAIN)
    }

    fn warn(&mut self, part: &str, message: impl FnOnce() -> String, hint: &str) {
        self.warnings += 1;
        if self.warnings <= MAX_WARNINGS {
            self.module.warnings.push(Diagnostic::warning(NOT_PLAYED, message()).at(self.text.span(part)).hint(hint));
        }
    }
}

//! The unit `Sound`, judged by what the emulator plays.

mod engine;
mod importer;
mod playing;

use crate::support::{Console, Project};
use nespc::play::{Interrupt, SAMPLE_RATE};
use std::ops::Range;

const BLANK: &str = "... .. . ...";
/// Instrument 1 has a sample on C-3: at its rate, a wave of `SAMPLE_HERTZ` for a quarter of a second.
const SAMPLE_HERTZ: f64 = 1_789_773.0 / 214.0 / 16.0;

/// Each cell is a row, a channel and its text.
fn track(title: &str, rows: usize, speed: u8, cells: &[(usize, usize, &str)]) -> String {
    let row = |row| {
        let cell = |channel| cells.iter().find(|cell| (cell.0, cell.1) == (row, channel)).map_or(BLANK, |cell| cell.2);
        format!("ROW {row:02X} : {}\n", [0, 1, 2, 3, 4].map(cell).join(" : "))
    };
    let head =
        format!("TRACK {rows} {speed} 150 \"{title}\"\nCOLUMNS : 1 1 1 1 1\nORDER 00 : 00 00 00 00 00\nPATTERN 00\n");
    head + &(0..rows).map(row).collect::<String>()
}

/// Instrument 0 is plain.
fn module(body: &str) -> String {
    format!(
        "# FamiTracker text export 0.4.2\nTITLE \"A test\"\nMACHINE 0\nFRAMERATE 0\nEXPANSION 0\nVIBRATO 1\nSPLIT 32\n\
         DPCMDEF 0 257 \"wave\"\nDPCM : {}FF\nINST2A03 0 -1 -1 -1 -1 -1 \"plain\"\nINST2A03 1 -1 -1 -1 -1 -1 \"drums\"\n\
         KEYDPCM 1 3 0 0 7 0 0 -1\nKEYDPCM 1 4 0 0 15 1 0 -1\n{body}",
        "FF 00 ".repeat(128)
    )
}

fn program(sound: &str, declarations: &str, body: &str) -> Project {
    let wait = "procedure Wait(Frames: byte); var I: byte; begin for I := 1 to Frames do NextFrame; end;";
    let text = format!(
        "program Game;\nuses Console, Sound;\n{declarations}\n{wait}\nbegin\n{body}\nwhile true do Wait(1);\nend."
    );
    Project::new()
        .with("nespc.toml", format!("format = 1\n[project]\nname = \"game\"\n[sound]\n{sound}\n"))
        .with("src/main.pas", text)
}

fn with_songs(songs: &str, declarations: &str, body: &str) -> Project {
    program("songs = \"songs.txt\"", declarations, body).with("songs.txt", module(songs))
}

pub const BUSY_ENTRY: &str = "songs = \"songs.txt\"\neffects = \"effects.txt\"";

/// In `BusySong`, each channel starts a note with new settings in every row, and changes it in every tick. A sample
/// plays at the fastest rate. `BlastEffect` takes the other four channels.
pub fn with_busy_sound(project: Project) -> Project {
    let macros = "MACRO 0 0 -1 -1 0 : 15 12 10 8 6 5 4 3\nMACRO 1 0 0 -1 0 : 0 4 7\nMACRO 2 0 0 -1 0 : 1 2 -2 -1\n\
        INST2A03 2 0 0 -1 -1 -1 \"chord\"\nINST2A03 3 0 -1 0 -1 -1 \"lead\"\n";
    let cell = |row: usize, channel| match channel {
        4 => "C-4 01 . ...".into(),
        _ => format!("{}-{} 0{} {:X} ...", ["C", "E", "G"][row % 3], 2 + row % 4, 2 + row % 2, 15 - row % 5),
    };
    let texts: Vec<(_, _, String)> = (0..64 * 5).map(|at| (at / 5, at % 5, cell(at / 5, at % 5))).collect();
    let cells: Vec<_> = texts.iter().map(|(row, channel, text)| (*row, *channel, &**text)).collect();
    project
        .with("songs.txt", module(&format!("{macros}{}", track("Busy", 64, 6, &cells))))
        .with("effects.txt", module(&format!("{macros}{}", track("Blast", 1, 15, &cells[..4]))))
}

/// What a console plays from its first NMI. Times are in 60ths of a second.
struct Recording(Vec<i16>);

impl Recording {
    fn of(mut console: Console, ticks: usize) -> Self {
        console.listen();
        console.take_sound();
        let mut sound = Vec::new();
        while sound.len() < ticks * SAMPLE_RATE as usize / 60 {
            while !console.step().ends_picture {}
            sound.extend(console.take_sound());
        }
        // The emulator's level drifts for long after a note, so take out what is under 80 Hz.
        let mut level = 0.0;
        let steady = |sample: i16| {
            level += (f64::from(sample) - level) / 96.0;
            sample - level as i16
        };
        Self(sound.into_iter().map(steady).collect())
    }

    fn part(&self, ticks: Range<usize>) -> &[i16] {
        &self.0[ticks.start * SAMPLE_RATE as usize / 60..ticks.end * SAMPLE_RATE as usize / 60]
    }

    /// From the lowest sample to the highest.
    fn loudness(&self, ticks: Range<usize>) -> i32 {
        let part = self.part(ticks).iter().map(|sample| i32::from(*sample));
        part.clone().max().unwrap() - part.min().unwrap()
    }

    fn is_silent(&self, ticks: Range<usize>) -> bool {
        self.loudness(ticks) < 60
    }

    /// By the times at which the wave rises from its lowest quarter to its highest.
    fn hertz(&self, ticks: Range<usize>) -> f64 {
        let (part, quarter) = (self.part(ticks.clone()), self.loudness(ticks) / 4);
        let (lowest, mut is_low, mut rises) = (i32::from(*part.iter().min().unwrap()), false, Vec::new());
        for (at, sample) in part.iter().map(|sample| i32::from(*sample) - lowest).enumerate() {
            rises.extend((is_low && sample > 3 * quarter).then_some(at));
            is_low = sample < quarter || (is_low && sample <= 3 * quarter);
        }
        let (first, last) = (rises.first().unwrap_or(&0), rises.last().unwrap_or(&0));
        rises.len().saturating_sub(1) as f64 * f64::from(SAMPLE_RATE) / (last - first).max(1) as f64
    }

    /// Within a tenth of a semitone.
    #[track_caller]
    fn assert_pitch(&self, ticks: Range<usize>, hertz: f64) {
        let heard = self.hertz(ticks.clone());
        assert!((heard / hertz).log2().abs() * 12.0 < 0.1, "{heard} Hz in {ticks:?}, not {hertz}");
    }

    /// The ticks in which a sound follows silence.
    fn onsets(&self) -> Vec<usize> {
        let ticks = self.0.len() * 60 / SAMPLE_RATE as usize;
        let is_loud = |tick: usize| self.loudness(tick..tick + 1) > 1000;
        (0..ticks).filter(|&tick| is_loud(tick) && (tick == 0 || !is_loud(tick - 1))).collect()
    }
}

/// So many semitones above 440 Hz.
fn above_a(semitones: i32) -> f64 {
    440.0 * (f64::from(semitones) / 12.0).exp2()
}

/// The APU's registers after the NMI of each frame from the first.
fn registers(rom: &[u8], frames: usize) -> Vec<[u8; 0x18]> {
    let (mut console, mut registers) = (Console::started(rom), [0; 0x18]);
    console.log_writes();
    let frame = |_| loop {
        let instruction = console.registers().pc;
        if console.step().interrupt == Some(Interrupt::Nmi) {
            return registers;
        }
        for address in console.take_writes().filter(|address| (0x4000..0x4014).contains(address)) {
            assert!(matches!(console.peek(instruction), 0x8D | 0x99), "the driver writes with `sta`");
            registers[usize::from(address - 0x4000)] = console.registers().accumulator();
        }
    };
    (0..frames).map(frame).collect()
}

fn period(registers: &[u8], channel: usize) -> i32 {
    i32::from(registers[4 * channel + 2]) + 256 * i32::from(registers[4 * channel + 3] & 7)
}

/// A channel's tone and pitch as the importer counts them, or zeros if it is silent.
fn sounding(registers: &[u8], channel: usize) -> (u8, i32) {
    let control = registers[4 * channel];
    match (control & 15, channel) {
        (0, _) => (0, 0),
        (volume, 2) => (volume, period(registers, 2)),
        (volume, 3) => (volume | registers[14] >> 7 << 4, i32::from(!registers[14] & 15)),
        (volume, _) => (volume | control >> 6 << 4, period(registers, channel)),
    }
}

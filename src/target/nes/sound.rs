//! A project's sound as the unit `Sound` and the runtime need it: Pascal names, and assembly.

use crate::assets::sound::envelopes::IN_TUNE;
use crate::assets::sound::famistudio::Engine;
use crate::assets::sound::score::{Key, Score};
use crate::assets::sound::tracks::place_bytes;
use crate::assets::sound::{Driver, NOTES, NTSC_CLOCK, PAL_CLOCK, Sound, period};
use crate::target::pascal::text::list;
use std::ops::Range;

pub const UNIT_FILE: &str = "sound.pas";
pub const NAMES_FILE: &str = "soundnames.inc";
/// The APU reaches samples here. The start-up code and the vectors follow.
pub const SAMPLE_ROOM: Range<usize> = 0xC000..0xFF80;
/// The engine mixes this many effects at most.
const STREAMS: usize = 4;
const NO_CHANNEL: usize = 0xFF;

/// The text of `NAMES_FILE`.
pub fn names(sound: &Sound, is_silent: bool) -> String {
    let is_engine = matches!(sound.driver, Driver::FamiStudio(_));
    let defines = [("SILENT", is_silent), ("FAMISTUDIO", is_engine)].into_iter().filter(|(_, wanted)| *wanted);
    let mut text: String = defines.map(|(name, _)| format!("{{$define {name}}}\n")).collect();
    if !sound.songs.is_empty() {
        text += &format!("{{$define SONGS}}\ntype TSong = {};\n", list(&sound.songs));
    }
    if !sound.effects.is_empty() {
        text +=
            &format!("{{$define EFFECTS}}\ntype TEffect = {};\n", list(sound.effects.iter().map(|effect| &effect.0)));
        text.extend(
            is_engine.then(|| format!("const EngineStreams: array[TEffect] of byte = {};\n", list(streams(sound)))),
        );
    }
    text
}

/// Each priority has a stream of the engine's, and the lowest share one if there are too many.
fn streams(sound: &Sound) -> Vec<usize> {
    let mut priorities: Vec<_> = sound.effects.iter().map(|effect| effect.1).collect();
    priorities.sort();
    priorities.dedup();
    let own = &priorities[priorities.len().saturating_sub(STREAMS)..];
    sound.effects.iter().map(|effect| own.partition_point(|other| *other < effect.1)).collect()
}

/// The data of nespc's own driver.
pub fn for_own_driver(sound: &Sound, score: &Score, has_tracks: bool) -> String {
    let periods = [NTSC_CLOCK, PAL_CLOCK].into_iter().flat_map(|clock| (0..NOTES).map(move |it| period(it, clock)));
    let periods = periods.map(|period| (period - i32::from(IN_TUNE)).to_le_bytes());
    let mut text = String::from(".segment \"RODATA\"\n");
    text += &table("nes_periods_low", periods.clone().map(|bytes| bytes[0]));
    text += &table("nes_periods_high", periods.map(|bytes| bytes[1]));
    if !has_tracks {
        return text + "NES_EFFECTS = 0\n";
    }

    let priorities = sound.songs.iter().map(|_| 0).chain(sound.effects.iter().map(|effect| effect.1));
    let (mut firsts, mut parts) = (Vec::new(), Vec::new());
    for (tracks, priority) in score.pieces.iter().zip(priorities) {
        firsts.push(parts.len());
        parts.extend(tracks.iter().map(|&(channel, place)| (2 * channel, priority, place)));
        parts.push((NO_CHANNEL, 0, 0));
    }
    text += &format!("NES_SONGS = {}\nNES_EFFECTS = {}\n", sound.songs.len(), sound.effects.len());
    text += &table("nes_first_parts", firsts.into_iter().chain([parts.len()]));
    text += &table("nes_part_channels", parts.iter().map(|part| part.0));
    text += &table("nes_part_priorities", parts.iter().map(|part| part.1));
    text += &places("nes_part", &parts.iter().map(|part| part.2).collect::<Vec<_>>());
    text += &[places("nes_tone", &score.common[0]), places("nes_pitch", &score.common[1])].concat();
    if !score.samples.is_empty() {
        let keys = score.keys.iter();
        text += &table("nes_key_levels", keys.clone().map(|key| key.level));
        text += &table("nes_key_rates", keys.clone().map(|key| key.rate));
        text +=
            &table("nes_key_starts", keys.clone().map(|Key { start, .. }| format!("<(nes_samples / 64 + {start})")));
        text += &table("nes_key_lengths", keys.map(|key| key.length));
    }
    text + &table("nes_score", &score.bytes)
}

/// The engine's settings, and its sources, which lie in this folder.
pub fn for_engine(sound: &Sound, engine: &Engine, folder: &str) -> String {
    let streams = streams(sound).into_iter().max().map_or(0, |last| last + 1);
    let has_samples = !engine.samples.is_empty() || engine.flags.iter().any(|flag| flag.ends_with("DELTA_COUNTER"));
    let mut text = format!("NES_ENGINE_STREAMS = {streams}\n");
    text += ".scope famistudio\n";
    for (kind, segment) in [("ZP", "ZEROPAGE"), ("RAM", "BSS"), ("CODE", "CODE")] {
        text += &format!(".define FAMISTUDIO_CA65_{kind}_SEGMENT {segment}\n");
    }
    let settings = [
        ("EXTERNAL", 1),
        ("NTSC_SUPPORT", 1),
        ("PAL_SUPPORT", 1),
        ("SMOOTH_VIBRATO", 1),
        ("DPCM_SUPPORT", usize::from(has_samples)),
        ("SFX_SUPPORT", streams.min(1)),
        ("SFX_STREAMS", streams),
    ];
    text.extend(settings.map(|(name, value)| format!("FAMISTUDIO_CFG_{name} = {value}\n")));
    text.extend(engine.flags.iter().map(|flag| format!("{flag} = 1\n")));
    text.extend((!engine.samples.is_empty()).then_some("FAMISTUDIO_DPCM_OFF = ::nes_samples\n"));
    text.extend(engine.sources.iter().map(|(name, _)| format!(".include \"{folder}/{name}\"\n")));
    text + &format!(".endscope\nnes_engine_music = famistudio::{}\n", engine.music_label)
}

/// The samples, and then this many bytes of filling.
pub fn samples(bytes: &[u8], filling: usize) -> String {
    let check = "nes_samples >= $C000 && nes_samples .mod 64 = 0";
    let message = "the segment DPCM must start at a multiple of 64, from $C000 on";
    let data = table("nes_samples", bytes);
    format!(
        "NES_SAMPLES = 1\n.segment \"DPCM\"\n{data}        .res {filling}, $FF\n.assert {check}, lderror, \"{message}\"\n"
    )
}

fn places(name: &str, places: &[usize]) -> String {
    let places = places.iter().map(|place| place_bytes(*place));
    table(&format!("{name}_offsets"), places.clone().map(|[offset, _]| offset))
        + &table(&format!("{name}_pages"), places.map(|[_, page]| format!(">nes_score + {page}")))
}

fn table(label: &str, bytes: impl IntoIterator<Item = impl ToString>) -> String {
    let bytes: Vec<_> = bytes.into_iter().map(|byte| byte.to_string()).collect();
    let rows = bytes.chunks(24).map(|row| format!("        .byte {}\n", row.join(", ")));
    format!("{label}:\n{}", rows.collect::<String>())
}

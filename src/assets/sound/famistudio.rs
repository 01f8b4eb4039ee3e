//! What FamiStudio's ca65 exports say of themselves, and the user's copy of its engine.

use super::{MISMATCH, Result, Text};
use crate::diag::{Diagnostic, Span};

const EXPORT_AGAIN: &str = "export it again for the FamiStudio engine, in the format CA65";

#[derive(Clone, Debug, Default)]
pub struct Engine {
    /// The engine and the exports, by the names under which they are included.
    pub sources: Vec<(&'static str, String)>,
    /// The engine's tables, by the paths that it gives them.
    pub tables: Vec<(String, Vec<u8>)>,
    pub flags: Vec<String>,
    pub music_label: String,
    pub samples: Vec<u8>,
}

/// A song's or an effect's name, and where it stands.
pub type Title = (String, Span);

pub struct Music {
    pub label: String,
    /// Those that the engine needs for it.
    pub flags: Vec<String>,
    pub songs: Vec<Title>,
    pub has_samples: bool,
}

fn is_symbol(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn lines(text: Text<'_>) -> impl Iterator<Item = &str> + Clone {
    text.whole.lines().map(str::trim)
}

pub fn music(text: Text) -> Result<Music> {
    let fault = |message| text.fault(&text.whole[..0], message).hint(EXPORT_AGAIN);
    let mut labels = lines(text).filter_map(|line| line.strip_suffix(':'));
    let label = labels.find(|label| label.starts_with("music_data_") && is_symbol(label));
    let label = label.ok_or_else(|| fault("this is no music export: it has no label `music_data_NAME`"))?;
    if !lines(text).any(|line| line.starts_with("; Required flags")) {
        return Err(fault("this export does not list the flags that it needs, as FamiStudio 4.5's do"));
    }

    let (mut flags, mut songs) = (Vec::new(), Vec::new());
    for comment in lines(text).take_while(|line| *line != "@instruments:").filter_map(|line| line.strip_prefix("; ")) {
        if let Some((flag, _)) =
            comment.split_once(" =").filter(|it| it.0.starts_with("FAMISTUDIO_") && is_symbol(it.0))
        {
            flags.push(checked_flag(flag, text)?);
        } else if let Some(title) = comment.strip_prefix(&format!("{:02x} : ", songs.len())) {
            songs.push((title.into(), text.span(title)));
        }
    }
    if songs.is_empty() {
        return Err(fault("this export names no song"));
    }
    let has_samples = lines(text).any(|line| line.starts_with(".byte") && line.contains("FAMISTUDIO_DPCM_PTR"));
    Ok(Music { label: label.into(), flags, songs, has_samples })
}

fn checked_flag(flag: &str, text: Text) -> Result<String> {
    let (message, hint) = match flag {
        "FAMISTUDIO_USE_DPCM_BANKSWITCHING" => ("samples must lie in the fixed bank", "put them all in bank 0"),
        _ if flag.starts_with("FAMISTUDIO_EXP_") => {
            ("no cartridge of nespc's has an expansion sound chip", "turn the chip off in the project's properties")
        }
        _ => return Ok(flag.into()),
    };
    Err(Diagnostic::error(MISMATCH, message).at(text.span(flag)).hint(hint))
}

/// They are in the first list after the label `sounds`, which is NTSC's or PAL's.
pub fn effects(text: Text) -> Result<Vec<Title>> {
    let entries = lines(text).map(|line| line.strip_prefix(".word @sfx_")?.split_once('_').map(|(_, name)| name));
    let names = entries.skip_while(Option::is_none).map_while(|name| name);
    match names.map(|name| (name.into(), text.span(name))).collect::<Vec<_>>() {
        names if names.is_empty() => {
            Err(text.fault(&text.whole[..0], "this is no export of effects").hint(EXPORT_AGAIN))
        }
        names => Ok(names),
    }
}

/// The files that an engine may include, from its own folder down. Which it does depends on its flags.
pub fn tables(engine: &str) -> impl Iterator<Item = &str> {
    let paths = engine.lines().filter_map(|line| line.trim().strip_prefix(".incbin \"")?.split('"').next());
    paths.filter(|path| path.split(['/', '.']).all(is_symbol))
}

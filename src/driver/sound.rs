//! The manifest's `[sound]`, and loading the files that it names.

use super::Options;
use super::inputs::{Inputs, decode, locate};
use super::keys::{self, BAD_VALUE, Item, Result};
use super::manifest::File;
use crate::assets::sheet::pascal_name;
use crate::assets::sound::famistudio::{self, Engine, Title};
use crate::assets::sound::score::{Piece, Score};
use crate::assets::sound::tracks::MAX_KEYS;
use crate::assets::sound::{Driver, MALFORMED, MISMATCH, Sound, TOO_LARGE, Text, famitracker, performance};
use crate::diag::{Diagnostic, FileId, SourceFile, Sources, Span};
use crate::target::Target;
use crate::target::nes::sound::{self, SAMPLE_ROOM};
use crate::target::pascal::text::named;
use indexmap::IndexMap;
use std::path::Path;

const MAX_SCORE_BYTES: usize = 28 * 1024;
const MAX_PARTS: usize = 255;
const MAX_MOMENTS: usize = 5 * 3600 * 60 * 2;
/// The unit's own names that end as those of songs and effects do.
const TAKEN: [&str; 7] = ["tsong", "playsong", "stopsong", "pausesong", "resumesong", "teffect", "playeffect"];

/// Its spans are in file 0.
#[derive(Clone, Debug)]
pub struct SoundTable {
    span: Span,
    songs: Vec<File>,
    effects: Vec<File>,
    priorities: Vec<(Title, u8)>,
    famistudio: Option<File>,
    is_silent_on_snes: bool,
}

impl SoundTable {
    pub fn parse(table: Item, file: impl Fn(Item) -> Result<File>) -> Result<Self> {
        table.only(&["songs", "effects", "priorities", "famistudio", "silent-on-snes"])?;
        let famistudio = table.optional("famistudio", &file)?;
        let files = |item: Item| match item.is_list() {
            true if famistudio.is_some() => Err(item.fault("one file, beside `famistudio`")),
            true => item.list(&file),
            false => Ok(vec![file(item)?]),
        };
        if famistudio.is_some() {
            table.required("songs", "\"sound/songs.s\"")?;
        }
        let priority = |item: Item| Ok(((item.key.into(), item.key_span), item.number(0..=255)? as u8));
        let priorities = table.optional("priorities", |table| table.entries()?.into_iter().map(priority).collect())?;
        Ok(Self {
            span: table.key_span,
            songs: table.optional("songs", files)?.unwrap_or_default(),
            effects: table.optional("effects", files)?.unwrap_or_default(),
            priorities: priorities.unwrap_or_default(),
            is_silent_on_snes: table.optional("silent-on-snes", Item::boolean)?.unwrap_or(false),
            famistudio,
        })
    }
}

/// Gives the unit `Sound` its names, if it may be used. Returns the warnings, and any fault.
pub fn load(options: &Options, sound: &mut Sound, inputs: &mut Inputs, sources: &mut Sources) -> Vec<Diagnostic> {
    let (manifest, mut said) = (options.manifest.as_deref(), Vec::new());
    if let Some((manifest, table)) = manifest.and_then(|manifest| Some((manifest, manifest.sound.as_ref()?))) {
        let text = sources.push(SourceFile::new(manifest.path().display().to_string(), manifest.text.clone()));
        match (Loader { table, manifest: text, inputs, sources, said: &mut said }).load() {
            Ok(loaded) => *sound = loaded,
            Err(fault) => said.push(fault),
        }
    }
    let is_silent = options.target != Target::Nes;
    if !is_silent || manifest.and_then(|manifest| manifest.sound.as_ref()).is_some_and(|table| table.is_silent_on_snes)
    {
        inputs.generated.push((sound::NAMES_FILE, sound::names(sound, is_silent)));
    }
    said
}

struct Loader<'a> {
    table: &'a SoundTable,
    manifest: FileId,
    inputs: &'a mut Inputs,
    sources: &'a mut Sources,
    said: &'a mut Vec<Diagnostic>,
}

impl Loader<'_> {
    fn load(&mut self) -> Result<Sound> {
        let (driver, [songs, titles]) = match &self.table.famistudio {
            Some(engine) => self.engine(engine)?,
            None => self.score()?,
        };
        let effects = pascal_names(&titles, "Effect")?.into_iter().map(|name| (name, 0)).collect();
        let mut sound = Sound { songs: pascal_names(&songs, "Song")?, effects, driver };
        self.within(sound.samples().len(), SAMPLE_ROOM.len(), "bytes of samples")?;
        for ((title, span), priority) in &self.table.priorities {
            let wanted = named(&pascal_name(title), "Effect").to_lowercase();
            let Some(at) = sound.effects.iter().position(|effect| effect.0.to_lowercase() == wanted) else {
                let known: Vec<_> = titles.iter().map(|title| title.0.to_lowercase()).collect();
                let known: Vec<_> = known.iter().map(String::as_str).collect();
                let hint = if known.is_empty() {
                    "name their file with `effects`".into()
                } else {
                    keys::suggestion(title, &known)
                };
                return Err(Diagnostic::error(BAD_VALUE, format!("there is no effect {title:?}"))
                    .at(self.span(*span))
                    .hint(hint));
            };
            sound.effects[at].1 = *priority;
        }
        Ok(sound)
    }

    fn score(&mut self) -> Result<(Driver, [Vec<Title>; 2])> {
        let mut modules = [Vec::new(), Vec::new()];
        for (modules, files) in modules.iter_mut().zip([&self.table.songs, &self.table.effects]) {
            for file in files {
                if file
                    .path
                    .extension()
                    .is_some_and(|it| it.eq_ignore_ascii_case("s") || it.eq_ignore_ascii_case("asm"))
                {
                    let fault = Diagnostic::error(MISMATCH, "an export in assembly needs the FamiStudio engine");
                    let hint = "name your copy of famistudio_ca65.s with `famistudio`, or export FamiTracker text";
                    return Err(fault.at(self.span(file.span)).hint(hint));
                }
                let mut module = self.parse(file, famitracker::parse)?;
                self.said.append(&mut module.warnings);
                modules.push(module);
            }
        }
        let (mut pieces, mut titles, mut moments) = (Vec::new(), [Vec::new(), Vec::new()], 0);
        for (kind, perform) in [performance::song, performance::effect].into_iter().enumerate() {
            for (module, track) in modules[kind].iter().flat_map(|it| it.tracks.iter().map(move |track| (it, track))) {
                let parts = perform(module, track)?;
                moments += parts.iter().map(|part| part.opening.len() + part.refrain.len()).sum::<usize>();
                self.within(moments, MAX_MOMENTS, "ticks on its channels")?;
                pieces.push(Piece { module, parts, is_effect: kind == 1 });
                titles[kind].push((track.title.clone(), track.span));
            }
        }
        let score = Score::new(&pieces);
        self.within(
            score.pieces.iter().map(|parts| parts.len() + 1).sum(),
            MAX_PARTS,
            "tracks and channels of tracks",
        )?;
        self.within(score.keys.len(), MAX_KEYS, "different notes of samples")?;
        self.within(score.bytes.len() + score.samples.len(), MAX_SCORE_BYTES, "bytes of notes and samples")?;
        Ok((Driver::Own(score), titles))
    }

    fn engine(&mut self, file: &File) -> Result<(Driver, [Vec<Title>; 2])> {
        let source = decode(&self.bytes(file)?);
        if !source.contains("FAMISTUDIO_CA65_CODE_SEGMENT") {
            let fault = Diagnostic::error(MISMATCH, "this is not the FamiStudio engine for ca65");
            return Err(fault.at(self.span(file.span)).hint("name your copy of famistudio_ca65.s"));
        }
        let mut engine = Engine::default();
        for name in famistudio::tables(&source) {
            let Some(path) = locate(file.path.parent().unwrap_or(Path::new("")), name) else { continue };
            engine.tables.push((name.into(), self.bytes(&File { path, span: file.span })?));
        }
        engine.sources.push(("famistudio_ca65.s", source));

        let songs = &self.table.songs[0];
        let (music, source) = self.parse(songs, |text| Ok((famistudio::music(text)?, text.whole.into())))?;
        engine.sources.push(("songs.s", source));
        if music.has_samples {
            engine.samples = self.bytes(&File { path: songs.path.with_extension("dmc"), span: songs.span })?;
        }
        let mut effects = Vec::new();
        if let Some(file) = self.table.effects.first() {
            let source;
            (effects, source) = self.parse(file, |text| Ok((famistudio::effects(text)?, text.whole.into())))?;
            engine.sources.push(("effects.s", source));
        }
        (engine.flags, engine.music_label) = (music.flags, music.label);
        Ok((Driver::FamiStudio(engine), [music.songs, effects]))
    }

    fn parse<T>(&mut self, file: &File, parse: impl FnOnce(Text) -> Result<T>) -> Result<T> {
        let text = decode(&self.bytes(file)?);
        let file = self.sources.push(SourceFile::new(file.path.display().to_string(), text));
        parse(Text { file, whole: &self.sources[file].text })
    }

    fn bytes(&mut self, file: &File) -> Result<Vec<u8>> {
        let path = locate(Path::new(""), &file.path.to_string_lossy()).unwrap_or(file.path.clone());
        self.inputs.remember(&path);
        self.inputs.bytes(&path).map_err(|error| {
            let fault = Diagnostic::error(MALFORMED, format!("cannot read {}: {error}", path.display()));
            fault.at(self.span(file.span)).hint("paths start at the manifest's folder")
        })
    }

    fn within(&self, count: usize, limit: usize, what: &str) -> Result<()> {
        let fault = Diagnostic::error(TOO_LARGE, format!("the sound has {count} {what}, and the limit is {limit}"));
        if count > limit { Err(fault.at(self.span(self.table.span)).hint("leave some out")) } else { Ok(()) }
    }

    fn span(&self, span: Span) -> Span {
        Span { file: self.manifest, ..span }
    }
}

/// `Boss fight` and `Song` make `BossFightSong`.
fn pascal_names(titles: &[Title], ending: &str) -> Result<Vec<String>> {
    let mut names = IndexMap::new();
    for (title, span) in titles {
        let name = named(&pascal_name(title), ending);
        let taken = Diagnostic::error(MISMATCH, format!("the Pascal name `{name}` is taken")).at(*span);
        let taken = taken.hint("give the track another title");
        if TAKEN.contains(&&*name.to_lowercase()) {
            return Err(taken);
        }
        if let Some((_, first)) = names.insert(name.to_lowercase(), (name, *span)) {
            return Err(taken.related(first, "by this one"));
        }
    }
    Ok(names.into_values().map(|(name, _)| name).collect())
}

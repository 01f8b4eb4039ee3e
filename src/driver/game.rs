//! A game that is built to be played at once, and the files that playing reads and writes.

use super::inputs::{Inputs, decode, unreadable};
use super::{CodeMap, Options, Outcome, Output, disk, outputs};
use crate::diag::{Diagnostic, Sources};
use crate::sema::Analysis;
use crate::target::Target;
use std::path::{Path, PathBuf};
use std::{fs, io};

#[derive(Default)]
pub struct Game {
    pub target: Target,
    pub rom: Vec<u8>,
    pub sources: Sources,
    pub map: CodeMap,
}

/// May change the checked program before it is lowered, and says whether to go on.
type Adapt<'a> = dyn FnMut(&mut Analysis, &Sources) -> bool + Send + 'a;

pub(super) struct Player<'a> {
    pub adapt: &'a mut Adapt<'a>,
    pub game: &'a mut Option<Game>,
}

/// Writes no file.
pub fn build_game(options: &Options, adapt: &mut Adapt) -> (Outcome, Option<Game>) {
    let mut game = None;
    let adapt = &mut |analysis: &mut Analysis, sources: &Sources| adapt(analysis, sources);
    (super::build_for(options, Some(Player { adapt, game: &mut game })), game)
}

pub fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    Inputs::default().required(path)
}

pub fn read_text(path: &Path) -> Result<String, Diagnostic> {
    read(path).map(|bytes| decode(&bytes))
}

pub fn write(files: &[Output], inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    outputs::write_all(files, inputs)
        .map_err(|fault| Diagnostic { hints: vec!["choose another name, or move that file away".into()], ..fault })
}

/// The files in a folder that have one of some extensions, in order. A missing folder has none, and hidden files do not count.
pub fn list(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Diagnostic> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match paths {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        paths => paths.map_err(|error| unreadable(6001, folder, &error))?,
    };
    paths.retain(|path| {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden && disk::has_extension(path, extensions)
    });
    paths.sort();
    Ok(paths)
}

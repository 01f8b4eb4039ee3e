//! Writing files: each whole or not at all, and never over the user's work.

use super::disk;
use crate::diag::Diagnostic;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

/// In the first line of every text that nespc may write again.
pub const MARK: &str = "Written by nespc";

/// What people write by hand or draw.
const PRECIOUS: [&str; 17] =
    ["pas", "nsp", "pp", "inc", "s", "asm", "cfg", "c", "h", "json", "cmap", "chr", "nam", "png", "toml", "md", "map"];

/// How the maps of ld65, which NES Pascal leaves beside a ROM, begin.
const LD65_MAP: &str = "Modules list:";

#[derive(Clone)]
pub struct Output {
    pub path: PathBuf,
    pub contents: Vec<u8>,
}

impl Output {
    pub fn new(path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), contents: contents.into() }
    }

    /// The same file, with its path starting at the folder of another.
    pub fn beside(&self, other: &Path) -> Self {
        Self::new(other.with_file_name(&self.path), self.contents.clone())
    }

    /// Whether an earlier build left another version of this file.
    pub fn is_stale(&self) -> bool {
        fs::read(&self.path).is_ok_and(|old| old != self.contents) && self.objection(&[]).is_none()
    }

    /// Removes what an earlier run wrote here. One that stays does no harm.
    pub fn remove_old(&self) {
        if self.path.is_file() && self.objection(&[]).is_none() {
            fs::remove_file(&self.path).ok();
        }
    }

    /// Why this may not be written, if it would destroy something.
    pub fn objection(&self, inputs: &[PathBuf]) -> Option<String> {
        let existing = self.path.canonicalize().ok().filter(|path| path.is_file())?;
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
            return Some(format!("{} is an input of this build", self.path.display()));
        }
        let extension = existing.extension()?.to_string_lossy().to_lowercase();
        let mut start = Vec::new();
        PRECIOUS.contains(&&*extension).then(|| fs::File::open(&existing)?.take(80).read_to_end(&mut start))?.ok();
        let start = String::from_utf8_lossy(&start);
        let generated = start.contains(MARK) || start.starts_with(LD65_MAP) || fs::metadata(&existing).ok()?.len() == 0;
        (!generated).then(|| format!("{} exists, and nespc did not write it", self.path.display()))
    }
}

/// Writes every file or none, and makes their folders.
pub fn write_all(outputs: &[Output], inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    let unwritable = |(path, error): (&Path, std::io::Error)| {
        Diagnostic::error(6001, format!("cannot write {}: {error}", path.display()))
            .hint("choose another place with `-o`")
    };
    // A path through a folder that is missing cannot be compared with the inputs, so the folders come first.
    let mut folders = outputs.iter().filter_map(|output| output.path.parent());
    folders.try_for_each(|folder| fs::create_dir_all(folder).map_err(|error| (folder, error))).map_err(unwritable)?;
    let mut paths = std::collections::HashSet::new();
    let objection = outputs.iter().find_map(|output| match &output.path {
        path if path.to_string_lossy().ends_with(std::path::is_separator) => {
            Some(format!("{} names a folder", path.display()))
        }
        path if !paths.insert(path) => Some(format!("two outputs would both be {}", path.display())),
        _ => output.objection(inputs),
    });
    if let Some(objection) = objection {
        return Err(Diagnostic::error(6001, objection).hint("choose another name with `-o`, or move that file away"));
    }
    disk::write(outputs.iter().map(|output| (&*output.path, &*output.contents))).map_err(unwritable)
}

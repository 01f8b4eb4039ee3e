//! Reading the user's files, and finding units and includes.

use super::disk;
use crate::diag::{Diagnostic, FileId, SourceFile, Sources};
use crate::syntax::Loader;
use crate::target::nes::sound;
use crate::target::pascal::{art, maps, units};
use indexmap::IndexMap;
use std::io;
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 16 << 20;

/// Remembers every file that it reads, so that no output replaces one.
#[derive(Default)]
pub struct Inputs {
    search: Vec<PathBuf>,
    paths: Vec<PathBuf>,
    /// Where each of the user's Pascal files is. The program comes first.
    pascal: IndexMap<FileId, PathBuf>,
    /// The names and texts of the Pascal files that hold a project's art.
    pub generated: Vec<(&'static str, String)>,
}

impl Inputs {
    pub fn new(search: &[PathBuf]) -> Self {
        Self { search: search.into(), ..Self::default() }
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// For a file that a tool has read.
    pub fn remember(&mut self, path: impl Into<PathBuf>) {
        self.paths.push(path.into());
    }

    pub fn bytes(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = disk::read(path, MAX_FILE_BYTES)?;
        self.remember(path);
        Ok(bytes)
    }

    /// Reads a file that is named on the command line.
    pub fn required(&mut self, path: &Path) -> Result<Vec<u8>, Diagnostic> {
        self.remember(path);
        self.bytes(path).map_err(|error| unreadable(6001, path, &error))
    }

    pub fn pascal(&mut self, path: &Path, sources: &mut Sources) -> Result<FileId, Diagnostic> {
        if let Some((&file, _)) = self.pascal.iter().find(|(_, known)| *known == path) {
            return Ok(file);
        }
        let file = sources.push(SourceFile::new(path.display().to_string(), decode(&self.required(path)?)));
        self.pascal.insert(file, path.into());
        Ok(file)
    }

    /// Looks beside `first`, on the search path, then among the embedded files. An embedded file sees only those.
    fn find(
        &mut self,
        names: &[String],
        first: Option<FileId>,
        sources: &mut Sources,
    ) -> Result<Option<FileId>, Diagnostic> {
        let folders =
            first.map(|file| self.pascal[&file].parent().into_iter().chain(self.search.iter().map(AsRef::as_ref)));
        let mut found =
            folders.into_iter().flatten().flat_map(|folder| names.iter().filter_map(|name| locate(folder, name)));
        if let Some(path) = found.next() {
            drop(found);
            return self.pascal(&path, sources).map(Some);
        }
        let generated = |name: &str| {
            self.generated.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(own, text)| (*own, &**text))
        };
        let is_wanted = |file: &str| names.iter().any(|name| name.eq_ignore_ascii_case(file));
        if [art::FILE_NAME, "sprites.pas", "tweens.pas"].into_iter().any(is_wanted)
            && generated(art::FILE_NAME).is_none()
        {
            let hint =
                "list it in nespc.toml, such as `ship = \"art/ship.png\"` under `[sprites]`, and use `nespc build`";
            return Err(Diagnostic::error(6044, "this unit needs a project's art").hint(hint));
        }
        if is_wanted(maps::UNIT_FILE) && generated(maps::NAMES_FILE).is_none() {
            let hint = "list a Tiled map in nespc.toml, such as `meadow = \"maps/meadow.tmx\"` under `[maps]`";
            return Err(Diagnostic::error(6044, "the unit `World` has no map to show").hint(hint));
        }
        if is_wanted(sound::UNIT_FILE) && generated(sound::NAMES_FILE).is_none() {
            let hint = "to build without sound, put `silent-on-snes = true` under `[sound]` in nespc.toml";
            return Err(Diagnostic::error(6073, "the unit `Sound` has no driver for the SNES").hint(hint));
        }
        let standard = names.iter().find_map(|name| units::file(name).or_else(|| generated(name)));
        Ok(standard.map(|(name, text)| sources.push(embedded(name, text.into()))))
    }
}

impl Loader for Inputs {
    fn unit(&mut self, name: &str, from: FileId, sources: &mut Sources) -> Result<Option<FileId>, Diagnostic> {
        let program = self.pascal.keys().next().copied().filter(|_| self.pascal.contains_key(&from));
        self.find(&[format!("{name}.pas"), format!("{name}.nsp")], program, sources)
    }

    fn include(&mut self, name: &str, from: FileId, sources: &mut Sources) -> Result<Option<FileId>, Diagnostic> {
        let includer = Some(from).filter(|from| self.pascal.contains_key(from));
        self.find(&[name.into(), format!("{name}.inc")], includer, sources)
    }
}

pub fn embedded(name: &str, text: String) -> SourceFile {
    let mut file = SourceFile::new(format!("<nespc>/{name}"), text);
    file.embedded = true;
    file
}

/// UTF-8, or what a byte order mark says.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn unreadable(code: u16, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(code, format!("cannot read {}: {error}", path.display())).hint("name a file that you may read")
}

/// A file in a folder, whatever the letter case of its name.
pub fn locate(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.is_file() {
        return Some(exact);
    }
    let (folder, wanted) = (exact.parent()?, exact.file_name()?.to_string_lossy().to_lowercase());
    let names = std::fs::read_dir(Path::new(".").join(folder)).ok()?.flatten().map(|entry| entry.file_name());
    let alike = names.filter(|name| name.to_string_lossy().to_lowercase() == wanted);
    alike.map(|name| folder.join(name)).filter(|path| path.is_file()).min()
}

//! Finds source and binary files, and keeps the stack of those being read.

use super::report::MAX_NESTING;
use super::token::{Kind, Position};
use super::{Assembler, FileData, Result};
use crate::object::{File, Message, encoding_fault};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The macro packages that work without an installation of cc65.
const PACKAGES: &[(&str, &str)] = &[
    ("apple2.mac", include_str!("packages/apple2.mac")),
    ("atari.mac", include_str!("packages/atari.mac")),
    ("cbm.mac", include_str!("packages/cbm.mac")),
    ("cpu.mac", include_str!("packages/cpu.mac")),
    ("generic.mac", include_str!("packages/generic.mac")),
    ("longbranch.mac", include_str!("packages/longbranch.mac")),
    ("module.mac", include_str!("packages/module.mac")),
    ("scrcode.inc", include_str!("packages/scrcode.inc")),
];

#[derive(Default)]
pub struct Sources {
    /// In the order of the object's files. Only a file that was read as source has its text here.
    files: IndexMap<PathBuf, Option<Rc<Vec<u8>>>, FxBuildHasher>,
    pub reading: Reading,
    suspended: Vec<Reading>,
}

/// A place in a source file, whose text ends with a line feed.
#[derive(Default)]
pub struct Reading {
    pub text: Rc<Vec<u8>>,
    pub at: usize,
    pub line_start: usize,
    pub line: u32,
    pub file: u16,
    /// How many `.if`s were open when the file began.
    open_conditions: usize,
}

impl Reading {
    pub fn position(&self) -> Position {
        Position { file: self.file, line: self.line, column: (self.at - self.line_start).min(0xFFFF) as u16 }
    }
}

impl Sources {
    pub fn path(&self, file: u16) -> &Path {
        self.files.get_index(file.into()).map_or(Path::new(""), |(path, _)| path)
    }

    pub fn text(&self, file: u16) -> &[u8] {
        self.files.get_index(file.into()).and_then(|(_, text)| text.as_deref()).map_or(&[], Vec::as_slice)
    }

    pub fn index_of(&self, path: &Path) -> Option<u16> {
        self.files.get_index_of(path).map(|index| index as u16)
    }

    pub fn depth(&self) -> usize {
        self.suspended.len() + 1
    }

    /// The folders of the open files, innermost first.
    fn folders(&self) -> impl Iterator<Item = &Path> {
        let open = [&self.reading].into_iter().chain(self.suspended.iter().rev());
        open.filter_map(|reading| self.path(reading.file).parent())
    }
}

impl Assembler<'_> {
    pub fn open_main_source(&mut self, path: &Path) -> Result {
        let Some(data) = self.try_read(path)? else {
            return Err(self.report(Message::error(format!("cannot read `{}`: there is no such file", path.display()))));
        };
        self.start_reading(path, data).map(drop)
    }

    /// Reads a file in place of the rest of the line. Macro expansions that are under way come first, as in ca65.
    pub fn include(&mut self, name: &str) -> Result {
        if self.sources.depth() >= MAX_NESTING {
            let text = format!("includes nest more than {MAX_NESTING} deep: does `{name}` include itself?");
            return Err(self.stop(text));
        }
        let options = self.options;
        let (path, data) =
            match (self.search(name, None, &options.include_dirs)?, PACKAGES.iter().find(|p| p.0 == name)) {
                (Some(found), _) => found,
                (None, Some((_, text))) => (name.into(), FileData { bytes: text.as_bytes().into(), modified: 0 }),
                (None, None) => return Err(self.missing_file(name, "-I")),
            };
        self.spend(data.bytes.len() / 8)?;
        let outer = self.start_reading(&path, data)?;
        self.sources.suspended.push(outer);
        self.token.kind = Kind::LineEnd;
        Ok(())
    }

    pub fn read_binary(&mut self, name: &str) -> Result<FileData> {
        let options = self.options;
        let found = self.search(name, Some(Path::new("")), &options.binary_dirs)?;
        let (path, data) = found.ok_or_else(|| self.missing_file(name, "--bin-include-dir"))?;
        self.spend(data.bytes.len() / 64)?;
        self.add_file(&path, data.bytes.len() as u32, data.modified)?;
        Ok(data)
    }

    /// Goes back to the including file, if there is one.
    pub fn leave_file(&mut self) -> bool {
        self.close_conditions(self.sources.reading.open_conditions);
        self.note_listing_end();
        self.sources.suspended.pop().map(|outer| self.sources.reading = outer).is_some()
    }

    /// `.end` drops whatever is left to read.
    pub fn end_input(&mut self) {
        self.abandon_expansions();
        self.conditions.unwind(0);
        self.sources.suspended.clear();
        self.sources.reading.at = self.sources.reading.text.len();
        self.token.kind = Kind::End;
    }

    pub fn add_file(&mut self, path: &Path, size: u32, modified: u32) -> Result<u16> {
        if let Some(known) = self.sources.index_of(path) {
            return Ok(known);
        }
        let index = u16::try_from(self.sources.files.len()).map_err(|_| self.stop("more than 65536 files"))?;
        self.sources.files.insert(path.into(), None);
        let name = self.object.add_text(path.as_os_str().as_encoded_bytes());
        self.object.files.push(File { name, modified, size });
        Ok(index)
    }

    fn missing_file(&mut self, name: &str, option: &str) -> super::Reported {
        let hint = format!("check the name's spelling and letter case, or name its folder with `{option}`");
        self.fail_with(Message::error(format!("cannot find the file `{name}`")).hint(hint))
    }

    fn search(&mut self, name: &str, first: Option<&Path>, last: &[PathBuf]) -> Result<Option<(PathBuf, FileData)>> {
        // Projects written on Windows separate folders with backslashes.
        let name = &name.replace('\\', "/");
        let folders = first.into_iter().chain(self.sources.folders()).chain(last.iter().map(PathBuf::as_path));
        for path in folders.map(|folder| folder.join(name)).collect::<Vec<_>>() {
            if let Some(data) = self.try_read(&path)? {
                return Ok(Some((path, data)));
            }
        }
        Ok(None)
    }

    fn try_read(&mut self, path: &Path) -> Result<Option<FileData>> {
        self.spend(256)?;
        match (self.read)(path) {
            Ok(data) => {
                if self.sources.index_of(path).is_none() {
                    self.output.inputs.push(path.into());
                }
                Ok(Some(data))
            }
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(self.fail(format!("cannot read `{}`: {error}", path.display()))),
        }
    }

    /// Returns the place that was being read.
    fn start_reading(&mut self, path: &Path, data: FileData) -> Result<Reading> {
        let file = self.add_file(path, data.bytes.len() as u32, data.modified)?;
        let mut text = data.bytes.into_owned();
        if let Some(fault) = encoding_fault(&text) {
            return Err(self.stop(format!("`{}` {fault}", path.display())));
        }
        if text.starts_with(b"\xEF\xBB\xBF") {
            text.drain(..3);
        }
        if text.last().is_some_and(|&last| last != b'\n') {
            text.push(b'\n');
        }
        let text = Rc::new(text);
        self.sources.files[usize::from(file)] = Some(text.clone());
        let reading = Reading { text, file, line: 1, open_conditions: self.conditions.depth(), ..Reading::default() };
        Ok(std::mem::replace(&mut self.sources.reading, reading))
    }
}

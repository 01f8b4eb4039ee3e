//! The text of every file in a build.

use cranelift_entity::{PrimaryMap, entity_impl};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct FileId(u32);
entity_impl!(FileId, "file");

pub type Sources = PrimaryMap<FileId, SourceFile>;

/// A range of bytes in a source file's decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`, if that comes later in the same file.
    pub fn to(self, last: Self) -> Self {
        if last.file == self.file { Self { end: self.end.max(last.end), ..self } } else { self }
    }
}

#[derive(Clone)]
pub struct SourceFile {
    /// The path as messages show it.
    pub name: String,
    pub text: String,
    /// Whether the file is part of nespc and not of the user's project.
    pub embedded: bool,
    line_starts: Vec<u32>,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: String) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        Self { name: name.into(), text, embedded: false, line_starts }
    }

    /// The number, from 1, of the line that holds a byte.
    pub fn line_at(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The bytes of a line without the space around them, if there is such a line.
    pub fn line_range(&self, line: usize) -> Option<Range<u32>> {
        let (start, text) = (*self.line_starts.get(line.checked_sub(1)?)?, self.line_text(line).trim_end());
        let end = start + text.len() as u32;
        Some(end - text.trim_start().len() as u32..end)
    }

    pub fn line_text(&self, line: usize) -> &str {
        self.text[self.line_starts[line - 1] as usize..].lines().next().unwrap_or("")
    }
}

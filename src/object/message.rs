//! What the assembler and the linker say. Unlike a Pascal diagnostic, a message carries its own excerpts: assembly
//! is bytes in no known encoding, and an object file knows only the names and line numbers of its sources.

use crate::diag::Severity;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub severity: Severity,
    pub text: String,
    /// The place of the fault, then the places that explain it.
    pub places: Vec<Place>,
    pub notes: Vec<String>,
    pub hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub label: String,
    /// The text of the line, and the part of it to mark.
    excerpt: Option<(String, Range<usize>)>,
}

impl Place {
    /// The label of a line that `.dbg line` gave.
    pub const COMPILED_FROM: &str = "compiled from here";

    pub fn new(file: impl Into<String>, line: u32) -> Self {
        Self { file: file.into(), line, label: String::new(), excerpt: None }
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Takes the line from the file's contents, marking the word at a byte column or else the whole statement.
    pub fn quote(&mut self, contents: &[u8], column: Option<usize>) {
        let line = contents.split(|&byte| byte == b'\n').nth((self.line as usize).wrapping_sub(1));
        let Some(line) = line.filter(|_| self.excerpt.is_none()).map(<[u8]>::trim_ascii_end) else { return };
        let text = String::from_utf8_lossy(line).into_owned();
        let marked = match column {
            Some(column) => {
                let start = text.floor_char_boundary(String::from_utf8_lossy(&line[..column.min(line.len())]).len());
                let word = text[start..].bytes().take_while(|c| c.is_ascii_alphanumeric() || b"_.@$%".contains(c));
                start..text.ceil_char_boundary(start + word.count().max(1))
            }
            None => {
                let statement = text.split(';').next().unwrap_or("").trim_ascii_end();
                statement.len() - statement.trim_ascii_start().len()..statement.len()
            }
        };
        self.excerpt = Some((text, marked));
    }
}

impl Message {
    pub fn error(text: impl Into<String>) -> Self {
        Self { severity: Severity::Error, text: text.into(), places: Vec::new(), notes: Vec::new(), hint: None }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(text) }
    }

    pub fn at(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        self.places.extend(places);
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message as rustc would print it.
    pub fn render(&self, renderer: &Renderer) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.text));
        for (index, place) in self.places.iter().enumerate() {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            group = match &place.excerpt {
                Some((text, marked)) => {
                    let label = Some(&place.label).filter(|label| !label.is_empty());
                    let snippet = Snippet::source(text).path(&place.file).line_start(place.line as usize);
                    group.element(snippet.annotation(kind.span(marked.clone()).label(label)))
                }
                None => group.element(Origin::path(&place.file).line(place.line as usize)),
            };
        }
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        renderer.render(&[group.elements(notes).elements(self.hint.iter().map(|hint| Level::HELP.message(hint)))])
    }
}

/// The candidate that a misspelt name most resembles, as a hint.
pub fn did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let name = Some(name.to_ascii_lowercase()).filter(|name| name.len() <= 64)?;
    let distance = |candidate: &S| strsim::osa_distance(&name, &candidate.as_ref().to_ascii_lowercase());
    let alike = candidates.into_iter().filter(|candidate| candidate.as_ref().len().abs_diff(name.len()) <= 2);
    let best = alike.min_by_key(distance).filter(|best| distance(best) <= (name.len() / 3).min(2))?;
    Some(format!("did you mean `{}`?", best.as_ref()))
}

/// Why the assembler or the linker cannot read a text as it was saved. The message reads on from the file's name.
pub fn encoding_fault(text: &[u8]) -> Option<&'static str> {
    if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
        Some("is saved as UTF-16: save it as UTF-8")
    } else if !text.contains(&b'\n') && text.trim_ascii_end().contains(&b'\r') {
        Some("has lines that end with CR alone: save it with LF or CRLF")
    } else {
        None
    }
}

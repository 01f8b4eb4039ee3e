//! Source files, spans, and the diagnostics that point into them.

mod catalogue;
mod source;

pub use catalogue::catalogue;
pub use source::{FileId, SourceFile, Sources, Span};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A diagnostic's number: `Code(3005)` prints as `E3005`, or as `W3005` on a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// One fault: its place, its cause and its cure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub span: Option<Span>,
    /// Other places that explain the fault.
    pub related: Vec<(Span, String)>,
    pub hints: Vec<String>,
    /// For a program that outgrows its ROM, the bytes that it needs.
    pub needed_rom: u32,
}

impl Diagnostic {
    pub fn error(code: u16, message: impl Into<String>) -> Self {
        let (severity, code, message) = (Severity::Error, Code(code), message.into());
        Self { severity, code, message, span: None, related: Vec::new(), hints: Vec::new(), needed_rom: 0 }
    }

    pub fn warning(code: u16, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// A feature of Free Pascal that nespc lacks.
    pub fn unsupported(feature: &str, instead: &str) -> Self {
        Self::error(2104, format!("nespc has no {feature}")).hint(instead)
    }

    pub fn too_deep(what: &str, limit: u32) -> Self {
        Self::error(2103, format!("{what} nests more than {limit} levels deep here"))
            .hint("split it into flatter parts")
    }

    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The diagnostic as rustc would print it.
    pub fn render(&self, sources: &Sources, renderer: &Renderer) -> String {
        let (level, letter) = if self.is_error() { (Level::ERROR, 'E') } else { (Level::WARNING, 'W') };
        let snippet = |span: Span| Snippet::source(&sources[span.file].text).path(&sources[span.file].name);
        let primary = self.span.map(|span| snippet(span).annotation(AnnotationKind::Primary.span(span.range())));
        let related = (self.related.iter())
            .map(|(span, label)| snippet(*span).annotation(AnnotationKind::Context.span(span.range()).label(label)));
        let group = (level.primary_title(&self.message).id(format!("{letter}{:04}", self.code.0)))
            .elements(primary.into_iter().chain(related))
            .elements(self.hints.iter().map(|hint| Level::HELP.message(hint)));
        renderer.render(&[group])
    }
}

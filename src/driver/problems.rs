//! What a build has to say, whichever stage says it.

use crate::diag::{Diagnostic, Sources};
use crate::object::Message;
use annotate_snippets::Renderer;

#[derive(Debug)]
pub enum Problem {
    Pascal(Diagnostic),
    Assembly(Message),
}

impl Problem {
    pub fn render(&self, sources: &Sources, renderer: &Renderer) -> String {
        match self {
            Self::Pascal(diagnostic) => diagnostic.render(sources, renderer),
            Self::Assembly(message) => message.render(renderer),
        }
    }
}

/// The problems that stopped a build. At least one is an error.
#[derive(Debug)]
pub struct Stopped(pub Vec<Problem>);

pub type Result<T> = std::result::Result<T, Stopped>;

impl From<Diagnostic> for Stopped {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic].into()
    }
}

impl From<Vec<Diagnostic>> for Stopped {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self(diagnostics.into_iter().map(Problem::Pascal).collect())
    }
}

impl From<Vec<Message>> for Stopped {
    fn from(messages: Vec<Message>) -> Self {
        Self(messages.into_iter().map(Problem::Assembly).collect())
    }
}

/// The warnings, if there is no error.
pub fn passed(diagnostics: Vec<Diagnostic>) -> Result<Vec<Problem>> {
    let failed = diagnostics.iter().any(Diagnostic::is_error);
    let Stopped(problems) = diagnostics.into();
    if failed { Err(Stopped(problems)) } else { Ok(problems) }
}

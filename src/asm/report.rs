//! Errors, warnings, and the limits that keep a runaway source from hanging the assembler.

use super::token::{Kind, Position};
use super::{Assembler, Reported, Result};
use crate::object::{LineKind, List, Message, Object, Place};

/// How deeply includes, parentheses, structs and scopes may nest.
pub const MAX_NESTING: usize = 256;
/// The work that expansions may cause, roughly in tokens.
const MAX_WORK: usize = 40_000_000;
const MAX_ERRORS: usize = 50;
const MAX_WARNINGS: usize = 200;

#[derive(Default)]
pub struct Limits {
    /// Whether assembly has been given up: from then on every token is the end of the input.
    pub stopped: bool,
    pub errors: usize,
    warnings: usize,
    work: usize,
    nesting: usize,
    /// The line of the last error while its statement lasts, since further errors there would only follow from it.
    pub faulty_line: Option<Position>,
}

impl Assembler<'_> {
    pub fn spend(&mut self, work: usize) -> Result {
        self.limits.work = self.limits.work.saturating_add(work);
        if self.limits.work <= MAX_WORK {
            return Ok(());
        }
        Err(self.stop(format!("the macros, includes and `.repeat`s of this file expand to over {MAX_WORK} tokens")))
    }

    /// Runs a step that may lead back to itself.
    pub fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.limits.nesting >= MAX_NESTING {
            return Err(self.stop(format!("this nests more than {MAX_NESTING} deep")));
        }
        self.limits.nesting += 1;
        let result = step(self);
        self.limits.nesting -= 1;
        result
    }

    /// Reports an error at the current token, and gives up.
    #[cold]
    pub fn stop(&mut self, text: impl Into<String>) -> Reported {
        self.limits.faulty_line = None;
        self.fail(text);
        self.limits.stopped = true;
        self.token.kind = Kind::End;
        Reported
    }

    #[cold]
    pub fn fail(&mut self, text: impl Into<String>) -> Reported {
        self.fail_with(Message::error(text))
    }

    #[cold]
    pub fn fail_at(&mut self, position: Position, text: impl Into<String>) -> Reported {
        self.report_at(position, Message::error(text))
    }

    #[cold]
    pub fn fail_with(&mut self, message: Message) -> Reported {
        self.report_at(self.token.position, message)
    }

    #[cold]
    pub fn expected(&mut self, what: &str) -> Reported {
        let found = match self.token.kind {
            Kind::Identifier | Kind::CheapLocal => format!(", found `{}`", self.names.text(self.token.name())),
            Kind::A | Kind::X | Kind::Y | Kind::S => ", found the name of a register".into(),
            Kind::LineEnd => ", found the end of the line".into(),
            Kind::End => ", found the end of the file".into(),
            _ => String::new(),
        };
        self.fail(format!("expected {what}{found}"))
    }

    pub fn warn(&mut self, level: u8, text: impl Into<String>) {
        if level <= self.options.warning_level {
            self.fail_with(Message::warning(text));
        }
    }

    /// Warns of syntax that only later versions of ca65 take, since a build may run on either.
    #[cold]
    pub fn warn_of_recent(&mut self, position: Position, what: &str, cure: &str) {
        if self.options.warning_level > 0 {
            self.report_at(position, Message::warning(format!("ca65 2.19 refuses {what}")).hint(cure));
        }
    }

    /// Warns of the current token if it is such a keyword.
    pub fn check_keyword(&mut self) {
        if self.token.kind.is_recent() {
            self.warn_of_recent(self.token.position, "this keyword", "do without it, or use a later ca65");
        }
    }

    /// Reports a message at a token, with the chain of macro calls that led there.
    pub fn report_at(&mut self, position: Position, mut message: Message) -> Reported {
        let line = self.debug.source_line();
        if self.is_full(&message)
            || message.is_error() && self.limits.faulty_line.replace(line).is_some_and(|last| last.same_line(line))
        {
            return Reported;
        }
        let calls = self.expansion.watches().rev().filter(|watch| watch.kind != LineKind::MacroArgument);
        let calls = calls.map(|watch| watch.position).chain((!self.expansion.is_idle()).then_some(line));
        let mut chain =
            Object::call_chain([position].into_iter().chain(calls).filter(|at| at.line > 0).map(|at| self.place(at)));
        // The end of a line is where most faults in a statement come to light, but not where they are.
        let marks_token = position != self.token.position || !self.token.ends_line();
        if let Some(first) = chain.first_mut() {
            first.quote(self.sources.text(position.file), marks_token.then_some(position.column.into()));
        }
        message.places.splice(0..0, chain);
        self.report(message)
    }

    /// Reports a message at the lines that were noted for a statement.
    pub fn report_for(&mut self, lines: List, mut message: Message) {
        if !self.is_full(&message) {
            message.places.splice(0..0, self.trace(lines));
            self.report(message);
        }
    }

    pub fn trace(&mut self, lines: List) -> Vec<Place> {
        self.debug.publish_lines(&mut self.object);
        self.object.trace(lines).into_iter().filter(|place| place.line > 0).collect()
    }

    pub fn place(&self, position: Position) -> Place {
        Place::new(self.sources.path(position.file).to_string_lossy(), position.line)
    }

    fn is_full(&self, message: &Message) -> bool {
        self.limits.stopped || !message.is_error() && self.limits.warnings >= MAX_WARNINGS
    }

    pub fn report(&mut self, mut message: Message) -> Reported {
        if self.is_full(&message) {
            return Reported;
        }
        for place in &mut message.places {
            if let Some(file) = self.sources.index_of(place.file.as_ref()) {
                place.quote(self.sources.text(file), None);
            }
        }
        *if message.is_error() { &mut self.limits.errors } else { &mut self.limits.warnings } += 1;
        self.limits.stopped = self.limits.errors >= MAX_ERRORS;
        if self.is_full(&message) {
            message = message.note("no more messages of this kind are shown");
        }
        self.output.messages.push(message);
        Reported
    }
}

//! The parser's input, its basic combinators, and recovery.
//!
//! One or two tokens always choose the production, so no parser backtracks. A fault travels up to the nearest
//! statement or declaration, which reports it and skips to a safe token.

use super::MAX_NESTING;
use super::ast::Name;
use super::lexer::{Kind, Token};
use crate::diag::{Diagnostic, Sources, Span};
use nom::error::{ErrorKind, ParseError};
use nom::{IResult, Parser};
use std::cell::{Cell, RefCell};

pub struct Stream<'a> {
    tokens: Vec<Token>,
    sources: &'a Sources,
    diagnostics: RefCell<Vec<Diagnostic>>,
    /// A fault ahead of this token only echoes one that was reported.
    quiet_until: Cell<usize>,
    /// The first `begin` whose `end` stands further left, and so may be another's.
    unclosed: Cell<Option<Span>>,
}

impl<'a> Stream<'a> {
    pub fn new(tokens: Vec<Token>, diagnostics: Vec<Diagnostic>, sources: &'a Sources) -> Self {
        let diagnostics = RefCell::new(diagnostics);
        Self { tokens, sources, diagnostics, quiet_until: Cell::new(0), unclosed: Cell::new(None) }
    }

    pub fn start(&self) -> Cursor<'_> {
        Cursor { stream: self, at: 0, depth: 0 }
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics.into_inner()
    }
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    stream: &'a Stream<'a>,
    at: usize,
    depth: u32,
}

pub struct Fault<'a> {
    at: Cursor<'a>,
    diagnostic: Box<Diagnostic>,
}

pub type Parsed<'a, T> = IResult<Cursor<'a>, T, Fault<'a>>;

impl<'a> ParseError<Cursor<'a>> for Fault<'a> {
    fn from_error_kind(at: Cursor<'a>, _: ErrorKind) -> Self {
        at.expected("something else")
    }

    fn append(_: Cursor<'a>, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl<'a> Fault<'a> {
    pub fn fail<T>(self) -> Parsed<'a, T> {
        Err(nom::Err::Failure(self))
    }

    /// Records the fault, and gives the place to recover from.
    pub fn report(self) -> Cursor<'a> {
        let Cursor { stream, at, .. } = self.at;
        let near_invalid = stream.tokens[at.saturating_sub(1)..=at].iter().any(|t| matches!(t.kind, Kind::Invalid));
        let gives_up = self.diagnostic.code.0 == 2103;
        if at >= stream.quiet_until.get() && !near_invalid {
            stream.diagnostics.borrow_mut().push(*self.diagnostic);
        }
        let resume = if gives_up { self.at.skip(usize::MAX) } else { self.at };
        stream.quiet_until.set(stream.quiet_until.get().max(resume.at + 2));
        resume
    }
}

impl<'a> Cursor<'a> {
    pub fn token(self) -> &'a Token {
        &self.stream.tokens[self.at]
    }

    pub fn text(self) -> &'a str {
        self.token().text()
    }

    pub fn span(self) -> Span {
        self.token().span
    }

    pub fn skip(self, count: usize) -> Self {
        Self { at: self.at.saturating_add(count).min(self.stream.tokens.len() - 1), ..self }
    }

    pub fn next(self) -> Self {
        self.skip(1)
    }

    /// Steps over `text` if it is here.
    pub fn past(self, text: &str) -> Self {
        if self.text() == text { self.next() } else { self }
    }

    pub fn is_end(self) -> bool {
        matches!(self.token().kind, Kind::End)
    }

    pub fn is_name(self) -> bool {
        matches!(&self.token().kind, Kind::Word(word) if !is_reserved(word))
    }

    pub fn is_at(self, other: Self) -> bool {
        self.at == other.at
    }

    fn previous_span(self) -> Span {
        self.stream.tokens[self.at.saturating_sub(1)].span
    }

    pub fn starts_line(self) -> bool {
        let (previous, this) = (self.previous_span(), self.span());
        let file = &self.stream.sources[this.file];
        previous.file != this.file || file.line_at(previous.start) != file.line_at(this.start)
    }

    /// From this token to the last one ahead of `rest`.
    pub fn until(self, rest: Self) -> Span {
        self.span().to(rest.previous_span())
    }

    pub fn fault(self, diagnostic: Diagnostic) -> Fault<'a> {
        Fault {
            at: self,
            diagnostic: Box::new(Diagnostic { span: diagnostic.span.or(Some(self.span())), ..diagnostic }),
        }
    }

    pub fn unsupported(self, feature: &str, instead: &str) -> Fault<'a> {
        self.fault(Diagnostic::unsupported(feature, instead))
    }

    pub fn expected(self, what: &str) -> Fault<'a> {
        let lacks_end = matches!((what, self.text()), ("`end`", _) | ("`;`", "."));
        if !lacks_end {
            return self.expected_but(what, &self.cure(what));
        }
        let mut fault = self.expected_but(what, "an `end` is missing: each `begin` and `case` needs its own");
        if let Some(begin) = self.stream.unclosed.take() {
            *fault.diagnostic = fault.diagnostic.related(begin, "by its indentation, this has no `end`");
        }
        fault
    }

    /// Knows the habits that people bring from other languages.
    fn cure(self, what: &str) -> String {
        let previous = Self { at: self.at.saturating_sub(1), ..self };
        let cure = match (what, previous.text(), self.text()) {
            ("`:=`", _, "=") => "`:=` assigns, and `=` compares",
            ("`:=`", _, sign @ ("+" | "-")) if self.next().text() == sign => "count with `inc(X)` and `dec(X)`",
            (_, _, ":=") if what != "a statement" => "`:=` assigns; `=` compares, and gives a declaration its value",
            ("a statement", _, "else") => "remove the `;` ahead of `else`",
            ("an expression", "=", "=") => "a single `=` compares",
            (_, "return", _) => "`exit(Value)` leaves a function with its result",
            (_, _, "elseif" | "elsif" | "elif") => "write `else if`",
            ("`do`", _, "step" | "by") => "a `for` loop counts by one; multiply its variable, or use `while`",
            ("a name", _, word) if is_reserved(word) => {
                return format!("`{word}` is a reserved word; choose another name");
            }
            _ => return format!("write {what} here"),
        };
        cure.to_owned()
    }

    pub fn expected_but(self, what: &str, hint: &str) -> Fault<'a> {
        let span = self.span();
        let found = match self.token().kind {
            Kind::End => "the end of the file".to_owned(),
            _ => format!("`{:.40}`", &self.stream.sources[span.file].text[span.range()]),
        };
        // A mark that is missing from the end of a line belongs to that line.
        let trails = matches!(what, "`;`" | "`)`" | "`]`" | "`then`" | "`do`" | "`of`") && self.starts_line();
        let diagnostic = Diagnostic::error(2102, format!("expected {what}, found {found}")).hint(hint);
        self.fault(diagnostic.at(if trails { self.previous_span() } else { span }))
    }

    /// The blanks that start this token's line.
    fn indentation(self) -> usize {
        let span = self.span();
        let file = &self.stream.sources[span.file];
        file.line_text(file.line_at(span.start)).bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// Remembers this `begin` if the `end` that it has taken looks like another's.
    pub fn note_end(self, end: Self) {
        if self.stream.unclosed.get().is_none() && end.starts_line() && end.indentation() < self.indentation() {
            self.stream.unclosed.set(Some(self.span()));
        }
    }

    /// Skips to the first token that `stops`, outside any block that opens on the way.
    pub fn skip_to(mut self, stops: impl Fn(Self) -> bool) -> Self {
        let mut depth = 0u32;
        while !(self.is_end() || depth == 0 && stops(self)) {
            match self.text() {
                "begin" | "record" | "repeat" => depth += 1,
                "end" | "until" => depth = depth.saturating_sub(1),
                _ => {}
            }
            self = self.next();
        }
        self.stream.quiet_until.set(self.stream.quiet_until.get().max(self.at + 1));
        self
    }

    /// Steps over a mark, or reports it missing and goes on as if it were here.
    pub fn insist(self, text: &str) -> Self {
        if self.text() == text { self.next() } else { self.expected(&format!("`{text}`")).report() }
    }

    /// Runs a parser. If that fails, reports the fault and skips to a token that `stops`.
    pub fn recover<T>(
        self,
        parser: impl FnOnce(Self) -> Parsed<'a, T>,
        stops: impl Fn(Self) -> bool,
    ) -> (Self, Option<T>) {
        match parser(self) {
            Ok((rest, value)) => (rest, Some(value)),
            Err(nom::Err::Error(fault) | nom::Err::Failure(fault)) => {
                (Self { depth: self.depth, ..fault.report() }.skip_to(stops), None)
            }
            Err(nom::Err::Incomplete(_)) => unreachable!("the tokens are complete"),
        }
    }

    /// Runs a parser one level further in.
    pub fn nested<T>(self, parser: impl FnOnce(Self) -> Parsed<'a, T>) -> Parsed<'a, T> {
        if self.depth >= MAX_NESTING {
            return self.fault(Diagnostic::too_deep("the program", MAX_NESTING)).fail();
        }
        let (rest, value) = parser(Self { depth: self.depth + 1, ..self })?;
        Ok((Self { depth: self.depth, ..rest }, value))
    }
}

/// The words that NES Pascal reserves. Every other keyword may also be a name.
#[rustfmt::skip]
fn is_reserved(word: &str) -> bool {
    matches!(word,
        "program" | "type" | "const" | "var" | "record" | "end" | "true" | "false" | "array" | "of" | "procedure"
        | "function" | "begin" | "inc" | "dec" | "break" | "continue" | "if" | "then" | "else" | "while" | "do"
        | "repeat" | "until" | "for" | "to" | "downto" | "or" | "and" | "not")
}

pub trait Production<'a, T>: Parser<Cursor<'a>, Output = T, Error = Fault<'a>> {}
impl<'a, T, P: Parser<Cursor<'a>, Output = T, Error = Fault<'a>>> Production<'a, T> for P {}

/// A keyword or a symbol.
pub fn mark<'a>(text: &'static str) -> impl Production<'a, ()> {
    move |input: Cursor<'a>| match input.text() == text {
        true => Ok((input.next(), ())),
        false => input.expected(&format!("`{text}`")).fail(),
    }
}

pub fn name(input: Cursor) -> Parsed<Name> {
    if input.is_name() { word(input) } else { input.expected("a name").fail() }
}

/// A name or a reserved word.
pub fn word(input: Cursor) -> Parsed<Name> {
    match &input.token().kind {
        Kind::Word(key) => Ok((input.next(), Name { key: key.clone(), span: input.span() })),
        _ => input.expected("a name").fail(),
    }
}

/// `[text item]`
pub fn after<'a, T>(text: &'static str, mut item: impl Production<'a, T>) -> impl Production<'a, Option<T>> {
    move |input: Cursor<'a>| match input.text() == text {
        true => item.parse(input.next()).map(|(rest, value)| (rest, Some(value))),
        false => Ok((input, None)),
    }
}

/// `item {separator item}`
pub fn list<'a, T>(separator: &'static str, mut item: impl Production<'a, T>) -> impl Production<'a, Vec<T>> {
    move |mut input: Cursor<'a>| {
        let mut items = Vec::new();
        loop {
            let (rest, value) = item.parse(input)?;
            items.push(value);
            if rest.text() != separator {
                return Ok((rest, items));
            }
            input = rest.next();
        }
    }
}

/// `open [item {separator item}] close`
pub fn bracketed<'a, T>(
    [open, separator, close]: [&'static str; 3],
    item: impl Production<'a, T>,
) -> impl Production<'a, Vec<T>> {
    let mut items = nom::sequence::delimited(mark(open), list(separator, item), mark(close));
    move |input: Cursor<'a>| match (input.text(), input.next().text()) == (open, close) {
        true => Ok((input.skip(2), Vec::new())),
        false => items.parse(input),
    }
}

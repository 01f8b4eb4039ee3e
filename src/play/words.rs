//! Lines of words, as input files and play tests have them. `#` starts a comment.

use super::{BAD_SCRIPT, Pads};
use crate::diag::{Diagnostic, FileId, Span};
use crate::target::Target;

/// A piece of a file that knows its place.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// The lines that say something.
pub fn lines(file: FileId, text: &str) -> impl Iterator<Item = Text<'_>> {
    let mut rest = Text { text, span: Span { file, start: 0, end: text.len() as u32 } };
    let lines = text.split_inclusive(['\n', '\r']).map(move |line| {
        let mut line = rest.take(line.len());
        line.take(line.text.find('#').unwrap_or(line.text.len())).trimmed()
    });
    lines.filter(|line| !line.text.is_empty())
}

impl<'a> Text<'a> {
    /// Cuts off the first bytes, and returns them.
    pub fn take(&mut self, bytes: usize) -> Self {
        let (taken, start) = (&self.text[..bytes], self.span.start);
        self.text = &self.text[bytes..];
        self.span.start += bytes as u32;
        Self { text: taken, span: Span { start, end: self.span.start, ..self.span } }
    }

    pub fn trimmed(mut self) -> Self {
        self.take(self.text.len() - self.text.trim_start().len());
        self.take(self.text.trim_end().len())
    }

    /// Cuts off the letters that `belongs` accepts, which may be none, and the spaces after them.
    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> Self {
        let taken = self.take(self.text.find(|letter| !belongs(letter)).unwrap_or(self.text.len()));
        *self = self.trimmed();
        taken
    }

    pub fn word(&mut self) -> Self {
        self.take_while(|letter| !letter.is_whitespace())
    }

    /// Cuts off a sign, if it comes next.
    pub fn skip(&mut self, sign: &str) -> bool {
        let found = self.text.starts_with(sign);
        if found {
            self.take(sign.len());
            *self = self.trimmed();
        }
        found
    }

    /// Cuts off a word in any letter case, if it comes next.
    pub fn skip_word(&mut self, word: &str) -> bool {
        self.starts_with_word(word) && !self.word().text.is_empty()
    }

    fn starts_with_word(mut self, word: &str) -> bool {
        self.word().text.eq_ignore_ascii_case(word)
    }

    pub fn count(&mut self, what: &str) -> Result<u32, Diagnostic> {
        let word = self.word();
        let count = word.text.parse().ok().filter(|count| *count <= super::MOST_FRAMES);
        count.ok_or_else(|| word.expected(what).hint(format!("write a whole number up to {}", super::MOST_FRAMES)))
    }

    /// The buttons of the first pad, and perhaps of the second.
    pub fn pads(&mut self, target: Target) -> Result<Pads, Diagnostic> {
        let mut pad = || if self.starts_with_word("for") { Ok(0) } else { self.word().buttons(target) };
        Ok([pad()?, pad()?])
    }

    fn buttons(mut self, target: Target) -> Result<u16, Diagnostic> {
        let names: Vec<_> = target.buttons.iter().map(|(name, _)| name.trim_start_matches("button_")).collect();
        let mut buttons = 0;
        while !matches!(self.text, "" | "-") {
            let name = self.take_while(|letter| letter != '+');
            let bit = names.iter().position(|button| button.eq_ignore_ascii_case(name.text));
            let hint = || format!("the buttons are {}; join them with `+`, or write `-` for none", names.join(", "));
            buttons |= 1 << bit.ok_or_else(|| name.expected("a button").hint(hint()))?;
            self.skip("+");
        }
        Ok(buttons)
    }

    pub fn end(self) -> Result<(), Diagnostic> {
        if self.text.is_empty() { Ok(()) } else { Err(self.expected("the end of the line").hint("remove the rest")) }
    }

    pub fn expected(self, what: &str) -> Diagnostic {
        self.error(format!("expected {what} here"))
    }

    pub fn error(self, message: String) -> Diagnostic {
        Diagnostic::error(BAD_SCRIPT, message).at(self.span)
    }
}

//! The words and numbers of a line of FamiTracker text.

use super::{Result, Text};
use std::ops::RangeInclusive;

pub const EXPORT_AGAIN: &str = "export the module again, as FamiTracker text";

pub struct Words<'a> {
    pub text: Text<'a>,
    /// What is left of the line.
    pub rest: &'a str,
}

impl<'a> Words<'a> {
    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        let (word, rest) = self.rest.split_at(self.rest.find(char::is_whitespace).unwrap_or(self.rest.len()));
        if word.is_empty() {
            return Err(self.text.fault(word, format!("the line ends where {what} should be")).hint(EXPORT_AGAIN));
        }
        self.rest = rest.trim_start();
        Ok(word)
    }

    pub fn colon(&mut self) -> Result<()> {
        match self.word("`:`")? {
            ":" => Ok(()),
            word => Err(self.text.fault(word, "`:` should be here").hint(EXPORT_AGAIN)),
        }
    }

    pub fn decimal(&mut self, what: &str, valid: RangeInclusive<i32>) -> Result<i32> {
        self.number(what, 10, &valid, || format!("write a number from {} to {}", valid.start(), valid.end()))
    }

    pub fn hex(&mut self, what: &str, valid: RangeInclusive<i32>) -> Result<i32> {
        self.number(what, 16, &valid, || format!("write a number from {:02X} to {:02X}", valid.start(), valid.end()))
    }

    /// A colon, and then these to the end of the line.
    pub fn list<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.colon()?;
        std::iter::from_fn(|| (!self.rest.is_empty()).then(|| read(self))).collect()
    }

    /// A column that is blank has only dots.
    pub fn column(&mut self, what: &str) -> Result<Option<&'a str>> {
        Ok(Some(self.word(what)?).filter(|word| word.bytes().any(|letter| letter != b'.')))
    }

    /// The number in such a column, and how it is written.
    pub fn hex_column(&mut self, what: &str, valid: RangeInclusive<i32>) -> Result<Option<(u8, &'a str)>> {
        let Some(word) = self.column(what)? else { return Ok(None) };
        Ok(Some((Self { rest: word, ..*self }.hex(what, valid)? as u8, word)))
    }

    fn number(
        &mut self,
        what: &str,
        radix: u32,
        valid: &RangeInclusive<i32>,
        hint: impl Fn() -> String,
    ) -> Result<i32> {
        let word = self.word(what)?;
        let number = i32::from_str_radix(word, radix).ok().filter(|number| valid.contains(number));
        number.ok_or_else(|| self.text.fault(word, format!("this cannot be {what}")).hint(hint()))
    }
}

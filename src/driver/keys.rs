//! Reading TOML so that every fault has a place, and every mistyped key a suggestion.

use crate::diag::{Diagnostic, FileId, Span};
use std::ops::{Range, RangeInclusive};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const BAD_SYNTAX: u16 = 6030;
const BAD_KEY: u16 = 6031;
pub const BAD_VALUE: u16 = 6032;

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// A value with its key. Its spans are in file 0.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub key: &'a str,
    pub key_span: Span,
    value: &'a Spanned<DeValue<'a>>,
}

fn span(range: Range<usize>) -> Span {
    Span { file: FileId::default(), start: range.start as u32, end: range.end as u32 }
}

pub fn parse(text: &str) -> Result<Spanned<DeValue<'_>>> {
    let table = DeTable::parse(text).map_err(|error| {
        let Range { start, end } = error.span().unwrap_or_default();
        let hint = "write lines such as `key = \"text\"` under headings such as `[project]`, with `/` in paths";
        Diagnostic::error(BAD_SYNTAX, format!("this is not TOML: {}", error.message()))
            .at(span(text.floor_char_boundary(start)..text.ceil_char_boundary(end)))
            .hint(hint)
    })?;
    Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
}

/// What to say of a word that is none of the `known`.
pub fn suggestion(word: &str, known: &[&str]) -> String {
    let likeness = |candidate: &&&str| (1000.0 * strsim::jaro_winkler(&word.to_lowercase(), candidate)) as u32;
    match known.iter().max_by_key(likeness) {
        Some(nearest) if likeness(&nearest) >= 800 => format!("did you mean `{nearest}`?"),
        _ if known.len() == 1 => format!("the only choice is `{}`", known[0]),
        _ => format!("the choices are `{}`", known.join("`, `")),
    }
}

impl<'a> Item<'a> {
    pub fn root(value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { key: "", key_span: Span::default(), value }
    }

    pub fn span(self) -> Span {
        span(self.value.span())
    }

    pub fn fault(self, wanted: &str) -> Diagnostic {
        Diagnostic::error(BAD_VALUE, format!("`{}` must be {wanted}", self.key)).at(self.span())
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub fn entries(self) -> Result<Vec<Self>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.fault("a table"))?;
        Ok(table.iter().map(|(key, value)| Self { key: key.get_ref(), key_span: span(key.span()), value }).collect())
    }

    /// Checks that this is a table with no other keys than these.
    pub fn only(self, known: &[&str]) -> Result<Self> {
        let Some(stray) = self.entries()?.into_iter().find(|item| !known.contains(&item.key)) else { return Ok(self) };
        let place = if self.key.is_empty() { "at the top".into() } else { format!("in `{}`", self.key) };
        let message = format!("there is no key `{}` {place}", stray.key);
        Err(Diagnostic::error(BAD_KEY, message).at(stray.key_span).hint(suggestion(stray.key, known)))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        let (key, value) = self.value.get_ref().as_table()?.get_key_value(key)?;
        Some(Self { key: key.get_ref(), key_span: span(key.span()), value })
    }

    pub fn required(self, key: &str, example: &str) -> Result<Self> {
        let missing = Diagnostic::error(BAD_KEY, format!("the key `{key}` is missing")).at(self.key_span);
        self.get(key).ok_or_else(|| missing.hint(format!("add a line such as `{key} = {example}`")))
    }

    pub fn optional<T>(self, key: &str, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn text(self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.fault("text in quotes"))
    }

    pub fn boolean(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.fault("`true` or `false`"))
    }

    pub fn number(self, valid: RangeInclusive<i32>) -> Result<i32> {
        let number = self.value.get_ref().as_integer().and_then(|it| i32::from_str_radix(it.as_str(), it.radix()).ok());
        let fault = || self.fault(&format!("a whole number from {} to {}", valid.start(), valid.end()));
        number.filter(|number| valid.contains(number)).ok_or_else(fault)
    }

    /// A number that need not be whole.
    pub fn fraction(self, valid: RangeInclusive<f64>) -> Result<f64> {
        let float = self.value.get_ref().as_float().and_then(|it| it.as_str().parse().ok());
        let number = float.or_else(|| self.number(i32::MIN..=i32::MAX).ok().map(f64::from));
        let fault = || self.fault(&format!("a number from {} to {}", valid.start(), valid.end()));
        number.filter(|number| valid.contains(number)).ok_or_else(fault)
    }

    pub fn list<T>(self, read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        let values = self.value.get_ref().as_array().ok_or_else(|| self.fault("a list in square brackets"))?;
        values.iter().map(|value| read(Self { value, ..self })).collect()
    }

    pub fn pair(self, valid: RangeInclusive<i32>) -> Result<(i32, i32)> {
        match self.list(|item| item.number(valid.clone()))?[..] {
            [x, y] => Ok((x, y)),
            _ => Err(self.fault("two numbers, such as `[16, 24]`")),
        }
    }

    /// One of some words, in any letter case.
    pub fn choice(self, known: &[&str]) -> Result<String> {
        let word = self.text()?.to_lowercase();
        let fault = Diagnostic::error(BAD_VALUE, format!("nespc has no {} {word:?}", self.key)).at(self.span());
        if known.contains(&&*word) { Ok(word) } else { Err(fault.hint(suggestion(&word, known))) }
    }
}

//! The functions that give tokens, and so work anywhere in a line: `.concat`, `.left`, `.sprintf` and their like.

use super::lexer::{continues_identifier, starts_identifier};
use super::token::{Kind, Token, TokenFunction};
use super::{Assembler, Result};
use nom::bytes::complete::take_while;
use nom::character::complete::{char, one_of, u16};
use nom::combinator::opt;
use nom::sequence::preceded;
use nom::{IResult, Parser};

impl Assembler<'_> {
    /// Replaces the call that starts at the current token with its first token.
    pub fn evaluate_token_function(&mut self) {
        let Kind::TokenFunction(function) = self.token.kind else { return };
        if !self.expansion.recording
            && self.conditions.active()
            && self.nested(|this| this.token_function(function)).is_err()
        {
            self.skip_line();
        }
    }

    fn token_function(&mut self, function: TokenFunction) -> Result {
        let position = self.take().position;
        self.expect(Kind::OpenParen, "`(`")?;
        let (kind, text) = match function {
            TokenFunction::Left | TokenFunction::Mid | TokenFunction::Right => return self.slice(function),
            TokenFunction::Concat => (Kind::String, self.concat()?),
            TokenFunction::Sprintf => (Kind::String, self.sprintf()?),
            TokenFunction::String => (Kind::String, self.stringify()?),
            TokenFunction::Ident => self.make_identifier()?,
        };
        if self.token.kind != Kind::CloseParen {
            return Err(self.expected("`)`"));
        }
        self.spend(text.len())?;
        self.token = Token { kind, value: self.names.intern(&text).0, position, ..self.token };
        Ok(())
    }

    fn slice(&mut self, function: TokenFunction) -> Result {
        let mut argument = || -> Result<usize> {
            let value = self.constant()?.max(0) as usize;
            self.comma().map(|()| value)
        };
        // ca65 takes a start above 100 for 0.
        let start = if function == TokenFunction::Mid { Some(argument()?).filter(|&start| start <= 100) } else { None };
        let count = argument()?;
        let mut tokens = Vec::new();
        self.token_list(Kind::CloseParen, |token| tokens.push(token))?;
        self.expect(Kind::CloseParen, "`)`")?;
        let start =
            if function == TokenFunction::Right { tokens.len().saturating_sub(count) } else { start.unwrap_or(0) };
        self.push_list(tokens.into_iter().skip(start).take(count).chain([self.token]).collect(), 1, None)?;
        self.advance();
        Ok(())
    }

    fn string_bytes(&mut self) -> Result<Vec<u8>> {
        let name = self.string()?;
        self.spend(self.names.bytes(name).len() / 8)?;
        Ok(self.names.bytes(name).to_vec())
    }

    fn concat(&mut self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        self.each(|this| this.string_bytes().map(|part| text.extend(part)))?;
        Ok(text)
    }

    fn make_identifier(&mut self) -> Result<(Kind, Vec<u8>)> {
        let mut text = self.string_bytes()?;
        let (kind, word) = match text.strip_prefix(&[self.settings.local_start]) {
            Some(word) => (Kind::CheapLocal, word),
            None => (Kind::Identifier, &text[..]),
        };
        if !word.first().is_some_and(|&c| starts_identifier(c))
            || !word.iter().all(|&c| continues_identifier(c, &self.settings))
        {
            return Err(self.fail(format!("`{}` is not a valid name", String::from_utf8_lossy(&text))));
        }
        if self.settings.ignore_case {
            text.make_ascii_uppercase();
        }
        Ok((kind, text))
    }

    /// The spelling of a name, scopes and all, or else the value of an expression in decimal.
    fn stringify(&mut self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        let mut wanted = match self.token.kind {
            kind @ (Kind::Identifier | Kind::CheapLocal | Kind::DoubleColon) => kind,
            _ => return Ok(self.constant()?.to_string().into_bytes()),
        };
        while self.token.kind == wanted {
            let token = self.take();
            text.extend(if wanted == Kind::DoubleColon { b"::" } else { self.names.bytes(token.name()) });
            wanted = if wanted == Kind::DoubleColon { Kind::Identifier } else { Kind::DoubleColon };
        }
        Ok(text)
    }

    fn sprintf(&mut self) -> Result<Vec<u8>> {
        let format = self.string_bytes()?;
        let (mut rest, mut text) = (&format[..], Vec::new());
        while let [first, after @ ..] = rest {
            if *first != b'%' || after.starts_with(b"%") {
                text.push(*first);
                rest = &after[usize::from(*first == b'%')..];
                continue;
            }
            let Ok((after, conversion)) = Conversion::parse(after) else {
                return Err(self.fail("the format has a `%` that is none of %d %i %u %o %x %X %c %s %%"));
            };
            rest = after;
            self.comma()?;
            self.spend(conversion.width + conversion.precision.unwrap_or(0))?;
            text.extend(match conversion.letter {
                's' => conversion.text(self.string_bytes()?),
                'c' => conversion.text(vec![self.constant_in(1..=255, "a character")? as u8]),
                _ => conversion.number(self.constant()?),
            });
        }
        Ok(text)
    }
}

/// What follows a `%` in a format.
struct Conversion<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    letter: char,
}

impl<'a> Conversion<'a> {
    fn parse(input: &'a [u8]) -> IResult<&'a [u8], Self> {
        let count = || opt(u16).map(|count| usize::from(count.unwrap_or(0)));
        (take_while(|c| b"-+ #0".contains(&c)), count(), opt(preceded(char('.'), count())), one_of("diuoxXcs"))
            .map(|(flags, width, precision, letter)| Self { flags, width, precision, letter })
            .parse(input)
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    /// ca65 pads text on the side opposite to C's.
    fn text(&self, mut text: Vec<u8>) -> Vec<u8> {
        text.truncate(self.precision.unwrap_or(usize::MAX));
        let padding = vec![b' '; self.width.saturating_sub(text.len())];
        if self.has(b'-') { [padding, text].concat() } else { [text, padding].concat() }
    }

    fn number(&self, value: i64) -> Vec<u8> {
        // In ca65, `%x` is signed and `%X` is not.
        let is_signed = matches!(self.letter, 'd' | 'i' | 'x');
        let digits = match self.letter {
            _ if value == 0 => String::new(),
            'd' | 'i' => value.unsigned_abs().to_string(),
            'u' => (value as u64).to_string(),
            'o' => format!("{value:o}"),
            'x' => format!("{:x}", value.unsigned_abs()),
            _ => format!("{value:X}"),
        };
        let fewest = self.precision.unwrap_or(1);
        let signs = [(is_signed && value < 0, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        let base = match self.letter {
            'x' if self.has(b'#') => "0x",
            'X' if self.has(b'#') => "0X",
            'o' if self.has(b'#') && fewest <= digits.len() => "0",
            _ => "",
        };
        let prefix = signs.into_iter().find(|sign| sign.0).map_or("", |sign| sign.1).to_owned() + base;
        let zeros = match self.precision {
            None if self.has(b'0') && !self.has(b'-') => self.width.saturating_sub(prefix.len()).max(1),
            _ => fewest,
        };
        let (text, width) = (format!("{prefix}{digits:0>zeros$}"), self.width);
        if self.has(b'-') { format!("{text:width$}") } else { format!("{text:>width$}") }.into_bytes()
    }
}

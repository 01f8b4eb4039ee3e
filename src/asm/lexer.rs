//! Turns source text into tokens, one at a time, since a directive may change how the next line reads.

use super::Assembler;
use super::options::{Feature, Settings};
use super::token::{Function, KEYWORDS, Kind, Token};
use crate::object::{Binary, Message, did_you_mean};
use nom::bytes::complete::{tag, take_until, take_while, take_while_m_n};
use nom::character::complete::{char, one_of};
use nom::sequence::{delimited, preceded};
use nom::{AsChar, IResult, Parser, branch::alt};
use std::borrow::Cow;
use std::io::BufRead;

/// What stands at the start of some text.
enum Lexeme<'a> {
    Token(Kind, u32),
    /// A token whose value is some text to intern.
    Named(Kind, Cow<'a, [u8]>),
    /// A comment or a continued line.
    Nothing,
    Invalid(Cow<'static, str>),
}

/// The text that remains, and what came before it.
type Lexed<'a> = (&'a [u8], Lexeme<'a>);

impl Assembler<'_> {
    /// Reads the next token of the current file.
    pub fn lex(&mut self) -> Token {
        loop {
            let reading = &mut self.sources.reading;
            let Some(input) = reading.text.get(reading.at..).filter(|input| !input.is_empty()) else {
                if self.leave_file() {
                    continue;
                }
                return Token { position: self.token.position, ..Token::default() };
            };
            let blanks = input.iter().take_while(|c| matches!(c, b' ' | b'\t' | b'\r' | 0x0B | 0x0C)).count();
            let input = &input[blanks..];
            reading.at += blanks;
            let position = reading.position();
            let (rest, lexeme) = lexeme(input, &self.settings);
            let len = input.len() - rest.len();
            let mut token = Token { kind: Kind::End, after_space: blanks > 0, value: 0, position };
            let mut fault = None;
            let mut line_feeds = 0;
            match lexeme {
                Lexeme::Token(kind, value) => {
                    (token.kind, token.value) = (kind, value);
                    line_feeds = u32::from(kind == Kind::LineEnd);
                }
                Lexeme::Named(kind, mut text) => {
                    if self.settings.ignore_case && kind != Kind::String {
                        text.to_mut().make_ascii_uppercase();
                    }
                    (token.kind, token.value) = (kind, self.names.intern(&text).0);
                }
                Lexeme::Nothing => line_feeds = input[..len].iter().filter(|&&c| c == b'\n').count() as u32,
                Lexeme::Invalid(text) => fault = Some(Message::error(text)),
            }
            if line_feeds > 0 {
                reading.line += line_feeds;
                reading.line_start = reading.at + input[..len].iter().rposition(|&c| c == b'\n').map_or(0, |at| at + 1);
            }
            reading.at += len;
            self.note_source_line(position);
            if token.kind == Kind::Dot && len > 1 {
                fault = self.recognise_keyword(&mut token);
            }
            if let Some(fault) = fault {
                self.report_at(position, fault);
                if self.limits.stopped {
                    return Token::default();
                }
            } else if token.kind != Kind::End {
                return token;
            }
        }
    }

    fn recognise_keyword(&self, token: &mut Token) -> Option<Message> {
        let dotted_names = self.settings.has(Feature::LeadingDotInIdentifiers);
        let addrsize = Kind::Function(Function::AddrSize);
        let yields = |kind: Kind| kind.is_recent() || kind == addrsize && !self.settings.has(Feature::AddrSize);
        match self.names[token.name()].keyword {
            Some(kind) if !(dotted_names && yields(kind)) => (token.kind, token.value) = (kind, 0),
            _ if dotted_names => token.kind = Kind::Identifier,
            _ => {
                let word = self.names.text(token.name());
                let hint = did_you_mean(&word, KEYWORDS.iter().map(|keyword| format!(".{keyword}")));
                return Some(Message { hint, ..Message::error(format!("`{word}` is not a directive")) });
            }
        }
        None
    }
}

pub fn starts_identifier(c: u8) -> bool {
    c.is_ascii_alphabetic() || c == b'_'
}

pub fn continues_identifier(c: u8, settings: &Settings) -> bool {
    c.is_ascii_alphanumeric()
        || c == b'_'
        || c == b'@' && settings.has(Feature::AtInIdentifiers)
        || c == b'$' && settings.has(Feature::DollarInIdentifiers)
}

/// The input is not empty, and ends with a line feed.
#[inline(always)]
fn lexeme<'a>(input: &'a [u8], settings: &Settings) -> Lexed<'a> {
    use Binary::*;
    let plain = |len: usize, kind| (&input[len..], Lexeme::Token(kind, 0));
    let operator = |len, operator| plain(len, Kind::Operator(operator));
    let word = |kind| {
        let (word, rest) =
            input.split_at(1 + input[1..].iter().take_while(|&&c| continues_identifier(c, settings)).count());
        (rest, Lexeme::Named(kind, word.into()))
    };
    let (first, second) = (input[0], input.get(1).copied().unwrap_or(0));
    match (first, second) {
        (b'\n', _) => plain(1, Kind::LineEnd),
        (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => match (first.to_ascii_lowercase(), second) {
            _ if continues_identifier(second, settings) => word(Kind::Identifier),
            (b'a', b':') => plain(2, Kind::ForceAbsolute),
            (b'f', b':') => plain(2, Kind::ForceFar),
            (b'z', b':') => plain(2, Kind::ForceZeroPage),
            (b'a', _) => plain(1, Kind::A),
            (b'x', _) => plain(1, Kind::X),
            (b'y', _) => plain(1, Kind::Y),
            (b's', _) if settings.is_65816() => plain(1, Kind::S),
            _ => word(Kind::Identifier),
        },
        (b';', _) => plain(line_length(input) + 1, Kind::LineEnd),
        (b'.', _) if starts_identifier(second) => word(Kind::Dot),
        (b'$', _) if !second.is_ascii_hexdigit() && settings.has(Feature::DollarIsPc) => plain(1, Kind::Dollar),
        (b'$' | b'%' | b'0'..=b'9', _) => number(input, settings),
        (b'"', _) => string(input, settings),
        (b'\'', _) => character(input, settings),
        (b':', sign @ (b'+' | b'-')) => {
            let count = input[1..].iter().take_while(|&&c| c == sign).count();
            let distance = if sign == b'+' { count as u32 } else { (count as u32).wrapping_neg() };
            (&input[1 + count..], Lexeme::Token(Kind::UnnamedLabel, distance))
        }
        (b':', b':') => plain(2, Kind::DoubleColon),
        (b':', b'=') => plain(2, Kind::Assign),
        (b':', _) => plain(1, Kind::Colon),
        (b'/', b'*') if settings.has(Feature::CComments) => block_comment(input),
        (b'&', b'&') => operator(2, And),
        (b'|', b'|') => operator(2, Or),
        (b'<', b'=') => operator(2, LessEqual),
        (b'<', b'<') => operator(2, ShiftLeft),
        (b'<', b'>') => operator(2, NotEqual),
        (b'>', b'=') => operator(2, GreaterEqual),
        (b'>', b'>') => operator(2, ShiftRight),
        (b'+', _) => operator(1, Add),
        (b'-', _) => operator(1, Subtract),
        (b'*', _) => operator(1, Multiply),
        (b'/', _) => operator(1, Divide),
        (b'^', _) => operator(1, BitXor),
        (b'&', _) => operator(1, BitAnd),
        (b'|', _) => operator(1, BitOr),
        (b'<', _) => operator(1, Less),
        (b'>', _) => operator(1, Greater),
        (b'=', _) => operator(1, Equal),
        (b'!', _) => plain(1, Kind::Not),
        (b'~', _) => plain(1, Kind::BitNot),
        (b'.', _) => plain(1, Kind::Dot),
        (b',', _) => plain(1, Kind::Comma),
        (b'#', _) => plain(1, Kind::Hash),
        (b'(', _) => plain(1, Kind::OpenParen),
        (b')', _) => plain(1, Kind::CloseParen),
        (b'[', _) => plain(1, Kind::OpenBracket),
        (b']', _) => plain(1, Kind::CloseBracket),
        (b'{', _) => plain(1, Kind::OpenBrace),
        (b'}', _) => plain(1, Kind::CloseBrace),
        _ if first == settings.local_start && continues_identifier(second, settings) => word(Kind::CheapLocal),
        (b'\\', _) if !settings.has(Feature::LineContinuations) => {
            invalid(input, "`\\` continues a line only after `.linecont +`")
        }
        (b'\\', _) => match input[1..].split_at(line_length(input)) {
            (blanks, rest) if blanks.trim_ascii().is_empty() => (rest, Lexeme::Nothing),
            _ => invalid(input, "nothing may follow the `\\` that continues a line"),
        },
        (b'!'..=b'~', _) => invalid(input, format!("unexpected character `{}`", first as char)),
        _ => invalid(input, format!("the byte ${first:02X} may stand only in a string or a comment")),
    }
}

/// The bytes before the first line feed.
fn line_length(mut input: &[u8]) -> usize {
    input.skip_until(b'\n').map_or(0, |skipped| skipped - 1)
}

/// A fault, which makes the rest of its line meaningless.
#[cold]
fn invalid<'a>(input: &'a [u8], text: impl Into<Cow<'static, str>>) -> Lexed<'a> {
    (&input[line_length(input)..], Lexeme::Invalid(text.into()))
}

fn block_comment(input: &[u8]) -> Lexed<'_> {
    let comment: IResult<_, _> = delimited(tag("/*"), take_until("*/"), tag("*/")).parse(input);
    comment.map_or((&[], Lexeme::Invalid("this comment has no `*/`".into())), |(rest, _)| (rest, Lexeme::Nothing))
}

/// `$FF`, `%1010`, `255` or `0FFh`
#[inline(always)]
fn number<'a>(input: &'a [u8], settings: &Settings) -> Lexed<'a> {
    let underscores = settings.has(Feature::UnderlineInNumbers);
    let digits = |radix| take_while(move |c: u8| char::from(c).is_digit(radix) || c == b'_' && underscores);
    let parsed: IResult<_, (&[u8], u32)> = match input[0] {
        b'$' => digits(16).map(|digits| (digits, 16)).parse(&input[1..]),
        b'%' => digits(2).map(|digits| (digits, 2)).parse(&input[1..]),
        _ => (digits(16), take_while_m_n(0, 1, |c| matches!(c, b'h' | b'H')))
            .map(|(digits, suffix): (_, &[u8])| (digits, if suffix.is_empty() { 10 } else { 16 }))
            .parse(input),
    };
    match parsed {
        Ok((rest, (digits, radix))) if digits.first().is_some_and(|&c| c != b'_') && !digits.ends_with(b"_") => {
            let digit = |value: u32, &c: &u8| value.checked_mul(radix)?.checked_add(char::from(c).to_digit(radix)?);
            match digits.iter().filter(|&&c| c != b'_').try_fold(0, digit) {
                Some(value) => (rest, Lexeme::Token(Kind::Number, value)),
                None if radix == 10 && digits.iter().any(u8::is_ascii_alphabetic) => {
                    invalid(input, "a decimal number holds a letter: write hexadecimal after `$`")
                }
                None => invalid(input, "this number needs more than 32 bits"),
            }
        }
        _ => invalid(input, "a digit is missing from this number"),
    }
}

fn string<'a>(input: &'a [u8], settings: &Settings) -> Lexed<'a> {
    let (quote, escapes) = (input[0], settings.has(Feature::StringEscapes));
    let mut plain = take_while::<_, _, ()>(|c| c != quote && c != b'\n' && !(escapes && c == b'\\'));
    let (mut rest, mut text) = (&input[1..], Cow::Borrowed(&[][..]));
    while let Ok((after, run)) = plain.parse(rest) {
        if text.is_empty() {
            text = run.into()
        } else {
            text.to_mut().extend(run)
        }
        match (after[0], escape(after)) {
            (b'\n', _) => break,
            (b'\\', Ok((after, byte))) => {
                text.to_mut().push(byte);
                rest = after;
            }
            (b'\\', Err(_)) => return invalid(input, r#"the escapes in a string are \\ \' \" \t \r \n and \xHH"#),
            _ => return (&after[1..], Lexeme::Named(Kind::String, text)),
        }
    }
    invalid(input, "this string has no closing quote")
}

fn escape(input: &[u8]) -> IResult<&[u8], u8, ()> {
    let hex = take_while_m_n(2, 2, AsChar::is_hex_digit).and_then(nom::number::complete::hex_u32);
    let control = alt((char('t').map(|_| '\t'), char('r').map(|_| '\r'), char('n').map(|_| '\n'), one_of("\\'\"")));
    preceded(char('\\'), alt((control.map(|c| c as u8), preceded(char('x'), hex).map(|byte| byte as u8)))).parse(input)
}

fn character<'a>(input: &'a [u8], settings: &Settings) -> Lexed<'a> {
    let token = |rest, c: u8| (rest, Lexeme::Token(Kind::Character, c.into()));
    match input {
        _ if settings.has(Feature::LooseStringTerm) => match string(input, settings) {
            (rest, Lexeme::Named(_, text)) if text.len() == 1 => token(rest, text[0]),
            other => other,
        },
        [_, c, b'\'', rest @ ..] if !c.is_ascii_control() => token(rest, *c),
        [_, c, rest @ ..] if !c.is_ascii_control() && settings.has(Feature::MissingCharTerm) => token(rest, *c),
        _ => invalid(input, "single quotes hold exactly one byte: write a string in double quotes"),
    }
}

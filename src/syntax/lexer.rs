//! What one token looks like.

use super::ast::AsmPiece;
use crate::diag::{Diagnostic, Span};
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while, take_while1};
use nom::character::complete::{anychar, char, digit1, hex_digit1, satisfy};
use nom::combinator::{opt, recognize};
use nom::multi::{fold_many0, many1};
use nom::sequence::preceded;
use nom::{IResult, Parser};

#[derive(Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Debug)]
pub enum Kind {
    /// A name or a keyword, in lower case.
    Word(String),
    Symbol(&'static str),
    Integer(i128),
    /// In 256ths.
    Fixed(i128),
    Text(Vec<u8>),
    Asm(Vec<AsmPiece>),
    /// Text whose fault has been reported.
    Invalid,
    End,
}

impl Token {
    /// The word or the symbol, or else nothing.
    pub fn text(&self) -> &str {
        match &self.kind {
            Kind::Word(word) => word,
            Kind::Symbol(symbol) => symbol,
            _ => "",
        }
    }
}

pub enum Lexeme<'a> {
    Blank,
    /// The text between `{$` and `}`.
    Directive(&'a str),
    Token(Kind),
    Fault(Box<Diagnostic>),
}

type Lexed<'a, T> = IResult<&'a str, T, ()>;

const SYMBOLS: [&str; 28] = [
    ":=", "<=", ">=", "<>", "..", "+=", "-=", "*=", "/=", ";", ",", "(", ")", ".", ":", "[", "]", "+", "-", "*", "/",
    "=", "<<", ">>", "<", ">", "^", "@",
];

/// Splits off the first lexeme. Fails only at the end of the text.
pub fn lexeme(text: &str) -> Lexed<'_, Lexeme<'_>> {
    let blank = take_while1(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}'));
    alt((
        blank.map(|_| Lexeme::Blank),
        word.map(|word| Lexeme::Token(Kind::Word(word.to_lowercase()))),
        comment,
        symbol,
        foreign_literal,
        number,
        string,
        anychar.map(stray),
    ))
    .parse(text)
}

pub fn word(text: &str) -> Lexed<'_, &str> {
    recognize((satisfy(|c| c.is_alphabetic() || c == '_'), take_while(is_word_character))).parse(text)
}

pub fn is_word_character(c: char) -> bool {
    let combining_accent = ('\u{300}'..='\u{36f}').contains(&c);
    c.is_alphanumeric() || c == '_' || combining_accent
}

fn fault(code: u16, message: impl Into<String>, hint: &str) -> Lexeme<'static> {
    Lexeme::Fault(Box::new(Diagnostic::error(code, message).hint(hint)))
}

fn stray<'a>(character: char) -> Lexeme<'a> {
    let hint = match character {
        '"' | '‘' | '’' | '“' | '”' | '`' => "a string stands between plain single quotes: 'text'",
        '!' => "write `<>` for \"not equal\", and `not` for negation",
        '&' => "write `and`",
        '|' => "write `or`",
        '}' => "this brace closes no comment; remove it",
        _ => "remove it, or put it in a comment or a string",
    };
    let shown = if character.is_ascii_graphic() { character.to_string() } else { character.escape_debug().to_string() };
    fault(1000, format!("stray character `{shown}`"), hint)
}

/// `0x1F` and `"text"`, as other languages have them.
fn foreign_literal(text: &str) -> Lexed<'_, Lexeme<'_>> {
    let hexadecimal = preceded(tag("0x"), hex_digit1)
        .map(|digits| fault(1000, "Pascal has no `0x`", &format!("write `${digits:.16}`")));
    let quoted = (char('"'), take_till(|c| matches!(c, '"' | '\n' | '\r')), char('"')).map(|_| stray('"'));
    alt((hexadecimal, quoted)).parse(text)
}

fn symbol(text: &str) -> Lexed<'_, Lexeme<'_>> {
    let found = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)).ok_or(nom::Err::Error(()))?;
    Ok((&text[found.len()..], Lexeme::Token(Kind::Symbol(found))))
}

/// Comments of one kind nest, as in Free Pascal.
pub fn comment(text: &str) -> Lexed<'_, Lexeme<'_>> {
    let (body, open) = alt((tag("//"), tag("{"), tag("(*"))).parse(text)?;
    if open == "//" {
        return take_till(|c| c == '\n' || c == '\r').map(|_| Lexeme::Blank).parse(body);
    }
    let close = if open == "{" { "}" } else { "*)" };
    let (mut at, mut depth) = (0, 1);
    while depth > 0 {
        let rest = &body.as_bytes()[at..];
        if rest.is_empty() {
            let hint = format!("close it with `{close}`; each `{open}` inside it needs its own `{close}`");
            return Ok((&body[at..], fault(1003, "this comment never ends", &hint)));
        } else if rest.starts_with(close.as_bytes()) {
            (at, depth) = (at + close.len(), depth - 1);
        } else if rest.starts_with(open.as_bytes()) {
            (at, depth) = (at + open.len(), depth + 1);
        } else {
            at += 1;
        }
    }
    let directive = body[..at - close.len()].strip_prefix('$').filter(|rest| word(rest).is_ok());
    Ok((&body[at..], directive.map_or(Lexeme::Blank, Lexeme::Directive)))
}

/// `42`, `$2A` or `%101010`
fn integer(text: &str) -> Lexed<'_, Result<i128, Lexeme<'static>>> {
    let (rest, radix) = alt((char('$').map(|_| 16), char('%').map(|_| 2)))
        .parse(text)
        .or_else(|_: nom::Err<()>| digit1.map(|_| 10).parse(text).map(|(_, radix)| (text, radix)))?;
    let (rest, digits) = take_while(|c: char| c.is_digit(radix))(rest)?;
    let value = match u64::from_str_radix(digits, radix) {
        Ok(value) => Ok(value.into()),
        Err(_) if !digits.is_empty() => Err(too_large()),
        Err(_) if radix == 16 => Err(fault(1002, "`$` without digits", "write hexadecimal digits after it: `$1F`")),
        Err(_) => Err(fault(1002, "`%` without digits", "write binary digits after it; a remainder is `mod`")),
    };
    Ok((rest, value))
}

fn too_large() -> Lexeme<'static> {
    fault(4003, "this number is too large", "a number has at most 64 bits")
}

fn number(text: &str) -> Lexed<'_, Lexeme<'_>> {
    let fixed = recognize((digit1, char('.'), digit1)).map(|digits: &str| match digits.parse::<f64>() {
        Ok(value) if value < 1e12 => Lexeme::Token(Kind::Fixed((value * 256.0).round() as i128)),
        _ => too_large(),
    });
    let whole = integer.map(|value| value.map_or_else(|fault| fault, |value| Lexeme::Token(Kind::Integer(value))));
    alt((fixed, whole)).parse(text)
}

/// `'It''s'#13`. A character's code is its place in Latin-1, whatever the file's encoding.
fn string(text: &str) -> Lexed<'_, Lexeme<'_>> {
    let plain = alt((tag("''").map(|_| '\''), satisfy(|c| !matches!(c, '\'' | '\n' | '\r'))));
    let characters = fold_many0(plain, Vec::new, |mut codes, character| {
        codes.push(character as i128);
        codes
    });
    let quoted = (char('\''), characters, opt(char('\''))).map(|(_, codes, close)| match close {
        Some(_) => Ok(codes),
        None => Err(fault(1004, "this string does not end on its line", "close it with `'`")),
    });
    let coded = preceded(char('#'), integer).map(|code| code.map(|code| vec![code]));
    let (rest, parts) = many1(alt((quoted, coded))).parse(text)?;
    let bytes = parts.into_iter().collect::<Result<Vec<_>, _>>().and_then(|parts| {
        let bytes = parts.concat().into_iter().map(u8::try_from).collect::<Result<_, _>>();
        bytes.map_err(|_| fault(1005, "a character's code is above 255", "write its tile number, such as `#200`"))
    });
    Ok((rest, bytes.map_or_else(|fault| fault, |bytes| Lexeme::Token(Kind::Text(bytes)))))
}

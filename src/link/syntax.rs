//! The grammar of a config file, which is the same for every block:
//!
//! ```text
//! block = name "{" { (name | string) ":" { name ["="] value [","] } ";" } "}"
//! ```

use crate::object::Binary;
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_while, take_while1};
use nom::character::complete::{char, digit1, hex_digit1, one_of};
use nom::combinator::{cond, cut, eof, opt, peek, value, verify};
use nom::error::{ContextError, ErrorKind, ParseError, context};
use nom::multi::{fold_many0, many_till, many0_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{Finish, Parser};

const MAX_NESTING: u32 = 64;

pub struct Block<'a> {
    /// Names are slices of the file, which tells where they stand.
    pub name: &'a str,
    pub entries: Vec<Entry<'a>>,
}

pub struct Entry<'a> {
    pub name: &'a str,
    pub attributes: Vec<(&'a str, Value<'a>)>,
}

pub enum Value<'a> {
    /// Without its quotes, and with its `%` escapes still in it.
    String(&'a str),
    /// In postfix order.
    Expression(Vec<Item<'a>>),
}

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Number(i64),
    Name(&'a str),
    StartAddress,
    Negate,
    Operator(Binary),
}

pub struct Error<'a> {
    pub rest: &'a str,
    pub expected: &'static str,
}

impl<'a> ParseError<&'a str> for Error<'a> {
    fn from_error_kind(rest: &'a str, _: ErrorKind) -> Self {
        Self { rest, expected: "" }
    }

    fn append(_: &str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl<'a> ContextError<&'a str> for Error<'a> {
    fn add_context(rest: &'a str, expected: &'static str, other: Self) -> Self {
        if other.expected.is_empty() { Self { rest, expected } } else { other }
    }
}

type Parsed<'a, T> = nom::IResult<&'a str, T, Error<'a>>;

pub fn parse(text: &str) -> Result<Vec<Block<'_>>, Error<'_>> {
    preceded(blank, many_till(block, eof)).parse(text).finish().map(|(_, (blocks, _))| blocks)
}

fn blank(input: &str) -> Parsed<'_, usize> {
    let space = take_while1(|c: char| c.is_ascii_whitespace() || c == '\u{FEFF}');
    many0_count(alt((space, preceded(char('#'), take_till(|c| c == '\n'))))).parse(input)
}

fn sign<'a>(c: char) -> impl Parser<&'a str, Output = char, Error = Error<'a>> {
    terminated(char(c), blank)
}

fn required<'a, P: Parser<&'a str, Error = Error<'a>>>(
    what: &'static str,
    parser: P,
) -> impl Parser<&'a str, Output = P::Output, Error = Error<'a>> {
    cut(context(what, parser))
}

fn name(input: &str) -> Parsed<'_, &str> {
    let word = take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_');
    terminated(verify(word, |word: &str| !word.as_bytes()[0].is_ascii_digit()), blank).parse(input)
}

fn string(input: &str) -> Parsed<'_, &str> {
    let quoted = delimited(char('"'), take_while(|c| c != '"' && c != '\n'), required("a closing quote", char('"')));
    terminated(alt((quoted, tag("%O"))), blank).parse(input)
}

fn block(input: &str) -> Parsed<'_, Block<'_>> {
    (required("a block such as MEMORY or SEGMENTS", name), required("`{`", sign('{')), many_till(entry, sign('}')))
        .map(|(name, _, (entries, _))| Block { name, entries })
        .parse(input)
}

fn entry(input: &str) -> Parsed<'_, Entry<'_>> {
    let colon = required("`:`", sign(':'));
    (required("a name or `}`", alt((name, string))), colon, many_till(attribute, sign(';')))
        .map(|(name, _, (attributes, _))| Entry { name, attributes })
        .parse(input)
}

fn attribute(input: &str) -> Parsed<'_, (&str, Value<'_>)> {
    // A name before a colon starts the next entry.
    let key = required("`;` or an attribute", terminated(name, peek(is_not(":"))));
    let value = required("a value", alt((string.map(Value::String), (|input| sum(input, 0)).map(Value::Expression))));
    let (input, (key, value)) = (terminated(key, opt(sign('='))), value).parse(input)?;
    // Only the Atari format's `initad` takes a pair.
    let (input, _) = (cond(key.eq_ignore_ascii_case("initad"), (sign(':'), name)), opt(sign(','))).parse(input)?;
    Ok((input, (key, value)))
}

fn sum(input: &str, depth: u32) -> Parsed<'_, Vec<Item<'_>>> {
    chain(input, "+-", |input| chain(input, "*/", |input| factor(input, depth)))
}

/// Operands joined by operators of one precedence.
fn chain<'a>(
    input: &'a str,
    signs: &str,
    operand: impl Fn(&'a str) -> Parsed<'a, Vec<Item<'a>>>,
) -> Parsed<'a, Vec<Item<'a>>> {
    let (input, mut first) = operand(input)?;
    let link = (terminated(one_of(signs), blank), required("a value", &operand));
    let append = |mut items: Vec<_>, (sign, right): (char, Vec<_>)| {
        let operator = match sign {
            '+' => Binary::Add,
            '-' => Binary::Subtract,
            '*' => Binary::Multiply,
            _ => Binary::Divide,
        };
        items.extend(right.into_iter().chain([Item::Operator(operator)]));
        items
    };
    fold_many0(link, || std::mem::take(&mut first), append).parse(input)
}

fn factor(input: &str, depth: u32) -> Parsed<'_, Vec<Item<'_>>> {
    if depth > MAX_NESTING {
        return Err(nom::Err::Failure(Error { rest: input, expected: "an expression that nests at most 64 deep" }));
    }
    let inner = |input| factor(input, depth + 1);
    let number = |radix| move |digits| i64::from_str_radix(digits, radix).map(Item::Number);
    let atom = alt((
        preceded(char('$'), hex_digit1).map_res(number(16)),
        digit1.map_res(number(10)),
        value(Item::StartAddress, tag("%S")),
        name.map(Item::Name),
    ));
    alt((
        terminated(atom, blank).map(|item| vec![item]),
        preceded(sign('+'), inner),
        preceded(sign('-'), inner).map(|items| [items, vec![Item::Negate]].concat()),
        delimited(sign('('), |input| sum(input, depth + 1), required("`)`", sign(')'))),
    ))
    .parse(input)
}

impl<'a, E> nom::error::FromExternalError<&'a str, E> for Error<'a> {
    fn from_external_error(rest: &'a str, kind: ErrorKind, _: E) -> Self {
        Self::from_error_kind(rest, kind)
    }
}

//! The text of an `asm` block: where it ends, and which of its words may be Pascal names.

use super::ast::{AsmPiece, Name};
use super::lexer::{comment, is_word_character, word};
use crate::diag::Span;
use nom::branch::alt;
use nom::bytes::complete::{take_till, take_while};
use nom::character::complete::{anychar, char, one_of, satisfy};
use nom::combinator::{opt, recognize};
use nom::multi::separated_list1;
use nom::{IResult, Offset, Parser};
use rustc_hash::FxHashSet;

/// Reads up to and including `end`. `text` starts at the end of `keyword`.
pub fn block(text: &str, keyword: Span) -> Option<(&str, Vec<AsmPiece>)> {
    let name = |word: &str| {
        let start = keyword.end + text.offset(word) as u32;
        Name { key: word.to_lowercase(), span: Span { start, end: start + word.len() as u32, ..keyword } }
    };
    let (mut pieces, mut labels, mut rest) = (Vec::new(), FxHashSet::default(), text);
    // The line's mnemonic, and its last character that is not blank.
    let (mut mnemonic, mut previous) = (None::<String>, ' ');
    loop {
        if let Ok((after, _)) = comment(rest) {
            // Faults are found again by their line numbers.
            let lines = rest[..rest.offset(after)].matches('\n');
            pieces.extend(lines.inspect(|_| mnemonic = None).map(|line| (line, None)));
            rest = after;
        } else if let Ok((after, words)) = separated_list1(char('.'), word).parse(rest) {
            let (key, written) = (words[0].to_lowercase(), &rest[..rest.offset(after)]);
            if key == "end" {
                return Some((&rest[words[0].len()..], without_labels(pieces, &labels)));
            }
            let is_register = match key.as_str() {
                "x" | "y" | "s" => previous == ',',
                "a" => matches!(mnemonic.as_deref(), Some("asl" | "lsr" | "rol" | "ror")),
                _ => false,
            };
            if mnemonic.is_none() && after.starts_with(':') {
                labels.insert(written);
            }
            let is_operand = mnemonic.is_some() && !is_register && !after.starts_with(':');
            let path = is_operand.then(|| words.into_iter().map(name).collect());
            pieces.push((written, path));
            if !after.starts_with(':') {
                mnemonic.get_or_insert(key);
            }
            (rest, previous) = (after, 'a');
        } else {
            let (after, written) = other(rest).ok()?;
            match written.chars().next()? {
                '\n' => mnemonic = None,
                '.' => _ = mnemonic.get_or_insert_default(),
                first if !first.is_whitespace() => previous = first,
                _ => {}
            }
            pieces.push((written, None));
            rest = after;
        }
    }
}

/// A comment, a string, a number, a directive, a cheap label, or one character.
fn other(text: &str) -> IResult<&str, &str, ()> {
    let quoted = |quote| recognize((char(quote), take_till(move |c| c == quote || c == '\n'), opt(char(quote))));
    alt((
        recognize((char(';'), take_till(|c| c == '\n'))),
        quoted('"'),
        quoted('\''),
        recognize((alt((one_of("$@."), satisfy(|c| c.is_ascii_digit()))), take_while(is_word_character))),
        recognize(anychar),
    ))
    .parse(text)
}

/// The block's own labels hide Pascal's names.
fn without_labels(pieces: Vec<(&str, Option<Vec<Name>>)>, labels: &FxHashSet<&str>) -> Vec<AsmPiece> {
    let mut merged = Vec::new();
    for (written, path) in pieces.into_iter().filter(|piece| piece.0 != "\r") {
        match (path.filter(|_| !labels.contains(written)), merged.last_mut()) {
            (Some(path), _) => merged.push(AsmPiece::Path(path)),
            (None, Some(AsmPiece::Text(text))) => text.push_str(written),
            (None, _) => merged.push(AsmPiece::Text(written.to_owned())),
        }
    }
    merged
}

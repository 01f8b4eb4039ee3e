//! A generated program is one marked-up text, which prints for either compiler and shows where it may shrink.
//!
//! - `‹...›` is for nespc alone, and `«...»` for Free Pascal alone.
//! - `⟦k...⟧` is a subtree of the kind `k`, which may give way to another of its kind.

use std::ops::Range;

pub const OPEN: char = '⟦';
pub const CLOSE: char = '⟧';

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Kind {
    /// Lines that may be left out: a statement, a declaration or an arm of a `case`.
    Lines = b's',
    Number = b'n',
    Condition = b'c',
}

impl Kind {
    pub fn mark(self, text: impl AsRef<str>) -> String {
        format!("{OPEN}{}{}{CLOSE}", self as u8 as char, text.as_ref())
    }
}

pub fn lines(text: impl AsRef<str>) -> String {
    Kind::Lines.mark(format!("{}\n", text.as_ref()))
}

/// Every subtree, each before those within it.
pub fn subtrees(text: &str) -> Vec<(Kind, Range<usize>)> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for (at, mark) in text.match_indices([OPEN, CLOSE]) {
        let end = at + mark.len();
        if mark.starts_with(OPEN) {
            let mut kinds = [Kind::Lines, Kind::Number, Kind::Condition].into_iter();
            open.push(found.len());
            found.push((kinds.find(|&kind| kind as u8 == text.as_bytes()[end]).unwrap(), at..end));
        } else {
            found[open.pop().unwrap()].1.end = end;
        }
    }
    found
}

/// The text with no subtrees, for what is written twice and must stay the same.
pub fn frozen(text: &str) -> String {
    let mut previous = ' ';
    text.chars()
        .filter(|&next| std::mem::replace(&mut previous, next) != OPEN && next != OPEN && next != CLOSE)
        .collect()
}

/// The lines that are left without the other compiler's text, and without sections that declare nothing.
fn lines_without(text: &str, [from, to]: [char; 2]) -> Vec<String> {
    let mut hidden = 0;
    let shown = |&next: &char| {
        hidden += i32::from(next == from) - i32::from(next == to);
        hidden == 0 && !"‹›«»".contains(next)
    };
    let text: String = frozen(text).chars().filter(shown).collect();
    let is_empty_section = |line, next: &str| ["type", "const", "var"].contains(&line) && !next.starts_with(' ');
    let pairs = text.lines().zip(text.lines().skip(1).chain([""]));
    pairs.filter(|(line, next)| !is_empty_section(*line, next)).map(|(line, _)| format!("{line}\n")).collect()
}

pub fn for_nespc(text: &str) -> String {
    let (mut source, mut depth) = (String::new(), 0);
    for line in lines_without(text, ['«', '»']) {
        depth -= usize::from(line.starts_with("end") || line.starts_with("until"));
        source += &("  ".repeat(depth) + &line);
        depth += usize::from(["begin", "repeat", "case"].iter().any(|word| line.starts_with(word)));
    }
    source
}

/// Many programs share one file, so each generated name (a capital and a number) gains the program's own number.
pub fn for_free_pascal(text: &str, program: usize) -> String {
    let mut source = String::new();
    for piece in lines_without(text, ['‹', '›']).concat().split_inclusive(|next: char| !next.is_alphanumeric()) {
        let (word, after) = piece.split_at(piece.len() - 1);
        source += word;
        if word.starts_with(char::is_uppercase) && word[1..].parse::<u32>().is_ok() {
            source += &format!("_{program}");
        }
        source += after;
    }
    source
}

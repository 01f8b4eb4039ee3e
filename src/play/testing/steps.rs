//! The text of a play test: one step a line.

use crate::diag::{Diagnostic, FileId};
use crate::play::Pads;
use crate::play::words::{Text, lines};
use crate::target::Target;
use std::cmp::Ordering::{self, Equal, Greater, Less};

/// A minute of play.
const DEFAULT_LIMIT: u32 = 3600;
const DEEPEST_INDEX: u32 = 16;
/// Values are counted in these parts, so that whole and fixed-point numbers compare.
pub const ONE: i128 = 256;

const COMMANDS: &str = "the steps are wait, press, hold, release, replay, set, expect and screenshot";
const RELATIONS: [(&str, &[Ordering]); 6] = [
    ("<>", &[Less, Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("=", &[Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

pub struct Step<'a> {
    pub line: Text<'a>,
    pub action: Action<'a>,
}

pub enum Action<'a> {
    Wait(u32),
    WaitUntil(Condition<'a>, u32),
    Press(Pads, u32),
    Hold(Pads),
    Replay(Text<'a>),
    Set(Operand<'a>, Operand<'a>),
    Expect(Condition<'a>),
    Screenshot(Text<'a>),
}

pub struct Condition<'a> {
    pub left: Operand<'a>,
    pub holds_if: &'static [Ordering],
    pub right: Operand<'a>,
}

pub struct Operand<'a> {
    pub text: Text<'a>,
    pub kind: OperandKind<'a>,
}

pub enum OperandKind<'a> {
    Number(i128),
    Path(Text<'a>, Vec<Selector<'a>>),
}

pub enum Selector<'a> {
    Field(Text<'a>),
    Index(Operand<'a>),
}

pub fn parse(file: FileId, text: &str, target: Target) -> Result<Vec<Step<'_>>, Diagnostic> {
    let step = |line| {
        let mut rest: Text = line;
        let action = action(&mut rest, target)?;
        rest.end().map(|()| Step { line, action })
    };
    lines(file, text).map(step).collect()
}

fn action<'a>(rest: &mut Text<'a>, target: Target) -> Result<Action<'a>, Diagnostic> {
    let command = rest.word();
    let count_after = |rest: &mut Text, word, default| if rest.skip_word(word) { updates(rest) } else { Ok(default) };
    Ok(match command.text.to_lowercase().as_str() {
        "wait" if rest.skip_word("until") => {
            Action::WaitUntil(condition(rest)?, count_after(rest, "within", DEFAULT_LIMIT)?)
        }
        "wait" => Action::Wait(updates(rest)?),
        "press" => Action::Press(something(rest, "a button")?.pads(target)?, count_after(rest, "for", 1)?),
        "hold" => Action::Hold(something(rest, "a button")?.pads(target)?),
        "release" => Action::Hold([0; 2]),
        "replay" => Action::Replay(file_name(rest)?),
        "set" => {
            let variable = operand(rest, 0)?;
            if !rest.skip("=") && !rest.skip(":=") {
                return Err(rest.expected("`=`").hint("write it as `set Lives = 1`"));
            }
            Action::Set(variable, operand(rest, 0)?)
        }
        "expect" => Action::Expect(condition(rest)?),
        "screenshot" if rest.text.to_lowercase().ends_with(".png") => Action::Screenshot(file_name(rest)?),
        "screenshot" => return Err(rest.expected("a name that ends in `.png`")),
        _ => return Err(command.expected("a step").hint(COMMANDS)),
    })
}

fn updates(rest: &mut Text) -> Result<u32, Diagnostic> {
    rest.count("a number of updates")
}

fn something<'a, 'b>(rest: &'b mut Text<'a>, what: &str) -> Result<&'b mut Text<'a>, Diagnostic> {
    if rest.text.is_empty() { Err(rest.expected(what)) } else { Ok(rest) }
}

fn file_name<'a>(rest: &mut Text<'a>) -> Result<Text<'a>, Diagnostic> {
    Ok(something(rest, "the name of a file")?.take_while(|_| true))
}

fn condition<'a>(rest: &mut Text<'a>) -> Result<Condition<'a>, Diagnostic> {
    let left = operand(rest, 0)?;
    let Some((_, holds_if)) = RELATIONS.into_iter().find(|(sign, _)| rest.skip(sign)) else {
        return Err(rest.expected("a comparison").hint("compare two values with =, <>, <, <=, > or >="));
    };
    Ok(Condition { left, holds_if, right: operand(rest, 0)? })
}

fn operand<'a>(rest: &mut Text<'a>, depth: u32) -> Result<Operand<'a>, Diagnostic> {
    if depth > DEEPEST_INDEX {
        return Err(Diagnostic::too_deep("this index", DEEPEST_INDEX).at(rest.span));
    }
    let mut whole = *rest;
    let kind = if rest.text.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        OperandKind::Path(name(rest)?, selectors(rest, depth)?)
    } else {
        OperandKind::Number(number(rest)?)
    };
    Ok(Operand { text: whole.take(whole.text.len() - rest.text.len()).trimmed(), kind })
}

fn selectors<'a>(rest: &mut Text<'a>, depth: u32) -> Result<Vec<Selector<'a>>, Diagnostic> {
    let mut selectors = Vec::new();
    loop {
        if rest.skip(".") {
            selectors.push(Selector::Field(name(rest)?));
        } else if rest.skip("[") {
            selectors.push(Selector::Index(operand(rest, depth + 1)?));
            while rest.skip(",") {
                selectors.push(Selector::Index(operand(rest, depth + 1)?));
            }
            if !rest.skip("]") {
                return Err(rest.expected("`]`"));
            }
        } else {
            return Ok(selectors);
        }
    }
}

fn name<'a>(rest: &mut Text<'a>) -> Result<Text<'a>, Diagnostic> {
    let name = rest.take_while(|letter| letter.is_alphanumeric() || letter == '_');
    if name.text.is_empty() { Err(rest.expected("a name")) } else { Ok(name) }
}

fn number(rest: &mut Text) -> Result<i128, Diagnostic> {
    let sign = if rest.skip("-") { -1 } else { 1 };
    let word = rest.take_while(|letter| letter.is_ascii_alphanumeric() || "$%.".contains(letter));
    let whole = |digits, radix| u32::from_str_radix(digits, radix).ok().map(|number| i128::from(number) * ONE);
    let value = match word.text.split_at_checked(1) {
        Some(("$", digits)) => whole(digits, 16),
        Some(("%", digits)) => whole(digits, 2),
        _ if word.text.contains('.') => word.text.parse().ok().map(|real: f64| (real * ONE as f64).round() as i128),
        _ => whole(word.text, 10),
    };
    let hint = "write a number such as 12, -1.5 or $0F, or the name of a constant or a variable";
    Ok(sign * value.ok_or_else(|| word.expected("a value").hint(hint))?)
}

impl<'a> Step<'a> {
    /// Every name in the step, which may be that of a variable.
    pub fn names(&self) -> Vec<&'a str> {
        match &self.action {
            Action::WaitUntil(Condition { left, right, .. }, _)
            | Action::Expect(Condition { left, right, .. })
            | Action::Set(left, right) => [left.names(), right.names()].concat(),
            _ => Vec::new(),
        }
    }
}

impl<'a> Operand<'a> {
    fn names(&self) -> Vec<&'a str> {
        let OperandKind::Path(first, selectors) = &self.kind else { return Vec::new() };
        let within = |selector: &Selector<'a>| match selector {
            Selector::Field(name) => vec![name.text],
            Selector::Index(index) => index.names(),
        };
        selectors.iter().flat_map(within).chain([first.text]).collect()
    }
}

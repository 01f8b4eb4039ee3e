//! Expressions, and the values of structured constants.

use super::MAX_HEIGHT;
use super::ast::{Expr, ExprKind, Member, Name, Operator, Prefix};
use super::cursor::{Cursor, Parsed, after, bracketed, list, mark, name, word};
use super::lexer::Kind;
use crate::diag::Diagnostic;
use nom::Parser;
use nom::sequence::{delimited, separated_pair};

/// expression = operand {operator operand}
pub fn expression(input: Cursor) -> Parsed<Expr> {
    chain(input, |_| true)
}

/// An expression without comparisons, as an `=` may follow a type.
pub fn bound(input: Cursor) -> Parsed<Expr> {
    chain(input, |operator| !operator.is_relation())
}

fn chain(input: Cursor, allows: fn(Operator) -> bool) -> Parsed<Expr> {
    let (mut rest, first) = input.nested(operand)?;
    if operator(rest.text()).is_none_or(|operator| !allows(operator)) {
        return Ok((rest, first));
    }
    let (mut operands, mut operators) = (vec![first], Vec::new());
    while let Some(operator) = operator(rest.text()).filter(|&operator| allows(operator)) {
        let (after, next) = rest.next().nested(operand)?;
        operators.push(operator);
        operands.push(next);
        rest = after;
    }
    node(input, rest, ExprKind::Chain(operands, operators))
}

pub fn operator(text: &str) -> Option<Operator> {
    match text {
        "<<" => Some(Operator::Shl),
        ">>" => Some(Operator::Shr),
        _ => Operator::SPELLINGS.iter().find(|spelling| spelling.0 == text).map(|spelling| spelling.1),
    }
}

fn node<'a>(start: Cursor<'a>, rest: Cursor<'a>, kind: ExprKind) -> Parsed<'a, Expr> {
    let expr = Expr::new(kind, start.until(rest));
    if expr.height > MAX_HEIGHT {
        let fault = Diagnostic::error(2103, format!("this expression chains over {MAX_HEIGHT} operations"));
        return start.fault(fault.hint("split it into several statements")).fail();
    }
    Ok((rest, expr))
}

/// operand = {"not" | "+" | "-" | "@"} designator
fn operand(input: Cursor) -> Parsed<Expr> {
    let prefix = match input.text() {
        "not" => Prefix::Not,
        "+" => Prefix::Plus,
        "-" => Prefix::Minus,
        "@" => Prefix::Address,
        _ => return selectors(input, primary(input)?),
    };
    let (rest, inner) = input.next().nested(operand)?;
    node(input, rest, ExprKind::Unary(prefix, Box::new(inner)))
}

/// What a statement starts with. `inc` and `dec` are reserved, but are called like any procedure.
pub fn designator(input: Cursor) -> Parsed<Expr> {
    let first = match input.text() {
        "inc" | "dec" => word.map(|name| Expr::new(ExprKind::Name(name), input.span())).parse(input)?,
        _ => primary(input)?,
    };
    selectors(input, first)
}

/// selectors = {"." name | "[" expressions "]" | "(" [expressions] ")" | "^"}
fn selectors<'a>(start: Cursor<'a>, (mut rest, mut expr): (Cursor<'a>, Expr)) -> Parsed<'a, Expr> {
    loop {
        let (after, kind) = match rest.text() {
            "." => word(rest.next()).map(|(after, field)| (after, ExprKind::Field(Box::new(expr), field)))?,
            "[" => {
                let (after, indexes) = delimited(mark("["), list(",", expression), mark("]")).parse(rest)?;
                (after, ExprKind::Index(Box::new(expr), indexes))
            }
            "(" => {
                let takes_width = matches!(&expr.kind, ExprKind::Name(name) if name.key == "str");
                let (after, arguments) = bracketed(["(", ",", ")"], |at| argument(at, takes_width)).parse(rest)?;
                (after, ExprKind::Call(Box::new(expr), arguments))
            }
            "^" => (rest.next(), ExprKind::Dereference(Box::new(expr))),
            _ => return Ok((rest, expr)),
        };
        (rest, expr) = node(start, after, kind)?;
    }
}

fn argument(input: Cursor, takes_width: bool) -> Parsed<Expr> {
    let (rest, value) = expression(input)?;
    if rest.text() != ":" {
        return Ok((rest, value));
    } else if !takes_width {
        return rest.unsupported("`write`, nor its field widths", "`str(X:Width, Text)` gives a number as text").fail();
    }
    let (rest, width) = expression(rest.next())?;
    node(input, rest, ExprKind::Padded(Box::new([value, width])))
}

fn primary(input: Cursor) -> Parsed<Expr> {
    let single = |kind| (input.next(), kind);
    let (rest, kind) = match (&input.token().kind, input.text()) {
        (Kind::Integer(value), _) => single(ExprKind::Integer(*value)),
        (Kind::Fixed(value), _) => single(ExprKind::Fixed(*value)),
        (Kind::Text(text), _) => single(ExprKind::Text(text.clone())),
        (Kind::Invalid, _) => single(ExprKind::Error),
        (_, "true") => single(ExprKind::Boolean(true)),
        (_, "false") => single(ExprKind::Boolean(false)),
        (_, "(") if input.next().is_name() && input.skip(2).text() == ":" => record(input.next())?,
        (_, "(") => bracketed(["(", ",", ")"], expression).map(ExprKind::List).parse(input)?,
        (_, "[") => bracketed(["[", ",", "]"], member).map(ExprKind::Set).parse(input)?,
        _ if input.is_name() => name.map(ExprKind::Name).parse(input)?,
        _ => return input.expected("an expression").fail(),
    };
    node(input, rest, kind)
}

/// record = "(" name ":" expression {";" name ":" expression} [";"] ")"
fn record(mut input: Cursor) -> Parsed<ExprKind> {
    let mut fields: Vec<(Name, Expr)> = Vec::new();
    while input.text() != ")" {
        let (rest, field) = separated_pair(name, mark(":"), expression).parse(input)?;
        fields.push(field);
        input = if rest.text() == ")" { rest } else { mark(";").parse(rest)?.0 };
    }
    Ok((input.next(), ExprKind::Record(fields)))
}

/// member = expression [".." expression]
pub fn member(input: Cursor) -> Parsed<Member> {
    (expression, after("..", expression)).parse(input)
}

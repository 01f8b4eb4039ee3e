//! Statements. A fault in a statement's head leaves its body to be read as usual.

use super::ast::{Expr, ExprKind, Member, Statement, StatementKind};
use super::cursor::{Cursor, Parsed, after, list, mark, name};
use super::expressions::{designator, expression, member, operator};
use super::lexer::Kind;
use nom::Parser;
use nom::sequence::terminated;

/// statements = statement {";" statement}, up to the word that closes them
pub fn statements(mut input: Cursor) -> (Cursor, Vec<Statement>) {
    let mut list = Vec::new();
    while !closes_block(input) {
        let (rest, parsed) = statement(input);
        list.push(parsed);
        input = separator(input, rest);
    }
    (input, list)
}

/// The `;` after an item that began at `start`.
fn separator<'a>(start: Cursor<'a>, rest: Cursor<'a>) -> Cursor<'a> {
    if rest.text() == ";" || closes_block(rest) {
        rest.past(";")
    } else if rest.is_at(start) {
        rest.expected("a statement").report().next()
    } else if rest.starts_line() {
        rest.insist(";")
    } else {
        rest.insist(";").skip_to(|at| at.text() == ";" || closes_block(at)).past(";")
    }
}

/// A declaration also closes a block, whose `end` is then missing.
fn closes_block(input: Cursor) -> bool {
    matches!(input.text(), "end" | "until" | "procedure" | "function")
        || input.is_end()
        || input.text() == "finalization" && input.next().is_name()
}

fn ends_statement(input: Cursor) -> bool {
    matches!(input.text(), ";" | "else") || closes_block(input)
}

/// block = "begin" statements "end"
pub fn block(input: Cursor) -> (Cursor, Vec<Statement>) {
    let (rest, list) = statements(input.insist("begin"));
    input.note_end(rest);
    (rest.insist("end"), list)
}

pub fn statement(input: Cursor) -> (Cursor, Statement) {
    let (rest, kind) = input.recover(|input| input.nested(statement_kind), ends_statement);
    let kind = kind.unwrap_or(StatementKind::Error);
    let is_simple = matches!(kind, StatementKind::Assign(..) | StatementKind::Update(..) | StatementKind::Call(_));
    (rest, Statement { kind, span: if is_simple { input.until(rest) } else { input.span() } })
}

fn body(input: Cursor) -> (Cursor, Box<Statement>) {
    let (rest, body) = statement(input);
    (rest, Box::new(body))
}

fn statement_kind(input: Cursor) -> Parsed<StatementKind> {
    let next = input.next();
    if let Kind::Asm(pieces) = &input.token().kind {
        return Ok((next, StatementKind::Asm(pieces.clone())));
    }
    Ok(match input.text() {
        _ if ends_statement(input) => (input, StatementKind::Block(Vec::new())),
        "begin" => {
            let (rest, list) = block(input);
            (rest, StatementKind::Block(list))
        }
        "break" => (next, StatementKind::Break),
        "continue" => (next, StatementKind::Continue),
        "if" => conditional(input),
        "while" => {
            let (rest, condition) = head(next, "do");
            let (rest, body) = body(rest);
            (rest, StatementKind::While(condition, body))
        }
        "repeat" => {
            let (rest, list) = statements(next);
            let (rest, _) = mark("until").parse(rest)?;
            let (after, condition) = rest.recover(expression, ends_statement);
            (after, StatementKind::Repeat(list, or_error(condition, rest)))
        }
        "for" => for_loop(next)?,
        "case" if is_keyword(input) => case(next),
        "with" if is_keyword(input) => {
            let (rest, records) = terminated(list(",", expression), mark("do")).parse(next)?;
            let (rest, body) = body(rest);
            (rest, StatementKind::With(records, body))
        }
        "goto" if is_keyword(input) => return input.unsupported("`goto`", "use `break`, `continue` or `exit`").fail(),
        "try" | "raise" if is_keyword(input) => {
            let rest = input.unsupported("exceptions", "return a Boolean result, or use `assert`").report();
            let last = if input.text() == "try" { "end" } else { ";" };
            (rest.skip_to(|at| at.text() == last).past("end"), StatementKind::Error)
        }
        "var" => return input.unsupported("declarations among statements", "declare it ahead of `begin`").fail(),
        "inc" | "dec" | "(" => simple(input)?,
        _ if input.is_name() => simple(input)?,
        _ => return input.expected("a statement").fail(),
    })
}

/// Whether a word such as `case` is no name here: that would be assigned to, selected from or called.
fn is_keyword(input: Cursor) -> bool {
    let (mut at, mut depth) = (input.next(), 0);
    while (depth > 0 || at.text() == "(") && !ends_statement(at) {
        depth += i32::from(at.text() == "(") - i32::from(at.text() == ")");
        at = at.next();
    }
    let selects = at.is_at(input.next()) && matches!(at.text(), ":=" | "[" | "." | "^" | "+=" | "-=" | "*=" | "/=");
    !selects && !ends_statement(at)
}

fn or_error(expr: Option<Expr>, at: Cursor) -> Expr {
    expr.unwrap_or_else(|| Expr::new(ExprKind::Error, at.span()))
}

/// An expression and the keyword after it.
fn head<'a>(input: Cursor<'a>, keyword: &'static str) -> (Cursor<'a>, Expr) {
    let stops = |at: Cursor| matches!(at.text(), "begin" | "then" | "do" | "of") || ends_statement(at);
    let (rest, expr) = input.recover(expression, stops);
    if rest.text() == keyword || rest.starts_line() {
        return (rest.insist(keyword), or_error(expr, input));
    }
    // What was read may be only the start of the expression, and of another type.
    (rest.insist(keyword).skip_to(stops).past("then").past("do").past("of"), or_error(None, input))
}

/// simple = designator [(":=" | "+=" | "-=" | "*=" | "/=") expression]
fn simple(input: Cursor) -> Parsed<StatementKind> {
    let (rest, target) = designator(input)?;
    match rest.text() {
        sign @ (":=" | "+=" | "-=" | "*=" | "/=") => {
            let (after, value) = rest.next().recover(expression, ends_statement);
            let kind = match operator(&sign[..1]) {
                Some(operator) => StatementKind::Update(target, operator, or_error(value, rest)),
                None => StatementKind::Assign(target, or_error(value, rest)),
            };
            Ok((after, kind))
        }
        text if operator(text).is_some() && !rest.starts_line() => rest.expected("`:=`").fail(),
        _ if !ends_statement(rest) && !rest.starts_line() => rest.expected("`:=` or `;`").fail(),
        _ => Ok((rest, StatementKind::Call(target))),
    }
}

/// conditional = "if" expression "then" statement ["else" statement]
fn conditional(mut input: Cursor) -> (Cursor, StatementKind) {
    let mut arms = Vec::new();
    loop {
        let (rest, condition) = head(input.next(), "then");
        let (rest, body_of_arm) = statement(rest);
        arms.push((condition, body_of_arm));
        input = rest.next();
        if rest.text() != "else" {
            return (rest, StatementKind::If(arms, None));
        } else if input.text() != "if" {
            let (rest, otherwise) = body(input);
            return (rest, StatementKind::If(arms, Some(otherwise)));
        }
    }
}

/// for = "for" [name "."] name (":=" expression ("to" | "downto") | "in") expression "do" statement
fn for_loop(input: Cursor) -> Parsed<StatementKind> {
    if input.text() == "var" {
        return input.unsupported("declarations among statements", "declare it ahead of `begin`").fail();
    }
    let (rest, (first, second)) = (name, after(".", name)).parse(input)?;
    let mut variable = Expr::new(ExprKind::Name(first), input.span());
    if let Some(second) = second {
        variable = Expr::new(ExprKind::Field(Box::new(variable), second), input.until(rest));
    }
    if rest.text() == "in" {
        let (rest, collection) = head(rest.next(), "do");
        let (rest, body) = body(rest);
        return Ok((rest, StatementKind::ForIn { variable, collection, body }));
    }
    let (rest, (_, start)) = (mark(":="), expression).parse(rest)?;
    let downward = rest.text() == "downto";
    let (rest, _) = mark(if downward { "downto" } else { "to" }).parse(rest)?;
    let (rest, limit) = head(rest, "do");
    let (rest, body) = body(rest);
    Ok((rest, StatementKind::For { variable, start, limit, downward, body }))
}

/// labels = member {"," member} ":"
fn labels(input: Cursor) -> Parsed<Vec<Member>> {
    let (rest, members) = list(",", member).parse(input)?;
    if matches!(rest.text(), ":=" | ";") {
        return rest.expected_but("`:`", "several statements after one label need `begin` and `end`").fail();
    }
    mark(":").parse(rest).map(|(rest, ())| (rest, members))
}

/// case = "case" expression "of" {labels statement ";"} ["else" statements] "end"
fn case(input: Cursor) -> (Cursor, StatementKind) {
    let is_else =
        |at: Cursor| at.text() == "else" || at.text() == "otherwise" && !matches!(at.next().text(), ":" | "," | "..");
    let (mut rest, selector) = head(input, "of");
    let mut arms = Vec::new();
    while !closes_block(rest) && !is_else(rest) {
        let (after, labels) = rest.recover(labels, ends_statement);
        let (after, body) = statement(after);
        arms.push((labels.unwrap_or_default(), body));
        rest = if is_else(after) { after } else { separator(rest, after) };
    }
    let mut otherwise = None;
    if is_else(rest) {
        let (after, list) = statements(rest.next());
        (rest, otherwise) = (after, Some(list));
    }
    (rest.insist("end"), StatementKind::Case(selector, arms, otherwise))
}

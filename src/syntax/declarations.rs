//! Programs, units, declarations and types. A declaration with a fault keeps its names, so that their uses pass.

use super::ast::*;
use super::cursor::{Cursor, Parsed, after, bracketed, list, mark, name};
use super::expressions::{bound, expression};
use super::lexer::Kind;
use super::statements::{block, statement, statements};
use nom::Parser;
use nom::sequence::{delimited, preceded, separated_pair};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Interface,
    Implementation,
}

/// module = ["program" name ";"] section block "."
///        | "unit" name ";" "interface" section "implementation" section ["initialization" statements] "end" "."
pub fn module(input: Cursor) -> Module {
    let mut module = Module { is_unit: input.text() == "unit", ..Module::default() };
    module.name.span = input.span();
    let mut rest = input;
    if matches!(input.text(), "program" | "unit") {
        let (after, header) =
            input.next().recover(|at| (name, after("(", (list(",", name), mark(")")))).parse(at), is_safe);
        module.name = header.map_or(module.name, |header| header.0);
        rest = after.insist(";");
    }
    if module.is_unit {
        (rest, module.interface) = section(rest.insist("interface"), Part::Interface);
        (rest, module.implementation) = section(rest.insist("implementation"), Part::Implementation);
        if matches!(rest.text(), "initialization" | "begin") {
            (rest, module.body) = statements(rest.next());
        }
        if rest.text() == "finalization" {
            rest.unsupported("`finalization`", "remove it: a game never ends").report();
            return module;
        }
        rest = rest.insist("end");
    } else {
        (rest, module.implementation) = section(rest, Part::Implementation);
        (rest, module.body) = block(rest);
    }
    rest.insist(".");
    module
}

/// section = ["uses" name {"," name} ";"] declarations
fn section(mut input: Cursor, part: Part) -> (Cursor, Section) {
    let mut uses = Vec::new();
    if input.text() == "uses" {
        let (rest, names) = input.next().recover(|at| list(",", name).parse(at), is_safe);
        (input, uses) = (rest.insist(";"), names.unwrap_or_default());
    }
    let (rest, declarations) = declarations(input, part);
    (rest, Section { uses, declarations })
}

fn is_declared_name(input: Cursor) -> bool {
    input.is_name() && matches!(input.next().text(), ":" | "," | "=")
}

fn ends_declarations(input: Cursor) -> bool {
    let opens_section = matches!(input.text(), "implementation" | "initialization" | "finalization");
    matches!(input.text(), "begin" | "end")
        || matches!(input.token().kind, Kind::End | Kind::Asm(_))
        || opens_section && !is_declared_name(input)
}

fn starts_part(input: Cursor) -> bool {
    matches!(input.text(), "const" | "type" | "var" | "procedure" | "function")
        || input.text() == "label" && !is_declared_name(input)
        || ends_declarations(input)
}

fn is_safe(input: Cursor) -> bool {
    input.text() == ";" || starts_part(input)
}

/// declarations = {"const" constant+ | "type" definition+ | "var" variables+ | routine}
fn declarations(mut input: Cursor, part: Part) -> (Cursor, Vec<Arc<Declaration>>) {
    let mut all = Vec::new();
    while !ends_declarations(input) {
        let item: fn(Cursor) -> Parsed<Declaration> = match input.text() {
            "const" => constant,
            "type" => definition,
            "var" => variables,
            "procedure" | "function" => {
                let (rest, parsed) = input.recover(|at| at.nested(|at| routine(at, part)), starts_part);
                all.extend(parsed.flatten().map(|routine| Arc::new(Declaration::Routine(routine))));
                input = rest;
                continue;
            }
            other => {
                let fault = match other {
                    "label" => input.unsupported("labels and `goto`", "use `break`, `continue` or `exit`"),
                    _ => input.expected("a declaration or `begin`"),
                };
                input = fault.report().next().skip_to(starts_part);
                continue;
            }
        };
        input = input.next();
        while !starts_part(input) {
            let (rest, parsed) = input.recover(item, is_safe);
            input = if parsed.is_some() { rest } else { rest.past(";") };
            all.extend(parsed.map(Arc::new));
        }
    }
    (input, all)
}

/// Parses the rest of a declaration and its `;`. After a fault, skips to the next declaration.
fn remainder<'a, T>(input: Cursor<'a>, parser: impl FnOnce(Cursor<'a>) -> Parsed<'a, T>) -> (Cursor<'a>, Option<T>) {
    let (rest, parsed) = input.recover(parser, |_| true);
    if parsed.is_some() && (rest.text() == ";" || rest.starts_line()) {
        return (rest.insist(";"), parsed);
    }
    let rest = if parsed.is_some() { rest.insist(";") } else { rest };
    // A `;` within parentheses parts the fields of a constant, so those are counted from the start.
    let (mut at, mut open) = (input, 0);
    let mut is_past_fault = false;
    while !at.is_end() {
        is_past_fault |= at.is_at(rest);
        if is_past_fault && (open <= 0 && at.text() == ";" || at.starts_line() && at.text() != "end" && starts_part(at))
        {
            break;
        }
        open += i32::from(matches!(at.text(), "(" | "record")) - i32::from(matches!(at.text(), ")" | "end"));
        at = at.next();
    }
    (rest.skip_to(|here| here.is_at(at)).past(";"), None)
}

fn error_type(at: Cursor) -> Type {
    Type { kind: TypeKind::Error, span: at.span() }
}

/// constant = name [":" type] "=" expression ";" {directive ";"}
fn constant(input: Cursor) -> Parsed<Declaration> {
    let (rest, name) = name(input)?;
    let (rest, parsed) = remainder(rest, |at| separated_pair(after(":", ty), mark("="), expression).parse(at));
    let (ty, value) = parsed.unwrap_or((None, Expr::new(ExprKind::Error, name.span)));
    let (rest, directives) =
        directives(rest, |at| matches!(at.text(), "public" | "cdecl" | "default") && !is_declared_name(at));
    Ok((rest, Declaration::Constant { name, ty, value, directives }))
}

/// definition = name "=" type ";"
fn definition(input: Cursor) -> Parsed<Declaration> {
    let (rest, name) = name(input)?;
    let (rest, parsed) = remainder(rest, |at| ty(mark("=").parse(at)?.0.past("type")));
    Ok((rest, Declaration::Type { name, ty: parsed.unwrap_or(error_type(input)) }))
}

/// variables = name {"," name} ":" type ["absolute" expression] ["=" expression] ";" {directive ";"}
fn variables(input: Cursor) -> Parsed<Declaration> {
    let (rest, names) = list(",", name).parse(input)?;
    let (rest, parsed) =
        remainder(rest, |at| (preceded(mark(":"), ty), after("absolute", bound), after("=", expression)).parse(at));
    let (ty, absolute, value) = parsed.unwrap_or((error_type(input), None, None));
    let (rest, directives) = directives(rest, |at| {
        matches!(at.text(), "volatile" | "zeropage" | "external" | "public" | "cdecl" | "persistent")
            && !is_declared_name(at)
    });
    Ok((rest, Declaration::Variables(Variables { names, ty, absolute, value, directives })))
}

/// directive = name ["name" string] | bank
fn directives(mut input: Cursor, is_directive: fn(Cursor) -> bool) -> (Cursor, Vec<Directive>) {
    fn symbol(input: Cursor) -> Parsed<String> {
        match &input.token().kind {
            Kind::Text(text) => Ok((input.next(), text.iter().copied().map(char::from).collect())),
            _ => input.expected("a symbol in quotes").fail(),
        }
    }
    let mut all = Vec::new();
    let plain =
        |at| (name, after("name", symbol)).map(|(word, symbol)| Directive { word, symbol, bank: Bank::Any }).parse(at);
    loop {
        let is_bank = input.text() == "bank" && !is_declared_name(input);
        if !is_bank && !is_directive(input) {
            return (input, all);
        }
        let (rest, parsed) = remainder(input, |at| if is_bank { bank(at) } else { plain(at) });
        all.extend(parsed);
        input = rest;
    }
}

/// bank = "bank" (integer | "fixed")
fn bank(input: Cursor) -> Parsed<Directive> {
    let (at, word) = name(input)?;
    let bank = match at.token().kind {
        Kind::Integer(number @ 0..=255) => Bank::Window(number as u8),
        _ if at.text() == "fixed" => Bank::Fixed,
        _ => return at.expected("a bank's number, or `fixed`").fail(),
    };
    Ok((at.next(), Directive { word, symbol: None, bank }))
}

/// routine = ("procedure" | "function") name heading ";" {directive ";"} [declarations (block | asm) ";"]
fn routine(input: Cursor, part: Part) -> Parsed<Option<Routine>> {
    let (rest, name) = input.next().recover(name, |_| true);
    let (rest, heading) = remainder(rest, |at| heading(at, input.text() == "function"));
    let (mut rest, directives) =
        directives(rest, |at| at.is_name() && !starts_part(at) && matches!(at.next().text(), ";" | "name"));
    let is_elsewhere = directives.iter().any(|directive| matches!(&*directive.word.key, "forward" | "external"));
    let mut body = None;
    if part == Part::Implementation && !is_elsewhere {
        let (after, declarations) = declarations(rest, part);
        let (after, statements) = match after.token().kind {
            Kind::Asm(_) => {
                let (after, assembly) = statement(after);
                (after, vec![assembly])
            }
            _ => block(after),
        };
        (rest, body) = (after.insist(";"), Some(Body { declarations, statements }));
    }
    Ok((rest, name.map(|name| Routine { name, heading, directives, body })))
}

/// heading = ["(" [parameters {";" parameters}] ")"] [":" type]
fn heading(input: Cursor, is_function: bool) -> Parsed<Heading> {
    let (rest, parameters) = match input.text() {
        "(" => bracketed(["(", ";", ")"], parameters).parse(input)?,
        _ => (input, Vec::new()),
    };
    let (rest, result) = if is_function { preceded(mark(":"), ty).map(Some).parse(rest)? } else { (rest, None) };
    Ok((rest, Heading { parameters, result }))
}

/// parameters = ["var" | "const" | "out"] group ["=" expression]
fn parameters(input: Cursor) -> Parsed<(Mode, Group)> {
    let mode = match input.text() {
        "var" => Mode::Var,
        "const" => Mode::Const,
        "constref" if input.next().is_name() => Mode::Const,
        "out" if input.next().is_name() => Mode::Out,
        _ => Mode::Value,
    };
    let first = input.skip((mode != Mode::Value).into());
    if mode != Mode::Value && matches!(first.next().text(), ";" | ")") {
        return first.unsupported("untyped parameters", "give it a type, such as `array of byte`").fail();
    }
    let (rest, group) = group(first)?;
    if rest.text() == "," {
        return rest
            .expected_but("`;` or `)`", "`;` parts parameters that each have a type: `(A: byte; B: word)`")
            .fail();
    }
    let (rest, default) = after("=", expression).parse(rest)?;
    Ok((rest, (mode, Group { default, ..group })))
}

/// group = name {"," name} ":" type
fn group(input: Cursor) -> Parsed<Group> {
    separated_pair(list(",", name), mark(":"), ty).map(|(names, ty)| Group { names, ty, default: None }).parse(input)
}

fn ty(input: Cursor) -> Parsed<Type> {
    let (rest, kind) = input.nested(type_kind)?;
    Ok((rest, Type { kind, span: input.until(rest) }))
}

fn type_kind(input: Cursor) -> Parsed<TypeKind> {
    let next = input.next();
    let mut inner = ty.map(Box::new);
    match (input.text(), next.text()) {
        ("packed", "array" | "record" | "set") => input.next().nested(type_kind),
        ("array", _) => {
            let indexes = after("[", (list(",", ty), mark("]"))).map(|indexes| indexes.unwrap_or_default().0);
            separated_pair(indexes, mark("of"), inner).map(|(indexes, of)| TypeKind::Array(indexes, of)).parse(next)
        }
        ("record", _) => record(next),
        ("set", "of") => inner.parse(next.next()).map(|(rest, element)| (rest, TypeKind::Set(element))),
        ("string", "[") => delimited(mark("["), expression.map(Box::new), mark("]")).map(TypeKind::String).parse(next),
        ("pool", "[") => {
            let capacity = delimited(mark("["), expression.map(Box::new), mark("]"));
            separated_pair(capacity, mark("of"), inner).map(|(capacity, of)| TypeKind::Pool(capacity, of)).parse(next)
        }
        ("handle", "of") => name.map(TypeKind::Handle).parse(next.next()),
        ("^", _) => inner.map(TypeKind::Pointer).parse(next),
        ("procedure" | "function", _) => {
            let (rest, heading) = heading(next, input.text() == "function")?;
            Ok((rest, TypeKind::Routine(Box::new(heading))))
        }
        ("file", "of") => input.unsupported("files", "keep the data in a constant array").fail(),
        ("class" | "object", following) if !matches!(following, ";" | ")" | "=") => {
            let rest = input.unsupported("classes or objects", "use a record, and routines that take it as `var`");
            Ok((rest.report().skip_to(|at| at.text() == "end").next(), TypeKind::Error))
        }
        ("(", _) if next.is_name() && matches!(next.next().text(), "," | ")" | "=" | ":=") => {
            let member = (name, after("=", expression), after(":=", expression)).map(|(name, a, b)| (name, a.or(b)));
            bracketed(["(", ",", ")"], member).map(TypeKind::Enum).parse(input)
        }
        (";" | ")" | "end" | "=", _) => input.expected("a type").fail(),
        _ => named_or_subrange(input),
    }
}

/// [name "."] name | expression ".." expression
fn named_or_subrange(input: Cursor) -> Parsed<TypeKind> {
    let (rest, (low, high)) = (bound, after("..", bound)).parse(input)?;
    let kind = match (low, high) {
        (low, Some(high)) => TypeKind::Subrange(Box::new(low), Box::new(high)),
        (Expr { kind: ExprKind::Name(name), .. }, None) => TypeKind::Named { unit: None, name },
        (Expr { kind: ExprKind::Field(base, name), .. }, None) => match base.kind {
            ExprKind::Name(unit) => TypeKind::Named { unit: Some(unit), name },
            _ => return rest.expected("`..`").fail(),
        },
        _ => return rest.expected_but("`..`", "give the first value and the last, as in `0..9`").fail(),
    };
    Ok((rest, kind))
}

/// record = "record" [group {";" group} [";"]] "end"
fn record(mut input: Cursor) -> Parsed<TypeKind> {
    let mut groups = Vec::new();
    while input.text() != "end" {
        if input.text() == "case" && !is_declared_name(input) {
            return input.unsupported("variant records", "give each variant its own field, or use `absolute`").fail();
        }
        let (rest, fields) = group(input)?;
        groups.push(fields);
        input = if rest.text() == "end" { rest } else { rest.insist(";") };
    }
    Ok((input.next(), TypeKind::Record(groups)))
}

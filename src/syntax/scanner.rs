//! From a file to its tokens, with `{$...}` directives carried out.

use super::lexer::{self, Kind, Lexeme, Token};
use super::{Loader, assembly};
use crate::diag::{Diagnostic, FileId, Sources, Span};
use rustc_hash::FxHashSet;

const MAX_INCLUDE_DEPTH: u32 = 16;
const MAX_INCLUDES: u32 = 1000;

/// Free Pascal's switches that change nothing here.
const IGNORED: [&str; 20] = [
    "mode",
    "modeswitch",
    "h",
    "i",
    "j",
    "q",
    "r",
    "t",
    "b",
    "c",
    "inline",
    "hints",
    "notes",
    "warnings",
    "warn",
    "rangechecks",
    "overflowchecks",
    "packenum",
    "packrecords",
    "assertions",
];

/// The last token is `Kind::End`.
pub fn scan(
    file: FileId,
    defines: &[String],
    sources: &mut Sources,
    loader: &mut dyn Loader,
) -> (Vec<Token>, Vec<Diagnostic>) {
    let end = sources[file].text.trim_end().len() as u32;
    let mut scanner = Scanner {
        sources,
        loader,
        defines: defines.iter().map(|name| name.to_lowercase()).collect(),
        conditionals: Vec::new(),
        tokens: Vec::new(),
        diagnostics: Vec::new(),
        includes: 0,
        in_statements: false,
        asm_is_a_name: false,
    };
    scanner.file(file, 0);
    if !scanner.is_finished() {
        while let Some(open) = scanner.conditionals.pop() {
            scanner.fault(open.span, "this conditional has no `{$endif}`", "add `{$endif}` where it should stop");
        }
    }
    scanner.tokens.push(Token { kind: Kind::End, span: Span { file, start: end, end } });
    (scanner.tokens, scanner.diagnostics)
}

struct Scanner<'a> {
    sources: &'a mut Sources,
    loader: &'a mut dyn Loader,
    defines: FxHashSet<String>,
    conditionals: Vec<Conditional>,
    tokens: Vec<Token>,
    diagnostics: Vec<Diagnostic>,
    includes: u32,
    in_statements: bool,
    asm_is_a_name: bool,
}

struct Conditional {
    span: Span,
    active: bool,
    /// No later branch may be taken.
    settled: bool,
}

impl Scanner<'_> {
    fn file(&mut self, file: FileId, depth: u32) {
        let text = self.sources[file].text.clone();
        let offset = |rest: &str| (text.len() - rest.len()) as u32;
        let mut rest = text.as_str();
        while let Ok((after, lexeme)) = lexer::lexeme(rest) {
            if self.is_finished() {
                return;
            }
            let mut span = Span { file, start: offset(rest), end: offset(after) };
            rest = after;
            match lexeme {
                Lexeme::Directive(directive) => self.directive(directive, span, depth),
                Lexeme::Blank => {}
                _ if !self.is_active() => {}
                Lexeme::Token(Kind::Word(word)) if word == "asm" && self.starts_assembly(rest) => {
                    let (after, kind) = match assembly::block(rest, span) {
                        Some((after, pieces)) => (after, Kind::Asm(pieces)),
                        None => {
                            let fault = Diagnostic::error(2102, "this `asm` block has no `end`");
                            self.diagnostics.push(fault.at(span).hint("in assembly, `;` starts a comment"));
                            (&rest[rest.len()..], Kind::Invalid)
                        }
                    };
                    rest = after;
                    self.push(kind, span);
                }
                Lexeme::Token(kind) => self.push(kind, span),
                Lexeme::Fault(fault) => {
                    if fault.code.0 == 1003 {
                        span.end = span.start + 1;
                    }
                    if !matches!(self.tokens.last(), Some(Token { kind: Kind::Invalid, .. })) {
                        self.diagnostics.push(fault.at(span));
                    }
                    self.push(Kind::Invalid, span);
                }
            }
        }
    }

    fn push(&mut self, kind: Kind, span: Span) {
        let token = Token { kind, span };
        match (token.text(), self.tokens.last_mut()) {
            // NES Pascal lets white space part the two dots of a range.
            (".", Some(last)) if last.text() == "." => return last.kind = Kind::Symbol(".."),
            ("begin" | "initialization", _) => self.in_statements = true,
            ("var" | "const" | "type" | "procedure" | "function", _) => self.in_statements = false,
            ("asm", _) => self.asm_is_a_name = true,
            _ => {}
        }
        self.tokens.push(token);
    }

    /// Whatever follows `end.` is not read.
    fn is_finished(&self) -> bool {
        matches!(self.tokens.as_slice(), [.., end, dot] if dot.text() == "." && end.text() == "end")
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.active)
    }

    /// Tells the keyword `asm` from a name that is spelt so, by the text around it.
    fn starts_assembly(&self, after: &str) -> bool {
        let previous = self.tokens.last().map_or("", Token::text);
        if self.asm_is_a_name {
            false
        } else if self.in_statements {
            let is_used = after.starts_with(';') || after.trim_start().starts_with(['(', '[', '=']);
            let is_assigned = after.trim_start().starts_with(":=");
            matches!(previous, ";" | ":" | "begin" | "then" | "else" | "do" | "repeat" | "initialization")
                && !(is_used || is_assigned)
        } else {
            previous == ";" && !after.trim_start().starts_with([':', ',', '='])
        }
    }

    fn fault(&mut self, span: Span, message: &str, hint: &str) {
        self.diagnostics.push(Diagnostic::error(1006, message).at(span).hint(hint));
    }

    fn directive(&mut self, text: &str, span: Span, depth: u32) {
        let Ok((argument, command)) = lexer::word(text) else { return };
        let (command, argument) = (command.to_lowercase(), argument.trim());
        match command.as_str() {
            "ifdef" | "ifndef" | "if" => {
                let outer = self.is_active();
                let active = outer && self.condition(&command, argument, span);
                self.conditionals.push(Conditional { span, active, settled: active || !outer });
            }
            "else" | "elseif" | "endif" | "ifend" => {
                let Some(open) = self.conditionals.pop() else {
                    return self.fault(span, "no conditional is open here", "start one with `{$ifdef NAME}`");
                };
                if command.starts_with("else") {
                    let active = !open.settled && (command == "else" || self.condition(&command, argument, span));
                    self.conditionals.push(Conditional { active, settled: open.settled || active, ..open });
                }
            }
            _ if !self.is_active() => {}
            "define" => {
                let name = self.symbol(argument, span);
                self.defines.insert(name);
            }
            "undef" => {
                let name = self.symbol(argument, span);
                self.defines.remove(&name);
            }
            "include" | "i" if !matches!(argument, "+" | "-") => self.include(argument.trim_matches('\''), span, depth),
            "error" | "fatal" => self.fault(span, argument, "the source asks for this error"),
            known if IGNORED.contains(&known) => {}
            _ => {
                let warning = Diagnostic::warning(1008, format!("the directive `{command}` is ignored"));
                let hint = "nespc knows define, undef, ifdef, ifndef, if, elseif, else, endif, include and error";
                self.diagnostics.push(warning.at(span).hint(hint));
            }
        }
    }

    fn symbol(&mut self, argument: &str, span: Span) -> String {
        if !matches!(lexer::word(argument), Ok(("", _))) {
            self.fault(span, "this directive takes one name", "write it as in `{$ifdef DEBUG}`");
        }
        argument.to_lowercase()
    }

    /// `NAME`, or for `if`: `defined(A) and not defined(B) or defined(C)`.
    fn condition(&mut self, command: &str, argument: &str, span: Span) -> bool {
        if command.ends_with("def") {
            let name = self.symbol(argument, span);
            return self.defines.contains(&name) == (command == "ifdef");
        }
        let spaced = argument.to_lowercase().replace('(', " ( ").replace(')', " ) ");
        let words: Vec<_> = spaced.split_whitespace().collect();
        let test = |words: &[&str]| match words {
            ["defined", "(", name, ")"] => Some(self.defines.contains(*name)),
            ["not", "defined", "(", name, ")"] => Some(!self.defines.contains(*name)),
            _ => None,
        };
        let all = |words: &[&str]| words.split(|&word| word == "and").try_fold(true, |all, t| Some(all & test(t)?));
        let any = words.split(|&word| word == "or").try_fold(false, |any, words| Some(any | all(words)?));
        any.unwrap_or_else(|| {
            let hint = "join `defined(NAME)` and `not defined(NAME)` with `and` and `or`";
            self.fault(span, "nespc cannot read this condition", hint);
            false
        })
    }

    fn include(&mut self, name: &str, span: Span, depth: u32) {
        if self.includes > MAX_INCLUDES {
            return;
        }
        self.includes += 1;
        let fault = if depth == MAX_INCLUDE_DEPTH || self.includes > MAX_INCLUDES {
            self.includes = u32::MAX;
            let message = format!("includes nest over {MAX_INCLUDE_DEPTH} deep, or number over {MAX_INCLUDES}");
            Diagnostic::error(2103, message).hint("see whether a file includes itself")
        } else {
            match self.loader.include(name, span.file, self.sources) {
                Ok(Some(file)) => return self.file(file, depth + 1),
                Ok(None) => Diagnostic::error(1007, format!("cannot find the include file `{name}`"))
                    .hint("put it beside this file, or name its folder with `-I`"),
                Err(fault) => fault,
            }
        };
        self.diagnostics.push(Diagnostic { span: fault.span.or(Some(span)), ..fault });
    }
}

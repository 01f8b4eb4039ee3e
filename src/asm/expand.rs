//! The stream of tokens: from the macros and token lists being replayed, and otherwise from the lexer.

use super::debug::Watch;
use super::macros::Macro;
use super::names::Name;
use super::token::{Function, Kind, Token};
use super::{Assembler, Result};
use crate::object::LineKind;
use smallvec::SmallVec;
use std::rc::Rc;

const MAX_FRAMES: usize = 1024;

#[derive(Default)]
pub struct Expansion {
    frames: Vec<Frame>,
    /// How many of the frames are macros, counting one whose arguments are being read.
    pub macro_depth: u32,
    list_depth: u32,
    /// Whether token functions pass unevaluated, as they do while a body is recorded.
    pub recording: bool,
    /// Whether the next name stands for itself even if it is a `.define`.
    pub quoting: bool,
    /// Whether `.exitmacro` has ended the innermost macro.
    pub exiting: bool,
    pub locals_made: u32,
}

struct Frame {
    body: Rc<[Token]>,
    next: usize,
    /// The line of the last token taken from the body.
    watch: Option<Watch>,
    replay: Replay,
}

enum Replay {
    List { counter: Option<Name>, round: u32, rounds: u32 },
    Call(Call),
}

/// One use of a macro.
#[derive(Default)]
pub struct Call {
    /// The arguments, one after the other, and where each ends.
    pub tokens: Vec<Token>,
    pub ends: SmallVec<[u32; 4]>,
    pub locals: SmallVec<[Token; 1]>,
    /// The token after the use of a `.define`, which had to be read to find the end of its arguments.
    pub follower: Option<Token>,
    open_conditions: usize,
    /// The part of `tokens` that is standing in for a parameter.
    pending: std::ops::Range<u32>,
    depth: u32,
    watch: Option<Watch>,
}

impl Expansion {
    pub fn is_idle(&self) -> bool {
        self.frames.is_empty()
    }

    /// The lines that the frames have reached, outermost first.
    pub fn watches(&self) -> impl DoubleEndedIterator<Item = Watch> {
        self.frames.iter().flat_map(|frame| {
            let argument = if let Replay::Call(call) = &frame.replay { call.watch } else { None };
            frame.watch.into_iter().chain(argument)
        })
    }
}

impl Assembler<'_> {
    /// Moves on to the next token.
    #[inline]
    pub fn advance(&mut self) {
        loop {
            self.token =
                if self.expansion.frames.is_empty() && !self.limits.stopped { self.lex() } else { self.replay() };
            if !matches!(self.token.kind, Kind::Identifier | Kind::TokenFunction(_)) {
                return;
            }
            if self.token.kind != Kind::Identifier {
                return self.evaluate_token_function();
            }
            match &self.names[self.token.name()].define {
                Some(define) if !self.expansion.quoting => {
                    if self.call_define(&define.clone()).is_err() {
                        return self.skip_line();
                    }
                }
                _ => return,
            }
        }
    }

    /// Returns the current token and moves on.
    pub fn take(&mut self) -> Token {
        let token = self.token;
        self.advance();
        token
    }

    pub fn accept(&mut self, kind: Kind) -> bool {
        let found = self.token.kind == kind;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, kind: Kind, description: &str) -> Result<Token> {
        if self.token.kind == kind { Ok(self.take()) } else { Err(self.expected(description)) }
    }

    pub fn comma(&mut self) -> Result {
        self.expect(Kind::Comma, "`,`").map(drop)
    }

    pub fn identifier(&mut self) -> Result<Name> {
        self.expect(Kind::Identifier, "a name").map(Token::name)
    }

    pub fn string(&mut self) -> Result<Name> {
        self.expect(Kind::String, "a string").map(Token::name)
    }

    /// Reads one of some words, in any letter case, and returns what it stands for.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let word = (self.token.kind == Kind::Identifier).then(|| self.names.text(self.token.name()));
        let Some(&(_, chosen)) =
            word.and_then(|word| choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word)))
        else {
            let names: Vec<_> = choices.iter().map(|(name, _)| format!("`{name}`")).collect();
            return Err(self.expected(&format!("one of {}", names.join(", "))));
        };
        self.advance();
        Ok(chosen)
    }

    /// Reads items with commas between them.
    pub fn each(&mut self, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        item(self)?;
        while self.accept(Kind::Comma) {
            item(self)?;
        }
        Ok(())
    }

    /// Reads a comma and an item, if there is a comma.
    pub fn optional<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.accept(Kind::Comma).then(|| item(self)).transpose()
    }

    pub fn at_line_end(&mut self) -> Result {
        if self.token.ends_line() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn end_line(&mut self) -> Result {
        self.at_line_end()?;
        self.advance();
        Ok(())
    }

    /// Moves to the end of the line, evaluating nothing.
    pub fn skip_line(&mut self) {
        let state = (self.expansion.recording, self.expansion.quoting);
        (self.expansion.recording, self.expansion.quoting) = (true, true);
        while !self.token.ends_line() {
            self.advance();
        }
        (self.expansion.recording, self.expansion.quoting) = state;
    }

    /// In a branch that is not taken, steps over the recorded tokens that cannot be or become a conditional.
    pub fn skip_inert_tokens(&mut self) {
        let Some(frame) = self.expansion.frames.last_mut() else { return };
        if matches!(&frame.replay, Replay::Call(call) if !call.pending.is_empty()) {
            return;
        }
        let is_inert = |token: &&Token| match token.kind {
            Kind::Identifier => self.names[token.name()].define.is_none(),
            kind => !matches!(kind, Kind::Condition(_) | Kind::Parameter),
        };
        frame.next += frame.body[frame.next..].iter().take_while(is_inert).count();
    }

    /// Passes on the tokens up to `end`, or those between braces. Stops at the end of the line.
    pub fn token_list(&mut self, end: Kind, mut visit: impl FnMut(Token)) -> Result {
        let braced = self.accept(Kind::OpenBrace);
        let end = if braced { Kind::CloseBrace } else { end };
        while self.token.kind != end && !self.token.ends_line() {
            visit(self.take());
        }
        if braced { self.expect(end, "`}`").map(drop) } else { Ok(()) }
    }

    /// Replays a list some number of times, with the name `counter` standing for the round.
    pub fn push_list(&mut self, body: Rc<[Token]>, rounds: u32, counter: Option<Name>) -> Result {
        if !body.is_empty() && rounds > 0 {
            self.push_frame(body, rounds as usize, Replay::List { counter, round: 0, rounds })?;
            self.expansion.list_depth += 1;
        }
        Ok(())
    }

    pub fn new_call(&self) -> Call {
        Call { open_conditions: self.conditions.depth(), depth: self.expansion.macro_depth + 1, ..Call::default() }
    }

    pub fn push_call(&mut self, definition: &Macro, call: Call) -> Result {
        self.push_frame(definition.body.clone(), 1, Replay::Call(call))?;
        self.expansion.macro_depth += 1;
        Ok(())
    }

    fn push_frame(&mut self, body: Rc<[Token]>, rounds: usize, replay: Replay) -> Result {
        if self.expansion.frames.len() >= MAX_FRAMES {
            return Err(
                self.stop(format!("macros nest more than {MAX_FRAMES} deep: does one call itself without end?"))
            );
        }
        self.spend((body.len() + 1).saturating_mul(rounds))?;
        self.expansion.frames.push(Frame { body, next: 0, watch: None, replay });
        Ok(())
    }

    pub fn abandon_expansions(&mut self) {
        while !self.expansion.is_idle() {
            self.pop_frame();
        }
    }

    fn pop_frame(&mut self) {
        let Some(frame) = self.expansion.frames.pop() else { return };
        match frame.replay {
            Replay::List { .. } => self.expansion.list_depth -= 1,
            Replay::Call(call) => {
                self.expansion.macro_depth -= 1;
                self.debug.close(call.watch, &self.segments);
            }
        }
        self.debug.close(frame.watch, &self.segments);
    }

    fn replay(&mut self) -> Token {
        loop {
            if self.limits.stopped {
                return Token::default();
            }
            let Expansion { frames, list_depth, exiting, .. } = &mut self.expansion;
            let Some(frame) = frames.last_mut() else { return self.lex() };
            let mut watch = |slot: &mut Option<Watch>, token: Option<Token>, kind, depth| {
                let new = token.map(|token| Watch::new(token.position, kind, depth, &self.segments));
                self.debug.close(std::mem::replace(slot, new), &self.segments);
            };
            match &mut frame.replay {
                Replay::List { counter, round, rounds } => {
                    if frame.next == frame.body.len() {
                        (frame.next, *round) = (0, *round + 1);
                    }
                    if round < rounds {
                        let token = frame.body[frame.next];
                        frame.next += 1;
                        watch(&mut frame.watch, Some(token), LineKind::Assembly, *list_depth);
                        let is_counter = token.kind == Kind::Identifier && Some(token.name()) == *counter;
                        return if is_counter { Token { kind: Kind::Number, value: *round, ..token } } else { token };
                    }
                }
                Replay::Call(call) if *exiting => {
                    *exiting = false;
                    self.conditions.unwind(call.open_conditions);
                }
                Replay::Call(call) => {
                    let argument = call.pending.next().map(|index| call.tokens[index as usize]);
                    if argument.is_some() || call.watch.is_some() {
                        watch(&mut call.watch, argument, LineKind::MacroArgument, call.depth);
                    }
                    if let Some(token) = argument {
                        return token;
                    }
                    if let Some(&token) = frame.body.get(frame.next) {
                        frame.next += 1;
                        watch(&mut frame.watch, Some(token), LineKind::Macro, call.depth);
                        let index = token.value as usize;
                        match token.kind {
                            Kind::Parameter => {
                                if let Some(&end) = call.ends.get(index) {
                                    call.pending = index.checked_sub(1).map_or(0, |before| call.ends[before])..end;
                                    let count = call.pending.len();
                                    self.spend(count).ok();
                                }
                                continue;
                            }
                            Kind::MacroLocal => {
                                let Token { kind, value, .. } = call.locals[index];
                                return Token { kind, value, ..token };
                            }
                            Kind::Function(Function::ParamCount) => {
                                return Token { kind: Kind::Number, value: call.ends.len() as u32, ..token };
                            }
                            _ => return token,
                        }
                    }
                    if let Some(follower) = call.follower {
                        self.pop_frame();
                        return follower;
                    }
                }
            }
            self.pop_frame();
        }
    }
}

//! `.if` and its relatives. Skipped text is still read as tokens, and a conditional counts anywhere in it.

use super::token::{Condition, Kind, Position};
use super::{Assembler, Result};
use crate::isa::Cpu;

#[derive(Default)]
pub struct Conditions(Vec<Open>);

struct Open {
    state: State,
    had_else: bool,
    position: Position,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Taking,
    /// No branch has been taken yet.
    Waiting,
    /// No further branch will be.
    Done,
}

impl Conditions {
    pub fn active(&self) -> bool {
        self.0.last().is_none_or(|open| open.state == State::Taking)
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn unwind(&mut self, depth: usize) {
        self.0.truncate(depth);
    }

    fn set(&mut self, state: State) {
        if let Some(open) = self.0.last_mut() {
            open.state = state;
        }
    }
}

impl Assembler<'_> {
    /// Handles the conditional at the current token, and skips on until assembly resumes.
    pub fn conditionals(&mut self) {
        loop {
            match self.token.kind {
                Kind::End => return,
                Kind::Condition(condition) => {
                    if self.conditional(condition).is_err() {
                        self.skip_line();
                    }
                }
                _ => {
                    self.skip_inert_tokens();
                    self.advance();
                }
            }
            if self.conditions.active() {
                return;
            }
        }
    }

    /// Reports the conditionals above a depth as left open.
    pub fn close_conditions(&mut self, depth: usize) {
        if let Some(open) = self.conditions.0.get(depth) {
            self.fail_at(open.position, "this conditional has no `.endif`");
            self.conditions.unwind(depth);
        }
    }

    fn conditional(&mut self, condition: Condition) -> Result {
        let position = self.token.position;
        if !matches!(condition, Condition::Else | Condition::ElseIf | Condition::EndIf) {
            let state = if self.conditions.active() { State::Taking } else { State::Done };
            self.conditions.0.push(Open { state, had_else: false, position });
            return self.decide(condition);
        }
        let Some(open) = self.conditions.0.last_mut() else { return Err(self.fail("there is no open `.if` here")) };
        if condition == Condition::EndIf {
            self.conditions.0.pop();
        } else if std::mem::replace(&mut open.had_else, condition == Condition::Else) {
            return Err(self.fail("this conditional has already had its `.else`"));
        } else {
            open.state = if open.state == State::Waiting { State::Taking } else { State::Done };
        }
        if condition == Condition::ElseIf {
            return self.decide(Condition::If);
        }
        self.advance();
        self.at_line_end()
    }

    fn decide(&mut self, condition: Condition) -> Result {
        self.check_keyword();
        self.advance();
        if !self.conditions.active() {
            return Ok(());
        }
        let holds = self.holds(condition);
        self.conditions.set(match holds {
            Ok(true) => State::Taking,
            Ok(false) => State::Waiting,
            Err(_) => State::Done,
        });
        // After a false `.ifdef`, ca65 ignores the rest of the line.
        if !holds? && condition == Condition::IfDef { Ok(()) } else { self.at_line_end() }
    }

    fn holds(&mut self, condition: Condition) -> Result<bool> {
        use Condition::*;
        let cpu = self.settings.cpu;
        Ok(match condition {
            IfBlank | IfNotBlank => {
                let blank = self.token.ends_line();
                while !self.token.ends_line() {
                    self.advance();
                }
                blank == (condition == IfBlank)
            }
            IfConst | IfNotConst => self.is_constant()? == (condition == IfConst),
            IfDef | IfNotDef => self.is_defined()? == (condition == IfDef),
            IfRef | IfNotRef => self.is_referenced()? == (condition == IfRef),
            IfP02 => cpu == Some(Cpu::M6502),
            IfP02X => cpu == Some(Cpu::M6502X),
            IfPSC02 => cpu == Some(Cpu::M65SC02),
            IfPC02 => cpu == Some(Cpu::M65C02),
            IfP816 => cpu == Some(Cpu::W65816),
            IfP4510 => false,
            If | ElseIf | Else | EndIf => self.constant()? as i32 != 0,
        })
    }
}

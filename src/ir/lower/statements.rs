//! Statements.

use super::expressions::holding;
use super::{Builder, object_of, scalar};
use crate::ir::*;
use crate::sema::tree::{self, Case, Failure, For, Statement, StatementKind};

impl Builder<'_, '_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            let outer = std::mem::replace(&mut self.span, statement.span);
            self.statement(&statement.kind);
            self.span = outer;
        }
    }

    fn statement(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::Assign(target, expr) => {
                let (ty, place, value) = (scalar(self.tree, target.ty), self.place(target), self.value(expr));
                let value = self.fitted(value, expr.range, ty);
                self.emit(Op::Store(ty, place, value));
            }
            StatementKind::Copy(target, source) => {
                let (to, from) = (self.place(target), self.place(source));
                self.copy(to, from, target.ty);
            }
            StatementKind::Fill(target, byte) => {
                let (place, byte) = (self.place(target), self.value(byte));
                self.fill(place, byte, target.ty);
            }
            StatementKind::Evaluate(expr) => _ = self.value(expr),
            StatementKind::Bind(alias, place) => {
                let place = self.place(place);
                self.aliases.insert(*alias, place);
            }
            StatementKind::If(arms, otherwise) => {
                let join = self.new_block();
                for (condition, body) in arms {
                    let (yes, no) = (self.new_block(), self.new_block());
                    self.condition(condition, yes, no);
                    self.arm(yes, body, join);
                    self.block = no;
                }
                self.arm(self.block, otherwise, join);
            }
            StatementKind::Case(case) => self.case(case),
            StatementKind::While(condition, body) => {
                let (test, turn, done) = (self.new_block(), self.new_block(), self.new_block());
                self.fall_into(test);
                self.condition(condition, turn, done);
                self.loop_body(turn, body, test, done);
                self.block = done;
            }
            StatementKind::Repeat(body, condition) => {
                let (turn, test, done) = (self.new_block(), self.new_block(), self.new_block());
                self.jump(turn);
                self.loop_body(turn, body, test, done);
                self.condition(condition, done, turn);
                self.block = done;
            }
            StatementKind::For(counted) => self.for_loop(counted),
            StatementKind::Break => self.leave(self.loops[self.loops.len() - 1].0),
            StatementKind::Continue => self.leave(self.loops[self.loops.len() - 1].1),
            StatementKind::Exit => self.leave(self.exit),
            StatementKind::Asm(pieces) => {
                let piece = |piece: &tree::AsmPiece| match piece {
                    tree::AsmPiece::Text(text) => AsmPiece::Text(text.clone()),
                    tree::AsmPiece::Variable(variable) => AsmPiece::Object(object_of(*variable)),
                    tree::AsmPiece::Routine(routine) => AsmPiece::Function(self.whole.function_of(*routine)),
                };
                let pieces = pieces.iter().map(piece).collect();
                self.emit(Op::Asm(pieces));
            }
        }
    }

    /// Jumps away. What follows goes into a block that nothing reaches.
    fn leave(&mut self, target: Block) {
        self.jump(target);
        self.block = self.new_block();
    }

    /// Fills a block, and goes on in `next`.
    fn arm(&mut self, block: Block, body: &[Statement], next: Block) {
        self.block = block;
        self.statements(body);
        self.fall_into(next);
    }

    fn loop_body(&mut self, block: Block, body: &[Statement], test: Block, done: Block) {
        self.loops.push((done, test));
        self.arm(block, body, test);
        self.loops.pop();
    }

    fn case(&mut self, case: &Case) {
        let selector = self.value(&case.selector);
        let blocks: Vec<_> = case.arms.iter().map(|_| self.new_block()).collect();
        let (otherwise, join) = (self.new_block(), self.new_block());
        let ranges = case.labels.iter().map(|&(low, high, arm)| (Range::new(low, high), blocks[arm])).collect();
        self.terminate(Terminator::Switch(selector, ranges, otherwise));
        blocks.into_iter().zip(&case.arms).for_each(|(block, body)| self.arm(block, body, join));
        self.arm(otherwise, &case.otherwise, join);
    }

    fn for_loop(&mut self, For { id, variable, start, limit, downward, checked, body }: &For) {
        let (ty, counter, done) = (scalar(self.tree, variable.ty), self.place(variable), self.new_block());
        let in_order = |builder: &mut Self, first, last| {
            builder.emit(if *downward {
                Op::Binary(BinOp::Le, last, first)
            } else {
                Op::Binary(BinOp::Le, first, last)
            })
        };
        let mut first = self.value(start);
        let stored = self.fitted(first, start.range, ty);
        self.emit(Op::Store(ty, counter.clone(), stored));
        let last = self.value(limit);
        let is_disturbed = self.tree.disturbed_loops.contains(id);
        if is_disturbed && stored == first {
            first = self.emit(Op::Load(ty, counter.clone()));
        }
        let runs = in_order(self, first, last);
        self.proceed_if(runs, done);
        // Past that test, each bound is limited by the other.
        let (lower, upper) = if *downward { (limit.range, start.range) } else { (start.range, limit.range) };
        let past_test = |(low, high): (Int, Int)| (low.max(lower.0), high.min(upper.1));
        let bounds = self.tree.types.bounds(variable.ty);
        let clamped = self.clamped(first, past_test(start.range), bounds, *checked);
        if clamped != first {
            self.emit(Op::Store(ty, counter.clone(), clamped));
        }
        let last = self.clamped(last, past_test(limit.range), bounds, *checked);
        let (turn, test) = (self.new_block(), self.new_block());
        self.jump(turn);
        self.loop_body(turn, body, test, done);
        let next = self.step(counter, ty, last, if *downward { -1 } else { 1 }, is_disturbed, done);
        if is_disturbed {
            let runs = in_order(self, next, last);
            self.proceed_if(runs, done);
        }
        self.jump(turn);
        self.block = done;
    }

    /// Leaves for `done` if a counter has its last value, and else moves it on. One that nothing else assigns cannot be
    /// past that value, so it is tested by order, which tells the optimiser its range.
    pub(super) fn step(
        &mut self,
        counter: Place,
        ty: Type,
        last: Value,
        step: Int,
        is_disturbed: bool,
        done: Block,
    ) -> Value {
        let value = self.emit(Op::Load(ty, counter.clone()));
        let goes_on = match step {
            _ if is_disturbed => Op::Binary(BinOp::Ne, value, last),
            1.. => Op::Binary(BinOp::Lt, value, last),
            _ => Op::Binary(BinOp::Lt, last, value),
        };
        let (goes_on, next) = (self.emit(goes_on), self.new_block());
        self.terminate(Terminator::Branch(goes_on, next, done));
        self.block = next;
        let moved = self.with(if step < 0 { BinOp::Sub } else { BinOp::Add }, value, step.abs());
        let moved = self.emit(Op::Wrap(ty, moved));
        self.emit(Op::Store(ty, counter, moved));
        moved
    }

    /// Brings a value of some range within bounds. If `checked`, a value outside them fails.
    fn clamped(&mut self, value: Value, range: (Int, Int), (low, high): (Int, Int), checked: bool) -> Value {
        if low <= range.0 && range.1 <= high {
            return value;
        }
        let (ty, join) = (holding((low, high)), self.new_block());
        let result = self.temporary("bound", ty);
        for (bound, is_low) in [(low, true), (high, false)] {
            if if is_low { range.0 >= low } else { range.1 <= high } {
                continue;
            }
            let bound = self.constant(bound);
            let is_inside = self.emit(if is_low {
                Op::Binary(BinOp::Le, bound, value)
            } else {
                Op::Binary(BinOp::Le, value, bound)
            });
            let outside = if checked { self.failure(Failure::Range) } else { self.new_block() };
            if !checked {
                self.function.append(outside, Op::Store(ty, result.clone(), bound), self.span);
                self.function.blocks[outside].terminator = Terminator::Jump(join, Vec::new());
            }
            self.proceed_if(is_inside, outside);
        }
        let inside = self.emit(Op::Wrap(ty, value));
        self.emit(Op::Store(ty, result.clone(), inside));
        self.fall_into(join);
        self.emit(Op::Load(ty, result))
    }
}

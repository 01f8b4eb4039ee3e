//! Makes each switch a tree of comparisons, or guards it and leaves it for a jump table on one byte.

use super::edit::Builder;
use super::ranges::Ranges;
use crate::ir::{BinOp, Block, Function, Range, Terminator, Type, Value};
use crate::isa::Cpu;

/// The number of cases from which a table is smaller than a tree, and from which it is faster.
const SMALLER_FROM: usize = 8;
const FASTER_FROM: usize = 28;
/// The 65816 jumps through a table of words in one instruction.
const FASTER_FROM_WITH_JUMP: usize = 6;
const TESTED_IN_TURN: usize = 3;

type Case = (Range, Block);

/// The 65816 doubles the index, within a byte.
pub fn table_indexes(cpu: Cpu) -> Range {
    if cpu == Cpu::W65816 { Range::new(0, 127) } else { Range::BYTE }
}

pub fn lower_switches(function: &mut Function, ranges: &Ranges, cpu: Cpu, for_speed: bool) {
    let indexes = table_indexes(cpu);
    let fewest_table_cases = match (cpu, for_speed) {
        (Cpu::W65816, _) => FASTER_FROM_WITH_JUMP,
        (_, true) => FASTER_FROM,
        (_, false) => SMALLER_FROM,
    };
    for &block in &ranges.cfg.order {
        let data = &function.blocks[block];
        if let Terminator::Switch(selector, cases, default) = data.terminator.clone() {
            let span = data.span;
            let mut switch =
                Switch { builder: Builder::new(function, span), selector, default, fewest_table_cases, indexes };
            switch.lower(block, &cases, ranges.at(selector, block));
        }
    }
}

struct Switch<'a> {
    builder: Builder<'a>,
    selector: Value,
    default: Block,
    fewest_table_cases: usize,
    /// Those that a table can have.
    indexes: Range,
}

impl Switch<'_> {
    /// `range` is what the selector can be in `block`.
    fn lower(&mut self, block: Block, cases: &[Case], range: Range) {
        let (Some(first), Some(last)) = (cases.first(), cases.last()) else {
            return self.builder.finish(block, Terminator::Jump(self.default, Vec::new()));
        };
        let span = first.0.union(last.0);
        let dense = cases.len() >= self.fewest_table_cases
            && span.count() <= (2 * cases.len() as i128).min(self.indexes.count());
        if range.within(first.0) {
            self.builder.finish(block, Terminator::Jump(first.1, Vec::new()));
        } else if dense && range.within(span) {
            let base = if span.within(self.indexes) { 0 } else { span.low };
            let index = self.builder.with(BinOp::Add, self.selector, -base);
            let index = self.builder.wrap(Type::BYTE, index);
            let cases = cases.iter().map(|case| (case.0.plus(-base), case.1)).collect();
            self.builder.finish(block, Terminator::Switch(index, cases, self.default));
        } else if let Some(number) =
            first.0.single().filter(|_| cases.len() <= TESTED_IN_TURN && range.count() > cases.len() as i128 + 1)
        {
            let (test, otherwise) = (self.builder.with(BinOp::Eq, self.selector, number), self.new_block());
            self.builder.finish(block, Terminator::Branch(test, first.1, otherwise));
            self.lower(
                otherwise,
                &cases[1..],
                if number == range.low { Range::new(number + 1, range.high) } else { range },
            );
        } else {
            let (count, boundary) = match cases.len() {
                many if many > 1 && !dense => (many / 2, cases[many / 2].0.low),
                _ if range.low < span.low => (0, span.low),
                all => (all, span.high + 1),
            };
            let (test, below, above) =
                (self.builder.with(BinOp::Lt, self.selector, boundary), self.new_block(), self.new_block());
            self.builder.finish(block, Terminator::Branch(test, below, above));
            self.lower(below, &cases[..count], Range::new(range.low, boundary - 1));
            self.lower(above, &cases[count..], Range::new(boundary, range.high));
        }
    }

    fn new_block(&mut self) -> Block {
        self.builder.function.add_block(self.builder.span)
    }
}

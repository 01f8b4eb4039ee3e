//! Turns arithmetic on a sign mask into a branch, which is much quicker on this processor. It comes last, because the
//! masks leave an expression in one block, where it can be shared, hoisted or made a table.

use super::edit::{Builder, Replacements, add_ranged_param, with_constant};
use super::ranges::Ranges;
use crate::ir::{BinOp, Block, Function, Int, Op, Range, Terminator, Value};

/// What becomes of `value` if `sign` is -1. If that is 0, nothing does.
struct Change {
    value: Value,
    sign: Value,
    /// Without it, the value is negated.
    added: Option<Int>,
}

/// Tells whether anything changed.
pub fn branch_on_signs(function: &mut Function) -> bool {
    let mut all = Vec::new();
    for (block, data) in &function.blocks {
        all.extend((0..data.insts.len()).rev().filter_map(|at| Some((block, at, change(function, data.insts[at])?))));
    }
    if all.is_empty() {
        return false;
    }
    let (ranges, mut replacements) = (Ranges::of(function), Replacements::default());
    for (block, position, change) in all {
        let old = function.blocks[block].insts[position];
        if ranges.of_value(change.sign) == Range::new(-1, 0) && ranges.of_value(old).bits() < 64 {
            let new = branch(function, block, position, &change, ranges.of_value(old));
            replacements.insert(function, old, new);
        }
    }
    replacements.apply(function)
}

/// `(value xor sign) - sign`, or `value + (sign and number)`.
fn change(function: &Function, value: Value) -> Option<Change> {
    match function[value] {
        Op::Binary(BinOp::Sub, flipped, sign) => match function[flipped] {
            Op::Binary(BinOp::Xor, value, mask) if mask == sign => Some(Change { value, sign, added: None }),
            _ => None,
        },
        Op::Binary(BinOp::Add, value, masked) => with_constant(function, masked, BinOp::And)
            .map(|(sign, number)| Change { value, sign, added: Some(number) }),
        _ => None,
    }
}

/// Cuts the block at an instruction, and gives the parameter that stands for it.
fn branch(function: &mut Function, block: Block, position: usize, change: &Change, range: Range) -> Value {
    let rest = function.split_block(block, position);
    let span = function.insts[function.blocks[block].insts[position]].span;
    function.blocks[block].insts.pop();
    let [negative, positive] = [(); 2].map(|()| function.add_block(span));
    let mut builder = Builder::new(function, span);
    // A mask is as negative as what it was shifted from.
    let sources =
        std::iter::successors(Some(change.sign), |&sign| Some(with_constant(builder.function, sign, BinOp::Shr)?.0));
    let source = sources.last().unwrap_or(change.sign);
    let test = builder.with(BinOp::Lt, source, 0);
    builder.finish(block, Terminator::Branch(test, negative, positive));
    let changed = match change.added {
        Some(number) => builder.with(BinOp::Add, change.value, number),
        None => {
            let zero = builder.constant(0);
            builder.binary(BinOp::Sub, zero, change.value)
        }
    };
    builder.finish(negative, Terminator::Jump(rest, vec![changed]));
    builder.finish(positive, Terminator::Jump(rest, vec![change.value]));
    add_ranged_param(function, rest, range)
}

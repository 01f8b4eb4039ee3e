//! A test that a signed number lies between two bounds that are not negative can take it as unsigned, and often as
//! narrower: a negative number then fails at the upper bound.

use super::edit::{Builder, is_pure};
use super::ranges::Ranges;
use crate::ir::{BinOp, Block, Function, Int, Op, Terminator, Type, Value};

/// A branch on `value < pivot`.
struct Test {
    value: Value,
    pivot: Int,
    below: Block,
    above: Block,
}

/// Tells whether anything changed.
pub fn test_unsigned(function: &mut Function, ranges: &Ranges) -> bool {
    let mut changed = false;
    for &block in &ranges.cfg.order {
        let Some(first) = test_of(function, block) else { continue };
        let range = ranges.at(first.value, block);
        for next in [first.above, first.below].into_iter().filter(|_| range.low < 0) {
            let only_tests = matches!(function.blocks[next].insts[..], [test] if is_pure(&function[test]))
                && ranges.cfg.preds[next].len() == 1;
            let Some(second) = test_of(function, next).filter(|second| only_tests && second.value == first.value)
            else {
                continue;
            };
            let (lower, upper) = if next == first.above { (&first, &second) } else { (&second, &first) };
            let holds = |ty: &Type| range.high <= ty.range().high && range.low + ty.range().count() >= upper.pivot;
            if (0..upper.pivot).contains(&lower.pivot)
                && only_jump(function, lower.below).is_some_and(|jump| Some(jump) == only_jump(function, upper.above))
                && let Some(ty) = (1..=4).map(Type::unsigned).find(holds)
            {
                let span = function.blocks[block].span;
                let mut builder = Builder::new(function, span);
                let unsigned = builder.wrap(ty, first.value);
                // What passes the upper bound is often a byte.
                let inside = if next == first.above { second.below } else { second.above };
                let is_below = builder.with(BinOp::Lt, unsigned, upper.pivot);
                builder.finish(block, Terminator::Branch(is_below, next, upper.above));
                let is_below = builder.with(BinOp::Lt, unsigned, lower.pivot);
                builder.finish(next, Terminator::Branch(is_below, lower.below, inside));
                changed = true;
                break;
            }
        }
    }
    changed
}

fn test_of(function: &Function, block: Block) -> Option<Test> {
    let Terminator::Branch(test, yes, no) = function.blocks[block].terminator else { return None };
    let Op::Binary(BinOp::Lt, left, right) = function[test] else { return None };
    match (function.as_constant(left), function.as_constant(right)) {
        (None, Some(pivot)) => Some(Test { value: left, pivot, below: yes, above: no }),
        (Some(number), None) => Some(Test { value: right, pivot: number.checked_add(1)?, below: no, above: yes }),
        _ => None,
    }
}

fn only_jump(function: &Function, block: Block) -> Option<&Terminator> {
    let data = &function.blocks[block];
    Some(&data.terminator)
        .filter(|end| data.insts.is_empty() && matches!(end, Terminator::Jump(..) | Terminator::Return(_)))
}

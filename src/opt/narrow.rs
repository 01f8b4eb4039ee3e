//! Uses ranges: folds what they decide, and drops the wraps, masks and signs that they make needless.

use super::edit::{Builder, Replacements, is_pure, rewrite, with_constant};
use super::memory::{Objects, bounds, is_volatile};
use super::ranges::Ranges;
use crate::ir::{BinOp, Block, Function, Op, Range, Terminator, Value};

pub fn narrow(function: &mut Function, objects: &Objects, ranges: &Ranges) {
    let mut constants = Replacements::default();
    for &block in &ranges.cfg.order {
        let data = &function.blocks[block];
        let yields = |&&value: &&Value| match &function[value] {
            Op::Load(_, place) => !is_volatile(objects, place),
            op => is_pure(op) || matches!(op, Op::Call(..) | Op::Param(..)),
        };
        let single = |&value: &Value| Some((value, ranges.of_value(value).single()?));
        for (value, number) in
            data.params.iter().chain(&data.insts).filter(yields).filter_map(single).collect::<Vec<_>>()
        {
            let constant = function.constant(number);
            constants.insert(function, value, constant);
        }
        narrow_terminator(function, ranges, block);
    }
    rewrite(function, &ranges.cfg, |builder, block, value| narrow_inst(builder, ranges, block, value));
    constants.apply(function);
}

fn narrow_terminator(function: &mut Function, ranges: &Ranges, block: Block) {
    let terminator = &mut function.blocks[block].terminator;
    match terminator {
        Terminator::Branch(_, yes, no) if ranges.is_reached(*yes) != ranges.is_reached(*no) => {
            *terminator = Terminator::Jump(if ranges.is_reached(*yes) { *yes } else { *no }, Vec::new());
        }
        Terminator::Switch(selector, cases, _) if ranges.is_reached(block) => {
            cases.iter_mut().for_each(|case| case.0 = case.0.intersect(ranges.at(*selector, block)));
            cases.retain(|case| !case.0.is_empty());
        }
        _ => {}
    }
}

fn narrow_inst(builder: &mut Builder, ranges: &Ranges, block: Block, value: Value) -> Option<Value> {
    for index in builder.function[value].place_mut().into_iter().flat_map(|place| &mut place.indexes) {
        let valid = ranges.at(index.value, block).intersect(bounds(index));
        if !valid.is_empty() {
            (index.low, index.high) = (valid.low as i32, valid.high as i32);
        }
    }
    let (op, left, right) = match builder.function[value] {
        _ if ranges.of_value(value).is_empty() => return None,
        Op::Wrap(ty, inner) => return ranges.at(inner, block).within(ty.range()).then_some(inner),
        Op::Binary(BinOp::Or, left, right) => {
            return merge_bits(builder, left, right).or_else(|| merge_bits(builder, right, left));
        }
        Op::Binary(op, left, right) => (op, left, right),
        _ => return None,
    };
    let (range, number) = (ranges.at(left, block), ranges.at(right, block).single()?);
    let is_power = number > 0 && number.count_ones() == 1;
    match op {
        BinOp::And if number.wrapping_add(1).count_ones() == 1 && range.within(Range::new(0, number)) => Some(left),
        BinOp::Mod if range.within(Range::new(0, number - 1)) => Some(left),
        BinOp::Mod if is_power && range.low >= 0 => Some(builder.with(BinOp::And, left, number - 1)),
        BinOp::Div if is_power && range.low >= 0 && number.ilog2() < 64 => {
            Some(builder.with(BinOp::Shr, left, number.ilog2().into()))
        }
        BinOp::Xor if number == 1 && range.within(Range::BOOLEAN) => Some(builder.with(BinOp::Eq, left, 0)),
        BinOp::Eq if number == 1 && range.within(Range::BOOLEAN) => Some(left),
        BinOp::Ne if number == 0 && range.within(Range::BOOLEAN) => Some(left),
        // Zero is tested for free.
        BinOp::Lt if number == 1 && range.low == 0 => Some(builder.with(BinOp::Eq, left, 0)),
        _ => None,
    }
}

/// `old and not mask or new and mask` needs no temporary as `(new xor old) and mask xor old`.
fn merge_bits(builder: &mut Builder, kept: Value, taken: Value) -> Option<Value> {
    let function = &*builder.function;
    let either_way = |value| match function[value] {
        Op::Binary(BinOp::And, one, other) => vec![(one, other), (other, one)],
        _ => Vec::new(),
    };
    let is_inverse = |inverse, mask| match (function.as_constant(inverse), function.as_constant(mask)) {
        (Some(inverse), Some(mask)) => inverse == !mask,
        _ => with_constant(function, inverse, BinOp::Xor) == Some((mask, -1)),
    };
    let mut pairs =
        either_way(kept).into_iter().flat_map(|kept| either_way(taken).into_iter().map(move |taken| (kept, taken)));
    let ((old, _), (new, mask)) = pairs.find(|(kept, taken)| is_inverse(kept.1, taken.1))?;
    let changes = builder.binary(BinOp::Xor, new, old);
    let changes = builder.binary(BinOp::And, changes, mask);
    Some(builder.binary(BinOp::Xor, changes, old))
}

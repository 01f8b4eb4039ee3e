//! How many low bytes of each value anything looks at.

use super::edit::with_constant;
use super::ranges::Ranges;
use crate::ir::{BinOp, Function, Op, Range, Terminator, Type, Value};
use cranelift_entity::SecondaryMap;

/// More than the 64 bits that the language lets an expression demand.
pub const ALL_BYTES: u32 = 12;

pub struct Demand(SecondaryMap<Value, u32>);

impl Demand {
    /// For passes. The IR promises that what is stored or passed fits, so only a wrap or a mask may cut a value short.
    pub fn exact(function: &Function, ranges: &Ranges) -> Self {
        Self::new(function, ranges, false)
    }

    /// For the code generator, where each byte that is not stored or passed is not computed.
    pub fn truncated(function: &Function, ranges: &Ranges) -> Self {
        Self::new(function, ranges, true)
    }

    /// The bytes to compute: those that are demanded, as far as the range needs them.
    pub fn width(&self, ranges: &Ranges, value: Value) -> u32 {
        self.0[value].min(ranges.of_value(value).bytes())
    }

    /// The bytes that are looked at, whatever the range.
    pub fn wanted(&self, value: Value) -> u32 {
        self.0[value]
    }

    /// The type that holds the bytes to compute.
    pub fn type_of(&self, ranges: &Ranges, value: Value) -> Type {
        let (range, width) = (ranges.of_value(value), self.width(ranges, value).max(1));
        if width == range.bytes() { range.narrowest() } else { Type::unsigned(width) }
    }

    fn new(function: &Function, ranges: &Ranges, truncates: bool) -> Self {
        let mut demand = Self(SecondaryMap::with_capacity(function.insts.len()));
        let fitting = |bytes: u32| if truncates { bytes } else { ALL_BYTES };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in ranges.cfg.order.iter().rev() {
                let data = &function.blocks[block];
                for (position, &operand) in data.terminator.operands().iter().enumerate() {
                    let bytes = match data.terminator {
                        Terminator::Jump(next, _) => {
                            fitting(demand.width(ranges, function.blocks[next].params[position]))
                        }
                        Terminator::Return(_) => fitting(function.result.map_or(0, Type::bytes)),
                        _ => ALL_BYTES,
                    };
                    changed |= demand.raise(operand, bytes);
                }
                for &value in data.insts.iter().rev() {
                    let width = demand.width(ranges, value);
                    let number = |op| with_constant(function, value, op).map(|found| found.1);
                    let bytes = match &function[value] {
                        Op::Store(ty, place, stored) => {
                            place.operands().for_each(|operand| _ = demand.raise(operand, fitting(2)));
                            demand.raise(*stored, fitting(ty.bytes()));
                            continue;
                        }
                        Op::Load(..) | Op::Address(_) => fitting(2),
                        Op::Call(..) => ALL_BYTES,
                        _ if width == 0 => 0,
                        // Without truncation a narrow range says nothing of the operands' high bytes.
                        Op::Wrap(ty, _) => ty.bytes().min(if truncates { width } else { demand.0[value] }),
                        Op::Binary(BinOp::Shl, shifted, count) => {
                            demand.raise(*shifted, if truncates { width } else { demand.0[value] });
                            demand.raise(*count, ALL_BYTES);
                            continue;
                        }
                        op => {
                            let own = if truncates { width } else { demand.0[value] };
                            match op {
                                Op::Binary(BinOp::And, ..) => number(BinOp::And)
                                    .filter(|&mask| mask >= 0)
                                    .map_or(own, |mask| own.min(Range::exactly(mask).bytes())),
                                Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Or | BinOp::Xor, ..)
                                | Op::Expose(_) => own,
                                _ => number(BinOp::Shr).map_or(ALL_BYTES, |count| own + (count as u32).div_ceil(8)),
                            }
                        }
                    };
                    function[value].operands().into_iter().for_each(|operand| _ = demand.raise(operand, bytes));
                }
            }
            changed &= !ranges.cfg.loops.is_empty();
        }
        demand
    }

    fn raise(&mut self, value: Value, bytes: u32) -> bool {
        let bytes = bytes.min(ALL_BYTES);
        let grows = bytes > self.0[value];
        self.0[value] = self.0[value].max(bytes);
        grows
    }
}

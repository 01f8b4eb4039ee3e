//! Comparisons of any width: as branches that can leave at the first byte that differs, or as a truth value.

use super::{Bytes, Splitter};
use crate::codegen::m6502::lir::{CarryIn, Kind, LowBlock, Test, Var};
use crate::ir::{BinOp, Block, Int, Op, Range, Value};
use crate::opt::edit::with_constant;

/// `a < b`, or its opposite. A constant is always `b`.
struct Less {
    a: Bytes,
    b: Bytes,
    ranges: [Range; 2],
    negated: bool,
}

impl Splitter<'_> {
    fn less(&mut self, op: BinOp, left: Value, right: Value) -> Less {
        let (a, b, negated) = if op == BinOp::Lt { (left, right, false) } else { (right, left, true) };
        let (a, held, ranges, negated) = match self.range(a).single() {
            Some(number) => (b, Bytes::new(), [self.range(b), Range::exactly(number.saturating_add(1))], !negated),
            None => (a, self.bytes[b].clone(), [self.range(a), self.range(b)], negated),
        };
        let count = ranges[0].union(ranges[1]).narrowest().bytes() as usize;
        Less { a: self.operand(a, count), b: self.extend(&held, ranges[1], count), ranges, negated }
    }

    /// Leaves the carry set if `a >= b`, unsigned.
    fn compare_by_chain(&mut self, a: &[Var], b: &[Var]) {
        self.push(Kind::Compare, &[a[0], b[0]], None);
        a.iter().zip(b).skip(1).for_each(|(&a, &b)| _ = self.emit(Kind::Subtract(CarryIn::Chained), &[a, b]));
    }

    /// A byte that is zero if the two values are equal.
    fn difference(&mut self, left: Value, right: Value) -> Var {
        let count = self.range(left).union(self.range(right)).narrowest().bytes() as usize;
        let (a, b) = (self.operand(left, count), self.operand(right, count));
        let zero = self.lir.byte(0);
        a.into_iter().zip(b).fold(zero, |any, (a, b)| {
            let differs = self.logic(BinOp::Xor, a, b);
            self.logic(BinOp::Or, differs, any)
        })
    }

    pub(super) fn truth(&mut self, op: BinOp, left: Value, right: Value) -> Var {
        let (zero, one) = (self.lir.byte(0), self.lir.byte(1));
        let opposite = if matches!(op, BinOp::Eq | BinOp::Ne) {
            let differs = self.difference(left, right);
            if self.range(left).union(self.range(right)).within(Range::BOOLEAN) {
                return self.logic_with(BinOp::Xor, differs, (op == BinOp::Eq).into());
            }
            // A byte that was just computed is in A, and is best compared there.
            if op == BinOp::Eq && self.bytes[left][..] == [differs] {
                self.compare_by_chain(&[zero], &[differs]);
                false
            } else {
                self.compare_by_chain(&[differs], &[one]);
                op == BinOp::Eq
            }
        } else {
            let Less { a, b, ranges, negated } = self.less(op, left, right);
            let (mut a, mut b) = (self.units(&a), self.units(&b));
            for top in [a.last_mut(), b.last_mut()].into_iter().flatten().filter(|_| ranges[0].union(ranges[1]).low < 0)
            {
                *top = self.logic_with(BinOp::Xor, *top, self.lir.top_bit(*top));
            }
            self.compare_by_chain(&a, &b);
            !negated
        };
        let carry = self.emit(Kind::RollLeft(CarryIn::Chained), &[zero]);
        self.logic_with(BinOp::Xor, carry, opposite.into())
    }

    pub(super) fn branch(&mut self, test: Value, yes: Block, no: Block) {
        match self.function[test] {
            Op::Binary(op @ (BinOp::Lt | BinOp::Le), left, right) => {
                let less = self.less(op, left, right);
                if less.negated { self.branch_less(less, no, yes) } else { self.branch_less(less, yes, no) }
            }
            Op::Binary(op @ (BinOp::Eq | BinOp::Ne), left, right) => {
                let count = self.range(left).union(self.range(right)).narrowest().bytes() as usize;
                let (a, b) = (self.operand(left, count), self.operand(right, count));
                let (a, b) = (self.units(&a), self.units(&b));
                if op == BinOp::Eq { self.branch_equal(&a, &b, yes, no) } else { self.branch_equal(&a, &b, no, yes) }
            }
            _ => match with_constant(self.function, test, BinOp::And) {
                Some((value, mask)) if mask > 0 && mask.count_ones() == 1 && mask.ilog2() % 8 == 7 => {
                    let bytes = self.operand(value, mask.ilog2() as usize / 8 + 1);
                    let top = self.units(&bytes).pop().expect("one byte at least");
                    self.finish(Kind::Branch(Test::Negative), &[top], &[yes, no, no]);
                }
                _ => {
                    let bytes = self.operand(test, self.range(test).narrowest().bytes() as usize);
                    self.branch_zero(&bytes, no, yes);
                }
            },
        }
    }

    /// A block for the rest of a comparison, which the first byte seldom leaves open.
    fn next_step(&mut self, share: f32) -> Block {
        self.lir.blocks.push(LowBlock { weight: self.lir.blocks[self.current].weight * share, ..LowBlock::default() })
    }

    fn branch_zero(&mut self, bytes: &[Var], zero: Block, other: Block) {
        self.by_words &= bytes.len().is_multiple_of(2);
        let any = self
            .units(bytes)
            .into_iter()
            .rev()
            .reduce(|any, byte| self.logic(BinOp::Or, any, byte))
            .expect("one byte at least");
        self.order(any, None, [other, zero, other]);
    }

    /// Branches on how two bytes or words compare. No second one means zero.
    fn order(&mut self, a: Var, b: Option<Var>, [less, equal, greater]: [Block; 3]) {
        let (b, max) = (b.unwrap_or_else(|| self.lir.number_like(a, 0)), self.lir.max(a));
        match (self.lir.as_number(a), self.lir.as_number(b)) {
            (Some(a), Some(b)) => {
                self.finish(Kind::Jump, &[], &[[less, equal, greater][(a.cmp(&b) as isize + 1) as usize]])
            }
            (Some(_), None) => self.order(b, Some(a), [greater, equal, less]),
            (_, Some(0)) if equal == greater => self.finish(Kind::Jump, &[], &[equal]),
            (_, Some(0)) if let Some(&signed) = self.filled_from.get(&a) => {
                self.finish(Kind::Branch(Test::Negative), &[signed], &[greater, equal, equal])
            }
            (_, Some(0)) => self.finish(Kind::Branch(Test::Zero), &[a], &[greater, equal, greater]),
            (_, Some(1)) if equal == greater => self.order(a, None, [less, less, greater]),
            (_, Some(number)) if number == self.lir.top_bit(a) && equal == greater => {
                let signed = self.filled_from.get(&a).copied().unwrap_or(a);
                self.finish(Kind::Branch(Test::Negative), &[signed], &[greater, less, less])
            }
            (_, Some(number)) if number == max && equal != greater && less != greater && less != equal => {
                self.order(a, Some(b), [less, equal, equal])
            }
            (_, Some(number)) if number < max && less == equal => {
                let above = self.lir.number_like(a, number + 1);
                self.order(a, Some(above), [less, greater, greater]);
            }
            _ => self.finish(Kind::Branch(Test::Compare), &[a, b], &[less, equal, greater]),
        }
    }

    fn branch_equal(&mut self, a: &[Var], b: &[Var], equal: Block, other: Block) {
        for byte in 0..a.len() {
            let next = if byte + 1 == a.len() { equal } else { self.next_step(0.3) };
            self.order(a[byte], Some(b[byte]), [other, next, other]);
            self.current = next;
        }
    }

    fn branch_less(&mut self, Less { mut a, b, mut ranges, .. }: Less, less: Block, other: Block) {
        if ranges[0].union(ranges[1]).low < 0 {
            let Some(number) = ranges[1].single() else { return self.branch_less_signed(&a, &b, ranges, less, other) };
            let signed_bytes = a.len().min(ranges[0].bytes() as usize);
            let sign = self.units(&a[..signed_bytes]).pop().expect("one byte at least");
            let half = self.lir.number_like(sign, self.lir.top_bit(sign));
            if number == 0 {
                return self.order(sign, Some(half), [other, less, less]);
            }
            let rest = self.next_step(0.6);
            let (same_sign, negative, positive) = if number > 0 {
                (Range::new(0, Int::MAX), less, rest)
            } else {
                (Range::new(Int::MIN, -1), rest, other)
            };
            let sign = if ranges[0].low < 0 { sign } else { self.lir.number_like(sign, 0) };
            self.order(sign, Some(half), [positive, negative, negative]);
            self.current = rest;
            ranges[0] = ranges[0].intersect(same_sign);
            a = self.extend(&a, ranges[0], a.len());
        }
        let (mut a, mut b) = (self.units(&a), self.units(&b));
        while a.len() > 1 && self.lir.as_number(b[0]) == Some(0) {
            a.remove(0);
            b.remove(0);
        }
        let is_hot = self.lir.blocks[self.current].weight > self.context.price;
        while let [_, .., a_top] = a[..]
            && let Some(&b_top) = b
                .last()
                .filter(|&&b_top| is_hot || [a_top, b_top].iter().any(|&top| self.lir.as_number(top) == Some(0)))
        {
            let is_settled = self.lir.is_constant(a_top) && self.lir.is_constant(b_top);
            let is_overflow = [a_top, b_top].iter().any(|&top| self.lir.as_number(top) == Some(0));
            let next = self.next_step(if is_settled {
                1.0
            } else if is_overflow {
                0.75
            } else {
                0.4
            });
            self.order(a_top, Some(b_top), [less, next, other]);
            self.current = next;
            a.pop();
            b.pop();
        }
        if a.len() == 1 {
            return self.order(a[0], Some(b[0]), [less, other, other]);
        }
        self.compare_by_chain(&a, &b);
        self.finish(Kind::Branch(Test::Carry), &[], &[less, other, other]);
    }

    fn branch_less_signed(&mut self, a: &[Var], b: &[Var], ranges: [Range; 2], less: Block, other: Block) {
        let overflows = ranges[0].apply(BinOp::Sub, ranges[1]).union(Range::exactly(-1)).bytes() as usize > a.len();
        let (a, b) = (self.units(a), self.units(b));
        let top = a.len() - 1;
        if top > 0 {
            self.compare_by_chain(&a[..top], &b[..top]);
        }
        let carry = if top > 0 { CarryIn::Chained } else { CarryIn::Set };
        let top = self.emit(Kind::Subtract(carry), &[a[top], b[top]]);
        let sign = if overflows { self.emit(Kind::TrueSign, &[top]) } else { top };
        self.finish(Kind::Branch(Test::Negative), &[sign], &[less, other, other]);
    }
}

//! Arithmetic on rows of bytes or words. Constants fold as they go.

use super::{Bytes, Splitter};
use crate::codegen::m6502::lir::{CarryIn, Kind, Var};
use crate::ir::{BinOp, Int, Range, Value};

/// The carry out of the top byte, where the ranges settle it.
pub fn carry_after(op: BinOp, left: Range, right: Range, result: Range, width: usize) -> Option<bool> {
    let unsigned = Range::new(0, (1 << (8 * width)) - 1);
    let negative = Range::new(-unsigned.high, -1);
    match op {
        _ if !left.within(unsigned) || !result.within(unsigned) => None,
        _ if right.within(unsigned) => Some(op == BinOp::Sub),
        BinOp::Add if right.within(negative) => Some(true),
        _ => None,
    }
}

impl Splitter<'_> {
    /// The first `count` bytes of a value in `range`, of which `held` has those that were computed.
    pub(super) fn extend(&mut self, held: &[Var], range: Range, count: usize) -> Bytes {
        let top = range.bytes() as usize - 1;
        let byte = |at: usize| {
            let shift = (8 * at as u32).min(Int::BITS - 1);
            match held.get(at.min(top)) {
                // A word is better left whole, whatever is known of half of it.
                _ if self.by_words && held.get(at).is_some_and(|&var| self.words.is_part(var)) => held[at],
                _ if range.low >> shift == range.high >> shift => self.lir.byte((range.low >> shift) as u8),
                Some(_) if at < held.len() => self.nearby(held[at]),
                Some(&var) => self.sign_of(var),
                // Nothing looks at a byte that was not demanded.
                None => self.lir.byte(0),
            }
        };
        (0..count).map(byte).collect()
    }

    fn sign_of(&mut self, var: Var) -> Var {
        if let Some(number) = self.lir.as_number(var) {
            return self.lir.byte(if number < 128 { 0 } else { 255 });
        }
        let sign = self.signs.get(&var).copied().unwrap_or_else(|| self.emit(Kind::SignFill, &[var]));
        self.signs.extend([(var, sign), (sign, sign)]);
        self.filled_from.entry(sign).or_insert(var);
        sign
    }

    pub(super) fn logic(&mut self, op: BinOp, a: Var, b: Var) -> Var {
        let (a, b) = if self.lir.as_number(a).is_some() { (b, a) } else { (a, b) };
        match (op, self.lir.as_number(a), self.lir.as_number(b)) {
            (_, Some(left), Some(right)) => self.lir.number_like(a, op.eval(left.into(), right.into()) as u16),
            (BinOp::And, _, Some(number)) if number == self.lir.max(a) => a,
            (BinOp::Or, _, Some(number)) if number == self.lir.max(a) => b,
            (BinOp::Or | BinOp::Xor, _, Some(0)) => a,
            (BinOp::And, _, Some(0)) => b,
            (BinOp::And, ..) => self.emit(Kind::And, &[a, b]),
            (BinOp::Or, ..) => self.emit(Kind::Or, &[a, b]),
            _ => self.emit(Kind::Xor, &[a, b]),
        }
    }

    pub(super) fn logic_with(&mut self, op: BinOp, a: Var, number: u16) -> Var {
        let b = self.lir.number_like(a, number);
        self.logic(op, a, b)
    }

    pub(super) fn add_or_subtract(&mut self, op: BinOp, a: &[Var], b: &[Var], carry_after: Option<bool>) -> Bytes {
        let (a, b) = (self.units(a), self.units(b));
        let sum = self.add_units(op, &a, &b, carry_after);
        self.parts(&sum)
    }

    /// A sum of signed numbers that is a byte wider than they are. The overflow flag tells that byte, which saves
    /// extending their signs.
    pub(super) fn widening_sum(&mut self, op: BinOp, left: Value, right: Value, width: usize) -> Option<Bytes> {
        let both = self.range(left).union(self.range(right));
        let count = both.narrowest().bytes() as usize;
        let lacks_sign = |value: Value| {
            let (range, held) = (self.range(value), &self.bytes[value]);
            range.low < 0 && range.high >= 0 && held.len() == count && !self.signs.contains_key(&held[count - 1])
        };
        (width > count && [left, right].into_iter().any(lacks_sign)).then_some(())?;
        let (a, b) = (self.operand(left, count), self.operand(right, count));
        // A form may subtract a constant's negation instead, and the least number has none.
        [&a, &b].iter().all(|bytes| self.lir.as_number(bytes[count - 1]) != Some(0x80)).then_some(())?;
        let (a, b) = (self.units(&a), self.units(&b));
        let sum = self.add_units(op, &a, &b, None);
        let top = sum.last().copied().filter(|&top| !self.lir.is_constant(top))?;
        let signed = if a.contains(&top) || b.contains(&top) { top } else { self.emit(Kind::TrueSign, &[top]) };
        let signed = self.parts(&[signed]).pop()?;
        let (mut bytes, sign) = (self.parts(&sum), self.sign_of(signed));
        bytes.resize(width, sign);
        Some(bytes)
    }

    pub(super) fn add_units(&mut self, op: BinOp, a: &[Var], b: &[Var], carry_after: Option<bool>) -> Bytes {
        let adds = op == BinOp::Add;
        let mut carry = if adds { CarryIn::Clear } else { CarryIn::Set };
        let known = |set: bool| if set { CarryIn::Set } else { CarryIn::Clear };
        let mut sum = Bytes::new();
        for (&a, &b) in a.iter().zip(b) {
            let (a, b) =
                if adds && self.lir.is_constant(a) && self.lir.as_number(b).is_none() { (b, a) } else { (a, b) };
            // To subtract is to add the complement.
            let max = u32::from(self.lir.max(a));
            let addend = self.lir.as_number(b).map(|number| if adds { number.into() } else { max - u32::from(number) });
            let total = self.lir.as_number(a).zip(addend).map(|(a, b)| u32::from(a) + b);
            sum.push(match (total, addend, carry) {
                (Some(total), _, CarryIn::Clear | CarryIn::Set) => {
                    let total = total + u32::from(carry == CarryIn::Set);
                    carry = known(total > max);
                    self.lir.number_like(a, total as u16)
                }
                (_, Some(0), CarryIn::Clear) => a,
                (_, Some(addend), CarryIn::Set) if addend == max => a,
                _ => {
                    let byte = self.emit(if adds { Kind::Add(carry) } else { Kind::Subtract(carry) }, &[a, b]);
                    carry = total.filter(|&total| total != max).map_or(CarryIn::Chained, |total| known(total > max));
                    byte
                }
            });
        }
        if let Some(last) = self.lir.blocks[self.current].code.last_mut().filter(|_| carry == CarryIn::Chained) {
            last.carry_after = carry_after;
        }
        sum
    }

    /// Shifts and adds, from the factor's top digit down. Digits may be negative where that leaves fewer.
    pub(super) fn multiply(&mut self, bytes: &[Var], range: Range, factor: Int, width: usize) -> Bytes {
        let magnitude = factor.unsigned_abs() & ((1 << (8 * width)) - 1);
        let (plus, minus) = (((3 * magnitude) & !magnitude) >> 1, (!(3 * magnitude) & magnitude) >> 1);
        let (plus, minus) =
            if (plus | minus).count_ones() < magnitude.count_ones() { (plus, minus) } else { (magnitude, 0) };
        let times = |factor: Int| range.apply(BinOp::Mul, Range::exactly(factor));
        let mut digits = (0..u128::BITS).rev().filter(|digit| (plus | minus) >> digit & 1 == 1);
        let Some(mut place) = digits.next() else { return self.extend(&[], Range::exactly(0), width) };
        let (mut product, mut so_far) = (Bytes::from_slice(bytes), 1);
        for digit in digits {
            let op = if plus >> digit & 1 == 1 { BinOp::Add } else { BinOp::Sub };
            let (shifted, next) = (so_far << (place - digit), op.eval(so_far << (place - digit), 1));
            let count = width.min(times(next).bytes() as usize);
            let a = self.shift_left(&product, times(so_far), place - digit, count);
            let b = self.extend(bytes, range, count);
            product = self.add_or_subtract(op, &a, &b, carry_after(op, times(shifted), range, times(next), count));
            (place, so_far) = (digit, next);
        }
        let product = self.shift_left(&product, times(so_far), place, width);
        if factor >= 0 {
            return product;
        }
        let zero = self.extend(&[], Range::exactly(0), width);
        self.add_or_subtract(BinOp::Sub, &zero, &product, None)
    }

    /// One chain of rolls, through the bytes in the order given.
    pub(super) fn roll<'v>(
        &mut self,
        kind: fn(CarryIn) -> Kind,
        mut carry: CarryIn,
        bytes: impl Iterator<Item = &'v mut Var>,
        carry_after: Option<bool>,
    ) {
        for byte in bytes {
            if carry != CarryIn::Clear || self.lir.as_number(*byte) != Some(0) {
                *byte = self.emit(kind(carry), &[*byte]);
                carry = CarryIn::Chained;
            }
        }
        if let Some(last) = self.lir.blocks[self.current].code.last_mut().filter(|_| carry == CarryIn::Chained) {
            last.carry_after = carry_after;
        }
    }

    /// Shifts a byte or a word by less than its width. A long way is shorter backward, through the carry.
    pub(super) fn shift_unit(&mut self, mut unit: Var, leftward: bool, mut count: u32) -> Var {
        let (forward, backward): (fn(_) -> _, fn(_) -> _) =
            if leftward { (Kind::RollLeft, Kind::RollRight) } else { (Kind::RollRight, Kind::RollLeft) };
        let shift = |number: u16, count| if leftward { number << count } else { number >> count };
        if let Some(number) = self.lir.as_number(unit) {
            return self.lir.number_like(unit, shift(number, count));
        }
        let (max, bits) = (self.lir.max(unit), self.lir.max(unit).count_ones());
        if count + 2 + bits / 16 >= bits {
            for turn in 0..=bits - count {
                unit = self.emit(backward(if turn == 0 { CarryIn::Clear } else { CarryIn::Chained }), &[unit]);
            }
            return self.logic_with(BinOp::And, unit, shift(max, count));
        }
        if count >= 8 {
            let swapped = self.emit(Kind::Swap, &[unit]);
            (unit, count) = (self.logic_with(BinOp::And, swapped, shift(max, 8)), count - 8);
        }
        (0..count).fold(unit, |unit, _| self.emit(forward(CarryIn::Clear), &[unit]))
    }

    fn shift_left(&mut self, held: &[Var], range: Range, count: u32, width: usize) -> Bytes {
        let (whole, bits) = (width.min(count as usize / 8), count % 8);
        if self.by_words && bits > 0 && width.is_multiple_of(2) {
            return self.shift_words_left(held, range, count, width);
        }
        let zero = self.lir.byte(0);
        let mut bytes = self.extend(held, range, width - whole);
        let fits = |turns: u32, bytes: usize| range.low >= 0 && range.bits().saturating_add(turns) <= 8 * bytes as u32;
        let moving = (1..bytes.len()).find(|&count| fits(bits, count)).unwrap_or(bytes.len());
        match (bits, moving) {
            (0, _) | (_, 0) => {}
            (1..=5, 1) if fits(bits, 1) => {
                (0..bits).for_each(|_| self.roll(Kind::RollLeft, CarryIn::Clear, bytes[..1].iter_mut(), Some(false)))
            }
            (_, 1) => bytes[0] = self.shift_unit(bytes[0], true, bits),
            (3.., 2) if fits(0, 1) => {
                (bytes[1], bytes[0]) =
                    (self.shift_unit(bytes[0], false, 8 - bits), self.shift_unit(bytes[0], true, bits))
            }
            _ if bits as usize * moving <= (8 - bits as usize) * (moving + 1) => {
                for turn in 1..=bits {
                    let count = (1..moving).find(|&count| fits(turn, count)).unwrap_or(moving);
                    self.roll(
                        Kind::RollLeft,
                        CarryIn::Clear,
                        bytes[..count].iter_mut(),
                        fits(turn, count).then_some(false),
                    );
                }
            }
            _ => {
                bytes.insert(0, zero);
                (bits..8).for_each(|_| {
                    self.roll(Kind::RollRight, CarryIn::Clear, bytes[..=moving].iter_mut().rev(), Some(false))
                });
                bytes.remove(moving);
            }
        }
        std::iter::repeat_n(zero, whole).chain(bytes).collect()
    }

    /// `bytes` reaches at least as far as the result needs.
    pub(super) fn shift_right(&mut self, bytes: &[Var], range: Range, count: u32, width: usize) -> Bytes {
        let (whole, bits) = (count as usize / 8, count % 8);
        if self.by_words && bits > 0 && range.bytes() as usize > whole + 1 {
            return self.shift_words_right(bytes, range, count, width);
        }
        let range = range.apply(BinOp::Shr, Range::exactly(8 * whole as Int));
        if bits == 0 {
            return bytes[whole..][..width].into();
        }
        if range.within(Range::new(-1 << bits, (1 << bits) - 1)) {
            let sign = self.sign_of(bytes[whole]);
            return self.extend(&[sign], range.apply(BinOp::Shr, Range::exactly(bits.into())), width);
        }
        let mut bytes = Bytes::from_slice(&bytes[whole..][..(width + 1).min(range.bytes() as usize)]);
        // With a byte to spare on top, what shifts in does not matter.
        let signed = range.low < 0 && bytes.len() <= width;
        let top = bytes.len() - 1;
        if bytes.len() > width && bits > 4 {
            (bits..8).for_each(|_| self.roll(Kind::RollLeft, CarryIn::Clear, bytes.iter_mut(), None));
            bytes.remove(0);
        } else if signed && bits == 1 {
            let half = self.lir.byte(128);
            self.push(Kind::Compare, &[bytes[top], half], None);
            self.roll(Kind::RollRight, CarryIn::Chained, bytes.iter_mut().rev(), None);
        } else {
            // A signed number shifts as an unsigned one with a bias, which comes off afterwards.
            bytes[top] = self.logic_with(BinOp::Xor, bytes[top], if signed { 128 } else { 0 });
            if top == 0 {
                bytes[0] = self.shift_unit(bytes[0], false, bits);
            }
            for turn in (0..bits).filter(|_| top > 0) {
                let count = if range.low >= 0 { (range.bits() - turn).div_ceil(8) as usize } else { bytes.len() };
                self.roll(Kind::RollRight, CarryIn::Clear, bytes[..count.min(top + 1)].iter_mut().rev(), None);
            }
            if signed {
                let bias = self.lir.byte((128u8 >> bits).wrapping_neg());
                bytes[top] = self.add_units(BinOp::Add, &[bytes[top]], &[bias], None)[0];
            }
        }
        self.extend(&bytes, range.apply(BinOp::Shr, Range::exactly(bits.into())), width)
    }
}

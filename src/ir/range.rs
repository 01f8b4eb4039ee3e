//! Intervals of integers, and arithmetic on them.

use super::{BinOp, Int, Type};

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: Int,
    pub high: Int,
}

impl Range {
    pub const ANY: Self = Self::new(Int::MIN, Int::MAX);
    pub const EMPTY: Self = Self::new(Int::MAX, Int::MIN);
    pub const BYTE: Self = Self::new(0, 255);
    pub const BOOLEAN: Self = Self::new(0, 1);

    pub const fn new(low: Int, high: Int) -> Self {
        Self { low, high }
    }

    pub const fn exactly(value: Int) -> Self {
        Self::new(value, value)
    }

    pub fn contains(self, value: Int) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn single(self) -> Option<Int> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn count(self) -> Int {
        self.high.saturating_sub(self.low).saturating_add(1).max(0)
    }

    pub fn within(self, outer: Self) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersect(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.is_empty() { Self::EMPTY } else { both }
    }

    pub fn plus(self, amount: Int) -> Self {
        self.apply(BinOp::Add, Self::exactly(amount))
    }

    /// The bits that hold every member, with a sign bit if one is negative.
    pub fn bits(self) -> u32 {
        let magnitude = Int::BITS - self.high.max(!self.low).max(0).leading_zeros();
        if self.is_empty() { 0 } else { magnitude + u32::from(self.low < 0) }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8).max(1)
    }

    /// The smallest type that holds every member, or the low bits that an expression can demand of it.
    pub fn narrowest(self) -> Type {
        Type::Int { bytes: self.bytes().min(12) as u8, signed: self.low < 0 }
    }

    pub fn wrap(self, ty: Type) -> Self {
        let wrapped = Self::new(ty.wrap(self.low), ty.wrap(self.high));
        match self.count() {
            0 => Self::EMPTY,
            count if count == wrapped.count() => wrapped,
            _ => ty.range(),
        }
    }

    /// Holds `op.eval(a, b)` for every `a` in this range and `b` in the other.
    pub fn apply(self, op: BinOp, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        if let (Some(left), Some(right)) = (self.single(), other.single()) {
            return Self::exactly(op.eval(left, right));
        }
        let decided = |always: bool, never: bool| Self::new(always.into(), (!never).into());
        let counts = if other.within(Self::new(0, 63)) { other } else { Self::new(0, 63) };
        match op {
            BinOp::Add => self.corners(other, Int::checked_add),
            BinOp::Sub => self.corners(other, Int::checked_sub),
            BinOp::Mul => self.corners(other, Int::checked_mul),
            BinOp::Shl => self.corners(counts, |value, count| value.checked_mul(1 << count)),
            BinOp::Shr => self.corners(counts, |value, count| Some(value >> count)),
            BinOp::Div if !other.contains(0) => self.corners(other, Int::checked_div),
            BinOp::Div if other.low == 0 && self.low >= 0 => Self::new(0, self.high),
            BinOp::Div => self.union(Self::exactly(0).apply(BinOp::Sub, self)),
            BinOp::Mod => {
                let largest = (other.high.max(other.low.saturating_neg()) - 1).max(0);
                Self::new(self.low.clamp(-largest, 0), self.high.clamp(0, largest))
            }
            BinOp::And if self.low >= 0 && other.low >= 0 => Self::new(0, self.high.min(other.high)),
            BinOp::And if self.low >= 0 || other.low >= 0 => {
                Self::new(0, if self.low >= 0 { self.high } else { other.high })
            }
            BinOp::Or if self.low >= 0 && other.low >= 0 => {
                let high = self.union(other).all_bits().high.min(self.high.saturating_add(other.high));
                Self::new(self.low.max(other.low), high)
            }
            BinOp::And | BinOp::Or | BinOp::Xor => self.union(other).all_bits(),
            BinOp::Eq => decided(false, !self.overlaps(other)),
            BinOp::Ne => decided(!self.overlaps(other), false),
            BinOp::Lt => decided(self.high < other.low, self.low >= other.high),
            BinOp::Le => decided(self.high <= other.low, self.low > other.high),
        }
    }

    /// The result of an operation that is monotonic in each operand.
    fn corners(self, other: Self, op: impl Fn(Int, Int) -> Option<Int>) -> Self {
        [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)]
            .into_iter()
            .fold(Self::EMPTY, |all, (left, right)| all.union(op(left, right).map_or(Self::ANY, Self::exactly)))
    }

    /// Every number with no more bits than the members have.
    fn all_bits(self) -> Self {
        let high = Int::MAX >> (Int::BITS - 1 - (self.bits() - u32::from(self.low < 0)));
        Self::new(if self.low < 0 { !high } else { 0 }, high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_lies_in_the_computed_range() {
        use BinOp::*;
        let ends = [-130, -9, -1, 0, 1, 2, 7, 8, 33];
        let ranges: Vec<_> = ends.iter().flat_map(|&low| ends.map(|high| Range::new(low, high))).collect();
        for op in [Add, Sub, Mul, Div, Mod, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le] {
            for (&left, &right) in ranges.iter().flat_map(|left| ranges.iter().map(move |right| (left, right))) {
                let result = left.apply(op, right);
                for a in (left.low..=left.high).filter(|a| *a > -20 || a % 13 == 0) {
                    for b in (right.low..=right.high).filter(|b| *b > -20 || b % 13 == 0) {
                        assert!(result.contains(op.eval(a, b)), "{a} {op:?} {b} is outside {result:?}");
                        assert!(result.wrap(Type::BYTE).contains(Type::BYTE.wrap(op.eval(a, b))));
                    }
                }
            }
        }
    }
}

//! Intervals of integers.

use super::Int;

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: Int,
    pub high: Int,
}

impl Range {
    pub const fn new(low: Int, high: Int) -> Self {
        Self { low, high }
    }

    pub fn contains(self, value: Int) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

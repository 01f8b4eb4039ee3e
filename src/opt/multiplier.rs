//! Breaks products and quotients into those that the SNES's circuits give: a byte by a byte, and a word over a byte.

use super::addresses::join_bytes;
use super::arithmetic::{byte_of, shift_right};
use super::edit::Builder;
use crate::ir::{BinOp, Range, Type, Value};

/// The pairs of bytes that reach the low `width` bytes of a product.
pub fn byte_pairs(left: Range, right: Range, width: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..left.bytes()).flat_map(move |a| (0..right.bytes()).map(move |b| (a, b))).filter(move |(a, b)| a + b < width)
}

/// Right in its low `width` bytes.
pub fn product(builder: &mut Builder, [left, right]: [(Value, Range); 2], width: u32) -> Value {
    let mut terms = Vec::new();
    for (a, b) in byte_pairs(left.1, right.1, width) {
        let digits = (byte_of(builder, left.0, a), byte_of(builder, right.0, b));
        let product = builder.binary(BinOp::Mul, digits.0, digits.1);
        terms.push(builder.with(BinOp::Mul, product, 1 << (8 * (a + b))));
    }
    let mut sum = builder.sum(terms);
    // The bytes of a negative number, taken as unsigned, are too large by one in the place above them.
    let unsigned_left = builder.wrap(Type::unsigned(left.1.bytes().min(width)), left.0);
    for ((value, range), other) in [(left, right.0), (right, unsigned_left)] {
        if range.low < 0 && range.bytes() < width {
            let sign = shift_right(builder, value, 8 * range.bytes() - 1);
            let excess = builder.binary(BinOp::And, sign, other);
            let excess = builder.with(BinOp::Mul, excess, 1 << (8 * range.bytes()));
            sum = builder.binary(BinOp::Sub, sum, excess);
        }
    }
    sum
}

/// The quotient and the remainder of a number of `bytes` bytes over one byte, by long division.
pub fn division(builder: &mut Builder, dividend: Value, bytes: u32, divisor: Value) -> (Value, Value) {
    let (divisor, lower) = (builder.wrap(Type::BYTE, divisor), bytes.saturating_sub(2));
    let step = |builder: &mut Builder, value| {
        let word = builder.wrap(Type::WORD, value);
        (builder.binary(BinOp::Div, word, divisor), builder.binary(BinOp::Mod, word, divisor))
    };
    let top = shift_right(builder, dividend, 8 * lower);
    let (quotient, mut rest) = step(builder, top);
    let mut digits = vec![quotient];
    for place in (0..lower).rev() {
        let (high, low) = (builder.with(BinOp::Mul, rest, 256), byte_of(builder, dividend, place));
        let so_far = builder.binary(BinOp::Add, high, low);
        let (digit, left_over) = step(builder, so_far);
        digits.insert(0, builder.wrap(Type::BYTE, digit));
        rest = left_over;
    }
    (join_bytes(builder, &digits, Type::unsigned(bytes)), rest)
}

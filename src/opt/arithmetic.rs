//! Multiplication, division and long shifts: by tables of bytes where those pay, else by a routine of the narrowed width.

use super::addresses::join_bytes;
use super::demand::Demand;
use super::edit::{Builder, defining_blocks, instructions, rewrite};
use super::multiplier;
use super::ranges::Ranges;
use super::routines::{Routine, Routines};
use super::tables::Shop;
use super::wallet::Wallet;
use super::weights::BlockWeights;
use crate::diag::Span;
use crate::ir::{
    Base, BinOp, Block, Data, Function, Index, Int, Object, ObjectId, Op, Place, Range, Storage, Type, Value,
};
use crate::isa::Cpu;
use rustc_hash::{FxHashMap, FxHashSet};

/// A quarter-square table has a low and a high plane of two pages each.
const SQUARES_PLANE: u32 = 512;
const MOST_BYTE_PRODUCTS: usize = 4;
/// For each byte of the dividend.
const FAST_DIVISION_SAVES: f32 = 90.0;
const FAST_DIVISION_BYTES: u32 = 100;
const PRODUCT_BYTES: u32 = 30;
const PRODUCT_CYCLES_SAVED: f32 = 200.0;
const PRODUCT_CALL_CYCLES: f32 = 40.0;
/// To read one byte of a product from a table, and add it.
const PLANE_CYCLES: u32 = 9;
const LEAST_PRODUCT_SAVING: u32 = 40;

/// Tables of `(i + bias)^2 / 4`, by their bias.
pub type Squares = FxHashMap<Int, ObjectId>;

pub fn shift_right(builder: &mut Builder, mut value: Value, mut count: u32) -> Value {
    while count > 0 {
        value = builder.with(BinOp::Shr, value, count.min(56).into());
        count -= count.min(56);
    }
    value
}

pub fn byte_of(builder: &mut Builder, value: Value, byte: u32) -> Value {
    let shifted = shift_right(builder, value, 8 * byte);
    builder.wrap(Type::BYTE, shifted)
}

/// Leaves only divisions of numbers that are not negative.
pub fn strip_signs(function: &mut Function, ranges: &Ranges) -> bool {
    rewrite(function, &ranges.cfg, |builder, block, value| {
        let Op::Binary(op @ (BinOp::Div | BinOp::Mod), left, right) = builder.function[value] else { return None };
        let (dividend, divisor) = (ranges.at(left, block), ranges.at(right, block));
        if dividend.low >= 0 && divisor.low >= 0 {
            return None;
        }
        let mut sign_of = |value, range: Range| {
            (range.low < 0).then(|| shift_right(builder, value, 8 * range.narrowest().bytes() - 1))
        };
        let (left_sign, right_sign) = (sign_of(left, dividend), sign_of(right, divisor));
        if let (BinOp::Div, Some(sign), Some(power)) =
            (op, left_sign, divisor.single().filter(|number| *number > 0 && number.count_ones() == 1))
        {
            let rounding = builder.with(BinOp::And, sign, power - 1);
            let rounded = builder.binary(BinOp::Add, left, rounding);
            let rounded = builder.wrap(dividend.union(Range::exactly(power - 1)).narrowest(), rounded);
            return Some(shift_right(builder, rounded, power.ilog2()));
        }
        let mut magnitude = |value, sign, range: Range| {
            let positive = negate_if(builder, value, sign);
            builder.wrap(Type::unsigned(range.narrowest().bytes()), positive)
        };
        let (left, right) = (magnitude(left, left_sign, dividend), magnitude(right, right_sign, divisor));
        let sign = match (op, left_sign, right_sign) {
            (BinOp::Div, Some(left), Some(right)) => Some(builder.binary(BinOp::Xor, left, right)),
            (BinOp::Div, ..) => left_sign.or(right_sign),
            _ => left_sign,
        };
        let result = builder.binary(op, left, right);
        let signed = negate_if(builder, result, sign);
        Some(builder.wrap(ranges.of_value(value).narrowest(), signed))
    })
}

/// `sign` is 0 or -1.
fn negate_if(builder: &mut Builder, value: Value, sign: Option<Value>) -> Value {
    let Some(sign) = sign else { return value };
    let flipped = builder.binary(BinOp::Xor, value, sign);
    builder.binary(BinOp::Sub, flipped, sign)
}

/// Breaks wide operations into functions of single bytes, for `tabulate` to find.
pub fn split_for_tables(
    function: &mut Function,
    ranges: &Ranges,
    weights: &BlockWeights,
    cpu: Cpu,
    shop: &mut Shop,
    squares: &mut Squares,
) -> bool {
    let (demand, home) = (Demand::exact(function, ranges), defining_blocks(function));
    let is_product = |&value: &Value| matches!(function[value], Op::Binary(BinOp::Mul, _, right) if function.as_constant(right).is_none());
    let products: f32 = function
        .blocks
        .iter()
        .map(|(block, data)| weights[block] * data.insts.iter().copied().filter(is_product).count() as f32)
        .sum();
    let depth = |value| ranges.cfg.loops_around(home[value]).count();
    let mut from_squares = FxHashSet::default();
    rewrite(function, &ranges.cfg, |builder, block, value| {
        let Op::Binary(op, left, right) = builder.function[value] else { return None };
        let (range, width) = (ranges.at(left, block), demand.width(ranges, value));
        let pays = |cycles: u32, tables: u32| shop.wallet.affords(cycles as f32 * weights[block], 256 * tables);
        match (op, builder.function.as_constant(right)) {
            _ if range.is_empty() || width == 0 => None,
            // The 65816 has words, and circuits for all but signed products.
            (BinOp::Div | BinOp::Mod, _) if cpu == Cpu::W65816 => None,
            (_, Some(_)) if cpu == Cpu::W65816 && width <= 2 => None,
            (_, None) if cpu == Cpu::W65816 && (range.low >= 0 || ranges.at(right, block).low >= 0) => None,
            (BinOp::Div | BinOp::Mod, Some(divisor)) if range.count() > 256 && range.bytes() <= 4 => {
                let sums_fit = Int::from(range.bytes()) * (divisor - 1) < 256 || range.bytes() == 2;
                (sums_fit && pays(150 * range.bytes(), 3 * range.bytes()))
                    .then(|| divide_by_bytes(builder, op, left, range, divisor))
            }
            (BinOp::Mul, Some(factor)) if factor > 0 && factor.count_ones() == 1 => {
                let (count, moved) = (factor.ilog2(), width.saturating_sub(factor.ilog2() / 8));
                (is_long_shift(count, moved, range) && pays(10 * moved, 2))
                    .then(|| shift_by_bytes(builder, left, range, count as i32, demand.type_of(ranges, value)))
            }
            (BinOp::Mul, Some(factor)) if range.count() > 256 => {
                let planes = |byte: u32| (width - byte).min(Range::exactly(factor).bytes() + 1);
                let tables: u32 = (0..range.bytes().min(width)).map(planes).sum();
                let saved = shift_and_add_cycles(factor, width).saturating_sub(PLANE_CYCLES * tables);
                (saved >= LEAST_PRODUCT_SAVING && pays(saved, tables))
                    .then(|| multiply_by_bytes(builder, left, range, factor, demand.type_of(ranges, value)))
            }
            (BinOp::Shr, Some(count)) if range.low >= 0 => (is_long_shift(count as u32, width, range)
                && pays(10 * width, 2))
            .then(|| shift_by_bytes(builder, left, range, -count as i32, demand.type_of(ranges, value))),
            (BinOp::Mul, None) if left != right || range.count() > 256 => {
                let (varying, steady) = if depth(left) >= depth(right) { (left, right) } else { (right, left) };
                let product = Product { ranges, block, width, runs: weights[block], all_runs: products };
                let sum = product.by_squares(builder, varying, steady, shop, squares)?;
                from_squares.insert(value);
                Some(builder.wrap(demand.type_of(ranges, value), sum))
            }
            // A difference of squares has a wider range than the product, which must not widen the sum.
            (BinOp::Add, _) if from_squares.contains(&left) || from_squares.contains(&right) => {
                let sum = builder.binary(op, left, right);
                Some(builder.wrap(demand.type_of(ranges, value), sum))
            }
            _ => None,
        }
    })
}

fn is_long_shift(count: u32, bytes: u32, range: Range) -> bool {
    (3..=5).contains(&(count % 8)) && bytes >= 2 && range.count() > 256
}

/// Each byte of the result is a part of one byte of the operand and a part of its neighbour.
fn shift_by_bytes(builder: &mut Builder, value: Value, range: Range, leftward: i32, ty: Type) -> Value {
    let (whole, bits) = (leftward.div_euclid(8), Int::from(leftward.rem_euclid(8)));
    let source = |builder: &mut Builder, byte: i32| match u32::try_from(byte) {
        Ok(byte) if byte < range.bytes() || range.low < 0 => byte_of(builder, value, byte),
        _ => builder.constant(0),
    };
    let result_byte = |byte: i32| {
        let (lower, upper) = (source(builder, byte - whole - 1), source(builder, byte - whole));
        let (low_part, high_part) =
            (builder.with(BinOp::Shr, lower, 8 - bits), builder.with(BinOp::Mul, upper, 1 << bits));
        let high_part = builder.wrap(Type::BYTE, high_part);
        builder.binary(BinOp::Or, low_part, high_part)
    };
    let bytes: Vec<_> = (0..ty.bytes() as i32).map(result_byte).collect();
    join_bytes(builder, &bytes, ty)
}

/// Roughly what the code generator takes to multiply by a constant.
fn shift_and_add_cycles(factor: Int, width: u32) -> u32 {
    let magnitude = factor.unsigned_abs() & ((1 << (8 * width.min(8))) - 1);
    let digits = magnitude.count_ones().min((magnitude ^ (3 * magnitude)).count_ones());
    let shifts = magnitude.checked_ilog2().unwrap_or(0).min(3 * digits);
    width * (4 * shifts + 8 * digits.saturating_sub(1))
}

/// Adds up the products of each byte.
fn multiply_by_bytes(builder: &mut Builder, value: Value, range: Range, factor: Int, ty: Type) -> Value {
    let share = |byte: u32| {
        let is_top = byte + 1 == range.bytes();
        let digit = if is_top { shift_right(builder, value, 8 * byte) } else { byte_of(builder, value, byte) };
        let product = builder.with(BinOp::Mul, digit, factor);
        let product = builder.wrap(Type::unsigned(ty.bytes() - byte), product);
        builder.with(BinOp::Mul, product, 1 << (8 * byte))
    };
    let shares: Vec<_> = (0..range.bytes().min(ty.bytes())).map(share).collect();
    let sum = builder.sum(shares);
    builder.wrap(ty, sum)
}

/// Divides each byte's share by itself, then the sum of the remainders.
fn divide_by_bytes(builder: &mut Builder, op: BinOp, value: Value, range: Range, divisor: Int) -> Value {
    let share = |byte| {
        let digit = byte_of(builder, value, byte);
        builder.with(BinOp::Mul, digit, 1 << (8 * byte))
    };
    let shares: Vec<_> = (0..range.bytes()).map(share).collect();
    let remainders: Vec<_> = shares.iter().map(|&share| builder.with(BinOp::Mod, share, divisor)).collect();
    let left_over = builder.sum(remainders);
    let last = builder.with(op, left_over, divisor);
    if op == BinOp::Mod {
        return last;
    }
    let quotients: Vec<_> = shares.iter().map(|&share| builder.with(BinOp::Div, share, divisor)).collect();
    let sum = builder.sum([last].into_iter().chain(quotients));
    builder.wrap(range.apply(op, Range::exactly(divisor)).narrowest(), sum)
}

struct Product<'a> {
    ranges: &'a Ranges,
    block: Block,
    width: u32,
    runs: f32,
    /// Of all the products in the routine, which share the tables.
    all_runs: f32,
}

impl Product<'_> {
    /// `a * b` is `(a + b)^2 / 4 - (a - b)^2 / 4`, for each pair of bytes.
    fn by_squares(
        &self,
        builder: &mut Builder,
        varying: Value,
        steady: Value,
        shop: &mut Shop,
        squares: &mut Squares,
    ) -> Option<Value> {
        // The top byte of a signed number is biased to 0..=255, unless its sign cannot reach the result.
        let biases = |value| {
            let range = self.ranges.at(value, self.block);
            (0..range.bytes().min(self.width))
                .map(move |byte| (byte, if range.low < 0 && byte + 1 == range.bytes() { -128 } else { 0 }))
        };
        let pairs = biases(varying).flat_map(|a| biases(steady).map(move |b| (a, b)));
        let pairs: Vec<((u32, Int), (u32, Int))> = pairs.filter(|(a, b)| a.0 + b.0 < self.width).collect();
        let mut needed: Vec<_> = pairs
            .iter()
            .flat_map(|(a, b)| [a.1 + b.1, a.1 - b.1 - 255])
            .filter(|bias| !squares.contains_key(bias))
            .collect();
        needed.sort_unstable();
        needed.dedup();
        let (tables, code) = (needed.len() as u32 * 2 * SQUARES_PLANE, PRODUCT_BYTES * pairs.len() as u32);
        let saved = PRODUCT_CYCLES_SAVED * pairs.len() as f32;
        if pairs.len() > MOST_BYTE_PRODUCTS
            || !shop.wallet.affords(saved * self.runs, code)
            || !shop.wallet.buy(saved * self.all_runs, tables + code, || "multiplication by squares".into())
        {
            return None;
        }
        squares.extend(needed.into_iter().map(|bias| {
            (bias, shop.objects.push(Object { aligned: shop.wallet.pages, ..table_of_squares(bias, builder.span) }))
        }));
        let mut terms = Vec::new();
        for (a, b) in pairs {
            let mut digit = |value, (byte, bias): (u32, Int), flip: Int| {
                let digit = byte_of(builder, value, byte);
                Index { value: builder.with(BinOp::Xor, digit, -bias ^ flip), stride: 1, low: 0, high: 255 }
            };
            let (first, plus, minus) = (digit(varying, a, 0), digit(steady, b, 0), digit(steady, b, 255));
            let mut square = |bias, second| {
                let place = Place {
                    base: Base::Object(squares[&bias]),
                    offset: 0,
                    indexes: [first, second].into_iter().collect(),
                };
                builder.emit(Op::Load(Type::WORD, place))
            };
            let (of_sum, of_difference) = (square(a.1 + b.1, plus), square(a.1 - b.1 - 255, minus));
            let product = builder.binary(BinOp::Sub, of_sum, of_difference);
            let product = builder.wrap(Type::Int { bytes: 2, signed: a.1 + b.1 < 0 }, product);
            terms.push(builder.with(BinOp::Mul, product, 1 << (8 * (a.0 + b.0))));
        }
        Some(builder.sum(terms))
    }
}

fn table_of_squares(bias: Int, span: Span) -> Object {
    let plane = |shift| (0..Int::from(SQUARES_PLANE)).map(move |index| (((index + bias).pow(2) / 4) >> shift) as u8);
    let data = Data { bytes: plane(0).chain(plane(8)).collect(), pointers: Vec::new() };
    Object { byte_stride: SQUARES_PLANE, ..Object::new("squares", span, 2 * SQUARES_PLANE, Storage::Rom(data)) }
}

/// Leaves only what the code generator spells out: multiplications and shifts by constants, and what hardware can do.
pub fn call_routines(
    function: &mut Function,
    ranges: &Ranges,
    weights: &BlockWeights,
    wallet: &mut Wallet,
    routines: &mut Routines,
) -> bool {
    let demand = Demand::exact(function, ranges);
    let mut divided = FxHashMap::default();
    rewrite(function, &ranges.cfg, |builder, block, value| {
        let Op::Binary(op, left, right) = builder.function[value] else { return None };
        let (range, other, ty) = (ranges.at(left, block), ranges.at(right, block), demand.type_of(ranges, value));
        let width = ty.bytes();
        let raw = match (op, builder.function.as_constant(right)) {
            (BinOp::Div | BinOp::Mod, Some(divisor)) if range.high < divisor.saturating_mul(2) => {
                let once = builder.binary(BinOp::Le, right, left);
                if op == BinOp::Div {
                    return Some(once);
                }
                let zero = builder.constant(0);
                let mask = builder.binary(BinOp::Sub, zero, once);
                let taken = builder.binary(BinOp::And, mask, right);
                builder.binary(BinOp::Sub, left, taken)
            }
            (BinOp::Div | BinOp::Mod, _) if routines.has_multiplier && other.within(Range::BYTE) => {
                let both = *divided
                    .entry((block, left, right))
                    .or_insert_with(|| multiplier::division(builder, left, range.bytes().min(8), right));
                if op == BinOp::Div { both.0 } else { both.1 }
            }
            (BinOp::Mul, None)
                if routines.has_multiplier
                    && is_worth_spelling_out(
                        multiplier::byte_pairs(range, other, width).count(),
                        weights[block],
                        wallet,
                    ) =>
            {
                multiplier::product(builder, [(left, range), (right, other)], width)
            }
            (BinOp::Div | BinOp::Mod, _) => {
                let (bytes, divisor_bytes, divisor_is_small) =
                    (range.bytes().min(8), other.bytes().min(8), other.bits() % 8 != 0);
                let wraps_round = op == BinOp::Mod && bytes <= divisor_bytes + 1 && other.single().is_none();
                let variant = |is_fast| Routine::Divide {
                    bytes,
                    divisor_bytes,
                    divisor_is_small,
                    is_fast,
                    expects_less: is_fast && wraps_round,
                };
                let (saved, added) = (FAST_DIVISION_SAVES * bytes as f32 * weights[block], FAST_DIVISION_BYTES * bytes);
                let routine = variant(
                    routines.made.contains_key(&variant(true)) || wallet.buy(saved, added, || "faster division".into()),
                );
                let both = *divided.entry((block, left, right)).or_insert_with(|| {
                    let quotient = routines.call(builder, routine, left, right);
                    (quotient, routines.remainder(builder, routine))
                });
                if op == BinOp::Div { both.0 } else { both.1 }
            }
            (BinOp::Mul, None) => {
                let takes_sign = wallet.spare > 0 && width > 1 && !routines.has_multiplier;
                let as_multiplier = |range: Range| match range.low < 0 {
                    true if !takes_sign => Type::unsigned(width),
                    signed => Type::Int { bytes: range.bytes().min(width) as u8, signed },
                };
                let (one, two) = (as_multiplier(range), as_multiplier(other));
                let (long, short, multiplier) =
                    if one.bytes() >= two.bytes() { (left, right, two) } else { (right, left, one) };
                let routine = Routine::Multiply { bytes: width, multiplier };
                routines.call(builder, routine, long, short)
            }
            (BinOp::Shl, None) => routines.call(builder, Routine::Shift { op, ty: Type::unsigned(width) }, left, right),
            (BinOp::Shr, None) => routines.call(builder, Routine::Shift { op, ty: range.narrowest() }, left, right),
            _ => return None,
        };
        Some(builder.wrap(ty, raw))
    })
}

fn is_worth_spelling_out(pairs: usize, runs: f32, wallet: &mut Wallet) -> bool {
    pairs == 1
        || pairs <= MOST_BYTE_PRODUCTS
            && wallet.buy(PRODUCT_CALL_CYCLES * runs, PRODUCT_BYTES * pairs as u32, || "inlined multiplication".into())
}

pub fn needs_routines(function: &Function) -> bool {
    instructions(function).any(|(_, op)| match *op {
        Op::Binary(BinOp::Mul | BinOp::Shl | BinOp::Shr, _, right) => function.as_constant(right).is_none(),
        Op::Binary(op, ..) => matches!(op, BinOp::Div | BinOp::Mod),
        _ => false,
    })
}

//! Expressions. Free Pascal's copy casts each operand to `int64`, which makes its arithmetic exact.

use super::types::{BOOLEAN, BYTE, Bounds, CHAR, LONGINT, Shape, TypeId, count};
use super::{Feature, Generator};
use crate::random::text::Kind;

/// With its sign, and one more addition, a number stays within 64 bits.
const MOST_BITS: u32 = 60;
const RELATIONS: [&str; 6] = ["=", "<>", "<", "<=", ">", ">="];

pub struct Number {
    pub text: String,
    /// The bits of its magnitude, at most.
    bits: u32,
    constant: bool,
}

impl Number {
    fn new(text: String, bits: u32, constant: bool) -> Self {
        Self { text: Kind::Number.mark(text), bits, constant }
    }

    fn literal(value: i64) -> Self {
        let text = if value < 0 { format!("«int64»({value})") } else { format!("«int64(»{value}«)»") };
        Self::new(text, 64 - value.unsigned_abs().leading_zeros(), true)
    }

    fn operand(text: &str, bits: u32) -> Self {
        Self::new(format!("«int64(»{text}«)»"), bits, false)
    }
}

/// `text + offset`.
fn plus(text: String, offset: i64) -> String {
    match offset {
        0 => text,
        ..0 => format!("{text} - {}", -offset),
        _ => format!("{text} + {offset}"),
    }
}

impl Generator {
    pub fn depth(&mut self) -> u32 {
        self.rng.u32(..if self.has(Feature::DeepExpressions) { 4 } else { 3 })
    }

    pub fn number(&mut self, depth: u32) -> Number {
        if depth == 0 {
            return self.leaf(0);
        }
        self.spend(1);
        match self.rng.u32(..24) {
            0..3 => self.leaf(depth),
            3..5 => {
                let (ty, operand) = (self.integer_type(), self.number(depth));
                self.cast(ty, operand)
            }
            5 => {
                let (function, operand) = (self.pick(&["-", "not ", "abs", "lo", "hi"]), self.number(depth - 1));
                Number::new(format!("({function}({}))", operand.text), operand.bits.max(7) + 1, operand.constant)
            }
            6 => Number::operand(&format!("ord({})", self.condition(depth - 1)), 1),
            7..10 => match self.pure_call(&|this, ty| this.is_integer(ty), depth - 1) {
                Some((call, ty)) => Number::operand(&call, 8 * self.types[ty].size as u32),
                None => self.binary(depth - 1),
            },
            10..13 => self.shift(depth - 1),
            _ => self.binary(depth - 1),
        }
    }

    fn cast(&mut self, ty: TypeId, operand: Number) -> Number {
        let text = format!("{}({})", self.type_name(ty), operand.text);
        Number { constant: operand.constant, ..Number::operand(&text, 8 * self.types[ty].size as u32) }
    }

    fn narrowed(&mut self, number: Number, bits: u32) -> Number {
        if number.bits <= bits {
            return number;
        }
        let ty = self.rng.usize(..if bits < 32 { 4 } else { 6 });
        self.cast(ty, number)
    }

    fn literal(&mut self) -> i64 {
        let ty = self.integer_type();
        self.interesting(self.bounds(ty).unwrap())
    }

    fn leaf(&mut self, depth: u32) -> Number {
        let counted = |this: &Self, ty: TypeId| {
            matches!(
                this.types[ty].shape,
                Shape::Boolean | Shape::Char | Shape::Enum(_) | Shape::String(_) | Shape::Open(_)
            )
        };
        if self.one_in(8)
            && let Some((place, ty)) = self.readable(&counted, depth)
        {
            let has_length = matches!(self.shape(ty), Shape::String(_) | Shape::Open(_));
            return Number::operand(&format!("{}({place})", if has_length { "length" } else { "ord" }), 16);
        }
        let depth = depth.max(self.one_in(3).into());
        match self.readable(&|this, ty| this.is_integer(ty), depth) {
            Some((place, ty)) => Number::operand(&place, 8 * self.types[ty].size as u32),
            None => Number::literal(self.literal()),
        }
    }

    fn number_or_literal(&mut self, depth: u32) -> Number {
        let depth = self.rng.u32(..=depth);
        if self.one_in(3) { Number::literal(self.literal()) } else { self.number(depth) }
    }

    fn shift(&mut self, depth: u32) -> Number {
        let (value, distance) =
            (self.number(depth), self.pick(&[0, 1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 8, 9, 12, 15, 16, 17, 24]));
        let (count, most) = match self.rng.u32(..12) {
            0 => match self.number(0) {
                // A constant count outside 0..63 is an error.
                Number { text, constant: true, .. } => (format!("({text} and 31)"), 31),
                Number { text, .. } => (text, 31),
            },
            1..3 => (format!("({} and 7)", self.number(0).text), 31),
            _ => (distance.to_string(), distance),
        };
        self.spend(if most == 31 { 12 } else { 1 });
        let value = if self.one_in(12) { Number::literal(self.literal()) } else { value };
        let Number { text, bits, constant } = self.narrowed(value, MOST_BITS - most);
        match self.one_in(2) {
            true => Number::new(format!("({text} shl «(31 and »{count}«)»)"), bits + most, constant),
            false => Number::new(format!("«SarInt64»({text}‹ shr ›«, 31 and »{count})"), bits, constant),
        }
    }

    fn binary(&mut self, depth: u32) -> Number {
        let mut operators = vec!["+", "+", "+", "-", "-", "-", "and", "and", "or", "xor", "xor"];
        operators.extend(["*"; 3].iter().filter(|_| self.has(Feature::Multiply) && self.affords(10)));
        operators.extend(["div", "mod"].iter().filter(|_| self.has(Feature::Divide) && self.affords(20)));
        let operator = if self.one_in(16) { self.pick(&["min", "max"]) } else { self.pick(&operators) };
        let (mut left, mut right) = (self.number(depth), self.number_or_literal(depth));
        if self.one_in(5) {
            (left, right) = (right, left);
        }
        let most = if ["*", "div", "mod"].contains(&operator) && !self.one_in(10) { 32 } else { MOST_BITS - 2 };
        (left, right) = (self.narrowed(left, most), self.narrowed(right, most));
        let mut bits = left.bits.max(right.bits) + 1;
        if operator == "*" {
            left = self.narrowed(left, 33);
            right = self.narrowed(right, MOST_BITS - left.bits);
            bits = left.bits + right.bits;
            self.spend(bits.into());
        } else if operator == "div" || operator == "mod" {
            right = match self.rng.u32(..4) {
                0 => Number::new(format!("({} or 1)", right.text), right.bits, right.constant),
                1 => Number::new(format!("(abs({}) + 1)", right.text), right.bits + 1, right.constant),
                _ => Number::literal(Some(self.literal()).filter(|&divisor| divisor != 0).unwrap_or(10)),
            };
            bits = bits.max(right.bits + 1);
            self.spend((bits * bits / 4).into());
        }
        let text = match operator {
            "min" | "max" => format!("{operator}({}, {})", left.text, right.text),
            _ => format!("({} {operator} {})", left.text, right.text),
        };
        Number::new(text, bits, left.constant && right.constant)
    }

    /// An integer within the bounds. At depth 0 it reads nothing but counters.
    pub fn within(&mut self, bounds @ (low, high): Bounds, depth: u32) -> String {
        if !self.one_in(5)
            && let Some(text) = self.fitted_variable(bounds, depth)
        {
            return text;
        }
        if depth == 0 || self.one_in(4) {
            return self.interesting(bounds).to_string();
        }
        self.spend(2);
        let (depth, length) = (self.rng.u32(..depth.min(2)), count(bounds));
        let value = self.number(depth).text;
        match self.rng.u32(..8) {
            0 => format!("min(max({value}, {low}), {high})"),
            1 if self.affords(40) => {
                self.spend(30);
                plus(format!("{}({value}) mod {length}", if length > 100 { "word" } else { "byte" }), low)
            }
            _ => {
                let mask = (1 << length.ilog2()) - 1;
                plus(format!("({value} and {mask})"), self.pick(&[low, high - mask]))
            }
        }
    }

    /// A counter or a narrow variable, scaled and moved to lie within the bounds.
    fn fitted_variable(&mut self, wanted: Bounds, depth: u32) -> Option<String> {
        let integers = self.scope.variables.iter().filter(|variable| self.is_integer(variable.ty));
        let fitting = integers.filter_map(|variable| {
            let values = variable.known.or(self.bounds(variable.ty).filter(|_| depth > 0))?;
            (count(values) <= count(wanted)).then(|| (format!("«int64(»{}«)»", variable.name), values))
        });
        let fitting: Vec<_> = fitting.collect();
        let (mut text, mut values) = self.any(fitting.clone())?;
        let (scale, (other, more)) = (self.pick(&[2, 2, 3, 4, 5, 8, 16, 32]), self.pick(&fitting));
        if self.one_in(3) && (count(values) - 1) * scale < count(wanted) {
            (text, values) = (format!("{text} * {scale}"), (values.0 * scale, values.1 * scale));
        }
        if self.one_in(3) && count(values) + count(more) - 1 <= count(wanted) {
            (text, values) = (format!("{text} + {other}"), (values.0 + more.0, values.1 + more.1));
        }
        if self.one_in(8) {
            return Some(format!("{} - ({text})", wanted.0 + values.1));
        }
        let (least, most) = (wanted.0 - values.0, wanted.1 - values.1);
        let plain = 0.clamp(least, most);
        Some(plus(text, self.pick(&[plain, plain, plain, (plain + 1).min(most), least, most])))
    }

    pub fn condition(&mut self, depth: u32) -> String {
        self.spend(1);
        let lower = depth.saturating_sub(1);
        let special = match self.rng.u32(..20) {
            0..4 if depth > 0 => {
                let operator = self.pick(&["and", "and", "or", "or", "xor", "="]);
                Some(format!("({} {operator} {})", self.condition(lower), self.condition(lower)))
            }
            4 if depth > 0 => Some(format!("(not {})", self.condition(lower))),
            5 => Some(format!("odd({})", self.number(depth).text)),
            6 => self.readable(&|_, ty| ty == BOOLEAN, depth).map(|place| place.0),
            7 if depth > 0 => self.pure_call(&|_, ty| ty == BOOLEAN, lower).map(|call| call.0),
            8 => {
                let value = self.number(lower).text;
                Some(format!("(byte({value}) in [{}])", self.labels(BYTE, (0, 255), 4).join(", ")))
            }
            9..12 if depth > 0 => self.comparison_of_others(lower),
            12 => Some(format!("(({} and {}) = 0)", self.number(lower).text, 1 << self.rng.u32(..9))),
            _ => None,
        };
        Kind::Condition.mark(special.unwrap_or_else(|| {
            format!("({} {} {})", self.number(depth).text, self.pick(&RELATIONS), self.number_or_literal(lower).text)
        }))
    }

    fn comparison_of_others(&mut self, depth: u32) -> Option<String> {
        let comparable = |this: &Self, ty: TypeId| {
            this.parts(ty).is_empty() && !matches!(this.types[ty].shape, Shape::Integer(_) | Shape::Procedural(_))
        };
        let (place, ty) = self.readable(&comparable, depth)?;
        self.spend(self.types[ty].size as u64);
        let relation = match self.shape(ty) {
            Shape::Set { bounds, element } if !self.one_in(3) => {
                return Some(format!("({} in {place})", self.member(element, bounds, depth + 1)));
            }
            Shape::Set { .. } => self.pick(&["=", "<>", "<=", ">="]),
            Shape::Pointer { .. } => self.pick(&["=", "<>"]),
            _ => self.pick(&RELATIONS),
        };
        Some(format!("({place} {relation} {})", self.value(ty, depth)?))
    }

    /// A value of an ordinal type that has no gaps. At depth 0 it reads no variable.
    pub fn ordinal(&mut self, ty: TypeId, depth: u32) -> String {
        if depth == 0 { self.constant(ty) } else { self.value(ty, depth - 1) }.unwrap()
    }

    pub fn member(&mut self, element: TypeId, bounds: Bounds, depth: u32) -> String {
        if self.is_integer(element) {
            format!("«byte»({})", self.within(bounds, depth))
        } else {
            self.ordinal(element, depth)
        }
    }

    /// An address that is found without following any pointer.
    pub fn fresh_address(&mut self, ty: TypeId) -> String {
        let Shape::Pointer { target, into_rom, nullable } = self.shape(ty) else { return self.constant(ty).unwrap() };
        match self.lasting_place(&|_, ty| ty == target, into_rom) {
            Some((place, _)) if !nullable || !self.one_in(4) => format!("@{place}"),
            _ => "nil".into(),
        }
    }

    /// Something that may be stored in a place of this type.
    pub fn value(&mut self, ty: TypeId, depth: u32) -> Option<String> {
        let name = self.type_name(ty);
        let made = match self.shape(ty) {
            Shape::Integer(bounds) if ty > LONGINT => return Some(self.within(bounds, depth + 1)),
            Shape::Integer(_) if self.one_in(10) => return self.constant(ty),
            Shape::Integer(_) => {
                let Number { text, constant, .. } = self.number(depth);
                return Some(if constant { format!("{name}({text})") } else { format!("«{name}(»{text}«)»") });
            }
            Shape::Boolean => return Some(self.condition(depth)),
            _ if self.one_in(3) => None,
            _ if depth > 0 && self.one_in(3) => self.pure_call(&|_, result| result == ty, depth - 1).map(|call| call.0),
            Shape::Char => Some(format!("chr(byte({}))", self.number(depth).text)),
            Shape::Enum(_) => self.bounds(ty).map(|bounds| format!("{name}({})", self.within(bounds, depth + 1))),
            Shape::Set { bounds, element } => Some(match depth {
                0 => format!("[{}]", self.member(element, bounds, 1)),
                _ => format!("({} {} {})", self.value(ty, depth - 1)?, self.pick(&["+", "-", "*"]), self.value(ty, 0)?),
            }),
            Shape::String(_) => self.string(depth),
            Shape::Pointer { target, into_rom, .. } => {
                self.pointable(target, into_rom).map(|place| format!("@{}", place.0))
            }
            _ => None,
        };
        self.spend(self.types[ty].size as u64);
        let is_scalar = self.parts(ty).is_empty();
        if made.is_none() && is_scalar && self.one_in(2) {
            return self.constant(ty).or_else(|| self.readable(&|_, other| other == ty, depth).map(|place| place.0));
        }
        made.or_else(|| self.readable(&|_, other| other == ty, depth).map(|place| place.0))
            .or_else(|| is_scalar.then(|| self.constant(ty)).flatten())
    }

    fn string(&mut self, depth: u32) -> Option<String> {
        let is_string = |this: &Self, ty: TypeId| matches!(this.types[ty].shape, Shape::String(_));
        let (place, ty) = self.readable(&is_string, depth)?;
        Some(match self.rng.u32(..4) {
            0 => format!("{place} + {}", self.value(CHAR, 0)?),
            1 => format!("{} + {place}", self.value(ty, 0)?),
            _ => place,
        })
    }
}

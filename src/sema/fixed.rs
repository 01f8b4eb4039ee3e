//! Fixed point. An expression is an exact fraction of two integers, which is floored only when it is stored.

use super::Checker;
use super::tree::*;
use super::types::{Kind, TypeId};
use Operator::*;

const ONE: Int = 256;

fn gcd(a: Int, b: Int) -> Int {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

fn times(a: Expr, b: Expr) -> Expr {
    match (a.value(), b.value()) {
        (_, Some(factor)) => a.with(Mul, factor),
        (Some(factor), _) => b.with(Mul, factor),
        _ => a.binary(Mul, b),
    }
}

fn is_negative(value: &Expr) -> Expr {
    if value.range.0 >= 0 { Expr::constant(0, TypeId::BOOLEAN, value.span) } else { value.clone().with(Lt, 0) }
}

/// -1 for a negative value, or else 1.
fn sign(value: &Expr) -> Expr {
    is_negative(value).select(Expr::number(-1, value.span), Expr::number(1, value.span))
}

/// A constant denominator is positive, and shares no factor with a constant numerator.
fn reduced(numerator: Expr, denominator: Expr) -> [Expr; 2] {
    let Some(divisor) = denominator.value().filter(|&divisor| divisor != 0) else { return [numerator, denominator] };
    let common = numerator.value().map_or(1, |value| gcd(value, divisor));
    let numerator = if divisor < 0 { numerator.negated() } else { numerator };
    [numerator.with(Div, common), Expr::number(divisor.abs() / common, denominator.span)]
}

fn ratio(numerator: Expr, denominator: Expr) -> Expr {
    let span = numerator.span;
    if numerator.is_error() || denominator.is_error() {
        return Expr::error(span);
    }
    Expr::pending(Pending::Ratio(Box::new(reduced(numerator, denominator))), TypeId::FRACTION, span)
}

impl Checker<'_> {
    /// The numerator and the denominator of any number. The denominator may be used more than once.
    fn parts(&mut self, value: Expr) -> [Expr; 2] {
        let (span, is_fixed) = (value.span, matches!(self.kind(value.ty), Kind::Fixed));
        match value.kind {
            ExprKind::Pending(Pending::Ratio(parts)) => {
                let [numerator, denominator] = *parts;
                [numerator.at(span), self.share(denominator.at(span))]
            }
            _ => reduced(value.retype(TypeId::INTEGER), Expr::number(if is_fixed { ONE } else { 1 }, span)),
        }
    }

    /// Two numerators, and their common denominator.
    fn on_common_ground(&mut self, left: Expr, right: Expr) -> [Expr; 3] {
        let ([a, b], [c, d]) = (self.parts(left), self.parts(right));
        let common = b.value().zip(d.value()).map_or(1, |(b, d)| gcd(b, d));
        let (left_factor, right_factor) = (d.with(Div, common), b.clone().with(Div, common));
        [times(a, left_factor.clone()), times(c, right_factor), times(b, left_factor)]
    }

    pub(super) fn fraction(&mut self, operator: Operator, left: Expr, right: Expr) -> Expr {
        if operator == Mul {
            let ([a, b], [c, d]) = (self.parts(left), self.parts(right));
            return ratio(times(a, c), times(b, d));
        }
        let [a, b, denominator] = self.on_common_ground(left, right);
        if operator == Divide { ratio(a, self.divisor(b)) } else { ratio(a.binary(operator, b), denominator) }
    }

    pub(super) fn compare_fractions(&mut self, operator: Operator, left: Expr, right: Expr) -> Expr {
        let [a, b, denominator] = self.on_common_ground(left, right);
        if denominator.range.0 >= 0 || matches!(operator, Eq | Ne) {
            return a.binary(operator, b);
        }
        a.binary(Sub, b).binary(Mul, sign(&denominator)).with(operator, 0)
    }

    fn floor(&mut self, numerator: Expr, denominator: Expr) -> Expr {
        if let Some(divisor) = denominator.value().filter(|&divisor| divisor.count_ones() == 1 && divisor < 1 << 63) {
            return numerator.with(Shr, divisor.ilog2());
        } else if numerator.range.0 >= 0 && denominator.range.0 >= 0 {
            return numerator.binary(Div, denominator);
        }
        // `div` truncates, so a negative quotient is first moved away from zero by nearly a whole step.
        let (span, numerator, denominator) = (numerator.span, self.share(numerator), self.share(denominator));
        let differ = is_negative(&numerator).binary(Ne, is_negative(&denominator));
        let step = differ.select(denominator.clone().binary(Sub, sign(&denominator)), Expr::number(0, span));
        numerator.binary(Sub, step).binary(Div, denominator)
    }

    /// A number as a whole count of 256ths.
    pub(super) fn scaled(&mut self, value: Expr) -> Expr {
        let [numerator, denominator] = self.parts(value);
        let common = denominator.value().map_or(1, |denominator| gcd(denominator, ONE));
        self.floor(numerator.with(Mul, ONE / common), denominator.with(Div, common))
    }

    pub(super) fn trunc(&mut self, value: Expr) -> Expr {
        let [numerator, denominator] = self.parts(value);
        numerator.binary(Div, denominator)
    }

    pub(super) fn round(&mut self, value: Expr) -> Expr {
        let half = Expr::constant(ONE / 2, TypeId::FRACTION, value.span);
        let sum = self.fraction(Add, value, half);
        let [numerator, denominator] = self.parts(sum);
        self.floor(numerator, denominator)
    }

    pub(super) fn frac(&mut self, value: Expr) -> Expr {
        let [numerator, denominator] = self.parts(value);
        ratio(numerator.binary(Mod, denominator.clone()), denominator)
    }

    pub(super) fn square(&mut self, value: Expr) -> Expr {
        let is_integer = self.types().is_integer(value.ty);
        let [numerator, denominator] = self.parts(value).map(|part| {
            let part = self.share(part);
            part.clone().binary(Mul, part)
        });
        if is_integer { numerator } else { ratio(numerator, denominator) }
    }

    pub(super) fn magnitude(&mut self, value: Expr) -> Expr {
        if matches!(self.kind(value.ty), Kind::Fixed) {
            let [numerator, denominator] = self.parts(value);
            return ratio(self.magnitude(numerator), self.magnitude(denominator));
        }
        let ((low, high), value) = (value.range, value.retype(TypeId::INTEGER));
        if low >= 0 {
            return value;
        }
        let value = self.share(value);
        is_negative(&value).select(value.clone().negated(), value).known_within((0, high.max(-low)))
    }

    /// `min` if the operator is `Lt`, and `max` if it is `Gt`.
    pub(super) fn extreme(&mut self, operator: Operator, left: Expr, right: Expr) -> Expr {
        if [&left, &right].iter().any(|value| matches!(self.kind(value.ty), Kind::Fixed)) {
            let [a, b, denominator] = self.on_common_ground(left, right);
            let denominator = self.share(denominator);
            let [a, b, denominator] = [a, b, denominator.clone()].map(|value| times(value, sign(&denominator)));
            return ratio(self.extreme(operator, a, b), denominator);
        }
        let pick = if operator == Lt { Int::min } else { Int::max };
        let range = (pick(left.range.0, right.range.0), pick(left.range.1, right.range.1));
        let ty = self.types().base(left.ty).unwrap_or(TypeId::ERROR);
        let (left, right) = (self.share(left), self.share(right));
        // The right operand of a comparison comes first, and so does the first argument.
        right.clone().binary(operator, left.clone()).select(right, left).retype(ty).known_within(range)
    }
}

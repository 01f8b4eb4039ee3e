//! Operators: the two precedences, and what each operator means for each type.

use super::Checker;
use super::tree::*;
use super::types::{Kind, TypeId, within};
use crate::diag::Span;
use crate::syntax::ast::{self, Prefix};
use Operator::*;
use std::iter::Peekable;

fn pascal_precedence(operator: Operator) -> u8 {
    match operator {
        Mul | Divide | Div | Mod | And | Shl | Shr => 4,
        Add | Sub | Or | Xor => 3,
        _ => 2,
    }
}

fn nes_pascal_precedence(operator: Operator) -> u8 {
    match operator {
        Or => 0,
        And => 1,
        _ => pascal_precedence(operator),
    }
}

impl Checker<'_> {
    pub(super) fn chain(&mut self, syntax: &[ast::Expr], operators: &[Operator]) -> Expr {
        let mut operands: Vec<Expr> = Vec::new();
        for (number, operand) in syntax.iter().enumerate() {
            let compared = number.checked_sub(1).filter(|&left| operators[left].is_relation());
            let expected = compared.map(|left| operands[left].ty);
            operands.push(self.expression(operand, expected));
        }
        let is_logical = |operator: &Operator| matches!(operator, And | Or);
        let is_mixed = operators.iter().any(is_logical) && operators.iter().any(|operator| operator.is_relation());
        let mut first = 0;
        let joins_booleans = operators.split(is_logical).all(|part| {
            let ty = operands[first].ty;
            first += part.len() + 1;
            part.iter().any(|operator| operator.is_relation()) || self.types().is_boolean(ty)
        });
        if is_mixed && operands.iter().any(Expr::is_error) {
            return Expr::error(operands[0].span);
        }
        let precedence = if is_mixed && joins_booleans { nes_pascal_precedence } else { pascal_precedence };
        let (reported, first) = (self.diagnostics.len(), operands.remove(0));
        let value = self.group(first, &mut operators.iter().copied().zip(operands).peekable(), 0, precedence);
        if let Some(fault) = self.diagnostics.get_mut(reported).filter(|fault| is_mixed && fault.is_error()) {
            fault.hints.push("put parentheses around each comparison: `(A > 1) and (B < 9)`".to_owned());
        }
        value
    }

    /// Applies the operators that bind at least as tightly as `least`.
    fn group(
        &mut self,
        mut left: Expr,
        rest: &mut Peekable<impl Iterator<Item = (Operator, Expr)>>,
        least: u8,
        precedence: fn(Operator) -> u8,
    ) -> Expr {
        while let Some((operator, right)) = rest.next_if(|next| precedence(next.0) >= least) {
            let right = self.group(right, rest, precedence(operator) + 1, precedence);
            let span = left.span.to(right.span);
            left = self.binary(operator, left, right).at(span);
        }
        left
    }

    pub(super) fn binary(&mut self, operator: Operator, left: Expr, right: Expr) -> Expr {
        let (left, right) = match (self.is_text(left.ty), self.is_text(right.ty)) {
            (false, false) => (left, right),
            _ => (self.letters_as_text(left), self.letters_as_text(right)),
        };
        let (types, span, compares) = (self.types(), left.span.to(right.span), operator.is_relation());
        let (a, b) = (left.ty, right.ty);
        let both = |test: &dyn Fn(TypeId) -> bool| test(a) && test(b);
        let is_set = |ty| matches!(types[ty].kind, Kind::Set(_) | Kind::Members);
        match operator {
            _ if left.is_error() || right.is_error() => Expr::error(span),
            In if types.base(a).is_some() && is_set(b) => self.membership(left, right),
            In => self.undefined(operator, &left, &right),
            _ if compares && both(&|ty| types.base(ty).is_some()) => self.compare_ordinals(operator, left, right),
            _ if operator != Divide && both(&|ty| types.is_integer(ty)) => self.arithmetic(operator, left, right),
            And if both(&|ty| types.is_boolean(ty)) => left.and_then(right),
            Or if both(&|ty| types.is_boolean(ty)) => left.or_else(right),
            Xor if both(&|ty| types.is_boolean(ty)) => left.binary(Ne, right),
            Add | Sub | Mul | Divide if both(&|ty| types.is_number(ty)) => self.fraction(operator, left, right),
            _ if compares && both(&|ty| types.is_number(ty)) => self.compare_fractions(operator, left, right),
            Add if both(&|ty| self.is_text(ty)) => self.join_strings(left, right),
            _ if compares && both(&|ty| self.is_text(ty)) => self.compare_strings(operator, left, right),
            Add | Sub | Mul | Eq | Ne | Le | Ge if both(&is_set) => self.set_operation(operator, left, right),
            Add | Sub if types.is_pointer(a) && types.is_integer(b) => self.advance(left, operator, right),
            Sub if both(&|ty| types.is_pointer(ty)) => {
                left.exposed(TypeId::WORD).binary(Sub, right.exposed(TypeId::WORD)).with(Div, self.stride(a).max(1))
            }
            Eq | Ne if self.are_like_references(a, b) => left.binary(operator, right),
            _ if compares && both(&|ty| types.is_pointer(ty)) => {
                left.exposed(TypeId::WORD).binary(operator, right.exposed(TypeId::WORD))
            }
            _ => self.undefined(operator, &left, &right),
        }
    }

    fn are_like_references(&self, a: TypeId, b: TypeId) -> bool {
        let is_reference =
            |ty| matches!(self.kind(ty), Kind::Pointer(_) | Kind::Routine(_) | Kind::Handle(_) | Kind::Nil);
        is_reference(a) && is_reference(b) && (a == TypeId::NIL || b == TypeId::NIL || self.types().same(a, b))
    }

    pub(super) fn undefined(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Expr {
        let code = self.scalar_code(left.ty, self.scalar_code(right.ty, 4004));
        let mixes = |test: &dyn Fn(TypeId) -> bool| {
            [(left.ty, right.ty), (right.ty, left.ty)].into_iter().any(|(a, b)| test(a) && self.types().is_integer(b))
        };
        let hint = match code {
            _ if mixes(&|ty| matches!(self.kind(ty), Kind::String(_))) => super::strings::NUMBER_AS_TEXT,
            _ if mixes(&|ty| ty == TypeId::CHAR) => {
                "`ord` gives a letter's code, and `str(Number, Text)` a number's digits"
            }
            _ if mixes(&|ty| self.types().is_enum(ty)) => "step with `succ` and `pred`, or take its number with `ord`",
            4013 => "work on the array's elements",
            4025 => "work on the record's fields",
            _ => "convert an operand, with `ord`, `trunc` or a cast",
        };
        let (spelling, a, b) = (operator.spelling(), self.type_name(left.ty), self.type_name(right.ty));
        self.error(code, left.span.to(right.span), format!("`{spelling}` cannot join {a} and {b}"), hint)
    }

    fn arithmetic(&mut self, operator: Operator, left: Expr, right: Expr) -> Expr {
        let bytewise = matches!(operator, Add | Sub) && left.bytewise && right.bytewise;
        let right = match operator {
            Div | Mod => self.divisor(right),
            Shl | Shr if right.value().is_some() && !within(right.range, (0, 63)) => {
                self.error(4003, right.span, "this shift count is out of range", "a constant count lies in 0..63")
            }
            Shl | Shr if right.value().is_none() && !within(right.range, (0, 31)) => right.with(And, 31),
            _ => right,
        };
        Expr { bytewise, ..left.binary(operator, right) }
    }

    pub(super) fn divisor(&mut self, value: Expr) -> Expr {
        match value.value() {
            Some(0) => self.error(4033, value.span, "division by zero", "divide by another number"),
            _ => self.checked(value, Failure::Division, |value| value.with(Ne, 0)),
        }
    }

    fn compare_ordinals(&mut self, operator: Operator, mut left: Expr, mut right: Expr) -> Expr {
        if left.ty == TypeId::INTEGER && left.value().is_some() {
            left = self.comparable(left, right.ty);
        } else {
            right = self.comparable(right, left.ty);
        }
        if left.bytewise && right.bytewise {
            let was_open = !is_decided(operator, left.range, right.range);
            (left, right) = (self.wrap_as_nes_pascal(left), self.wrap_as_nes_pascal(right));
            if was_open && is_decided(operator, left.range, right.range) {
                let message = "this comparison never changes, as a `.nsp` file computes it modulo 256";
                let hint = "compare the operands themselves, or rename the file to `.pas` for exact arithmetic";
                self.warn(3103, left.span.to(right.span), message, hint);
            }
        }
        left.binary(operator, right)
    }

    /// In a `.nsp` file, sums of bytes wrap where they are compared, bound a loop or index a small array.
    pub(super) fn wrap_as_nes_pascal(&self, value: Expr) -> Expr {
        let name = self.sources[self.tree.routines[self.context.routine].span.file].name.as_bytes();
        let is_nes_pascal = name.last_chunk::<4>().is_some_and(|extension| extension.eq_ignore_ascii_case(b".nsp"));
        if value.bytewise && is_nes_pascal { self.wrap(value, TypeId::BYTE) } else { value }
    }

    fn stride(&self, pointer: TypeId) -> u32 {
        if let Kind::Pointer(Some(target)) = *self.kind(pointer) { self.types()[target].size } else { 1 }
    }

    /// Moves a pointer by whole elements.
    pub(super) fn advance(&mut self, pointer: Expr, operator: Operator, count: Expr) -> Expr {
        let ty = if pointer.ty == TypeId::NIL { TypeId::POINTER } else { pointer.ty };
        let address = pointer.exposed(TypeId::WORD).binary(operator, count.with(Mul, self.stride(ty)));
        self.wrap(address, TypeId::WORD).exposed(ty)
    }

    pub(super) fn unary(&mut self, prefix: Prefix, syntax: &ast::Expr, span: Span) -> Expr {
        if prefix == Prefix::Address {
            return self.address_of(syntax, span);
        }
        let operand = self.expression(syntax, None);
        let (zero, (low, high)) = (Expr { bytewise: true, ..Expr::number(0, span) }, operand.range);
        let value = match prefix {
            Prefix::Not if self.types().is_boolean(operand.ty) => operand.inverted(),
            Prefix::Not if self.types().is_integer(operand.ty) => operand.with(Xor, -1).known_within((!high, !low)),
            Prefix::Plus if self.types().is_number(operand.ty) => self.binary(Add, zero, operand),
            Prefix::Minus if self.types().is_number(operand.ty) => self.binary(Sub, zero, operand),
            _ => {
                let expected = if prefix == Prefix::Not { "a Boolean or an integer" } else { "a number" };
                self.wrong_type(&operand, expected, self.scalar_code(operand.ty, 4004), "convert it with `ord`")
            }
        };
        value.at(span)
    }
}

/// Whether the ranges alone settle a comparison.
fn is_decided(operator: Operator, a: (Int, Int), b: (Int, Int)) -> bool {
    match operator {
        Lt | Ge => a.1 < b.0 || a.0 >= b.1,
        Gt | Le => a.0 > b.1 || a.1 <= b.0,
        _ => a.1 < b.0 || a.0 > b.1 || a.0 == a.1 && b.0 == b.1,
    }
}

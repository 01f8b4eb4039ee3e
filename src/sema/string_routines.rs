//! `copy`, `pos`, `insert` and their like. Each result takes only the room that it can need.

use super::Checker;
use super::intrinsics::Intrinsic::{self, *};
use super::tree::*;
use super::types::{Kind, TypeId};
use crate::diag::Span;
use crate::syntax::ast;

/// An index past the end of any string.
const BEYOND: Int = 256;

impl Checker<'_> {
    fn text_argument(&mut self, syntax: &ast::Expr) -> Expr {
        let value = self.expression(syntax, None);
        let value = self.letters_as_text(value);
        if self.is_text(value.ty) { value } else { self.mismatch(&value, TypeId::STRING, 4004) }
    }

    fn text_place(&mut self, syntax: &ast::Expr) -> Place {
        let value = self.text_argument(syntax);
        self.string_place(value)
    }

    /// The nearest of 0 to `most`.
    fn clamped(&mut self, syntax: &ast::Expr, most: Int) -> Expr {
        let mut value = self.typed(syntax, TypeId::INTEGER);
        let (low, high) = value.range;
        if low < 0 {
            value = self.extreme(Operator::Gt, value, Expr::number(0, syntax.span));
        }
        if high > most {
            value = self.extreme(Operator::Lt, value, Expr::number(most, syntax.span));
        }
        value.known_within((low.clamp(0, most), high.clamp(0, most)))
    }

    pub(super) fn new_string(
        &mut self,
        routine: &'static str,
        capacity: Int,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let ty = self.tree.types.string(capacity as u8);
        let string =
            self.computed(ty, span, |checker, new| vec![checker.change_string(routine, new.clone(), arguments)]);
        self.load(string)
    }

    pub(super) fn string_function(&mut self, which: Intrinsic, arguments: &[ast::Expr], span: Span) -> Expr {
        let read = |place| Expr::address(place, Access::Read);
        match which {
            Concat => {
                let parts: Vec<_> = arguments.iter().map(|part| self.text_argument(part)).collect();
                let joined = parts.into_iter().reduce(|left, right| self.binary(Operator::Add, left, right));
                joined.unwrap_or(Expr::error(span))
            }
            Copy => {
                let (text, index) = (self.text_place(&arguments[0]), self.clamped(&arguments[1], BEYOND));
                let count = arguments.get(2).map_or(Expr::number(u8::MAX, span), |count| self.clamped(count, 255));
                let capacity = count.range.1.min(self.longest(&text).into());
                self.new_string("copystring", capacity, vec![read(text), index, count], span)
            }
            Pos => {
                let both = arguments.iter().map(|text| read(self.text_place(text))).collect();
                self.system("findstring", both, TypeId::BYTE, span).retype(TypeId::INTEGER)
            }
            StringOfChar => {
                let (letter, count) = (self.typed(&arguments[0], TypeId::CHAR), self.clamped(&arguments[1], 255));
                self.new_string("repeatletter", count.range.1, vec![letter, count], span)
            }
            _ => {
                let (text, first) =
                    (self.text_argument(&arguments[0]), Int::from(if which == UpCase { b'a' } else { b'A' }));
                if matches!(self.kind(text.ty), Kind::String(_)) {
                    let text = self.string_place(text);
                    let capacity = self.longest(&text).into();
                    return self.new_string("flipcase", capacity, vec![read(text), Expr::number(first, span)], span);
                }
                let letter = self.share(text);
                let flipped = self.wrap(letter.clone().with(Operator::Xor, 32), TypeId::CHAR);
                letter.clone().lies_within((first, first + 25)).select(flipped, letter)
            }
        }
    }

    fn string_variable(&mut self, syntax: &ast::Expr) -> Option<Place> {
        let place = self.target(syntax)?;
        if matches!(self.kind(place.ty), Kind::String(_)) {
            return Some(place);
        }
        let (value, hint) = (self.load(place), "only a string's length can change: there is no heap");
        self.wrong_type(&value, "a string variable", 4004, hint).into_place()
    }

    pub(super) fn string_procedure(
        &mut self,
        which: Intrinsic,
        arguments: &[ast::Expr],
        span: Span,
        out: &mut Vec<Statement>,
    ) {
        let position = usize::from(matches!(which, Insert | Str));
        let Some(target) = self.string_variable(&arguments[position]) else { return };
        let (routine, others) = match which {
            SetLength => {
                let length = self.clamped(&arguments[1], self.capacity(target.ty).into());
                return out
                    .push(StatementKind::Assign(target.part(0, TypeId::CHAR), length.retype(TypeId::CHAR)).at(span));
            }
            Insert => {
                let part = self.text_place(&arguments[0]);
                let part = if self.may_overlap(&target, &part) { self.snapshot(part) } else { part };
                ("insertstring", vec![Expr::address(part, Access::Read), self.clamped(&arguments[2], BEYOND)])
            }
            Delete => ("deletestring", vec![self.clamped(&arguments[1], BEYOND), self.clamped(&arguments[2], 255)]),
            _ => {
                let (number, width) = match &arguments[0].kind {
                    ast::ExprKind::Padded(both) => (&both[0], self.clamped(&both[1], 255)),
                    _ => (&arguments[0], Expr::number(0, span)),
                };
                let number = self.typed(number, TypeId::INTEGER);
                let number = self.share(number);
                let (is_negative, size) = (number.clone().with(Operator::Lt, 0), self.magnitude(number));
                ("formatnumber", vec![is_negative, self.wrap(size, TypeId::LONGWORD), width])
            }
        };
        out.push(Statement { span, ..self.change_string(routine, target, others) });
    }
}

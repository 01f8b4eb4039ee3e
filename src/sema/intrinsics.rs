//! The predefined routines.

use super::Checker;
use super::calls::Output;
use super::designators::Named;
use super::tree::*;
use super::types::{Kind, TypeId};
use crate::diag::Span;
use crate::syntax::{MAX_HEIGHT, ast};
use Intrinsic::*;

#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
pub enum Intrinsic {
    Lo, Hi, Ord, Chr, Succ, Pred, Abs, Sqr, Odd, Min, Max, Trunc, Round, Frac, Assigned, SizeOf, Length, Low, High,
    Spawn, Handle, Zero, Concat, Copy, Pos, UpCase, LowerCase, StringOfChar,
    // The procedures.
    Inc, Dec, Include, Exclude, FillChar, Move, Assert, Exit, Dispose, SetLength, Insert, Delete, Str,
}

/// In the order of `Intrinsic`: the name, the least number of arguments, and all the parameters.
pub const INTRINSICS: [(&str, Intrinsic, usize, &[&str]); 41] = [
    ("lo", Lo, 1, &["Integer"]),
    ("hi", Hi, 1, &["Integer"]),
    ("ord", Ord, 1, &["Ordinal"]),
    ("chr", Chr, 1, &["Code"]),
    ("succ", Succ, 1, &["Ordinal"]),
    ("pred", Pred, 1, &["Ordinal"]),
    ("abs", Abs, 1, &["Number"]),
    ("sqr", Sqr, 1, &["Number"]),
    ("odd", Odd, 1, &["Integer"]),
    ("min", Min, 2, &["A", "B"]),
    ("max", Max, 2, &["A", "B"]),
    ("trunc", Trunc, 1, &["Number"]),
    ("round", Round, 1, &["Number"]),
    ("frac", Frac, 1, &["Number"]),
    ("assigned", Assigned, 1, &["PointerOrPool", "Slot"]),
    ("sizeof", SizeOf, 1, &["TypeOrVariable"]),
    ("length", Length, 1, &["ArrayOrString"]),
    ("low", Low, 1, &["TypeOrVariable"]),
    ("high", High, 1, &["TypeOrVariable"]),
    ("spawn", Spawn, 1, &["Pool", "Variable"]),
    ("handle", Handle, 2, &["Pool", "Slot"]),
    ("default", Zero, 1, &["Type"]),
    ("concat", Concat, 1, &["Text", "..."]),
    ("copy", Copy, 2, &["Text", "Index", "Count"]),
    ("pos", Pos, 2, &["Part", "Text"]),
    ("upcase", UpCase, 1, &["Text"]),
    ("lowercase", LowerCase, 1, &["Text"]),
    ("stringofchar", StringOfChar, 2, &["Letter", "Count"]),
    ("inc", Inc, 1, &["Variable", "Step"]),
    ("dec", Dec, 1, &["Variable", "Step"]),
    ("include", Include, 2, &["Set", "Member"]),
    ("exclude", Exclude, 2, &["Set", "Member"]),
    ("fillchar", FillChar, 3, &["Variable", "Count", "Value"]),
    ("move", Move, 3, &["Source", "Target", "Count"]),
    ("assert", Assert, 1, &["Condition", "Message"]),
    ("exit", Exit, 0, &["Result"]),
    ("dispose", Dispose, 1, &["HandleOrPool", "Slot"]),
    ("setlength", SetLength, 2, &["Variable", "Length"]),
    ("insert", Insert, 3, &["Part", "Variable", "Index"]),
    ("delete", Delete, 3, &["Variable", "Index", "Count"]),
    ("str", Str, 2, &["Integer", "Variable"]),
];

impl Checker<'_> {
    pub(super) fn intrinsic(&mut self, which: Intrinsic, arguments: &[ast::Expr], span: Span, out: Output) -> Expr {
        let (name, _, least, parameters) = INTRINSICS[which as usize];
        let is_procedure = which as usize >= Inc as usize;
        let most = if which == Concat { MAX_HEIGHT as usize } else { parameters.len() };
        if !(least..=most).contains(&arguments.len()) {
            let (usage, wanted) = (format!("{name}({})", parameters.join(", ")), arguments.len().clamp(least, most));
            self.abandon(arguments);
            return self.wrong_count(if is_procedure { 3016 } else { 3060 }, span, wanted, arguments.len(), &usage);
        }
        match out {
            _ if matches!(which, SizeOf | Length | Low | High) => self.measure(which, &arguments[0], span).at(span),
            _ if matches!((which, arguments), (Spawn | Handle, _) | (Assigned, [_, _])) => {
                let value = match which {
                    Spawn => self.spawn(arguments, span),
                    Handle => self.slot_handle(&arguments[0], &arguments[1], span),
                    _ => self.slot_is_live(&arguments[0], &arguments[1]),
                };
                value.map_or(Expr::error(span), |value| value.at(span))
            }
            _ if which == Zero => self.zero(&arguments[0], span),
            _ if matches!(which, Concat | Copy | Pos | UpCase | LowerCase | StringOfChar) => {
                self.string_function(which, arguments, span).at(span)
            }
            _ if !is_procedure => self.function(which, arguments, span).at(span),
            Some(out) => {
                self.procedure(which, arguments, span, out);
                Expr::constant(0, TypeId::VOID, span)
            }
            None => {
                self.error(3062, span, format!("`{name}` is a procedure, and gives no value"), "call it as a statement")
            }
        }
    }

    fn function(&mut self, which: Intrinsic, arguments: &[ast::Expr], span: Span) -> Expr {
        let value = self.expression(&arguments[0], None);
        let is_number = self.types().is_number(value.ty);
        let value = match which {
            Lo | Hi | Chr | Odd => self.convert(value, TypeId::INTEGER),
            Abs | Sqr | Trunc | Round | Frac if !is_number => self.convert(value, TypeId::FRACTION),
            Min | Max if !is_number => self.require_ordinal(value),
            Ord | Succ | Pred => self.require_ordinal(value),
            _ => value,
        };
        match which {
            _ if value.is_error() => value,
            Lo => self.wrap(value, TypeId::BYTE),
            Hi => self.wrap(value.with(Operator::Shr, 8), TypeId::BYTE),
            Chr => self.wrap(value, TypeId::CHAR),
            Odd => value.with(Operator::And, 1).with(Operator::Ne, 0),
            Ord => value.retype(TypeId::INTEGER),
            Succ | Pred => {
                let base = self.types().base(value.ty).unwrap_or(TypeId::ERROR);
                let next = value.with(if which == Succ { Operator::Add } else { Operator::Sub }, 1);
                let lone = next.value().is_some();
                self.stepped(Expr { lone, ..next.at(span) }, base)
            }
            Abs => self.magnitude(value),
            Sqr => self.square(value),
            Trunc => self.trunc(value),
            Round => self.round(value),
            Frac => self.frac(value),
            Assigned if let Some(pool) = self.pool_of(&value) => self.handle_is_live(pool, value),
            Assigned => self.binary(Operator::Ne, value, Expr::constant(0, TypeId::NIL, span)),
            _ => {
                let other = self.expression(&arguments[1], Some(value.ty));
                let other = if is_number && self.types().is_number(other.ty) {
                    other
                } else {
                    self.comparable(other, value.ty)
                };
                self.extreme(if which == Min { Operator::Lt } else { Operator::Gt }, value, other)
            }
        }
    }

    /// `default(T)`
    fn zero(&mut self, syntax: &ast::Expr, span: Span) -> Expr {
        match self.named(syntax) {
            Named::Type(ty) if self.types().is_structured(ty) => {
                let zeros = self.rom("zeros", vec![0; self.types()[ty].size as usize].into(), ty, span);
                self.load(zeros)
            }
            Named::Type(ty) => Expr::constant(0, ty, span),
            Named::Unknown(name) => self.unknown(name, 4001, "type"),
            _ => self.error(4001, syntax.span, "`default` takes a type", "name one, as in `default(TPoint)`"),
        }
    }

    /// A number that stepping has given, back in its ordinal type.
    fn stepped(&mut self, number: Expr, ty: TypeId) -> Expr {
        let bounds = self.types().bounds(ty);
        if ty == TypeId::INTEGER {
            return Expr { lone: false, ..number };
        } else if number.lone && !super::types::within(number.range, bounds) {
            return self.does_not_fit(&number, ty);
        }
        let number = if bounds == self.types().storage(ty) {
            number
        } else {
            self.checked_within(number, Failure::Range, bounds)
        };
        self.wrap(number, ty)
    }

    /// `sizeof`, `length`, `low` and `high`
    fn measure(&mut self, which: Intrinsic, syntax: &ast::Expr, span: Span) -> Expr {
        let (ty, value) = match self.named(syntax) {
            Named::Type(ty) => (ty, None),
            named => {
                let value = self.named_value(named, None, syntax.span);
                (value.ty, Some(value))
            }
        };
        let last = value
            .as_ref()
            .and_then(|value| if let ExprKind::Load(place) = &value.kind { self.open_high(place) } else { None });
        let bound = |ty| {
            let (low, high) = self.types().bounds(ty);
            let base = self.types().base(ty).unwrap_or(ty);
            Expr::constant(if which == Low { low } else { high }, base, span)
        };
        match (which, self.kind(ty), last, value) {
            (_, Kind::Error, ..) => Expr::error(span),
            (Length, _, _, Some(text)) if self.is_text(ty) => self.string_length(text),
            (SizeOf, &Kind::OpenArray(element), Some(last), _) => {
                last.with(Operator::Add, 1).with(Operator::Mul, self.types()[element].size)
            }
            (Length, _, Some(last), _) => last.with(Operator::Add, 1),
            (High, _, Some(last), _) => last.retype(TypeId::INTEGER),
            (Low, Kind::OpenArray(_) | Kind::String(_), ..) => Expr::number(0, span),
            (High, &Kind::String(capacity), ..) => Expr::number(capacity, span),
            (Length, &Kind::Array(index, _), ..) => {
                Expr::number(self.types().bounds(index).1 - self.types().bounds(index).0 + 1, span)
            }
            (Low | High, &Kind::Array(inner, _) | &Kind::Set(inner), ..) => bound(inner),
            (Low | High, Kind::Ordinal(..) | Kind::Fixed, ..) if ty >= TypeId::BYTE => bound(ty),
            (SizeOf, ..) if ty >= TypeId::BYTE => Expr::number(self.types()[ty].size, span),
            _ => {
                let message =
                    format!("`{}` does not apply to {}", INTRINSICS[which as usize].0, self.quote(syntax.span));
                self.error(
                    4004,
                    syntax.span,
                    message,
                    "name an array, a string or an ordinal type, or a variable of one",
                )
            }
        }
    }

    fn procedure(&mut self, which: Intrinsic, arguments: &[ast::Expr], span: Span, out: &mut Vec<Statement>) {
        let operator = if matches!(which, Inc | Include) { Operator::Add } else { Operator::Sub };
        match which {
            FillChar => self.fill(arguments, span, out),
            Move => self.move_bytes(arguments, span, out),
            Dispose => _ = self.dispose(arguments, span, out),
            SetLength | Insert | Delete | Str => self.string_procedure(which, arguments, span, out),
            Assert => {
                let condition = self.typed(&arguments[0], TypeId::BOOLEAN).at(span);
                self.abandon(&arguments[1..]);
                if self.checks_at(span) {
                    out.push(self.checked(condition, Failure::Assertion, |condition| condition).evaluated());
                }
            }
            Exit => {
                match (arguments, self.tree.routines[self.context.routine].result) {
                    ([value], Some(result)) => {
                        let place = self.variable_place(result, span);
                        self.note_write(&place, false);
                        let value = self.expression(value, Some(place.ty));
                        out.push(self.store(place, value));
                    }
                    ([value], None) => {
                        _ = self.error(3016, value.span, "only a function has a result", "write `exit` alone")
                    }
                    _ => {}
                }
                out.push(StatementKind::Exit.at(span));
            }
            _ => match self.target(&arguments[0]) {
                Some(set) if matches!(which, Include | Exclude) => {
                    self.change_member(operator, set, &arguments[1], out)
                }
                Some(place) => self.step(operator, place, arguments.get(1), span, out),
                None => self.abandon(&arguments[1..]),
            },
        }
    }

    /// `inc` and `dec`: the place is found, then the step, and then the place is read.
    fn step(
        &mut self,
        operator: Operator,
        place: Place,
        step: Option<&ast::Expr>,
        span: Span,
        out: &mut Vec<Statement>,
    ) {
        let (ty, place) = (place.ty, self.bind(place, out));
        let step = step.map_or(Expr::number(1, span), |step| self.expression(step, None));
        let old = self.load(place.clone());
        let new = if matches!(self.kind(ty), Kind::Fixed | Kind::Pointer(_)) {
            let sum = self.binary(operator, old, step);
            self.convert(sum, ty)
        } else {
            let (low, high) = self.types().storage(ty);
            let is_too_large = step.lone && step.value().is_some_and(|step| step.abs() > high - low);
            let step = if is_too_large { self.does_not_fit(&step, ty) } else { self.convert(step, TypeId::INTEGER) };
            let sum = self.require_ordinal(old).binary(operator, step);
            self.stepped(sum, ty)
        };
        out.push(StatementKind::Assign(place, new).at(span));
    }
}

//! `for` loops, over ranges and collections.

use super::Checker;
use super::designators::Named;
use super::tree::*;
use super::types::{Kind, TypeId, within};
use crate::syntax::ast;
use std::slice;

impl Checker<'_> {
    pub(super) fn loop_body(&mut self, body: &[ast::Statement], counter: Option<&Place>) -> Vec<Statement> {
        let outer = self.context.counters.len();
        let whole = counter.and_then(|place| place.variable().filter(|&id| self.tree.variables[id].ty == place.ty));
        self.context.counters.extend(whole);
        self.context.loops += 1;
        let block = self.block(body);
        self.context.loops -= 1;
        self.context.counters.truncate(outer);
        block
    }

    fn new_loop(&mut self, variable: Place, [start, limit]: [Expr; 2], downward: bool, body: Vec<Statement>) -> For {
        For { id: self.loops.push(()), variable, start, limit, downward, checked: false, body }
    }

    pub(super) fn for_loop(
        &mut self,
        name: &ast::Expr,
        bounds: [&ast::Expr; 2],
        downward: bool,
        body: &ast::Statement,
    ) -> StatementKind {
        let variable = self.target(name).and_then(|place| self.require_ordinal(self.load(place)).into_place());
        let ty = variable.as_ref().map_or(TypeId::ERROR, |place| place.ty);
        let bounds = bounds.map(|syntax| {
            let bound = self.expression(syntax, Some(ty));
            let bound = if ty == TypeId::BYTE { self.wrap_as_nes_pascal(bound) } else { bound };
            let bound = self.comparable(bound, ty);
            if bound.lone && !within(bound.range, self.types().bounds(ty)) {
                let message = format!("this bound is clamped, as it lies outside {}", self.type_name(ty));
                self.warn(3106, bound.span, message, "give the loop a variable of a wider type");
            }
            bound
        });
        let body = self.loop_body(slice::from_ref(body), variable.as_ref());
        let Some(variable) = variable else { return StatementKind::While(Expr::error(name.span), body) };
        let checked = self.checks_at(name.span);
        StatementKind::For(Box::new(For { checked, ..self.new_loop(variable, bounds, downward, body) }))
    }

    /// A loop with a counter of its own, whose value `body` receives.
    pub(super) fn counted(
        &mut self,
        start: Expr,
        limit: Expr,
        downward: bool,
        body: impl FnOnce(&mut Self, Expr) -> Vec<Statement>,
    ) -> Statement {
        let range = if downward { (limit.range.0, start.range.1) } else { (start.range.0, limit.range.1) };
        let fits = |ty: &TypeId| within(range, self.types().bounds(*ty));
        let ty = [TypeId::BYTE, TypeId::WORD, TypeId::SMALLINT].into_iter().find(fits).unwrap_or(TypeId::LONGINT);
        let (span, counter) = (start.span, self.temporary(ty, start.span));
        let value = self.load(counter.clone()).retype(TypeId::INTEGER);
        let body = body(self, value);
        StatementKind::For(Box::new(self.new_loop(counter, [start, limit], downward, body))).at(span)
    }

    /// `for X in` an ordinal type, a set, an array or a string.
    pub(super) fn for_in(
        &mut self,
        name: &ast::Expr,
        syntax: &ast::Expr,
        body: &ast::Statement,
        out: &mut Vec<Statement>,
    ) {
        let (variable, span) = (self.target(name), syntax.span);
        let (ty, collection) = match self.named(syntax) {
            Named::Type(ty) => (ty, None),
            Named::Pool(pool) => {
                let body = self.loop_body(slice::from_ref(body), variable.as_ref());
                return out.push(self.pool_loop(pool, variable, body, span));
            }
            named => {
                let value = self.named_value(named, None, span);
                let value = self.settled_collection(value, out);
                (value.ty, Some(value))
            }
        };
        let body = self.loop_body(slice::from_ref(body), variable.as_ref());
        let number = |value: Int| Expr::number(value, span);
        let bounds = |checker: &Self, ty| <[Int; 2]>::from(checker.types().bounds(ty)).map(number);
        let (Some(variable), false) = (variable, ty == TypeId::ERROR) else {
            return out.push(StatementKind::While(self.skipped(span), body).at(span));
        };
        let turn =
            |checker: &mut Self, value| [checker.store(variable, value)].into_iter().chain(body).collect::<Vec<_>>();
        let statement = match (self.kind(ty), collection) {
            (Kind::Ordinal(..), None) => {
                let [low, high] = bounds(self, ty);
                self.counted(low, high, false, |checker, value| turn(checker, checker.wrap(value, ty)))
            }
            (&Kind::Set(element), Some(set)) => {
                let [low, high] = bounds(self, element);
                self.counted(low, high, false, |checker, value| {
                    let member = checker.wrap(value, element);
                    let arm = (checker.membership(member.clone(), set), turn(checker, member));
                    vec![StatementKind::If(vec![arm], Vec::new()).at(span)]
                })
            }
            (
                kind @ (Kind::Array(..) | Kind::OpenArray(_) | Kind::String(_)),
                Some(Expr { kind: ExprKind::Load(array), .. }),
            ) => {
                let [low, high] = match (kind, self.open_high(&array)) {
                    (&Kind::Array(index, _), _) => bounds(self, index),
                    (_, Some(last)) => [number(0), last],
                    _ => [number(1), self.string_length(self.load((*array).clone()))],
                };
                self.counted(low, high, false, |checker, index| {
                    turn(checker, checker.load(checker.element(*array, index)))
                })
            }
            _ => self
                .error(
                    4004,
                    span,
                    "a loop cannot run through this",
                    "name an array, a string, a set, a pool or an ordinal type",
                )
                .evaluated(),
        };
        out.push(statement);
    }

    /// Evaluates a collection once. A set is copied, so that the loop may change it.
    fn settled_collection(&mut self, value: Expr, out: &mut Vec<Statement>) -> Expr {
        let place = match self.kind(value.ty) {
            Kind::Set(_) | Kind::Members => {
                let ty = if value.ty == TypeId::MEMBERS { self.common_set(&value, &value) } else { Some(value.ty) };
                let copy = self.temporary(ty.unwrap_or(TypeId::ERROR), value.span);
                out.push(self.store(copy.clone(), value));
                copy
            }
            _ if self.is_text(value.ty) => self.string_place(value),
            _ => match value.kind {
                ExprKind::Load(place) => *place,
                _ => return value,
            },
        };
        let place = self.bind(place, out);
        self.load(place)
    }
}

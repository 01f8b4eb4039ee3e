//! Statements, other than loops.

use super::Checker;
use super::tree::*;
use super::types::{Kind, TypeId};
use crate::diag::{Diagnostic, Span};
use crate::syntax::ast::{self, StatementKind as Syntax};

impl Checker<'_> {
    pub(super) fn block(&mut self, statements: &[ast::Statement]) -> Vec<Statement> {
        let mut out = Vec::new();
        statements.iter().for_each(|statement| self.statement(statement, &mut out));
        out
    }

    fn branch(&mut self, statements: &[ast::Statement]) -> Vec<Statement> {
        self.context.branches += 1;
        let block = self.block(statements);
        self.context.branches -= 1;
        block
    }

    fn statement(&mut self, syntax: &ast::Statement, out: &mut Vec<Statement>) {
        let span = syntax.span;
        let kind = match &syntax.kind {
            Syntax::Error => StatementKind::Evaluate(self.skipped(span)),
            Syntax::Block(statements) => return statements.iter().for_each(|inner| self.statement(inner, out)),
            Syntax::Assign(target, value) => {
                let place = self.target(target);
                let value = self.expression(value, place.as_ref().map(|place| place.ty));
                return out.extend(place.map(|place| Statement { span, ..self.store(place, value) }));
            }
            Syntax::Update(target, operator, value) => {
                let place = self.target(target).map(|place| self.bind(place, out));
                let value = self.expression(value, None);
                let Some(place) = place else { return };
                let value = self.binary(*operator, self.load(place.clone()), value);
                return out.push(Statement { span, ..self.store(place, value) });
            }
            Syntax::Call(call) => {
                let (callee, arguments) = match &call.kind {
                    ast::ExprKind::Call(callee, arguments) => (&**callee, &arguments[..]),
                    _ => (call, &[][..]),
                };
                let callee = self.callee(callee);
                let value = self.call(callee, arguments, span, Some(out));
                if value.is_error() {
                    self.skipped(span);
                }
                return out.extend(
                    (!matches!(value.kind, ExprKind::Const(_) | ExprKind::Pending(_))).then(|| value.evaluated()),
                );
            }
            Syntax::Break | Syntax::Continue if self.context.loops == 0 => {
                let message = format!("{} stands outside any loop", self.quote(span));
                StatementKind::Evaluate(self.error(3010, span, message, "`exit` leaves a routine"))
            }
            Syntax::Break => StatementKind::Break,
            Syntax::Continue => StatementKind::Continue,
            Syntax::If(arms, otherwise) => {
                let arm = |(condition, body): &(_, _)| {
                    (self.typed(condition, TypeId::BOOLEAN), self.branch(std::slice::from_ref(body)))
                };
                let arms = arms.iter().map(arm).collect();
                StatementKind::If(arms, self.branch(otherwise.as_deref().map_or(&[], std::slice::from_ref)))
            }
            Syntax::Case(selector, arms, otherwise) => self.case(selector, arms, otherwise.as_deref()),
            Syntax::While(condition, body) => StatementKind::While(
                self.typed(condition, TypeId::BOOLEAN),
                self.loop_body(std::slice::from_ref(body), None),
            ),
            Syntax::Repeat(body, condition) => {
                StatementKind::Repeat(self.loop_body(body, None), self.typed(condition, TypeId::BOOLEAN))
            }
            Syntax::For { variable, start, limit, downward, body } => {
                self.for_loop(variable, [start, limit], *downward, body)
            }
            Syntax::ForIn { variable, collection, body } => return self.for_in(variable, collection, body, out),
            Syntax::With(records, body) => return self.with(records, body, out),
            Syntax::Asm(pieces) => StatementKind::Asm(self.assembly(pieces)),
        };
        out.push(kind.at(span));
    }

    fn with(&mut self, records: &[ast::Expr], body: &ast::Statement, out: &mut Vec<Statement>) {
        let outer = self.context.records.len();
        for syntax in records {
            let value = self.expression(syntax, None);
            let record = match self.kind(value.ty) {
                Kind::Record(_) => value.into_place().map(|record| self.bind(record, out)),
                _ => self.wrong_type(&value, "a record", 4021, "`with` opens the fields of a record").into_place(),
            };
            let record = record.unwrap_or_else(|| self.temporary(TypeId::ERROR, syntax.span));
            self.context.records.push(record);
        }
        self.statement(body, out);
        self.context.records.truncate(outer);
    }

    fn case(
        &mut self,
        selector: &ast::Expr,
        arms: &[(Vec<ast::Member>, ast::Statement)],
        otherwise: Option<&[ast::Statement]>,
    ) -> StatementKind {
        let selector = match self.expression(selector, None) {
            text if matches!(self.kind(text.ty), Kind::String(_)) => {
                self.wrong_type(&text, "an ordinal", 4004, "compare strings with `if`, or choose by an enum")
            }
            value => self.require_ordinal(value),
        };
        let (mut labels, mut bodies) = (Vec::<((Int, Int, usize), Span)>::new(), Vec::new());
        for (members, body) in arms {
            for (first, last) in members {
                let low = self.ordinal_constant(first, selector.ty);
                let high = last.as_ref().map_or(low, |last| self.ordinal_constant(last, selector.ty));
                let (Some(low), Some(high)) = (low, high) else { continue };
                if high < low {
                    self.error(4014, first.span, "the upper bound lies below the lower", "write the lower bound first");
                }
                labels.push(((low, high, bodies.len()), first.span));
            }
            bodies.push(self.branch(std::slice::from_ref(body)));
        }
        labels.sort();
        for pair in labels.windows(2).filter(|pair| pair[1].0.0 <= pair[0].0.1) {
            let fault = Diagnostic::error(3073, "this value has two labels").at(pair[0].1.max(pair[1].1));
            self.report(fault.related(pair[0].1.min(pair[1].1), "the other label").hint("keep one"));
        }
        let labels: Vec<_> = labels.into_iter().map(|label| label.0).collect();
        let (low, high) = self.types().bounds(selector.ty);
        let (low, high) = (low.max(selector.range.0), high.min(selector.range.1));
        let covered: Int = labels.iter().map(|label| (label.1.min(high) - label.0.max(low) + 1).max(0)).sum();
        let exhaustive = otherwise.is_none() && covered > high - low;
        let otherwise = self.branch(otherwise.unwrap_or_default());
        StatementKind::Case(Box::new(Case { selector, labels, arms: bodies, otherwise, exhaustive }))
    }
}

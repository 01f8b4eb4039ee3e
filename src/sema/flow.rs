//! One walk over a routine: definite assignment, unreachable code, the width of expressions, and what it touches.

use super::build::width;
use super::tree::*;
use super::types::Kind;
use crate::diag::{Diagnostic, Span};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

const MAX_BITS: u32 = 64;
const ALL_BITS: u32 = u32::MAX;

#[derive(Default)]
pub struct Facts {
    /// In the order of the text.
    pub calls: Vec<(Callee, Span)>,
    /// The uses of variables that are not the routine's own.
    pub uses: Vec<Use>,
    pub loops: Vec<Loop>,
    /// Counts the writes through a pointer or a reference, or by assembly.
    pub indirect_writes: usize,
}

pub struct Use {
    pub variable: VariableId,
    pub span: Span,
    pub access: Access,
    pub is_wide: bool,
    /// It stands in an `if` on a global Boolean.
    pub is_guarded: bool,
}

pub struct Loop {
    pub id: LoopId,
    pub span: Span,
    /// `None` if the counter is part of something else.
    pub counter: Option<VariableId>,
    /// The calls in its limit and its body.
    pub calls: Range<usize>,
    pub writes_indirectly: bool,
}

/// The local variables that are surely assigned, or `None` where no path leads.
type State = Option<FixedBitSet>;

fn meet(a: State, b: State) -> State {
    match (a, b) {
        (Some(mut a), Some(b)) => {
            a.intersect_with(&b);
            Some(a)
        }
        (a, b) => a.or(b),
    }
}

struct Walker<'a> {
    tree: &'a Tree,
    routine: RoutineId,
    state: State,
    /// The bit of each local variable.
    locals: FxHashMap<VariableId, usize>,
    seen: FxHashSet<SharedId>,
    breaks: State,
    continues: State,
    exits: State,
    guards: usize,
    flags_read: usize,
    facts: Facts,
    diagnostics: Vec<Diagnostic>,
}

pub fn walk(tree: &Tree, id: RoutineId) -> (Facts, Vec<Diagnostic>) {
    let routine = &tree.routines[id];
    let (Body::Statements(body) | Body::Module(body)) = &routine.body else { return Default::default() };
    let mut walker = Walker {
        tree,
        routine: id,
        state: Some(FixedBitSet::new()),
        locals: FxHashMap::default(),
        seen: FxHashSet::default(),
        breaks: None,
        continues: None,
        exits: None,
        guards: 0,
        flags_read: 0,
        facts: Facts::default(),
        diagnostics: Vec::new(),
    };
    routine.copies.iter().for_each(|copy| walker.statement(&copy.2));
    walker.block(body);
    walker.state = meet(walker.state.take(), walker.exits.take());
    if routine.result.is_some_and(|result| walker.is_unassigned(result)) {
        let fault = Diagnostic::error(3063, format!("`{}` can end without a result", routine.name)).at(routine.span);
        walker.diagnostics.push(fault.hint("assign `Result` on every path, or first of all"));
    }
    (walker.facts, walker.diagnostics)
}

impl Walker<'_> {
    fn block(&mut self, statements: &[Statement]) {
        let mut was_cut = false;
        for statement in statements {
            if was_cut {
                let warning = Diagnostic::warning(3102, "this code is never reached").at(statement.span);
                self.diagnostics.push(warning.hint("remove it, or move it up"));
            }
            let was_live = self.state.is_some();
            self.statement(statement);
            // A constant condition switches code off on purpose.
            let is_switch =
                matches!(&statement.kind, StatementKind::If(arms, _) if arms.iter().any(|arm| arm.0.value().is_some()));
            was_cut = was_live && self.state.is_none() && !is_switch;
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign(place, value) | StatementKind::Fill(place, value) => {
                self.locate(place);
                self.expr(value, ALL_BITS);
                self.access(place, Access::Write);
            }
            StatementKind::Copy(target, source) => {
                self.locate(target);
                self.locate(source);
                self.access(source, Access::Read);
                self.access(target, Access::Write);
            }
            StatementKind::Evaluate(value) => self.expr(value, ALL_BITS),
            StatementKind::Bind(_, place) => self.locate(place),
            StatementKind::If(arms, otherwise) => {
                let (guards, mut after) = (self.guards, None);
                for (condition, body) in arms {
                    let flags = self.flags_read;
                    let no = self.condition(condition);
                    self.guards += self.flags_read - flags;
                    self.block(body);
                    after = meet(after, std::mem::replace(&mut self.state, no));
                }
                self.block(otherwise);
                (self.guards, self.state) = (guards, meet(after, self.state.take()));
            }
            StatementKind::Case(case) => {
                self.expr(&case.selector, ALL_BITS);
                let (before, mut after) = (self.state.clone(), None);
                for body in case.arms.iter().chain((!case.exhaustive).then_some(&case.otherwise)) {
                    self.state = before.clone();
                    self.block(body);
                    after = meet(after, self.state.take());
                }
                self.state = after;
            }
            StatementKind::While(condition, body) => {
                let no = self.condition(condition);
                let breaks = self.loop_body(body);
                self.state = meet(no, breaks);
            }
            StatementKind::Repeat(body, condition) => {
                let breaks = self.loop_body(body);
                self.condition(condition);
                self.state = meet(self.state.take(), breaks);
            }
            StatementKind::For(counted) => self.for_loop(counted),
            StatementKind::Break => self.breaks = meet(self.breaks.take(), self.state.take()),
            StatementKind::Continue => self.continues = meet(self.continues.take(), self.state.take()),
            StatementKind::Exit => self.exits = meet(self.exits.take(), self.state.take()),
            StatementKind::Asm(pieces) => {
                self.facts.indirect_writes += 1;
                for piece in pieces {
                    if let AsmPiece::Routine(routine) = piece {
                        self.facts.calls.push((Callee::Routine(*routine), statement.span));
                    }
                }
            }
        }
    }

    /// Leaves the state at the end of a turn, and gives that of the `break`s.
    fn loop_body(&mut self, body: &[Statement]) -> State {
        let (breaks, continues) = (self.breaks.take(), self.continues.take());
        self.block(body);
        self.state = meet(self.state.take(), std::mem::replace(&mut self.continues, continues));
        std::mem::replace(&mut self.breaks, breaks)
    }

    fn for_loop(&mut self, For { id, variable, start, limit, downward, body, .. }: &For) {
        self.expr(start, ALL_BITS);
        self.access(variable, Access::Write);
        let (calls, indirect_writes) = (self.facts.calls.len(), self.facts.indirect_writes);
        self.expr(limit, ALL_BITS);
        let always_runs = if *downward { start.range.0 >= limit.range.1 } else { start.range.1 <= limit.range.0 };
        let skipped = self.state.clone().filter(|_| !always_runs);
        let breaks = self.loop_body(body);
        self.state = meet(meet(self.state.take(), breaks), skipped);
        self.facts.loops.push(Loop {
            id: *id,
            span: variable.span,
            counter: variable.variable().filter(|&counter| self.tree.variables[counter].ty == variable.ty),
            calls: calls..self.facts.calls.len(),
            writes_indirectly: self.facts.indirect_writes > indirect_writes,
        });
    }

    /// Leaves the state where a condition holds, and gives the one where it does not.
    fn condition(&mut self, condition: &Expr) -> State {
        match &condition.kind {
            ExprKind::Const(0) => self.state.take(),
            ExprKind::Const(_) => None,
            ExprKind::Not(inner) => {
                let no = self.condition(inner);
                std::mem::replace(&mut self.state, no)
            }
            ExprKind::AndThen(both) => meet(self.condition(&both[0]), self.condition(&both[1])),
            ExprKind::OrElse(both) => {
                let no = self.condition(&both[0]);
                let yes = std::mem::replace(&mut self.state, no);
                let no = self.condition(&both[1]);
                self.state = meet(yes, self.state.take());
                no
            }
            _ => {
                self.expr(condition, ALL_BITS);
                self.state.clone()
            }
        }
    }

    /// `demanded` is how many of the low bits matter.
    fn expr(&mut self, expr: &Expr, demanded: u32) {
        let mut demanded = demanded.min(width(expr.range));
        if demanded > MAX_BITS {
            let fault = Diagnostic::error(4034, format!("this value needs more than {MAX_BITS} bits")).at(expr.span);
            self.diagnostics.push(fault.hint("cast a part of it to a narrower type, or store that part first"));
            demanded = 0;
        }
        match &expr.kind {
            ExprKind::Const(_) | ExprKind::Sprite(_) | ExprKind::Pending(_) => {}
            ExprKind::Load(place) => {
                self.locate(place);
                self.access(place, Access::Read);
            }
            ExprKind::Address(place, access) => {
                self.locate(place);
                self.access(place, *access);
            }
            ExprKind::Binary(operator, operands) => {
                let bits = match operator {
                    _ if demanded == 0 => [0, 0],
                    Operator::Add | Operator::Sub | Operator::Mul => [demanded; 2],
                    Operator::And | Operator::Or | Operator::Xor => [demanded; 2],
                    Operator::Shl => [demanded, ALL_BITS],
                    Operator::Shr => [demanded + operands[1].range.1.clamp(0, 63) as u32, ALL_BITS],
                    _ => [ALL_BITS; 2],
                };
                for side in if operands[1].is_plain_variable() { [0, 1] } else { [1, 0] } {
                    self.expr(&operands[side], bits[side]);
                }
            }
            ExprKind::AndThen(_) | ExprKind::OrElse(_) | ExprKind::Not(_) => {
                let no = self.condition(expr);
                self.state = meet(self.state.take(), no);
            }
            ExprKind::Select(parts) => parts.iter().for_each(|part| self.expr(part, ALL_BITS)),
            ExprKind::Checked(_, parts) => parts.iter().for_each(|part| self.expr(part, ALL_BITS)),
            ExprKind::Wrap(_, inner) | ExprKind::Expose(inner) => self.expr(inner, demanded),
            ExprKind::Shared(id) if self.seen.insert(*id) => self.expr(&self.tree.shared[*id], ALL_BITS),
            ExprKind::Shared(_) => {}
            ExprKind::Call(call) => {
                call.arguments.iter().for_each(|argument| self.expr(argument, ALL_BITS));
                self.facts.calls.push((call.callee, expr.span));
            }
        }
    }

    fn locate(&mut self, place: &Place) {
        match &place.root {
            Root::Pointer(pointer) => self.expr(pointer, ALL_BITS),
            Root::Temporary(statements, _) => statements.iter().for_each(|statement| self.statement(statement)),
            Root::Variable(_) | Root::Alias(..) => {}
        }
        place.subscripts.iter().for_each(|subscript| self.expr(&subscript.value, 16));
    }

    fn access(&mut self, place: &Place, access: Access) {
        let found = place.variable().map(|id| (id, &self.tree.variables[id]));
        let is_indirect = found.is_none_or(|(_, variable)| variable.by_reference && variable.role != Role::Result);
        self.facts.indirect_writes += usize::from(is_indirect && access == Access::Write);
        let Some((id, variable)) = found else { return };
        if variable.owner() != Some(self.routine) {
            let (is_wide, is_guarded) = (self.tree.types[place.ty].size > 1, self.guards > 0);
            self.flags_read += usize::from(self.tree.types.is_boolean(place.ty));
            if self.state.is_some() || variable.owner().is_some() {
                self.facts.uses.push(Use { variable: id, span: place.span, access, is_wide, is_guarded });
            }
            return;
        }
        if access == Access::Read && self.is_unassigned(id) {
            let code = if variable.role == Role::Result { 3063 } else { 3008 };
            let fault = Diagnostic::error(code, format!("`{}` may be read before it has a value", variable.name));
            let fault = match variable.role {
                Role::Result => fault.at(self.tree.routines[self.routine].span).related(place.span, "read here"),
                _ => fault.at(place.span),
            };
            self.diagnostics.push(fault.hint("assign it first, on every path"));
        }
        if matches!(variable.role, Role::Declared | Role::Result) {
            let count = self.locals.len();
            let bit = *self.locals.entry(id).or_insert(count);
            self.state.iter_mut().for_each(|state| state.grow_and_insert(bit));
        }
    }

    fn is_unassigned(&self, id: VariableId) -> bool {
        let variable = &self.tree.variables[id];
        // Which elements a loop fills, and when a nested routine runs, is beyond this walk.
        let is_trusted = match self.tree.types[variable.ty].kind {
            Kind::Error => true,
            Kind::Array(..) => variable.assigned,
            _ => variable.assigned && variable.captured,
        };
        let is_tracked = matches!(variable.role, Role::Declared | Role::Result) && !variable.volatile && !is_trusted;
        let is_missing = |state: &FixedBitSet| self.locals.get(&id).is_none_or(|&bit| !state.contains(bit));
        is_tracked && !self.tree.routines[self.routine].faulty && self.state.as_ref().is_some_and(is_missing)
    }
}

//! Values and conditions.

use super::{Builder, scalar};
use crate::ir::*;
use crate::sema::tree::{Call, Expr, ExprKind, Operator};
use crate::sema::types::TypeId;

/// The smallest type that holds a range.
pub fn holding((low, high): (Int, Int)) -> Type {
    let mut types = (1..=8).map(|bytes| Type::Int { bytes, signed: low < 0 });
    types
        .find(|ty| ty.range().contains(low) && ty.range().contains(high))
        .unwrap_or(Type::Int { bytes: 8, signed: true })
}

impl Builder<'_, '_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let outer = std::mem::replace(&mut self.span, expr.span);
        let value = self.compute(expr);
        self.span = outer;
        value
    }

    fn compute(&mut self, expr: &Expr) -> Value {
        let op = match &expr.kind {
            ExprKind::Const(number) => return self.constant(*number),
            ExprKind::Sprite(site) => return self.constant(self.tree.sprites[*site]),
            ExprKind::Load(place) => Op::Load(scalar(self.tree, place.ty), self.place(place)),
            ExprKind::Address(place, _) => {
                let place = self.place(place);
                return self.address(place);
            }
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands),
            ExprKind::Not(inner) => Op::Binary(BinOp::Eq, self.value(inner), self.constant(0)),
            ExprKind::AndThen(_) | ExprKind::OrElse(_) => return self.truth(expr),
            ExprKind::Select(parts) => return self.select(parts, holding(expr.range)),
            ExprKind::Wrap(ty, inner) => Op::Wrap(scalar(self.tree, *ty), self.value(inner)),
            ExprKind::Expose(inner) => Op::Expose(self.value(inner)),
            ExprKind::Shared(id) => {
                let value = self.shared.get(id).copied().unwrap_or_else(|| self.value(&self.tree.shared[*id]));
                return *self.shared.entry(*id).or_insert(value);
            }
            ExprKind::Checked(failure, parts) => {
                let (passed, failed) = (self.new_block(), self.failure(*failure));
                self.condition(&parts[0], passed, failed);
                self.block = passed;
                return self.value(&parts[1]);
            }
            ExprKind::Call(call) => self.call(call, expr.ty),
            ExprKind::Pending(_) => unreachable!("a checked program has no pending values"),
        };
        self.emit(op)
    }

    /// An operation with a number on its right.
    pub(super) fn with(&mut self, op: BinOp, left: Value, right: Int) -> Value {
        let right = self.constant(right);
        self.emit(Op::Binary(op, left, right))
    }

    /// Wraps a value unless its range fits.
    pub(super) fn fitted(&mut self, value: Value, (low, high): (Int, Int), ty: Type) -> Value {
        match self.function.as_constant(value) {
            Some(number) => self.constant(ty.wrap(number)),
            None if ty.range().contains(low) && ty.range().contains(high) => value,
            None => self.emit(Op::Wrap(ty, value)),
        }
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Expr; 2]) -> Op {
        let early = (!right.is_plain_variable()).then(|| self.value(right));
        let (left, right) = (self.value(left), early.unwrap_or_else(|| self.value(right)));
        let op = match operator {
            Operator::Gt => return Op::Binary(BinOp::Lt, right, left),
            Operator::Ge => return Op::Binary(BinOp::Le, right, left),
            Operator::Add => BinOp::Add,
            Operator::Sub => BinOp::Sub,
            Operator::Mul => BinOp::Mul,
            Operator::Div => BinOp::Div,
            Operator::Mod => BinOp::Mod,
            Operator::And => BinOp::And,
            Operator::Or => BinOp::Or,
            Operator::Xor => BinOp::Xor,
            Operator::Shl => BinOp::Shl,
            Operator::Shr => BinOp::Shr,
            Operator::Eq => BinOp::Eq,
            Operator::Ne => BinOp::Ne,
            Operator::Lt => BinOp::Lt,
            Operator::Le => BinOp::Le,
            Operator::Divide | Operator::In => unreachable!("the checker spells these out"),
        };
        Op::Binary(op, left, right)
    }

    pub(super) fn condition(&mut self, expr: &Expr, yes: Block, no: Block) {
        match &expr.kind {
            ExprKind::Const(number) => self.jump(if *number != 0 { yes } else { no }),
            ExprKind::Not(inner) => self.condition(inner, no, yes),
            ExprKind::AndThen(both) | ExprKind::OrElse(both) => {
                let second = self.new_block();
                let (first_yes, first_no) =
                    if let ExprKind::AndThen(_) = expr.kind { (second, no) } else { (yes, second) };
                self.condition(&both[0], first_yes, first_no);
                self.block = second;
                self.condition(&both[1], yes, no);
            }
            _ => {
                let value = self.value(expr);
                self.terminate(Terminator::Branch(value, yes, no));
                self.function.blocks[self.block].span = expr.span;
            }
        }
    }

    /// The value of a short-circuit expression.
    fn truth(&mut self, expr: &Expr) -> Value {
        let (yes, no, join) = (self.new_block(), self.new_block(), self.new_block());
        self.condition(expr, yes, no);
        for (block, truth) in [(yes, 1), (no, 0)] {
            self.function.blocks[block].terminator = Terminator::Jump(join, vec![self.constant(truth)]);
        }
        self.block = join;
        self.function.add_param(join, Type::BYTE)
    }

    fn select(&mut self, [condition, first, second]: &[Expr; 3], ty: Type) -> Value {
        let (yes, no, join, result) =
            (self.new_block(), self.new_block(), self.new_block(), self.temporary("choice", ty));
        self.condition(condition, yes, no);
        for (block, expr) in [(yes, first), (no, second)] {
            self.block = block;
            let value = self.value(expr);
            let value = self.fitted(value, expr.range, ty);
            self.emit(Op::Store(ty, result.clone(), value));
            self.jump(join);
        }
        self.block = join;
        self.emit(Op::Load(ty, result))
    }

    fn call(&mut self, call: &Call, result: TypeId) -> Op {
        let (tree, late) = (self.tree, usize::from(call.handle_last));
        let mut values: Vec<_> =
            call.arguments[late..].iter().chain(&call.arguments[..late]).map(|expr| self.value(expr)).collect();
        values.rotate_right(late);
        let params: Vec<_> = call.arguments.iter().map(|argument| scalar(tree, argument.ty)).collect();
        let result = (result != TypeId::VOID).then(|| scalar(tree, result));
        let callee = self.whole.callee(call.callee, &params, result, self.span);
        for (number, (value, argument)) in values.iter_mut().zip(&call.arguments).enumerate() {
            let function = &self.whole.program.functions[callee];
            if let Op::Param(ty, _) = function[function.params()[number]] {
                *value = self.fitted(*value, argument.range, ty);
            }
        }
        for outer in tree.resolve(call.callee).map(|routine| self.whole.captures(routine)).unwrap_or_default() {
            let place = self.variable(outer);
            values.push(self.address(place));
        }
        Op::Call(callee, values.into())
    }
}

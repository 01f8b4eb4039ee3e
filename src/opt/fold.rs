//! Algebra on one operation. Each rule gives something simpler or more canonical, so that folding ends.

use super::edit::with_constant;
use super::memory::{Objects, bounds, read_rom};
use crate::ir::{Base, BinOp, Function, Index, Int, Op, Place, Type, Value};
use cranelift_entity::SecondaryMap;

pub enum Folded {
    Value(Value),
    Op(Op),
}

pub struct Folder<'a> {
    pub function: &'a mut Function,
    pub objects: &'a Objects,
    pub uses: &'a SecondaryMap<Value, u32>,
}

impl Folder<'_> {
    pub fn fold(&mut self, value: Value) -> Option<Folded> {
        match self.function[value] {
            Op::Binary(op, left, right) => self.binary(op, left, right),
            Op::Wrap(ty, inner) => self.wrap(ty, inner),
            Op::Load(..) | Op::Store(..) | Op::Address(_) => self.access(value),
            _ => None,
        }
    }

    fn number(&mut self, number: Int) -> Option<Folded> {
        Some(Folded::Value(self.function.constant(number)))
    }

    fn with(&mut self, op: BinOp, left: Value, number: Int) -> Option<Folded> {
        Some(Folded::Op(Op::Binary(op, left, self.function.constant(number))))
    }

    fn number_first(&mut self, op: BinOp, number: Int, right: Value) -> Option<Folded> {
        Some(Folded::Op(Op::Binary(op, self.function.constant(number), right)))
    }

    /// A sum that has no other use, so that looking through it keeps nothing alive for longer.
    fn lone_sum(&self, value: Value) -> Option<(Value, Int)> {
        with_constant(self.function, value, BinOp::Add).filter(|_| self.uses[value] == 1)
    }

    fn binary(&mut self, op: BinOp, left: Value, right: Value) -> Option<Folded> {
        match (self.function.as_constant(left), self.function.as_constant(right)) {
            (Some(left), Some(right)) => self.number(op.eval(left, right)),
            (None, Some(number)) => self.constant_right(op, left, number),
            (Some(number), None) if op.commutes() => self.with(op, right, number),
            (Some(number), None) => self.constant_left(op, number, right),
            (None, None) => self.variables(op, left, right),
        }
    }

    fn constant_right(&mut self, op: BinOp, left: Value, number: Int) -> Option<Folded> {
        use BinOp::*;
        let inner = self.function[left].clone();
        match (op, number, &inner) {
            (Add | Or | Xor | Shr, 0, _) | (Mul | Div, 1, _) | (And, -1, _) => Some(Folded::Value(left)),
            (Mul | And, 0, _) | (Mod, 1 | -1, _) | (Div | Mod, 0, _) => self.number(0),
            (Sub, ..) => self.with(Add, left, number.wrapping_neg()),
            (Shl, ..) => self.with(Mul, left, Shl.eval(1, number)),
            (Le, ..) => self.with(Lt, left, number.checked_add(1)?),
            (Mul, -1, _) => self.number_first(Sub, 0, left),
            (And, 255, _) => Some(Folded::Op(Op::Wrap(Type::BYTE, left))),
            (Eq | Ne, 0, Op::Address(Place { base: Base::Object(_), .. })) => self.number((op == Ne).into()),
            (Ne, 0, Op::Binary(test, ..)) | (Eq, 1, Op::Binary(test, ..)) if test.is_comparison() => {
                Some(Folded::Value(left))
            }
            (Eq, 0, &Op::Binary(test, a, b)) | (Xor, 1, &Op::Binary(test, a, b)) if test.is_comparison() => {
                Some(Folded::Op(opposite(test, a, b)))
            }
            (Eq | Ne | Lt, 0, &Op::Binary(Sub, a, b)) if self.uses[left] == 1 => Some(Folded::Op(Op::Binary(op, a, b))),
            (Eq | Ne | Lt, ..) => {
                let (inner, added) = self.lone_sum(left)?;
                self.with(op, inner, number.checked_sub(added)?)
            }
            (Add, _, &Op::Binary(Sub, first, inner)) => {
                let first = self.function.as_constant(first)?;
                self.number_first(Sub, first.wrapping_add(number), inner)
            }
            (Add | Mul | And | Or | Xor, ..) => {
                let (inner, first) = with_constant(self.function, left, op)?;
                // Starting again from the older value would keep both alive.
                let combined = op.eval(first, number);
                (self.uses[left] == 1 || combined == 0).then_some(())?;
                self.with(op, inner, combined)
            }
            (Shr, ..) => {
                let (inner, first) = with_constant(self.function, left, Shr)?;
                (first + number < 64 && (self.uses[left] == 1 || first % 8 == 0)).then_some(())?;
                self.with(Shr, inner, first + number)
            }
            _ => None,
        }
    }

    fn constant_left(&mut self, op: BinOp, number: Int, right: Value) -> Option<Folded> {
        use BinOp::*;
        match (op, number) {
            (Div | Mod | Shl | Shr, 0) => self.number(0),
            (Le, _) => self.number_first(Lt, number.checked_sub(1)?, right),
            (Lt | Sub, _) => {
                let (inner, added) = self.lone_sum(right)?;
                self.number_first(op, number.checked_sub(added)?, inner)
            }
            _ => None,
        }
    }

    fn variables(&mut self, op: BinOp, left: Value, right: Value) -> Option<Folded> {
        use BinOp::*;
        let multiple = |value| match with_constant(self.function, value, Mul) {
            Some(multiple) if self.uses[value] == 1 => multiple,
            _ => (value, 1),
        };
        let ((one, times), (other, other_times)) = (multiple(left), multiple(right));
        match (op, &self.function[right]) {
            (Add | Sub, _) if one == other => self.with(Mul, one, op.eval(times, other_times)),
            (And | Or, _) if left == right => Some(Folded::Value(left)),
            (Xor | Eq | Ne | Lt | Le, _) if left == right => self.number(op.eval(0, 0)),
            (Add | Sub, &Op::Binary(Sub, zero, negated)) if self.function.as_constant(zero) == Some(0) => {
                Some(Folded::Op(Op::Binary(if op == Add { Sub } else { Add }, left, negated)))
            }
            _ => None,
        }
    }

    fn wrap(&mut self, ty: Type, inner: Value) -> Option<Folded> {
        match self.function[inner] {
            Op::Const(number) => self.number(ty.wrap(number)),
            Op::Wrap(first, _) | Op::Load(first, _) if first.range().within(ty.range()) => Some(Folded::Value(inner)),
            Op::Wrap(first, value) if first.bytes() >= ty.bytes() => Some(Folded::Op(Op::Wrap(ty, value))),
            _ => {
                // A step up and a step back, as a push and a pop make.
                let (wrapped, second) = with_constant(self.function, inner, BinOp::Add)?;
                let Op::Wrap(first_type, sum) = self.function[wrapped] else { return None };
                let (start, first) = with_constant(self.function, sum, BinOp::Add)?;
                let cancels = first_type.bytes() >= ty.bytes() && first.wrapping_add(second) == 0;
                cancels.then_some(Folded::Op(Op::Wrap(ty, start)))
            }
        }
    }

    fn access(&mut self, value: Value) -> Option<Folded> {
        let mut op = self.function[value].clone();
        let place = op.place_mut()?;
        if let Base::Pointer(pointer) = place.base
            && let Op::Address(target) = &self.function[pointer]
        {
            place.base = target.base;
            place.offset += target.offset;
            place.indexes.insert_from_slice(0, &target.indexes);
            return Some(Folded::Op(op));
        }
        let constant = |(position, index): (usize, &Index)| Some((position, self.function.as_constant(index.value)?));
        if let Some((position, number)) = place.indexes.iter().enumerate().find_map(constant) {
            let index = place.indexes.remove(position);
            let valid = if bounds(&index).contains(number) { number as i32 } else { index.low };
            place.offset = place.offset.wrapping_add(valid.wrapping_mul(index.stride));
            return Some(Folded::Op(op));
        }
        let (base, offset) = place.indexes.is_empty().then_some((place.base, place.offset))?;
        match (op, base) {
            (Op::Address(_), Base::Pointer(pointer)) if offset == 0 => Some(Folded::Value(pointer)),
            (Op::Load(ty, _), Base::Object(object)) => {
                let object = &self.objects[object];
                match object.rom()?.pointers.iter().find(|pointer| pointer.at as i32 == offset) {
                    Some(to) if ty == Type::Pointer => {
                        Some(Folded::Op(Op::Address(Place::object(to.target, to.offset))))
                    }
                    _ => self.number(read_rom(object, ty, offset.into())?),
                }
            }
            _ => None,
        }
    }
}

/// The comparison that holds when this one does not.
pub fn opposite(test: BinOp, left: Value, right: Value) -> Op {
    match test {
        BinOp::Eq => Op::Binary(BinOp::Ne, left, right),
        BinOp::Ne => Op::Binary(BinOp::Eq, left, right),
        BinOp::Lt => Op::Binary(BinOp::Le, right, left),
        _ => Op::Binary(BinOp::Lt, right, left),
    }
}

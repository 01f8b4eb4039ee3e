//! Places, and whole structures copied or filled one scalar at a time.

use super::{Builder, object_of, scalar};
use crate::ir::*;
use crate::sema::tree::{self, Root, VariableId};
use crate::sema::types::TypeId;

impl Builder<'_, '_> {
    pub(super) fn variable(&mut self, id: VariableId) -> Place {
        let id = self.tree.variables[id].same_as.unwrap_or(id);
        let own = Place::object(object_of(id), 0);
        match self.outer.get(&id) {
            Some(&address) => Place::pointer(address),
            None if self.tree.variables[id].by_reference => Place::pointer(self.emit(Op::Load(Type::Pointer, own))),
            None => own,
        }
    }

    pub(super) fn place(&mut self, source: &tree::Place) -> Place {
        let mut place = match &source.root {
            Root::Variable(variable) => self.variable(*variable),
            Root::Pointer(pointer) => Place::pointer(self.value(pointer)),
            Root::Alias(alias, _) => self.aliases[alias].clone(),
            Root::Temporary(statements, variable) => {
                self.statements(statements);
                self.variable(*variable)
            }
        };
        place.offset += source.offset;
        for &tree::Subscript { ref value, stride, low, high } in &source.subscripts {
            let value = self.value(value);
            place.indexes.push(Index { value, stride, low, high });
        }
        place
    }

    pub(super) fn address(&mut self, place: Place) -> Value {
        match place.base {
            Base::Pointer(pointer) if place.offset == 0 && place.indexes.is_empty() => pointer,
            _ => self.emit(Op::Address(place)),
        }
    }

    pub(super) fn copy(&mut self, target: Place, source: Place, ty: TypeId) {
        self.each_scalar([target, source], ty, &mut |builder, ty, [target, source]| {
            let value = builder.emit(Op::Load(ty, source));
            builder.emit(Op::Store(ty, target, value));
        });
    }

    pub(super) fn fill(&mut self, target: Place, byte: Value, ty: TypeId) {
        self.each_scalar([target], ty, &mut |builder, ty, [target]| {
            let spread = 0x0101_0101 >> (32 - 8 * ty.bytes());
            let value = match builder.function.as_constant(byte) {
                Some(byte) => builder.constant(ty.wrap(byte * spread)),
                None if ty == Type::BYTE => byte,
                None => {
                    let repeated = builder.with(BinOp::Mul, byte, spread);
                    builder.emit(Op::Wrap(ty, repeated))
                }
            };
            builder.emit(Op::Store(ty, target, value));
        });
    }

    /// Visits the scalars of some places of one type together, with a loop for each array.
    fn each_scalar<const N: usize>(
        &mut self,
        places: [Place; N],
        ty: TypeId,
        visit: &mut impl FnMut(&mut Self, Type, [Place; N]),
    ) {
        let types = &self.tree.types;
        match types.elements(ty) {
            _ if types[ty].size == 0 => {}
            Some((low, high, element)) => {
                let (last, stride) = (high - low, types[element].size as i32);
                let counter_type = if last < 256 { Type::BYTE } else { Type::WORD };
                let (counter, zero) = (self.temporary("index", counter_type), self.constant(0));
                self.emit(Op::Store(counter_type, counter.clone(), zero));
                let (body, done) = (self.new_block(), self.new_block());
                self.fall_into(body);
                let value = self.emit(Op::Load(counter_type, counter.clone()));
                let elements = places.map(|mut place| {
                    place.indexes.push(Index { value, stride, low: 0, high: last });
                    place
                });
                self.each_scalar(elements, element, visit);
                let last = self.constant(last);
                self.step(counter, counter_type, last, 1, false, done);
                self.jump(body);
                self.block = done;
            }
            None if types.is_structured(ty) => {
                for field in types.fields(ty) {
                    let shift = |place: Place| Place { offset: place.offset + field.offset as i32, ..place };
                    self.each_scalar(places.clone().map(shift), field.ty, visit);
                }
            }
            None => visit(self, scalar(self.tree, ty), places),
        }
    }
}

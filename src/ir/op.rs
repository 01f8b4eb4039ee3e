//! The operations of the IR and what they mean.

use super::{FunctionId, Int, ObjectId, Range, Value};
use smallvec::SmallVec;

/// How a scalar is held in memory or passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int {
        bytes: u8,
        signed: bool,
    },
    /// An address, or 0 for `nil`. It may only be stored, passed, tested for equality and used as a `Base`.
    Pointer,
}

impl Type {
    pub const BYTE: Self = Self::Int { bytes: 1, signed: false };
    pub const WORD: Self = Self::Int { bytes: 2, signed: false };

    pub fn unsigned(bytes: u32) -> Self {
        Self::Int { bytes: bytes as u8, signed: false }
    }

    pub fn bytes(self) -> u32 {
        match self {
            Self::Int { bytes, .. } => bytes.into(),
            Self::Pointer => 2,
        }
    }

    pub fn range(self) -> Range {
        let count: Int = 1 << (8 * self.bytes());
        let low = if matches!(self, Self::Int { signed: true, .. }) { -count / 2 } else { 0 };
        Range::new(low, low + count - 1)
    }

    pub fn wrap(self, value: Int) -> Int {
        let Range { low, high } = self.range();
        (value.wrapping_sub(low) & (high - low)) + low
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    /// Truncates toward zero. Division by zero gives an unspecified value.
    Div,
    /// Takes the dividend's sign.
    Mod,
    And,
    Or,
    Xor,
    /// The count of either shift lies in 0..=63.
    Shl,
    /// Keeps the sign.
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
}

impl BinOp {
    pub fn eval(self, left: Int, right: Int) -> Int {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::Div => left.checked_div(right).unwrap_or(0),
            Self::Mod => left.checked_rem(right).unwrap_or(0),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::Shl => left << (right & 63),
            Self::Shr => left >> (right & 63),
            Self::Eq => (left == right).into(),
            Self::Ne => (left != right).into(),
            Self::Lt => (left < right).into(),
            Self::Le => (left <= right).into(),
        }
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le)
    }

    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::Eq | Self::Ne)
    }
}

/// The address `base + offset + sum(value * stride)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub base: Base,
    pub offset: i32,
    pub indexes: SmallVec<[Index; 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Object(ObjectId),
    Pointer(Value),
    /// A pointer that the optimiser made to reach into a large object.
    Within(ObjectId, Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub value: Value,
    pub stride: i32,
    /// The valid values: the array's bounds, with `-low * stride` in the place's offset.
    /// Any other reaches an unspecified address.
    pub low: i32,
    pub high: i32,
}

impl Place {
    pub fn object(object: ObjectId, offset: i32) -> Self {
        Self { base: Base::Object(object), offset, indexes: SmallVec::new() }
    }

    pub fn pointer(pointer: Value) -> Self {
        Self { base: Base::Pointer(pointer), offset: 0, indexes: SmallVec::new() }
    }

    fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let pointer =
            if let Base::Pointer(pointer) | Base::Within(_, pointer) = &mut self.base { Some(pointer) } else { None };
        pointer.into_iter().chain(self.indexes.iter_mut().map(|index| &mut index.value))
    }

    pub fn operands(&self) -> impl Iterator<Item = Value> {
        let pointer =
            if let Base::Pointer(pointer) | Base::Within(_, pointer) = self.base { Some(pointer) } else { None };
        pointer.into_iter().chain(self.indexes.iter().map(|index| index.value))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AsmPiece {
    Text(String),
    /// The symbol of an object, which must be `volatile` or in ROM.
    Object(ObjectId),
    /// The symbol of a function, which must be public or external.
    Function(FunctionId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Stands in no block: see `Function::constant`.
    Const(Int),
    /// A block's parameter, and the values that it can take.
    Param(Type, Range),
    Binary(BinOp, Value, Value),
    Wrap(Type, Value),
    Load(Type, Place),
    Store(Type, Place, Value),
    Address(Place),
    /// The byte above the 16 bits of an object's address, on the SNES.
    Bank(ObjectId),
    /// Its operand, unchanged, across a hole in the type system: a cast to, from or between pointers, pointer
    /// arithmetic, or an untyped `move`. The operand may be a number and so may the result.
    /// Whatever it points to keeps its declared layout and a real address.
    Expose(Value),
    Call(FunctionId, SmallVec<[Value; 4]>),
    /// Lines of ca65, which may change any register and any volatile object.
    Asm(Vec<AsmPiece>),
}

impl Op {
    pub fn operands(&self) -> SmallVec<[Value; 4]> {
        match self {
            Self::Const(_) | Self::Param(..) | Self::Bank(_) | Self::Asm(_) => SmallVec::new(),
            Self::Binary(_, left, right) => SmallVec::from_buf_and_len([*left, *right, *right, *right], 2),
            Self::Wrap(_, value) | Self::Expose(value) => SmallVec::from_buf_and_len([*value; 4], 1),
            Self::Load(_, place) | Self::Address(place) => place.operands().collect(),
            Self::Store(_, place, value) => place.operands().chain([*value]).collect(),
            Self::Call(_, arguments) => arguments.clone(),
        }
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut update = |value: &mut Value| *value = map(*value);
        match self {
            Self::Const(_) | Self::Param(..) | Self::Bank(_) | Self::Asm(_) => {}
            Self::Binary(_, left, right) => [left, right].into_iter().for_each(update),
            Self::Wrap(_, value) | Self::Expose(value) => update(value),
            Self::Load(_, place) | Self::Address(place) => place.operands_mut().for_each(update),
            Self::Store(_, place, value) => place.operands_mut().chain([value]).for_each(update),
            Self::Call(_, arguments) => arguments.iter_mut().for_each(update),
        }
    }

    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Load(_, place) | Self::Store(_, place, _) | Self::Address(place) => Some(place),
            _ => None,
        }
    }

    pub fn place_mut(&mut self) -> Option<&mut Place> {
        match self {
            Self::Load(_, place) | Self::Store(_, place, _) | Self::Address(place) => Some(place),
            _ => None,
        }
    }
}

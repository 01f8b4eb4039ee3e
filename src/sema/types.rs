//! Types and their layout: packed, with no padding, and little endian.

use super::scope::EntryId;
use super::tree::{Int, RoutineId};
use cranelift_entity::{PrimaryMap, entity_impl};
use indexmap::IndexMap;
use std::ops;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId);

/// Where static ranges saturate.
pub const HUGE: Int = 1 << 120;
/// A set whose members all lie below this is held as an integer.
const SMALL_SET: Int = 32;

#[derive(Clone)]
pub struct Type {
    pub name: String,
    pub kind: Kind,
    pub size: u32,
    pub signed: bool,
    /// How deep arrays and records nest in it.
    pub depth: u32,
}

#[derive(Clone)]
pub enum Kind {
    /// Suits every use, since its fault has been reported.
    Error,
    /// What a procedure yields.
    Void,
    /// The base type, and the least and greatest values.
    Ordinal(TypeId, Int, Int),
    /// A number of 256ths.
    Fixed,
    Nil,
    Pointer(Option<TypeId>),
    /// The index type and the element type.
    Array(TypeId, TypeId),
    OpenArray(TypeId),
    /// The fields by their names in lower case.
    Record(IndexMap<String, Field>),
    /// Member N is bit N.
    Set(TypeId),
    /// A set in brackets, which has no storage yet.
    Members,
    /// A length byte, then up to this many characters.
    String(u8),
    /// The routine that dispatches calls through it.
    Routine(Option<RoutineId>),
    /// The array of its slots. No value has this type.
    Pool(TypeId),
    /// The name of its pool.
    Handle(EntryId),
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub ty: TypeId,
}

#[derive(Clone)]
pub struct Types(PrimaryMap<TypeId, Type>);

impl TypeId {
    pub const ERROR: Self = Self(0);
    pub const VOID: Self = Self(1);
    /// The type of a number and of an exact result.
    pub const INTEGER: Self = Self(2);
    /// Likewise in fixed point.
    pub const FRACTION: Self = Self(3);
    pub const NIL: Self = Self(4);
    pub const MEMBERS: Self = Self(5);
    pub const BYTE: Self = Self(6);
    pub const SHORTINT: Self = Self(7);
    pub const WORD: Self = Self(8);
    pub const SMALLINT: Self = Self(9);
    pub const LONGWORD: Self = Self(10);
    pub const LONGINT: Self = Self(11);
    pub const BOOLEAN: Self = Self(12);
    pub const CHAR: Self = Self(13);
    pub const COLOR: Self = Self(14);
    pub const SPRITE: Self = Self(15);
    pub const METASPRITE: Self = Self(16);
    pub const POINTER: Self = Self(19);
    pub const STRING: Self = Self(20);
    pub const RECT: Self = Self(21);
}

impl Default for Types {
    /// In the order of the constants above.
    fn default() -> Self {
        let integer = |name, low, high| Type::ordinal(name, TypeId::INTEGER, low, high);
        let fixed = |name, size| Type { signed: true, ..Type::new(name, Kind::Fixed, size) };
        let field =
            |(name, offset): (&str, _)| (name.to_lowercase(), Field { name: name.into(), offset, ty: TypeId::BYTE });
        let rect = ["X", "Y", "Width", "Height"].into_iter().zip(0..).map(field);
        Self(PrimaryMap::from_iter([
            Type::new("unknown", Kind::Error, 1),
            Type::new("no value", Kind::Void, 0),
            integer("integer", -HUGE, HUGE),
            fixed("fixed", 4),
            Type::new("nil", Kind::Nil, 2),
            Type::new("set", Kind::Members, 0),
            integer("byte", 0, 0xFF),
            integer("shortint", -0x80, 0x7F),
            integer("word", 0, 0xFFFF),
            integer("smallint", -0x8000, 0x7FFF),
            integer("longword", 0, 0xFFFF_FFFF),
            integer("longint", -0x8000_0000, 0x7FFF_FFFF),
            Type::ordinal("boolean", TypeId::BOOLEAN, 0, 1),
            Type::ordinal("char", TypeId::CHAR, 0, 0xFF),
            Type::ordinal("nes_color", TypeId::COLOR, 0, 0x3F),
            Type::ordinal("sprite", TypeId::SPRITE, 0, 0x3F),
            Type::ordinal("metasprite", TypeId::METASPRITE, 0, 0xFF),
            fixed("fixed", 2),
            fixed("longfixed", 3),
            Type::new("pointer", Kind::Pointer(None), 2),
            Type::new("string", Kind::String(255), 256),
            Type::new("nes_rect", Kind::Record(rect.collect()), 4),
        ]))
    }
}

impl Type {
    pub fn new(name: impl Into<String>, kind: Kind, size: u32) -> Self {
        Self { name: name.into(), kind, size, signed: false, depth: 0 }
    }

    /// Takes the smallest storage that holds its values.
    pub fn ordinal(name: impl Into<String>, base: TypeId, low: Int, high: Int) -> Self {
        let fits = |&size: &u32| within((low, high), storage_range(size, low < 0));
        let size = [1, 2].into_iter().find(fits).unwrap_or(4);
        Self { signed: low < 0, ..Self::new(name, Kind::Ordinal(base, low, high), size) }
    }
}

fn storage_range(size: u32, signed: bool) -> (Int, Int) {
    let count: Int = 1 << (8 * size.min(8));
    if signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

pub fn within(inner: (Int, Int), outer: (Int, Int)) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

impl ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.0[id]
    }
}

impl ops::IndexMut<TypeId> for Types {
    fn index_mut(&mut self, id: TypeId) -> &mut Type {
        &mut self.0[id]
    }
}

impl Types {
    pub fn add(&mut self, ty: Type) -> TypeId {
        self.0.push(ty)
    }

    pub fn next_id(&self) -> TypeId {
        self.0.next_key()
    }

    /// The types that have predefined names.
    pub fn predefined() -> impl Iterator<Item = TypeId> {
        (TypeId::BYTE.0..=TypeId::RECT.0).map(TypeId)
    }

    pub fn pointer_to(&mut self, target: TypeId) -> TypeId {
        self.add(Type::new(format!("^{:.60}", self[target].name), Kind::Pointer(Some(target)), 2))
    }

    pub fn string(&mut self, capacity: u8) -> TypeId {
        self.add(Type::new(format!("string[{capacity}]"), Kind::String(capacity), u32::from(capacity) + 1))
    }

    /// The element type must lie within 0..255.
    pub fn set_of(&mut self, element: TypeId) -> TypeId {
        let high = self.bounds(element).1;
        let size = high as u32 / 8 + 1;
        let size = if high < SMALL_SET { size.next_power_of_two() } else { size };
        self.add(Type::new(format!("set of {}", self[element].name), Kind::Set(element), size))
    }

    /// The type that an ordinal is a range of.
    pub fn base(&self, ty: TypeId) -> Option<TypeId> {
        if let Kind::Ordinal(base, ..) = self[ty].kind { Some(base) } else { None }
    }

    pub fn is_integer(&self, ty: TypeId) -> bool {
        self.base(ty) == Some(TypeId::INTEGER)
    }

    pub fn is_boolean(&self, ty: TypeId) -> bool {
        self.base(ty) == Some(TypeId::BOOLEAN)
    }

    pub fn is_enum(&self, ty: TypeId) -> bool {
        self.base(ty).is_some_and(|base| base > TypeId::RECT)
    }

    pub fn is_number(&self, ty: TypeId) -> bool {
        self.is_integer(ty) || matches!(self[ty].kind, Kind::Fixed)
    }

    pub fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self[ty].kind, Kind::Pointer(_) | Kind::Nil)
    }

    /// Whether a value lives in memory only, and is passed by its address.
    pub fn is_structured(&self, ty: TypeId) -> bool {
        match self[ty].kind {
            Kind::Array(..) | Kind::OpenArray(_) | Kind::Record(_) | Kind::String(_) => true,
            Kind::Set(element) => self.bounds(element).1 >= SMALL_SET,
            _ => false,
        }
    }

    /// The values that a scalar is declared to have.
    pub fn bounds(&self, ty: TypeId) -> (Int, Int) {
        if let Kind::Ordinal(_, low, high) = self[ty].kind { (low, high) } else { self.storage(ty) }
    }

    /// The values that a scalar's bytes can hold. Nothing enforces a subrange, but a Boolean is 0 or 1.
    pub fn storage(&self, ty: TypeId) -> (Int, Int) {
        if self.is_boolean(ty) { (0, 1) } else { storage_range(self[ty].size, self[ty].signed) }
    }

    /// The first index, the last index and the element of whatever is laid out as an array.
    pub fn elements(&self, ty: TypeId) -> Option<(i32, i32, TypeId)> {
        match self[ty].kind {
            Kind::Array(index, element) => Some((self.bounds(index).0 as i32, self.bounds(index).1 as i32, element)),
            Kind::OpenArray(element) => Some((0, i16::MAX.into(), element)),
            Kind::String(capacity) => Some((0, capacity.into(), TypeId::CHAR)),
            Kind::Set(_) if self.is_structured(ty) => Some((0, self[ty].size as i32 - 1, TypeId::BYTE)),
            _ => None,
        }
    }

    pub fn fields(&self, record: TypeId) -> impl Iterator<Item = &Field> {
        let fields = if let Kind::Record(fields) = &self[record].kind { Some(fields.values()) } else { None };
        fields.into_iter().flatten()
    }

    pub fn field(&self, record: TypeId, key: &str) -> Option<&Field> {
        if let Kind::Record(fields) = &self[record].kind { fields.get(key) } else { None }
    }

    /// Whether a place of one type can stand for a place of the other.
    pub fn same(&self, mut a: TypeId, mut b: TypeId) -> bool {
        // Pointer types may form cycles.
        for _ in 0..1000 {
            (a, b) = match (&self[a].kind, &self[b].kind) {
                _ if a == b => return true,
                (Kind::Error, _) | (_, Kind::Error) => return true,
                (Kind::Ordinal(base, ..), Kind::Ordinal(other, ..)) => {
                    return base == other && self.bounds(a) == self.bounds(b);
                }
                (Kind::String(a), Kind::String(b)) => return a == b,
                (Kind::Routine(a), Kind::Routine(b)) => return a == b,
                (Kind::Handle(a), Kind::Handle(b)) => return a == b,
                (Kind::Array(i, a), Kind::Array(j, b)) if self.same(*i, *j) => (*a, *b),
                (Kind::Pointer(Some(a)), Kind::Pointer(Some(b)))
                | (Kind::OpenArray(a), Kind::OpenArray(b))
                | (Kind::Set(a), Kind::Set(b)) => (*a, *b),
                _ => return false,
            };
        }
        false
    }
}

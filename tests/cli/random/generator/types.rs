//! The types of a generated program.

use super::{Feature, Generator};
use crate::random::text::lines;

pub type TypeId = usize;
/// The lowest and the highest value.
pub type Bounds = (i64, i64);

pub const BYTE: TypeId = 0;
pub const SHORTINT: TypeId = 1;
pub const WORD: TypeId = 2;
pub const SMALLINT: TypeId = 3;
pub const LONGWORD: TypeId = 4;
pub const LONGINT: TypeId = 5;
pub const BOOLEAN: TypeId = 6;
pub const CHAR: TypeId = 7;

const LARGEST_TYPE: i64 = 620;

#[derive(Clone)]
pub struct Type {
    /// Empty for the rows of a two-dimensional array.
    pub name: String,
    pub shape: Shape,
    pub size: i64,
}

#[derive(Clone)]
pub enum Shape {
    Integer(Bounds),
    Boolean,
    Char,
    /// The members and their values.
    Enum(Vec<(String, i64)>),
    Record(Vec<(String, TypeId)>),
    /// The index is of the given ordinal type, or any integer.
    Array {
        bounds: Bounds,
        index: Option<TypeId>,
        element: TypeId,
    },
    Open(TypeId),
    Set {
        bounds: Bounds,
        element: TypeId,
    },
    String(i64),
    Pointer {
        target: TypeId,
        into_rom: bool,
        nullable: bool,
    },
    /// The routines that it may hold.
    Procedural(Vec<usize>),
}

pub fn count((low, high): Bounds) -> i64 {
    high - low + 1
}

impl Generator {
    pub fn shape(&self, ty: TypeId) -> Shape {
        self.types[ty].shape.clone()
    }

    pub fn type_name(&self, ty: TypeId) -> String {
        self.types[ty].name.clone()
    }

    pub fn is_integer(&self, ty: TypeId) -> bool {
        matches!(self.types[ty].shape, Shape::Integer(_))
    }

    /// The bounds of an ordinal type whose values have no gaps.
    pub fn bounds(&self, ty: TypeId) -> Option<Bounds> {
        match &self.types[ty].shape {
            Shape::Integer(bounds) => Some(*bounds),
            Shape::Boolean => Some((0, 1)),
            Shape::Char => Some((0, 255)),
            Shape::Enum(members) => Some((0, members.last()?.1)).filter(|&all| count(all) == members.len() as i64),
            _ => None,
        }
    }

    pub fn parts(&self, ty: TypeId) -> Vec<TypeId> {
        match &self.types[ty].shape {
            Shape::Record(fields) => fields.iter().map(|field| field.1).collect(),
            Shape::Array { element, .. } | Shape::Open(element) => vec![*element],
            _ => Vec::new(),
        }
    }

    /// Whether all the scalars that make up a type pass a test.
    pub fn made_of(&self, ty: TypeId, test: &dyn Fn(TypeId) -> bool) -> bool {
        let parts = self.parts(ty);
        if parts.is_empty() { test(ty) } else { parts.into_iter().all(|part| self.made_of(part, test)) }
    }

    pub fn add_type(&mut self, name: &str, shape: Shape, size: i64) -> TypeId {
        self.types.push(Type { name: name.into(), shape, size });
        self.types.len() - 1
    }

    pub fn declare_type(&mut self, definition: &str, shape: Shape, size: i64) -> TypeId {
        let name = self.name('T');
        self.declarations += &lines(format!("type {name} = {definition};"));
        self.add_type(&name, shape, size)
    }

    pub fn declare_types(&mut self) {
        for (names, size) in [(["byte", "shortint"], 1), (["word", "smallint"], 2), (["longword", "longint"], 4)] {
            let count = 1 << (8 * size);
            self.add_type(names[0], Shape::Integer((0, count - 1)), size);
            self.add_type(names[1], Shape::Integer((-count / 2, count / 2 - 1)), size);
        }
        self.add_type("boolean", Shape::Boolean, 1);
        self.add_type("char", Shape::Char, 1);
        if self.has(Feature::Subranges) {
            let low = if self.has(Feature::Signed) { self.pick(&[0, -1, -7, -128, -200]) } else { 0 };
            let high = self.pick(&[3, 7, 9, 31, 100, 127, 200, 256, 1000]);
            self.declare_type(&format!("{low}..{high}"), Shape::Integer((low, high)), 2);
        }
        if self.has(Feature::Enums) {
            self.declare_enum();
        }
        if self.has(Feature::Sets) && self.one_in(2) {
            let last = self.types.len() - 1;
            let (element, bounds, of) = match self.bounds(last) {
                Some(bounds) if last > CHAR && !self.is_integer(last) => (last, bounds, self.type_name(last)),
                _ => {
                    let (low, high) = self.pick(&[(0, 7), (0, 15), (3, 20), (0, 31), (10, 70), (0, 255)]);
                    (BYTE, (low, high), format!("{low}..{high}"))
                }
            };
            self.declare_type(&format!("set of {of}"), Shape::Set { bounds, element }, bounds.1 / 8 + 1);
        }
        if self.has(Feature::Strings) && self.one_in(2) {
            for _ in 0..self.rng.u32(1..3) {
                let capacity = self.pick(&[1, 3, 5, 8, 20]);
                self.declare_type(&format!("string[{capacity}]"), Shape::String(capacity), capacity + 1);
            }
        }
        for _ in 0..self.rng.u32(1..4) {
            let mut element = self.part_type(8);
            if self.has(Feature::Records) && self.one_in(2) {
                element = self.declare_record();
            }
            self.declare_array(element);
        }
    }

    fn declare_enum(&mut self) {
        let (gaps, mut value) = (self.one_in(4), 0);
        let (mut members, mut written) = (Vec::new(), Vec::new());
        for _ in 0..self.rng.u32(2..10) {
            let name = self.name('E');
            written.push(if gaps { format!("{name} = {value}") } else { name.clone() });
            members.push((name, value));
            value += if gaps { self.rng.i64(2..25) } else { 1 };
        }
        self.declare_type(&format!("({})", written.join(", ")), Shape::Enum(members), 1);
    }

    fn declare_record(&mut self) -> TypeId {
        let mut fields: Vec<_> = (0..self.rng.u32(1..5)).map(|_| (self.name('X'), self.part_type(8))).collect();
        let (name, mut link) = (self.name('T'), String::new());
        if self.has(Feature::Pointers) && self.one_in(3) {
            let (pointer, target) = (self.name('T'), self.types.len() + 1);
            link = format!("{pointer} = ^{name}; ");
            let shape = Shape::Pointer { target, into_rom: false, nullable: true };
            fields.push((self.name('X'), self.add_type(&pointer, shape, 2)));
        }
        let written: String = fields.iter().map(|(name, ty)| format!(" {name}: {};", self.type_name(*ty))).collect();
        self.declarations += &lines(format!("type {link}{name} = record{written} end;"));
        let size = fields.iter().map(|field| self.types[field.1].size).sum();
        self.add_type(&name, Shape::Record(fields), size)
    }

    pub fn declare_array(&mut self, element: TypeId) -> TypeId {
        let (name, size) = (self.type_name(element), self.types[element].size);
        let (inner, shape, size) = self.dimension(element, size);
        if !self.one_in(4) || size > LARGEST_TYPE / 2 {
            return self.declare_type(&format!("array[{inner}] of {name}"), shape, size);
        }
        let row = self.add_type("", shape, size);
        let (outer, shape, size) = self.dimension(row, size);
        self.declare_type(&format!("array[{outer}, {inner}] of {name}"), shape, size)
    }

    fn dimension(&mut self, element: TypeId, size: i64) -> (String, Shape, i64) {
        let most = LARGEST_TYPE / size;
        let fits = |ty: &TypeId| !self.is_integer(*ty) && self.bounds(*ty).is_some_and(|all| count(all) <= most.min(9));
        let ordinals: Vec<_> = (0..self.types.len()).filter(fits).collect();
        if let Some(index) = self.any(ordinals).filter(|_| self.one_in(8)) {
            let bounds = self.bounds(index).unwrap();
            return (self.type_name(index), Shape::Array { bounds, index: Some(index), element }, size * count(bounds));
        }
        let length = match self.has(Feature::LargeArrays) && self.one_in(2) {
            true => self.pick(&[17, 30, 32, 64, 100, 128, 129, 255, 256, 256, 257, 300, 512, 600]),
            false => self.pick(&[1, 2, 3, 4, 4, 5, 7, 8, 8, 10, 16]),
        };
        let low = if self.one_in(2) { 0 } else { self.pick(&[1, 1, 2, 7, -1, -3, -128, -200, 100, 250, 1000]) };
        let bounds = (low, low + length.min(most) - 1);
        (format!("{low}..{}", bounds.1), Shape::Array { bounds, index: None, element }, size * count(bounds))
    }

    pub fn integer_type(&mut self) -> TypeId {
        let size = self.pick(&[BYTE, BYTE, BYTE, WORD, WORD, LONGWORD]);
        let allowed = size == WORD && self.has(Feature::Words) || size == LONGWORD && self.has(Feature::Longs);
        let signed = self.has(Feature::Signed) && self.one_in(2);
        (if allowed { size } else { BYTE }) + usize::from(signed)
    }

    /// A type for a field, an element, a parameter or a local, mostly an integer.
    pub fn part_type(&mut self, largest: i64) -> TypeId {
        let named = |ty: &TypeId| !self.types[*ty].name.is_empty() && self.types[*ty].size <= largest;
        let others: Vec<_> = (BOOLEAN..self.types.len()).filter(named).collect();
        if self.one_in(3) { self.pick(&others) } else { self.integer_type() }
    }

    /// An integer type that holds these values, mostly the narrowest.
    pub fn type_holding(&mut self, (low, high): Bounds) -> TypeId {
        let holds = |ty: &TypeId| self.bounds(*ty).is_some_and(|all| all.0 <= low && high <= all.1);
        let types: Vec<_> = (BYTE..=LONGINT).filter(holds).collect();
        if self.one_in(5) { self.pick(&types) } else { types[0] }
    }
}

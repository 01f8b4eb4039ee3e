//! Tables in ROM that stand for functions of one byte.

use super::addresses::{indexed, join_bytes};
use super::edit::Builder;
use super::memory::Objects;
use super::wallet::Wallet;
use crate::ir::{Base, BinOp, Data, Function, Int, Object, ObjectId, Op, Range, Relocation, Storage, Type, Value};
use rustc_hash::FxHashMap;

/// Moving the input to an index register, and what that displaces.
pub const INDEX_CYCLES: f32 = 3.0;
pub const READ_CYCLES: f32 = 4.0;

pub struct Shop<'a> {
    pub objects: &'a mut Objects,
    pub tables: &'a mut Tables,
    pub wallet: &'a mut Wallet,
}

/// The tables made so far, by their contents.
#[derive(Default)]
pub struct Tables {
    bytes: FxHashMap<Vec<u8>, ObjectId>,
    rows: FxHashMap<Vec<Relocation>, ObjectId>,
}

impl Tables {
    /// A table of addresses in an object, low bytes first.
    pub fn of_rows(&mut self, objects: &mut Objects, target: ObjectId, offsets: impl Iterator<Item = i32>) -> ObjectId {
        let pointers: Vec<_> = offsets.zip(0..).map(|(offset, at)| Relocation { at, target, offset }).collect();
        *self.rows.entry(pointers.clone()).or_insert_with(|| {
            let (count, Object { name, span, .. }) = (pointers.len() as u32, &objects[target]);
            let data = Data { bytes: vec![0; 2 * count as usize], pointers };
            objects.push(Object {
                byte_stride: count,
                ..Object::new(format!("{name}_rows"), *span, 2 * count, Storage::Rom(data))
            })
        })
    }
}

/// A function of one value, one table for each byte of its result.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Lookup {
    input: Range,
    ty: Type,
    /// The low byte of the input that a table starts with.
    first: usize,
    planes: Vec<Vec<u8>>,
}

impl Lookup {
    /// `results` has an entry for each member of `input`, of which `ty` keeps the low bytes.
    pub fn new(input: Range, results: &[Int], ty: Type) -> Self {
        let low_bytes = input.wrap(Type::BYTE);
        let plane = |byte: u32| {
            let mut plane = vec![(results[0] >> (8 * byte)) as u8; low_bytes.count() as usize];
            for (argument, result) in (input.low..).zip(results) {
                plane[((argument & 255) - low_bytes.low) as usize] = (result >> (8 * byte)) as u8;
            }
            plane
        };
        Self { input, ty, first: low_bytes.low as usize, planes: (0..ty.bytes()).map(plane).collect() }
    }

    /// What a plane adds to its index, if that is all it does.
    fn distance(&self, plane: &[u8]) -> Option<Int> {
        let distance = Int::from(plane[0]) - self.first as Int;
        plane
            .iter()
            .zip(self.first..)
            .all(|(&byte, index)| Int::from(byte) == index as Int + distance)
            .then_some(distance)
    }

    fn stored_planes(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.planes.iter().filter(|plane| plane.iter().any(|&byte| byte != plane[0]) && self.distance(plane).is_none())
    }

    pub fn cycles(&self) -> f32 {
        INDEX_CYCLES + READ_CYCLES * self.stored_planes().count().max(1) as f32
    }

    pub fn new_bytes(&self, tables: &Tables) -> u32 {
        self.stored_planes().filter(|plane| !tables.bytes.contains_key(*plane)).map(|plane| plane.len() as u32).sum()
    }

    pub fn store(&self, tables: &mut Tables, objects: &mut Objects, function: &Function) {
        for plane in self.stored_planes() {
            tables.bytes.entry(plane.clone()).or_insert_with(|| {
                let data = Data { bytes: plane.clone(), pointers: Vec::new() };
                let table = Object::new(
                    format!("{}_table", function.name),
                    function.span,
                    plane.len() as u32,
                    Storage::Rom(data),
                );
                objects.push(table)
            });
        }
    }

    /// Needs `store` first.
    pub fn build(&self, builder: &mut Builder, tables: &Tables, input: Value) -> Value {
        let index = builder.wrap(Type::BYTE, input);
        let read = |plane: &Vec<u8>| match (self.distance(plane), tables.bytes.get(plane)) {
            (Some(distance), _) => builder.with(BinOp::Add, index, distance),
            (None, Some(&table)) => {
                let place = indexed(Base::Object(table), -(self.first as i32), index, self.input.wrap(Type::BYTE));
                let load = builder.emit(Op::Load(Type::BYTE, place));
                builder.function.insts[load].known =
                    plane.iter().fold(Range::EMPTY, |all, &byte| all.union(Range::exactly(byte.into())));
                load
            }
            (None, None) => builder.constant(plane[0].into()),
        };
        let bytes: Vec<_> = self.planes.iter().map(read).collect();
        join_bytes(builder, &bytes, self.ty)
    }
}

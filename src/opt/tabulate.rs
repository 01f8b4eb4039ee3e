//! Replaces an expression that depends on one small value by a table of its results.

use super::addresses::{indexed, join_bytes};
use super::demand::Demand;
use super::edit::{Builder, rewrite, use_counts};
use super::memory::{Objects, read_rom};
use super::ranges::Ranges;
use super::wallet::Wallet;
use super::weights::BlockWeights;
use crate::ir::{Base, BinOp, Data, Function, Int, Object, ObjectId, Op, Range, Storage, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Moving the input to an index register, and what that displaces.
const INDEX_CYCLES: f32 = 3.0;
const READ_CYCLES: f32 = 4.0;
const DEEPEST_EXPRESSION: u32 = 32;

/// The tables made so far, by their contents.
#[derive(Default)]
pub struct Tables(FxHashMap<Vec<u8>, ObjectId>);

/// A function of one value, one table for each byte of its result.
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
        self.stored_planes().filter(|plane| !tables.0.contains_key(*plane)).map(|plane| plane.len() as u32).sum()
    }

    pub fn store(&self, tables: &mut Tables, objects: &mut Objects, function: &Function) {
        for plane in self.stored_planes() {
            tables.0.entry(plane.clone()).or_insert_with(|| {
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
        let read = |plane: &Vec<u8>| match (self.distance(plane), tables.0.get(plane)) {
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

/// A value that is computed from one input alone.
#[derive(Clone, Copy)]
struct Derived {
    input: Value,
    /// Of the operations that nothing else needs.
    cycles: f32,
    depth: u32,
}

pub struct Shop<'a> {
    pub objects: &'a mut Objects,
    pub tables: &'a mut Tables,
    pub wallet: &'a mut Wallet,
}

pub fn tabulate(function: &mut Function, ranges: &Ranges, weights: &BlockWeights, shop: &mut Shop) {
    let (demand, uses) = (Demand::exact(function, ranges), use_counts(function));
    let derived = find_derived(function, shop.objects, ranges, &demand, &uses);
    let mut absorbed = SecondaryMap::<Value, bool>::new();
    let mut lookups = FxHashMap::default();
    for &block in ranges.cfg.order.iter().rev() {
        for &value in function.blocks[block].insts.iter().rev() {
            let Some(Derived { input, cycles, .. }) = derived[value] else { continue };
            let is_test = matches!(function[value], Op::Binary(op, ..) if op.is_comparison());
            let (range, width) = (ranges.of_value(value), demand.width(ranges, value));
            if !absorbed[value] && !is_test && cycles > INDEX_CYCLES + READ_CYCLES && width > 0 {
                let ty = Type::Int { bytes: width as u8, signed: range.low < 0 && width == range.bytes() };
                let results =
                    results(function, shop.objects, value, input, ranges.of_value(input), &mut FxHashMap::default());
                let lookup = Lookup::new(ranges.of_value(input), &results, ty);
                let saved = (cycles - lookup.cycles()) * weights[block];
                if saved > 0.0
                    && shop.wallet.buy(saved, lookup.new_bytes(shop.tables), || format!("tables for {}", function.name))
                {
                    lookup.store(shop.tables, shop.objects, function);
                    lookups.insert(value, (lookup, input));
                    absorbed[value] = true;
                }
            }
            for operand in
                function[value].operands().into_iter().filter(|&operand| operand != input && uses[operand] == 1)
            {
                absorbed[operand] = absorbed[value];
            }
        }
    }
    rewrite(function, &ranges.cfg, |builder, _, value| {
        lookups.get(&value).map(|(lookup, input)| lookup.build(builder, shop.tables, *input))
    });
}

fn find_derived(
    function: &Function,
    objects: &Objects,
    ranges: &Ranges,
    demand: &Demand,
    uses: &SecondaryMap<Value, u32>,
) -> SecondaryMap<Value, Option<Derived>> {
    let mut derived = SecondaryMap::<Value, Option<Derived>>::new();
    for &value in ranges.cfg.order.iter().flat_map(|&block| &function.blocks[block].insts) {
        let Some(own) = cycles(function, objects, value, demand.width(ranges, value)) else { continue };
        let origin = |operand: Value| {
            let itself = (1..=256).contains(&ranges.of_value(operand).count()).then_some(Derived {
                input: operand,
                cycles: 0.0,
                depth: 0,
            });
            match derived[operand].filter(|found| found.depth < DEEPEST_EXPRESSION) {
                Some(found) if uses[operand] == 1 => Some(found),
                found => itself.or(found.map(|found| Derived { cycles: 0.0, ..found })),
            }
        };
        let operands =
            function[value].operands().into_iter().filter(|&operand| function.as_constant(operand).is_none());
        let both = operands.map(origin).reduce(|one, other| {
            let (one, other) = one.zip(other).filter(|(one, other)| one.input == other.input)?;
            Some(Derived {
                input: one.input,
                cycles: one.cycles + other.cycles + 4.0,
                depth: one.depth.max(other.depth),
            })
        });
        derived[value] =
            both.flatten().map(|found| Derived { cycles: found.cycles + own, depth: found.depth + 1, ..found });
    }
    derived
}

/// Roughly what an operation takes, if a table can stand for it.
fn cycles(function: &Function, objects: &Objects, value: Value, width: u32) -> Option<f32> {
    let per_bit = if width > 1 { 4.0 * width as f32 } else { 2.0 };
    let shift = |count: u32| per_bit * (count % 8).min(10 - count % 8) as f32;
    Some(match function[value] {
        Op::Wrap(..) => 0.0,
        Op::Load(ty, ref place) => match place.base {
            Base::Object(object) if objects[object].rom()?.pointers.is_empty() => 2.0 + 4.0 * ty.bytes() as f32,
            _ => return None,
        },
        Op::Binary(op, _, right) => match (op, function.as_constant(right)) {
            (BinOp::Mul, Some(factor)) => {
                let (bits, ones) = (factor.unsigned_abs().max(1).ilog2(), factor.unsigned_abs().count_ones());
                if ones == 1 { shift(bits) } else { per_bit * bits as f32 + 7.0 * (width * (ones.max(1) - 1)) as f32 }
            }
            (BinOp::Shr, Some(count)) => shift(count as u32),
            (BinOp::Mul | BinOp::Div | BinOp::Mod, _) => 160.0,
            (BinOp::Shl | BinOp::Shr, None) => 50.0,
            (BinOp::Add | BinOp::Sub, _) => 3.0 * width as f32,
            _ if op.is_comparison() => 6.0,
            _ => 2.0 * width as f32,
        },
        _ => return None,
    })
}

/// A value's result for each input.
fn results(
    function: &Function,
    objects: &Objects,
    value: Value,
    input: Value,
    range: Range,
    done: &mut FxHashMap<Value, Vec<Int>>,
) -> Vec<Int> {
    if let Some(known) = done.get(&value) {
        return known.clone();
    }
    let mut of = |operand| results(function, objects, operand, input, range, done);
    let column: Vec<_> = match &function[value] {
        _ if value == input => (range.low..=range.high).collect(),
        Op::Const(number) => vec![*number; range.count() as usize],
        Op::Wrap(ty, inner) => of(*inner).into_iter().map(|number| ty.wrap(number)).collect(),
        Op::Binary(op, left, right) => {
            of(*left).into_iter().zip(of(*right)).map(|(left, right)| op.eval(left, right)).collect()
        }
        Op::Load(ty, place @ crate::ir::Place { base: Base::Object(object), .. }) => {
            let offsets = of(place.indexes[0].value).into_iter().map(|index| index + Int::from(place.offset));
            offsets.map(|offset| read_rom(&objects[*object], *ty, offset).unwrap_or(0)).collect()
        }
        _ => unreachable!("`cycles` admits nothing else"),
    };
    done.insert(value, column.clone());
    column
}

//! Replaces an expression that depends on one small value by a table of its results.

use super::addresses::indexed;
use super::demand::Demand;
use super::edit::{instructions, rewrite, use_counts};
use super::memory::{Objects, read_rom};
use super::ranges::Ranges;
use super::tables::{INDEX_CYCLES, Lookup, READ_CYCLES, Shop};
use super::weights::BlockWeights;
use crate::ir::{Base, BinOp, Block, Function, Int, Op, Place, Range, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

const DEEPEST_EXPRESSION: u32 = 32;
/// A table is not worked out unless this many uses like the one at hand would pay for it.
const MOST_SHARERS: f32 = 32.0;

/// A value that is computed from one input alone.
#[derive(Clone, Copy)]
struct Derived {
    input: Value,
    /// Of the operations that nothing else needs.
    cycles: f32,
    depth: u32,
}

enum Table {
    Results(Lookup, Value),
    Addresses(Place),
}

struct Chooser<'a> {
    function: &'a Function,
    ranges: &'a Ranges,
    weights: &'a BlockWeights,
    demand: Demand,
    uses: SecondaryMap<Value, u32>,
    derived: SecondaryMap<Value, Option<Derived>>,
    /// The values that will be in an index register anyway.
    indexes: SecondaryMap<Value, bool>,
    /// What each table would save in all the places that could not pay for it alone.
    missed: FxHashMap<Lookup, f32>,
    chosen: FxHashMap<Value, Table>,
}

pub fn tabulate(function: &mut Function, ranges: &Ranges, weights: &BlockWeights, shop: &mut Shop) {
    let (demand, uses) = (Demand::exact(function, ranges), use_counts(function));
    let derived = find_derived(function, shop.objects, ranges, &demand, &uses);
    let mut indexes = SecondaryMap::new();
    for place in instructions(function).filter_map(|(_, op)| op.place()) {
        place.indexes.iter().for_each(|index| indexes[index.value] = true);
    }
    let (missed, chosen) = Default::default();
    let mut chooser = Chooser { function, ranges, weights, demand, uses, derived, indexes, missed, chosen };
    chooser.choose(shop, false);
    if !chooser.missed.is_empty() {
        chooser.choose(shop, true);
    }
    let chosen = chooser.chosen;
    rewrite(function, &ranges.cfg, |builder, _, value| match chosen.get(&value)? {
        Table::Results(lookup, input) => Some(lookup.build(builder, shop.tables, *input)),
        Table::Addresses(place) => Some(builder.emit(Op::Load(Type::Pointer, place.clone()))),
    });
}

impl Chooser<'_> {
    /// Goes from users to operands, so that the largest expression gets the table.
    fn choose(&mut self, shop: &mut Shop, pools_savings: bool) {
        let mut absorbed = SecondaryMap::<Value, bool>::new();
        for &block in self.ranges.cfg.order.iter().rev() {
            for &value in self.function.blocks[block].insts.iter().rev() {
                if !absorbed[value] && !self.chosen.contains_key(&value) {
                    let table =
                        self.rows(shop, value, block).or_else(|| self.lookup(shop, value, block, pools_savings));
                    self.chosen.extend(table.map(|table| (value, table)));
                }
                let input = self.derived[value].map(|found| found.input);
                for operand in self.function[value].operands().into_iter().filter(|&operand| Some(operand) != input) {
                    absorbed[operand] =
                        self.uses[operand] == 1 && (absorbed[value] || self.chosen.contains_key(&value));
                }
            }
        }
    }

    /// The address of a row of a large array.
    fn rows(&self, shop: &mut Shop, value: Value, block: Block) -> Option<Table> {
        let Op::Binary(BinOp::Add, start, offset) = self.function[value] else { return None };
        let Op::Address(Place { base: Base::Object(target), offset: first, .. }) = self.function[start] else {
            return None;
        };
        let Derived { input, cycles, .. } = self.derived[offset].filter(|found| found.cycles > 0.0)?;
        let (range, object) = (self.ranges.at(input, block), &shop.objects[target]);
        let suits = range.within(Range::BYTE) && !range.is_empty() && !object.on_stack && !object.aligned;
        let name = || format!("row addresses of {}", object.name);
        (suits && shop.wallet.buy(cycles * self.weights[block], 2 * range.count() as u32, name)).then_some(())?;
        let offsets = results(self.function, shop.objects, offset, input, range, &mut FxHashMap::default());
        let table = shop.tables.of_rows(
            shop.objects,
            target,
            offsets.into_iter().map(|offset| first.wrapping_add(offset as i32)),
        );
        Some(Table::Addresses(indexed(Base::Object(table), -range.low as i32, input, range)))
    }

    fn lookup(&mut self, shop: &mut Shop, value: Value, block: Block, pools_savings: bool) -> Option<Table> {
        let Derived { input, cycles, .. } = self.derived[value]?;
        // A table is read straight into an index register, and several can share the input's.
        let is_shared = self.indexes[input] || self.uses[input] > 2;
        let cycles = cycles + 2.0 * f32::from(u8::from(self.indexes[value]) + u8::from(is_shared));
        let inputs = self.ranges.of_value(input);
        let (width, most) =
            (self.demand.width(self.ranges, value), (cycles - INDEX_CYCLES - READ_CYCLES) * self.weights[block]);
        let is_test = matches!(self.function[value], Op::Binary(op, ..) if op.is_comparison());
        let unwrapped = |value| if let Op::Wrap(_, inner) = self.function[value] { inner } else { value };
        let is_table = self.function[unwrapped(value)]
            .place()
            .is_some_and(|place| place.operands().all(|index| index == input || unwrapped(index) == input));
        if is_test
            || is_table
            || width == 0
            || most <= 0.0
            || !shop.wallet.affords(most * MOST_SHARERS, inputs.count() as u32)
        {
            return None;
        }
        let ty = self.demand.type_of(self.ranges, value);
        let lookup = Lookup::new(
            inputs,
            &results(self.function, shop.objects, value, input, inputs, &mut FxHashMap::default()),
            ty,
        );
        let own = Some((cycles - lookup.cycles()) * self.weights[block]).filter(|&saved| saved > 0.0)?;
        let saved = self.missed.get(&lookup).filter(|_| pools_savings).map_or(own, |all| all.max(own));
        if !shop.wallet.buy(saved, lookup.new_bytes(shop.tables), || format!("tables for {}", self.function.name)) {
            *self.missed.entry(lookup).or_default() += if pools_savings { 0.0 } else { own };
            return None;
        }
        lookup.store(shop.tables, shop.objects, self.function);
        Some(Table::Results(lookup, input))
    }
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
        Op::Load(ty, place @ Place { base: Base::Object(object), .. }) => {
            let offsets = of(place.indexes[0].value).into_iter().map(|index| index + Int::from(place.offset));
            offsets.map(|offset| read_rom(&objects[*object], *ty, offset).unwrap_or(0)).collect()
        }
        _ => unreachable!("`cycles` admits nothing else"),
    };
    done.insert(value, column.clone());
    column
}

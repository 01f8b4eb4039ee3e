//! Brings every access to a form that the processor has: an object plus one byte of index, or a pointer plus one.
//!
//! Afterwards a place has at most one index, of stride 1, within 0..=255. An access through a pointer is a single
//! byte, or a word on the 65816, and has an offset or an index, not both.

use super::edit::{Builder, defining_blocks, instructions, rewrite, with_constant};
use super::memory::{Objects, bounds, object_of, starts};
use super::ranges::Ranges;
use crate::ir::{Base, BinOp, Block, Function, Index, Int, ObjectId, Op, Place, Range, Storage, Type, Value};
use crate::isa::Cpu;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

const DEEPEST_SUM: u32 = 12;
const SHORTEST_RUN: usize = 4;
const MOST_HOISTED_POINTERS: usize = 8;

/// `constant + sum(value * factor)`.
#[derive(Default)]
struct Sum {
    constant: Int,
    terms: Vec<(Value, Int)>,
}

struct Addresses<'a> {
    objects: &'a Objects,
    ranges: &'a Ranges,
    for_speed: bool,
    has_words: bool,
    home: SecondaryMap<Value, Block>,
    /// Where each value is needed as a number, and not just as a part of an address.
    number_uses: SecondaryMap<Value, Vec<(Block, usize)>>,
    position: SecondaryMap<Value, usize>,
    /// For each value, a few of the sums that it is a term of, each known by its first term.
    bases_indexed: SecondaryMap<Value, Vec<Value>>,
    /// For an access to a byte that differs from several others of its block only by a small constant: the constant
    /// that their shared pointer includes.
    run_start: SecondaryMap<Value, Option<Int>>,
}

pub fn form_addresses(function: &mut Function, objects: &Objects, ranges: &Ranges, cpu: Cpu, for_speed: bool) {
    index_exposed_pointers(function, ranges);
    let mut pass = Addresses {
        for_speed,
        has_words: cpu == Cpu::W65816,
        objects,
        ranges,
        home: defining_blocks(function),
        number_uses: SecondaryMap::new(),
        position: SecondaryMap::new(),
        bases_indexed: SecondaryMap::new(),
        run_start: SecondaryMap::new(),
    };
    pass.find_number_uses(function);
    pass.find_runs(function);
    for (access, place) in instructions(function).filter_map(|(value, op)| Some((value, op.place()?))) {
        if let [(first, _), .., (last, _)] | [(first @ last, _)] = pass.sum_of(function, place, access).terms[..]
            && pass.bases_indexed[last].len() < 2
            && !pass.bases_indexed[last].contains(&first)
        {
            pass.bases_indexed[last].push(first);
        }
    }
    rewrite(function, &ranges.cfg, |builder, block, value| pass.access(builder, block, value));
}

/// A pointer that is cast from a number plus a byte becomes that number with an index.
fn index_exposed_pointers(function: &mut Function, ranges: &Ranges) {
    let parts = |place: &Place| {
        let Base::Pointer(pointer) = place.base else { return None };
        let Op::Expose(number) = function[pointer] else { return None };
        let sum = if let Op::Wrap(Type::WORD, sum) = function[number] { sum } else { number };
        let Op::Binary(BinOp::Add, left, right) = function[sum] else { return None };
        [(left, right), (right, left)].into_iter().find(|&(start, index)| {
            ranges.of_value(start).within(Type::WORD.range()) && ranges.of_value(index).within(Range::BYTE)
        })
    };
    let found: Vec<_> = instructions(function).filter_map(|(value, op)| Some((value, parts(op.place()?)?))).collect();
    for (access, (start, value)) in found {
        let place = function[access].place_mut().expect("it has one");
        place.base = Base::Pointer(start);
        place.indexes.push(Index { value, stride: 1, low: 0, high: 255 });
    }
}

impl Addresses<'_> {
    fn find_number_uses(&mut self, function: &Function) {
        for &block in self.ranges.cfg.order.iter().rev() {
            let data = &function.blocks[block];
            data.terminator.operands().iter().for_each(|&operand| self.number_uses[operand].push((block, usize::MAX)));
            for (position, &value) in data.insts.iter().enumerate().rev() {
                self.position[value] = position;
                match &function[value] {
                    Op::Load(..) | Op::Address(_) => {}
                    Op::Store(_, _, stored) => self.number_uses[*stored].push((block, position)),
                    op @ (Op::Wrap(..) | Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul, ..)) => {
                        let passed_on: Vec<_> = self.number_uses[value].iter().copied().take(8).collect();
                        op.operands().into_iter().for_each(|operand| self.number_uses[operand].extend(&passed_on));
                    }
                    op => {
                        op.operands().into_iter().for_each(|operand| self.number_uses[operand].push((block, position)))
                    }
                }
            }
        }
    }

    fn find_runs(&mut self, function: &Function) {
        let mut runs = FxHashMap::<_, Vec<_>>::default();
        for (access, op) in instructions(function) {
            if let Op::Load(Type::BYTE, place) | Op::Store(Type::BYTE, place, _) = op
                && let Some(object) = object_of(place).filter(|_| !place.indexes.is_empty())
            {
                let Sum { constant, terms } = self.sum_of(function, place, access);
                runs.entry((self.home[access], object, terms)).or_default().push((constant, access));
            }
        }
        for ((.., terms), mut accesses) in runs {
            // A few pointers do better than one, if they can all leave the loop.
            let varies_in_part = terms.windows(2).any(|pair| self.depth(pair[0].0) != self.depth(pair[1].0));
            let shortest = if varies_in_part { MOST_HOISTED_POINTERS + 1 } else { SHORTEST_RUN };
            accesses.sort_unstable();
            let mut left = &accesses[..];
            while let Some(&(first, _)) = left.first() {
                let start = if Range::BYTE.contains(first) { 0 } else { first };
                let run = left.split_off(..left.partition_point(|found| found.0 - start <= 255)).unwrap_or_default();
                run.iter().filter(|_| run.len() >= shortest).for_each(|found| self.run_start[found.1] = Some(start));
            }
        }
    }

    /// Whether a value will not have been computed for its own sake by the time of an access.
    fn is_pending(&self, value: Value, access: Value) -> bool {
        let (block, position) = (self.home[access], self.position[access]);
        let precedes = |&(at, place): &(Block, usize)| {
            if at == block { place < position } else { self.ranges.cfg.dominates(at, block) }
        };
        !self.number_uses[value].iter().any(precedes)
    }

    fn add(&self, function: &Function, sum: &mut Sum, value: Value, factor: Int, access: Value, depth: u32) {
        let mut add = |value, factor| self.add(function, sum, value, factor, access, depth + 1);
        let only_addresses = self.number_uses[value].is_empty();
        let shallow = depth < DEEPEST_SUM && factor.abs() < 1 << 32 && self.ranges.of_value(value).bits() < 32;
        match function[value] {
            Op::Const(number) => sum.constant += number * factor,
            Op::Binary(op @ (BinOp::Add | BinOp::Sub), left, right)
                if shallow
                    && (only_addresses || function.as_constant(right).is_some() && self.is_pending(value, access)) =>
            {
                add(left, factor);
                add(right, if op == BinOp::Add { factor } else { -factor });
            }
            _ => match with_constant(function, value, BinOp::Mul).filter(|_| shallow && only_addresses) {
                Some((inner, times)) => add(inner, factor * times),
                None => match sum.terms.iter_mut().find(|term| term.0 == value) {
                    Some(term) => term.1 += factor,
                    None => sum.terms.push((value, factor)),
                },
            },
        }
    }

    fn sum_of(&self, function: &Function, place: &Place, access: Value) -> Sum {
        let mut sum = Sum { constant: place.offset.into(), terms: Vec::new() };
        for index in &place.indexes {
            let value = match function[index.value] {
                Op::Wrap(Type::BYTE, inner)
                    if self.is_pending(index.value, access) && self.wraps_out_of_bounds(inner, index) =>
                {
                    inner
                }
                _ => index.value,
            };
            self.add(function, &mut sum, value, index.stride.into(), access, 0);
        }
        // Invariant terms are added first, so that their sum can leave the loop.
        sum.terms.retain(|term| term.1 != 0);
        sum.terms.sort_by_key(|term| (self.depth(term.0), term.1 < 0));
        sum
    }

    /// Whether wrapping to a byte changes the value only to an invalid index.
    fn wraps_out_of_bounds(&self, value: Value, index: &Index) -> bool {
        let range = self.ranges.of_value(value);
        let valid = bounds(index);
        range.within(Range::new(valid.high - 255, valid.low + 255))
    }

    fn depth(&self, value: Value) -> usize {
        self.ranges.cfg.loops_around(self.home[value]).count()
    }

    fn range(&self, terms: &[(Value, Int)], block: Block) -> Range {
        let scaled =
            |&(value, factor): &(Value, Int)| self.ranges.at(value, block).apply(BinOp::Mul, Range::exactly(factor));
        terms.iter().map(scaled).fold(Range::exactly(0), |sum, term| sum.apply(BinOp::Add, term))
    }

    fn access(&self, builder: &mut Builder, block: Block, access: Value) -> Option<Value> {
        let op = builder.function[access].clone();
        let place = op.place()?;
        let object = object_of(place).map(|object| &self.objects[object]);
        if place.indexes.is_empty() && object.is_some() {
            return None;
        }
        let mut sum = self.sum_of(builder.function, place, access);
        let (ty, stored) = match op {
            Op::Load(ty, _) => (ty, None),
            Op::Store(ty, _, value) => (ty, Some(value)),
            _ => {
                let offset = total(builder, &sum.terms, 0);
                return Some(pointer(builder, place.base, sum.constant, offset));
            }
        };
        let walks = self.for_speed && ty.bytes() == 1 && self.walks_with_counter(builder.function, block, &sum);
        if !walks && let Some(near) = self.near(builder, block, place, ty, &sum) {
            *builder.function[access].place_mut()? = near;
            return None;
        }
        let stride = object.map_or(1, |object| object.byte_stride);
        let (mut units, step) = (Vec::new(), if self.has_words && stride == 1 { 2 } else { 1 });
        for byte in (0..ty.bytes()).step_by(step as usize) {
            let (place, unit) = (
                self.far(builder, block, place.base, &sum, self.run_start[access]),
                Type::unsigned(step.min(ty.bytes() - byte)),
            );
            let part = match stored {
                Some(value) => {
                    let shifted = builder.with(BinOp::Shr, value, (8 * byte).into());
                    Op::Store(unit, place, builder.wrap(unit, shifted))
                }
                None => Op::Load(unit, place),
            };
            let part = builder.emit(part);
            if unit == ty {
                builder.function.insts[part].known = builder.function.insts[access].known;
            }
            units.push(part);
            sum.constant += Int::from(step * stride);
        }
        if stored.is_some() { units.pop() } else { Some(join_units(builder, &units, step, ty)) }
    }

    /// Whether the address is an invariant plus a counter that indexes other things too. A pointer then saves the sum.
    fn walks_with_counter(&self, function: &Function, block: Block, sum: &Sum) -> bool {
        let (cfg, [invariant @ .., (counter, 1)]) = (&self.ranges.cfg, &sum.terms[..]) else { return false };
        let Some(id) = cfg.loop_headed_by(self.home[*counter]).filter(|&id| cfg.loop_of[block] == Some(id)) else {
            return false;
        };
        let range = self.ranges.of_value(*counter);
        matches!(function[*counter], Op::Param(..))
            && range.within(Range::BYTE)
            && range.count() > 4
            && self.bases_indexed[*counter].len() > 1
            && !invariant.is_empty()
            && invariant.iter().all(|term| !cfg.in_loop(self.home[term.0], id))
    }

    /// The place as an object and a byte of index, if it spans no more than that.
    fn near(&self, builder: &mut Builder, block: Block, place: &Place, ty: Type, sum: &Sum) -> Option<Place> {
        let Base::Object(id) = place.base else { return None };
        let object = &self.objects[id];
        let inside = Range::new(0, Int::from(object.size) - 1 - Int::from((ty.bytes() - 1) * object.byte_stride));
        let possible = self.range(&sum.terms, block);
        let valid = starts(place, bounds).intersect(inside).plus(-sum.constant).intersect(possible);
        if valid.is_empty() || sum.terms.is_empty() {
            return Some(Place::object(id, sum.constant.clamp(0, inside.high.max(0)) as i32));
        }
        // A base below the object could wrap around the zero page, or make a dummy read of hardware.
        let may_start_below =
            !object.zero_page && !matches!(object.storage, Storage::Absolute(_) | Storage::External(_));
        let bias = if valid.within(Range::BYTE) && (may_start_below || sum.constant >= 0) { 0 } else { valid.low };
        (valid.count() <= 256).then(|| {
            let value = total(builder, &sum.terms, -bias);
            let value = if possible.plus(-bias).within(Range::BYTE) { value } else { builder.wrap(Type::BYTE, value) };
            indexed(place.base, (sum.constant + bias) as i32, value, valid.plus(-bias))
        })
    }

    /// The place as a pointer and a byte of index: the term that changes most often, if it is a byte.
    fn far(&self, builder: &mut Builder, block: Block, base: Base, sum: &Sum, run_start: Option<Int>) -> Place {
        // A pointer below the start of a bank would wrap, and the index would then carry into the next bank.
        if let Base::Object(object) = base
            && self.objects[object].may_start_a_bank()
            && (sum.constant < 0 || sum.terms.iter().any(|&term| self.range(&[term], block).low < 0))
        {
            let offset = total(builder, &sum.terms, 0);
            let address = pointer(builder, base, sum.constant, offset);
            return indexed(Base::Within(object, address), 0, builder.constant(0), Range::exactly(0));
        }
        let small = (0..sum.terms.len()).rev().filter(|&at| self.range(&sum.terms[at..=at], block).within(Range::BYTE));
        let chosen = small.max_by_key(|&at| self.depth(sum.terms[at].0));
        let run_start = run_start.filter(|_| !self.has_words);
        let in_run = run_start.is_some();
        let chosen = chosen.filter(|_| !in_run);
        let mut rest = sum.terms.clone();
        let index_terms: Vec<_> = chosen.map(|at| rest.remove(at)).into_iter().collect();
        let range = self.range(&index_terms, block);
        let is_pointer = matches!(base, Base::Pointer(_));
        // The rows of a large array share one pointer among their fields, and so does a run.
        let is_row = in_run || chosen.is_none() && rest.iter().all(|term| term.1 > 1);
        let past_start = sum.constant - run_start.unwrap_or(0);
        let in_index =
            if (is_pointer || is_row) && range.plus(past_start).within(Range::BYTE) { past_start } else { 0 };
        let mut offset = total(builder, &rest, 0);
        let is_small = |object: ObjectId| Int::from(self.objects[object].size) - sum.constant <= 256;
        if matches!(base, Base::Object(object) if is_small(object))
            && chosen.is_some()
            && self.range(&rest, block).low >= 0
        {
            offset = builder.wrap(Type::BYTE, offset);
        }
        let (index, range) = if chosen.is_some() || is_row || in_index != 0 {
            (total(builder, &index_terms, in_index), range.plus(in_index))
        } else {
            let (low, page) = (builder.wrap(Type::BYTE, offset), builder.with(BinOp::Shr, offset, 8));
            offset = builder.with(BinOp::Mul, page, 256);
            (low, Range::BYTE)
        };
        let address = pointer(builder, base, sum.constant - in_index, offset);
        let base = match base {
            Base::Object(object) | Base::Within(object, _) => Base::Within(object, address),
            Base::Pointer(_) => Base::Pointer(address),
        };
        indexed(base, 0, index, range.intersect(Range::BYTE))
    }
}

pub fn indexed(base: Base, offset: i32, value: Value, valid: Range) -> Place {
    let valid = if valid.is_empty() { Range::BYTE } else { valid };
    let index = Index { value, stride: 1, low: valid.low as i32, high: valid.high as i32 };
    Place { base, offset, indexes: [index].into() }
}

fn total(builder: &mut Builder, terms: &[(Value, Int)], constant: Int) -> Value {
    let mut sum = None;
    for &(value, factor) in terms {
        let term = builder.with(BinOp::Mul, value, factor.abs());
        sum = Some(match sum {
            None if factor > 0 => term,
            _ => {
                let so_far = sum.unwrap_or_else(|| builder.constant(0));
                builder.binary(if factor > 0 { BinOp::Add } else { BinOp::Sub }, so_far, term)
            }
        });
    }
    match sum {
        Some(sum) => builder.with(BinOp::Add, sum, constant),
        None => builder.constant(constant),
    }
}

fn pointer(builder: &mut Builder, base: Base, constant: Int, offset: Value) -> Value {
    let start = match base {
        Base::Object(object) | Base::Within(object, _) => {
            builder.emit(Op::Address(Place::object(object, constant as i32)))
        }
        Base::Pointer(pointer) => builder.with(BinOp::Add, pointer, constant),
    };
    let sum = builder.binary(BinOp::Add, start, offset);
    builder.wrap(Type::WORD, sum)
}

/// A value of a type, from its bytes, lowest first.
pub fn join_bytes(builder: &mut Builder, bytes: &[Value], ty: Type) -> Value {
    join_units(builder, bytes, 1, ty)
}

fn join_units(builder: &mut Builder, units: &[Value], bytes_each: u32, ty: Type) -> Value {
    let placed: Vec<_> =
        units.iter().zip(0..).map(|(&unit, at)| builder.with(BinOp::Mul, unit, 1 << (8 * bytes_each * at))).collect();
    let sum = builder.sum(placed);
    builder.wrap(ty, sum)
}

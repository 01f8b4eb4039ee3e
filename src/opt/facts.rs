//! Carries ranges across the whole program, through arguments, results and memory, and records them in the IR.

use super::calls::{CallGraph, Effects, Touched, is_external};
use super::edit::instructions;
use super::memory::{Objects, bounds, extent_by, object_of, read_rom};
use super::ranges::Ranges;
use crate::ir::{Block, Cfg, Function, FunctionId, Linkage, ObjectId, Op, Place, Program, Range, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// From this round on, whatever still grows takes its whole type.
const WIDEN_FROM: usize = 2;
const GIVE_UP_FROM: usize = 12;
const CELLS_PER_OBJECT: usize = 48;

/// What is stored as one type in some bytes of an object.
#[derive(Clone, Copy, PartialEq)]
struct Cell {
    extent: Range,
    ty: Type,
    stored: Range,
}

#[derive(Default)]
struct Memory(SecondaryMap<ObjectId, Vec<Cell>>);

impl Memory {
    fn load(&self, object: ObjectId, ty: Type, extent: Range) -> Range {
        let cells = self.0[object].iter().filter(|cell| cell.extent.overlaps(extent));
        cells.fold(Range::EMPTY, |all, cell| all.union(if cell.ty == ty { cell.stored } else { Range::ANY }))
    }

    /// Tells whether a load could now give more.
    fn store(&mut self, object: ObjectId, mut new: Cell, widen: bool) -> bool {
        let cells = &mut self.0[object];
        let covers =
            |cell: &Cell| cell.ty == new.ty && new.extent.within(cell.extent) && new.stored.within(cell.stored);
        if new.extent.is_empty() || new.stored.is_empty() || cells.iter().any(covers) {
            return false;
        }
        if widen {
            new.stored = new.ty.range();
        }
        let crowded = cells.len() >= CELLS_PER_OBJECT;
        match cells.iter_mut().find(|cell| cell.ty == new.ty && (crowded || cell.extent == new.extent)) {
            Some(cell) => (cell.extent, cell.stored) = (cell.extent.union(new.extent), cell.stored.union(new.stored)),
            None => cells.push(new),
        }
        true
    }
}

struct Analysis<'a> {
    program: &'a Program,
    graph: &'a CallGraph,
    effects: &'a Effects,
    memory: Memory,
    trusts_memory: bool,
    assigned_first: SecondaryMap<ObjectId, bool>,
    rom: FxHashMap<(ObjectId, Type, Range), Range>,
    results: SecondaryMap<FunctionId, Range>,
    /// Each function's last analysis, and the ranges of the arguments that it assumed.
    done: FxHashMap<FunctionId, (Ranges, Vec<Range>)>,
}

/// Returns each reachable function's ranges.
pub fn record_facts(program: &mut Program, graph: &CallGraph, effects: &Effects) -> FxHashMap<FunctionId, Ranges> {
    let (memory, rom, done) = Default::default();
    let results = SecondaryMap::with_default(Range::ANY);
    let assigned_first = assigned_first(program, effects);
    let mut analysis =
        Analysis { assigned_first, program, graph, effects, memory, trusts_memory: true, rom, results, done };
    for id in graph.bottom_up() {
        let function = &program.functions[id];
        analysis.results[id] = function.result.map_or(Range::ANY, Type::range);
        if function.result.is_some() && !is_external(function) {
            analysis.trusts_memory = false;
            let returned = analysis.analyse(id, &[]).returned(function).intersect(analysis.results[id]);
            if !returned.is_empty() {
                analysis.results[id] = returned;
            }
        }
    }
    analysis.trusts_memory = true;
    let mut changed = Vec::new();
    for round in 0.. {
        analysis.trusts_memory = round < GIVE_UP_FROM;
        let stores = analysis.round(&changed, round == GIVE_UP_FROM);
        changed = stores
            .iter()
            .filter(|store| analysis.memory.store(store.0, store.1, round >= WIDEN_FROM))
            .map(|store| store.0)
            .collect();
        changed.sort_unstable();
        changed.dedup();
        if changed.is_empty() || !analysis.trusts_memory {
            // What was stored under the widened ranges is all that can be stored, and is often less.
            let widened = std::mem::take(&mut analysis.memory);
            stores.iter().for_each(|store| _ = analysis.memory.store(store.0, store.1, false));
            let narrower: Vec<_> = widened
                .0
                .iter()
                .filter(|(object, cells)| analysis.memory.0[*object] != **cells)
                .map(|entry| entry.0)
                .collect();
            analysis.round(&narrower, false);
            break;
        }
    }
    let Analysis { done, .. } = analysis;
    for (&id, (ranges, _)) in &done {
        record(&mut program.functions[id], ranges);
    }
    done.into_iter().map(|(id, (ranges, _))| (id, ranges)).collect()
}

impl Analysis<'_> {
    /// Goes through the program, callers first, and lists every store.
    fn round(&mut self, changed: &[ObjectId], everything: bool) -> Vec<(ObjectId, Cell)> {
        let mut passed = SecondaryMap::<FunctionId, Vec<Range>>::new();
        let mut stores = Vec::new();
        for id in self.graph.bottom_up().rev() {
            let function = &self.program.functions[id];
            let is_known = function.linkage == Linkage::Private && !self.graph.is_recursive(id);
            let arguments = if is_known { std::mem::take(&mut passed[id]) } else { Vec::new() };
            let reads_changed = || {
                let mut loaded = instructions(function).filter(|(_, op)| matches!(op, Op::Load(..)));
                loaded.any(|(_, op)| {
                    op.place().and_then(object_of).is_some_and(|object| changed.binary_search(&object).is_ok())
                })
            };
            if everything || self.done.get(&id).is_none_or(|done| done.1 != arguments || reads_changed()) {
                let ranges = self.analyse(id, &arguments);
                self.done.insert(id, (ranges, arguments));
            }
            let ranges = &self.done[&id].0;
            for &block in ranges.cfg.order.iter().filter(|&&block| ranges.is_reached(block)) {
                for &inst in &function.blocks[block].insts {
                    match &function[inst] {
                        Op::Call(callee, arguments) => {
                            passed[*callee].resize(arguments.len(), Range::EMPTY);
                            for (all, &argument) in passed[*callee].iter_mut().zip(arguments) {
                                *all = all.union(ranges.at(argument, block));
                            }
                        }
                        Op::Store(ty, place, value) => stores.extend(object_of(place).map(|object| {
                            let extent = reach(&self.program.objects, ranges, block, *ty, place);
                            (object, Cell { extent, ty: *ty, stored: ranges.at(*value, block).intersect(ty.range()) })
                        })),
                        _ => {}
                    }
                }
            }
        }
        stores
    }

    fn analyse(&mut self, id: FunctionId, arguments: &[Range]) -> Ranges {
        let (function, objects) = (&self.program.functions[id], &self.program.objects);
        Ranges::with(function, |ranges: &Ranges, block: Block, value: Value| match &function[value] {
            Op::Call(callee, _) => match self.results[*callee] {
                Range::ANY => self.program.functions[*callee].result.map_or(Range::ANY, Type::range),
                range => range,
            },
            Op::Load(ty, place) => {
                let Some(object) = object_of(place).filter(|&object| !objects[object].volatile) else {
                    return Range::ANY;
                };
                let extent = reach(objects, ranges, block, *ty, place);
                if objects[object].rom().is_some() {
                    *self.rom.entry((object, *ty, extent)).or_insert_with(|| rom_range(objects, object, *ty, extent))
                } else if self.trusts_memory && !self.effects.is_addressed(object) {
                    let initial = if self.assigned_first[object] { Range::EMPTY } else { Range::exactly(0) };
                    self.memory.load(object, *ty, extent).union(initial)
                } else {
                    Range::ANY
                }
            }
            _ => {
                let position = function.params().iter().position(|&param| param == value);
                position.and_then(|position| arguments.get(position).copied()).unwrap_or(Range::ANY)
            }
        })
    }
}

/// The variables that the main block surely assigns before anything reads them, so that their zero is never seen.
fn assigned_first(program: &Program, effects: &Effects) -> SecondaryMap<ObjectId, bool> {
    let mut assigned = SecondaryMap::new();
    let Some(main) = program.functions.values().find(|function| matches!(function.linkage, Linkage::Main { .. }))
    else {
        return assigned;
    };
    let (cfg, mut furthest, mut so_far) = (Cfg::of(main), 0, Touched::default());
    for &block in &cfg.order {
        let always_runs = furthest <= cfg.rank(block);
        for op in main.blocks[block].insts.iter().map(|&inst| &main[inst]) {
            match (op, op.place().and_then(object_of)) {
                (Op::Store(ty, ..), Some(object)) => {
                    assigned[object] |=
                        always_runs && !so_far.reads(object) && program.objects[object].size == ty.bytes();
                }
                (Op::Load(..), Some(object)) => so_far.add_read(object),
                _ => effects.behind(op).into_iter().for_each(|touched| so_far.add(touched)),
            }
        }
        furthest =
            main.blocks[block].terminator.successors().into_iter().map(|next| cfg.rank(next)).fold(furthest, u32::max);
    }
    assigned
}

fn reach(objects: &Objects, ranges: &Ranges, block: Block, ty: Type, place: &Place) -> Range {
    let Some(object) = object_of(place) else { return Range::EMPTY };
    extent_by(&objects[object], ty, place, |index| ranges.at(index.value, block).intersect(bounds(index)))
}

fn rom_range(objects: &Objects, object: ObjectId, ty: Type, extent: Range) -> Range {
    let object = &objects[object];
    let last = extent.high.saturating_sub(((ty.bytes() - 1) * object.byte_stride).into());
    if !object.rom().is_some_and(|data| data.pointers.is_empty()) || extent.low > last {
        return Range::ANY;
    }
    let numbers = (extent.low..=last).map(|offset| read_rom(object, ty, offset).map_or(Range::ANY, Range::exactly));
    numbers.fold(Range::EMPTY, Range::union)
}

/// Keeps what a later analysis of the function alone could not find again.
pub fn record(function: &mut Function, ranges: &Ranges) {
    for (value, inst) in &mut function.insts {
        match (&mut inst.op, ranges.of_value(value)) {
            (_, Range::EMPTY) => {}
            (Op::Param(_, declared), range) => *declared = range.intersect(*declared),
            (Op::Load(..) | Op::Call(..), range) => inst.known = range.intersect(inst.known),
            _ => {}
        }
    }
}

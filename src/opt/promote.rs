//! Turns variables into SSA values: locals, and globals that only ever serve as one routine's scratch.

use super::calls::{CallGraph, Effects};
use super::edit::{Replacements, instructions};
use super::memory::{Objects, object_of};
use super::ssa::Variable;
use crate::ir::{Block, Cfg, Function, ObjectId, Op, Program, Storage, Type};
use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

type Cell = (ObjectId, i32);

/// The cells that a function accesses only at fixed offsets, and always as the same type.
fn plain_cells(function: &Function, objects: &Objects) -> IndexMap<Cell, Type, FxBuildHasher> {
    let mut cells = IndexMap::default();
    let mut bytes = FxHashMap::default();
    let mut refused = FxHashSet::default();
    for (_, op) in instructions(function) {
        let Some((place, object)) = op.place().and_then(|place| Some((place, object_of(place)?))) else { continue };
        match op {
            Op::Load(ty, _) | Op::Store(ty, ..) if place.operands().next().is_none() && !objects[object].volatile => {
                cells.insert((object, place.offset), *ty);
                for byte in 0..ty.bytes() {
                    let byte = (object, place.offset + (byte * objects[object].byte_stride) as i32);
                    if *bytes.entry(byte).or_insert((place.offset, *ty)) != (place.offset, *ty) {
                        refused.insert(object);
                    }
                }
            }
            _ => _ = refused.insert(object),
        }
    }
    cells.retain(|cell: &Cell, _| !refused.contains(&cell.0));
    cells
}

fn cell_of(op: &Op) -> Option<Cell> {
    op.place().and_then(|place| Some((object_of(place)?, place.offset)))
}

/// Needs a tidy function. Tells whether there was anything to promote.
pub fn promote_locals(function: &mut Function, objects: &Objects) -> bool {
    let mut cells = plain_cells(function, objects);
    cells.retain(|cell, _| objects[cell.0].storage == Storage::Local);
    let variable = |(cell, ty): (Cell, Type)| (cell, Variable::new(ty, ty.range(), Some(cell.0)));
    let mut variables: FxHashMap<_, _> = cells.into_iter().map(variable).collect();
    if variables.is_empty() {
        return false;
    }
    let cfg = Cfg::of(function);
    let mut replacements = Replacements::default();
    let mut unresolved = Vec::new();
    for &block in &cfg.order {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&inst| {
            let Some((cell, variable)) =
                cell_of(&function[inst]).and_then(|cell| Some((cell, variables.get_mut(&cell)?)))
            else {
                return true;
            };
            match (&function[inst], variable.at_end.get(&block)) {
                (&Op::Store(_, _, value), _) => {
                    function.insts[value].variable.get_or_insert(cell.0);
                    variable.at_end.insert(block, value);
                }
                (_, Some(&value)) => replacements.insert(function, inst, value),
                (_, None) => unresolved.push((block, inst, cell)),
            }
            false
        });
        function.blocks[block].insts = insts;
    }
    for (block, load, cell) in unresolved {
        let value = variables.get_mut(&cell).expect("it was found above").at_start(function, &cfg, block);
        replacements.insert(function, load, value);
    }
    replacements.apply(function);
    true
}

/// Makes a local of each global that every routine writes before reading it, with no call in between that writes it.
pub fn localise_globals(program: &mut Program, graph: &CallGraph, effects: &Effects) {
    let mut carries_value = SecondaryMap::<ObjectId, bool>::new();
    for id in graph.bottom_up() {
        let function = &program.functions[id];
        let plain: FxHashSet<_> = plain_cells(function, &program.objects).keys().map(|cell| cell.0).collect();
        for object in instructions(function).filter_map(|(_, op)| object_of(op.place()?)) {
            carries_value[object] |= !plain.contains(&object) || effects.is_addressed(object);
        }
        let cfg = Cfg::of(function);
        let mut checked = FxHashSet::default();
        for &block in &cfg.order {
            for (position, &inst) in function.blocks[block].insts.iter().enumerate() {
                if let (Op::Load(..), Some(cell)) = (&function[inst], cell_of(&function[inst]))
                    && !carries_value[cell.0]
                {
                    carries_value[cell.0] =
                        !is_written_first(function, &cfg, effects, cell, (block, position), &mut checked);
                }
            }
        }
    }
    for (id, object) in &mut program.objects {
        if object.storage == Storage::Global && !object.volatile && !carries_value[id] && !effects.is_addressed(id) {
            object.storage = Storage::Local;
        }
    }
}

fn is_written_first(
    function: &Function,
    cfg: &Cfg,
    effects: &Effects,
    cell: Cell,
    load: (Block, usize),
    checked: &mut FxHashSet<(Cell, Block)>,
) -> bool {
    let mut work = vec![load];
    while let Some((block, end)) = work.pop() {
        let mut earlier = function.blocks[block].insts[..end].iter().rev().map(|&inst| &function[inst]);
        // An earlier load has a check of its own.
        match earlier.find(|op| cell_of(op) == Some(cell) || effects.writes_unnamed(op, cell.0)) {
            Some(op) if cell_of(op) == Some(cell) => {}
            None if block != Function::ENTRY => {
                let unchecked = cfg.preds[block].iter().filter(|&&pred| checked.insert((cell, pred)));
                work.extend(unchecked.map(|&pred| (pred, function.blocks[pred].insts.len())));
            }
            _ => return false,
        }
    }
    true
}

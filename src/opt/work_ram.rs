//! Moves the largest variables to the SNES's further banks of work RAM, until the rest fit in the first 8 KiB.
//!
//! Only code that names a variable knows its bank. So where pointers lead to large ones, the layout joins those and
//! turns the pointers into offsets; what a real pointer or assembly still reaches stays behind.

use super::calls::{CallGraph, Effects};
use super::far::{named_objects, operations, used_objects};
use crate::ir::{Object, ObjectId, Op, Program, Storage, Type};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// Smaller variables gain too much from the short addresses.
pub const SMALLEST: u32 = 64;

fn is_variable(object: &Object) -> bool {
    matches!(object.storage, Storage::Global | Storage::Local) && !object.on_stack
}

/// Starts the symbol of a variable that is exported only for a test to look at, in whatever bank.
pub const WATCHED: &str = "nespc_watched_";

fn is_linked(object: &Object) -> bool {
    object.export.as_ref().is_some_and(|symbol| !symbol.starts_with(WATCHED))
}

fn excess(program: &Program, graph: &CallGraph) -> u32 {
    let Some((near, _)) = program.work_ram.split_first() else { return 0 };
    let used = used_objects(program, graph).into_iter().map(|id| &program.objects[id]);
    used.filter(|object| is_variable(object)).map(|object| object.size).sum::<u32>().saturating_sub(*near)
}

pub fn is_needed(program: &Program, graph: &CallGraph) -> bool {
    excess(program, graph) > 0
}

/// A volatile variable keeps a real address, and so does all that it points to. These must not be made such for debugging.
pub fn must_stay_free(program: &Program, graph: &CallGraph) -> FxHashSet<ObjectId> {
    if !is_needed(program, graph) {
        return FxHashSet::default();
    }
    let is_about_pointers =
        |op: &&Op| matches!(op, Op::Address(_) | Op::Load(Type::Pointer, _) | Op::Store(Type::Pointer, ..));
    let large = program.objects.keys().filter(|&id| program.objects[id].size >= SMALLEST);
    operations(program, graph).filter(is_about_pointers).flat_map(named_objects).chain(large).collect()
}

pub fn move_largest(program: &mut Program, graph: &CallGraph) {
    let mut excess = excess(program, graph);
    if excess == 0 {
        return;
    }
    let assembly = operations(program, graph).filter(|op| matches!(op, Op::Asm(_)));
    let (effects, in_assembly) =
        (Effects::of(program, graph), assembly.flat_map(named_objects).collect::<FxHashSet<_>>());
    let mut movable: Vec<_> = used_objects(program, graph).into_iter().collect();
    movable.retain(|&id| {
        let object = &program.objects[id];
        let is_reached = effects.is_addressed(id) || in_assembly.contains(&id) || is_linked(object);
        is_variable(object) && !is_reached && !object.zero_page
    });
    movable.sort_by_key(|&id| Reverse(program.objects[id].size));
    let mut room = program.work_ram[1..].to_vec();
    for id in movable {
        let object = &mut program.objects[id];
        let fitting = (0..room.len()).filter(|&bank| room[bank] >= object.size).min_by_key(|&bank| room[bank]);
        if let Some(bank) = fitting.filter(|_| excess > 0) {
            (room[bank], excess) = (room[bank] - object.size, excess.saturating_sub(object.size));
            (object.work_ram, object.storage) = (Some(bank as u8), Storage::Global);
        }
    }
}

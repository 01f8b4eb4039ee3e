//! Drops stores that nothing reads.

use super::calls::{CallGraph, Effects};
use super::edit::instructions;
use super::memory::{extent, object_of};
use crate::ir::{ObjectId, Op, Program, Range};
use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;

pub fn drop_unread(program: &mut Program, graph: &CallGraph, effects: &Effects) {
    let span = |range: Range| if range.is_empty() { 0..0 } else { range.low as usize..range.high as usize + 1 };
    let mut reads = SecondaryMap::<ObjectId, FixedBitSet>::new();
    for function in graph.bottom_up().map(|id| &program.functions[id]) {
        for (_, op) in instructions(function) {
            let (Op::Load(ty, place) | Op::Store(ty, place, _)) = op else { continue };
            let Some(id) = object_of(place) else { continue };
            let entry = &mut reads[id];
            entry.grow(program.objects[id].size as usize);
            if let Op::Load(..) = op {
                entry.insert_range(span(extent(&program.objects[id], *ty, place)));
            }
        }
    }
    for id in graph.bottom_up() {
        let function = &mut program.functions[id];
        for data in function.blocks.values_mut() {
            data.insts.retain(|&value| {
                let Op::Store(ty, place, _) = &function.insts[value].op else { return true };
                let Some(id) = object_of(place) else { return true };
                let object = &program.objects[id];
                object.volatile
                    || effects.is_addressed(id)
                    || reads[id].contains_any_in_range(span(extent(object, *ty, place)))
            });
        }
    }
}

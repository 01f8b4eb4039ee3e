//! Gives each activation of a recursive routine its own copy of the locals that stay in memory.

use super::calls::CallGraph;
use super::edit::{Builder, instructions};
use super::memory::object_of;
use crate::ir::{Base, Block, Cfg, Function, Object, ObjectId, Op, Place, Program, Storage, Value};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

pub fn stack_locals(program: &mut Program, graph: &CallGraph) {
    for id in graph.bottom_up().filter(|&id| graph.is_recursive(id)) {
        let function = &mut program.functions[id];
        let recurs = |op: &Op| matches!(op, Op::Call(callee, _) if graph.cycle[*callee] == graph.cycle[id]);
        let kept = kept_across_calls(function, recurs);
        let (mut offsets, mut size, mut accesses) = (IndexMap::new(), 0, Vec::new());
        for (value, op) in instructions(function) {
            let Some(object) = op.place().and_then(object_of).filter(|object| kept.contains(object)) else { continue };
            if program.objects[object].storage == Storage::Local {
                let offset = *offsets.entry(object).or_insert_with(|| {
                    size += program.objects[object].size;
                    size - program.objects[object].size
                });
                accesses.push((value, offset));
            }
        }
        if accesses.is_empty() {
            continue;
        }
        let frame = Object { on_stack: true, ..Object::new("locals", function.span, size, Storage::Local) };
        let span = function.span;
        let mut builder = Builder::new(function, span);
        let address = builder.emit(Op::Address(Place::object(program.objects.push(frame), 0)));
        let pointer = builder.emit(Op::Expose(address));
        function.blocks[Function::ENTRY].insts.splice(..0, [address, pointer]);
        for (value, offset) in accesses {
            let place = function[value].place_mut().expect("it was found by its place");
            (place.base, place.offset) = (Base::Pointer(pointer), place.offset + offset as i32);
        }
    }
}

/// The objects that a recursive call could disturb. The stack is small, so the others stay where they are.
fn kept_across_calls(function: &Function, recurs: impl Fn(&Op) -> bool) -> FxHashSet<ObjectId> {
    let cfg = Cfg::of(function);
    let used_beyond_calls = |backward: bool| {
        let mut used = FxHashSet::default();
        let (mut entered, mut work) = (FxHashSet::default(), Vec::<(Block, bool)>::new());
        work.extend(cfg.order.iter().map(|&block| (block, false)));
        while let Some((block, mut is_beyond)) = work.pop() {
            let data = &function.blocks[block];
            let insts: Vec<Value> =
                if backward { data.insts.iter().rev().copied().collect() } else { data.insts.clone() };
            for op in insts.into_iter().map(|value| &function[value]) {
                is_beyond |= recurs(op);
                // A pointer may be followed at any time.
                used.extend(op.place().and_then(object_of).filter(|_| is_beyond || matches!(op, Op::Address(_))));
            }
            let next = if backward { cfg.preds[block].to_vec() } else { data.terminator.successors().to_vec() };
            work.extend(next.into_iter().filter(|&next| is_beyond && entered.insert(next)).map(|next| (next, true)));
        }
        used
    };
    &used_beyond_calls(true) & &used_beyond_calls(false)
}

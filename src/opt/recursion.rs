//! Gives each activation of a recursive routine its own copy of the locals that stay in memory.

use super::calls::{CallGraph, is_external};
use super::edit::{Builder, instructions};
use super::memory::object_of;
use crate::ir::{Base, Block, Cfg, Function, FunctionId, Object, ObjectId, Op, Place, Program, Storage, Type, Value};
use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

pub fn stack_locals(program: &mut Program, graph: &CallGraph) {
    // The routines that are done with a pointer argument when they return.
    let mut only_borrows = SecondaryMap::<FunctionId, bool>::new();
    for id in graph.bottom_up().filter(|&id| !graph.is_recursive(id) && !is_external(&program.functions[id])) {
        let function = &program.functions[id];
        only_borrows[id] = function.result != Some(Type::Pointer)
            && instructions(function).all(|(_, op)| match op {
                Op::Call(callee, _) => only_borrows[*callee],
                op => !matches!(op, Op::Store(Type::Pointer, ..) | Op::Expose(_) | Op::Asm(_)),
            });
    }
    for id in graph.bottom_up().filter(|&id| graph.is_recursive(id)) {
        let function = &mut program.functions[id];
        let recurs = |op: &Op| matches!(op, Op::Call(callee, _) if graph.cycle[*callee] == graph.cycle[id]);
        let kept = kept_across_calls(function, recurs, |op| matches!(op, Op::Call(callee, _) if only_borrows[*callee]));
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
fn kept_across_calls(
    function: &Function,
    recurs: impl Fn(&Op) -> bool,
    borrows: impl Fn(&Op) -> bool,
) -> FxHashSet<ObjectId> {
    let cfg = Cfg::of(function);
    let addressed = |value: Value| if let Op::Address(place) = &function[value] { object_of(place) } else { None };
    // A pointer that is more than lent may be followed at any time.
    let kept = instructions(function).filter(|(_, op)| !borrows(op)).flat_map(|(_, op)| op.operands());
    let passed = function.blocks.values().flat_map(|data| data.terminator.operands()).copied();
    let mut objects: FxHashSet<_> = kept.chain(passed).filter_map(addressed).collect();
    let used = |insts: &[Value]| {
        let objects = insts.iter().map(|&value| &function[value]).flat_map(|op| {
            let named = op.place().and_then(object_of).filter(|_| !matches!(op, Op::Address(_)));
            op.operands().into_iter().filter_map(addressed).chain(named)
        });
        objects.collect::<FxHashSet<_>>()
    };
    let used_beyond = |start: Block, own: &[Value], neighbours: &dyn Fn(Block) -> Vec<Block>| {
        let (mut objects, mut entered, mut work) = (used(own), FxHashSet::default(), neighbours(start));
        while let Some(block) = work.pop() {
            if entered.insert(block) {
                objects.extend(used(&function.blocks[block].insts));
                work.extend(neighbours(block));
            }
        }
        objects
    };
    for &block in &cfg.order {
        let insts = &function.blocks[block].insts;
        for position in (0..insts.len()).filter(|&position| recurs(&function[insts[position]])) {
            let before = used_beyond(block, &insts[..position], &|block| cfg.preds[block].to_vec());
            let after = used_beyond(block, &insts[position..], &|block| {
                function.blocks[block].terminator.successors().to_vec()
            });
            objects.extend(before.intersection(&after));
        }
    }
    objects
}

//! Gives each activation of a recursive routine its own copy of the locals that stay in memory.

use super::calls::CallGraph;
use super::edit::{Builder, instructions};
use super::memory::object_of;
use crate::ir::{Base, Function, Object, Op, Place, Program, Storage};
use indexmap::IndexMap;

pub fn stack_locals(program: &mut Program, graph: &CallGraph) {
    for id in graph.bottom_up().filter(|&id| graph.is_recursive(id)) {
        let function = &mut program.functions[id];
        let (mut offsets, mut size, mut accesses) = (IndexMap::new(), 0, Vec::new());
        for (value, op) in instructions(function) {
            let Some(object) = op.place().and_then(object_of) else { continue };
            if program.objects[object].storage == Storage::Local && !program.objects[object].volatile {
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

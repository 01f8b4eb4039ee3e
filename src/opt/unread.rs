//! Drops stores that nothing reads, and the high bytes of those whose readers all know them to be zero.

use super::calls::{CallGraph, Effects};
use super::edit::{Builder, instructions};
use super::memory::{Objects, extent, is_volatile, object_of};
use crate::ir::{Function, Inst, ObjectId, Op, Place, Program, Range, Type};
use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;

/// `by_bytes` changes the types of accesses, which would hide them from passes that match a load with its store.
pub fn drop_unread(program: &mut Program, graph: &CallGraph, effects: &Effects, by_bytes: bool) {
    if by_bytes {
        graph.bottom_up().for_each(|id| shorten_loads(&mut program.functions[id], &program.objects));
    }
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
        let (function, objects) = (&mut program.functions[id], &program.objects);
        for block in function.blocks.keys() {
            let old = std::mem::take(&mut function.blocks[block].insts);
            let mut builder = Builder::new(function, Default::default());
            for value in old {
                if let Op::Store(ty, ref place, stored) = builder.function[value]
                    && let Some(id) = object_of(place).filter(|&id| !objects[id].volatile && !effects.is_addressed(id))
                {
                    let is_read = |&byte: &u32| {
                        let place =
                            Place { offset: place.offset + (byte * objects[id].byte_stride) as i32, ..place.clone() };
                        reads[id].contains_any_in_range(span(extent(&objects[id], Type::BYTE, &place)))
                    };
                    let Some(top) = (0..ty.bytes()).rfind(is_read) else { continue };
                    if by_bytes && top + 1 < ty.bytes() && ty != Type::Pointer {
                        let (ty, place) = (Type::unsigned(top + 1), place.clone());
                        builder.span = builder.function.insts[value].span;
                        builder.function[value] = Op::Store(ty, place, builder.wrap(ty, stored));
                    }
                }
                builder.insts.push(value);
            }
            builder.append_to(block);
        }
    }
}

fn shorten_loads(function: &mut Function, objects: &Objects) {
    for Inst { op, known, .. } in function.insts.values_mut() {
        if let Op::Load(ty @ Type::Int { .. }, place) = op
            && known.low >= 0
            && known.bytes() < ty.bytes()
            && !is_volatile(objects, place)
        {
            *ty = Type::unsigned(known.bytes());
        }
    }
}

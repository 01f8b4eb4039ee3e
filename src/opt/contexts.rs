//! Keeps interrupts and the main program apart: each gets its own routines, and what they share becomes volatile.

use super::calls::{CallGraph, is_external, roots};
use super::edit::instructions;
use super::memory::object_of;
use crate::ir::{AsmPiece, Base, FunctionId, Linkage, ObjectId, Op, Place, Program, Storage, Type};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// The functions of the main program, then those of each interrupt.
pub fn contexts(program: &Program) -> Vec<CallGraph> {
    let (interrupts, main): (Vec<_>, Vec<_>) = roots(program).partition(|&id| program.functions[id].interrupt);
    let interrupts = interrupts.into_iter().map(|root| CallGraph::from(program, [root]));
    [CallGraph::from(program, main)].into_iter().chain(interrupts).collect()
}

pub fn separate_contexts(program: &mut Program) {
    let roots: Vec<_> = roots(program).collect();
    let (interrupts, main): (Vec<_>, Vec<_>) = roots.iter().partition(|&&id| program.functions[id].interrupt);
    let mut taken = SecondaryMap::<FunctionId, bool>::new();
    roots.iter().for_each(|&root| taken[root] = true);
    let entries = [main].into_iter().chain(interrupts.into_iter().map(|root| vec![root]));
    let reached: Vec<_> = entries.map(|entries| (CallGraph::from(program, entries.clone()), entries)).collect();
    let mut redirections = Vec::new();
    for (context, entries) in reached {
        let mut members: Vec<_> = context.bottom_up().filter(|&id| !is_external(&program.functions[id])).collect();
        let mut copies = FxHashMap::default();
        for id in members.iter_mut().filter(|id| !entries.contains(id)) {
            if std::mem::replace(&mut taken[*id], true) {
                let copy = copy_function(program, *id);
                copies.insert(std::mem::replace(id, copy), copy);
            }
        }
        redirections.push((members, copies));
    }
    for (members, copies) in redirections {
        let redirect = |callee: &mut FunctionId| *callee = copies.get(callee).copied().unwrap_or(*callee);
        for id in members {
            for inst in program.functions[id].insts.values_mut() {
                match &mut inst.op {
                    Op::Call(callee, _) => redirect(callee),
                    Op::Asm(pieces) => pieces.iter_mut().for_each(|piece| {
                        if let AsmPiece::Function(callee) = piece {
                            redirect(callee);
                        }
                    }),
                    _ => {}
                }
            }
        }
    }
    mark_shared(program);
}

/// A copy with locals of its own.
pub(super) fn copy_function(program: &mut Program, id: FunctionId) -> FunctionId {
    let mut copy = program.functions[id].clone();
    copy.interrupt = false;
    if let Linkage::Public { symbol, .. } = &mut copy.linkage {
        *symbol = None;
    }
    let mut locals = FxHashMap::default();
    let mut own = |object: &mut ObjectId| {
        if program.objects[*object].storage == Storage::Local {
            *object = *locals.entry(*object).or_insert_with(|| program.objects.push(program.objects[*object].clone()));
        }
    };
    for inst in copy.insts.values_mut() {
        if let Some(Place { base: Base::Object(object), .. }) = inst.op.place_mut() {
            own(object);
        } else if let Op::Asm(pieces) = &mut inst.op {
            pieces.iter_mut().for_each(|piece| {
                if let AsmPiece::Object(object) = piece {
                    own(object);
                }
            });
        }
    }
    program.functions.push(copy)
}

fn mark_shared(program: &mut Program) {
    #[derive(Clone, Default)]
    struct Sharing {
        last_context: Option<usize>,
        shared: bool,
        written: bool,
        addressed: bool,
        in_interrupt: bool,
    }
    let mut sharing = SecondaryMap::<ObjectId, Sharing>::new();
    let mut pointers_cross = false;
    for (number, context) in contexts(program).iter().enumerate() {
        for (_, op) in context.bottom_up().flat_map(|id| instructions(&program.functions[id])) {
            pointers_cross |= number > 0 && matches!(op, Op::Expose(_));
            let Some(object) = op.place().and_then(object_of) else { continue };
            let entry = &mut sharing[object];
            entry.shared |= entry.last_context.replace(number).is_some_and(|last| last != number);
            entry.in_interrupt |= number > 0;
            entry.written |= !matches!(op, Op::Load(..));
            entry.addressed |= matches!(op, Op::Address(_));
            let holds_pointer =
                matches!(op, Op::Load(Type::Pointer, _) | Op::Store(Type::Pointer, ..) | Op::Address(_));
            pointers_cross |= number > 0 && holds_pointer && program.objects[object].storage != Storage::Local;
        }
    }
    for pointer in program.objects.values().filter_map(|object| object.rom()).flat_map(|data| &data.pointers) {
        sharing[pointer.target].addressed = true;
    }
    for (id, object) in &mut program.objects {
        let Sharing { shared, written, addressed, in_interrupt, .. } = sharing[id];
        object.volatile |= match object.storage {
            Storage::Global => shared && written || addressed && (pointers_cross || in_interrupt),
            Storage::Local => addressed && pointers_cross && !in_interrupt,
            _ => false,
        };
    }
}

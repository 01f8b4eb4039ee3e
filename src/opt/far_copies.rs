//! Copies a routine that is handed many large tables, once for each bank's worth of them.
//!
//! That splits the tables' pointer class, so that it has no limit of size and each copy can lie beside what it reads.

use super::calls::CallGraph;
use super::contexts::copy_function;
use super::edit::instructions;
use super::far::{Geometry, rom_bytes, targets};
use super::points_to::PointsTo;
use super::weights::function_size;
use crate::ir::{Base, Cfg, Function, FunctionId, Inlining, Linkage, ObjectId, Op, Place, Program, Type, Value};
use rustc_hash::FxHashMap;

/// A larger routine is copied for every few groups only.
const SMALL_ROUTINE: u32 = 400;
const GROUPS_PER_LARGE_COPY: u32 = 3;

pub fn copy_for_tables(program: &mut Program) {
    let graph = CallGraph::of(program);
    let groups = groups(program, &graph);
    let mut copies = FxHashMap::default();
    let mut waiting: Vec<_> = graph.bottom_up().map(|id| (id, None)).collect();
    while let Some((id, own_group)) = waiting.pop() {
        let function = &program.functions[id];
        let calls: Vec<_> = instructions(function)
            .filter_map(|(value, op)| {
                let Op::Call(callee, arguments) = op else { return None };
                let called = &program.functions[*callee];
                let pointers = called
                    .params()
                    .iter()
                    .zip(arguments)
                    .filter(|pair| matches!(called[*pair.0], Op::Param(Type::Pointer, _)));
                let group = |(_, &argument)| named(function, argument).map_or(own_group, |id| groups.get(&id).copied());
                let group = pointers.filter_map(group).next().filter(|_| called.linkage == Linkage::Private)?;
                let is_small = function_size(called) <= SMALL_ROUTINE;
                Some((value, *callee, if is_small { group } else { group - group % GROUPS_PER_LARGE_COPY }))
            })
            .collect();
        for (value, callee, group) in calls {
            // A copy may have been made of a routine whose calls already lead to copies.
            let original =
                copies.iter().find(|&(_, &copy)| copy == callee).map_or(callee, |(&(original, _), _)| original);
            let copy: FunctionId = *copies.entry((original, group)).or_insert_with(|| {
                let copy = copy_function(program, original);
                if !Cfg::of(&program.functions[copy]).loops.is_empty() {
                    program.functions[copy].inlining = Inlining::Never;
                }
                waiting.push((copy, Some(group)));
                copy
            });
            if let Op::Call(callee, _) = &mut program.functions[id][value] {
                *callee = copy;
            }
        }
    }
}

fn named(function: &Function, pointer: Value) -> Option<ObjectId> {
    if let Op::Address(Place { base: Base::Object(object), .. }) = function[pointer] { Some(object) } else { None }
}

/// Numbers the tables of each large class, so that those of one number make one piece.
fn groups(program: &Program, graph: &CallGraph) -> FxHashMap<ObjectId, u32> {
    let (mut groups, mut group, piece) = (FxHashMap::default(), 0, Geometry::of(program).piece_bytes);
    let targets = targets(program, graph, &PointsTo::of_flows(program, graph));
    for objects in targets.values().filter(|objects| rom_bytes(program, objects) > 2 * piece) {
        let mut filled = piece;
        for &id in objects.iter().filter(|&&id| program.objects[id].rom().is_some()) {
            let size = program.objects[id].size;
            (group, filled) = if filled + size > piece { (group + 1, size) } else { (group, filled + size) };
            groups.insert(id, group);
        }
    }
    groups
}

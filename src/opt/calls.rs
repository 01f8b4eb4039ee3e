//! The call graph, and what each call can read and write.

use super::edit::instructions;
use super::memory::object_of;
use crate::ir::{AsmPiece, Function, FunctionId, Linkage, ObjectId, Op, Program};
use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;

pub struct CallGraph {
    /// The reachable functions, callees first. Each group is one function, or a cycle of them.
    pub groups: Vec<Vec<FunctionId>>,
    /// One entry for each call.
    pub callees: SecondaryMap<FunctionId, Vec<FunctionId>>,
    /// For a recursive function, its group.
    pub cycle: SecondaryMap<FunctionId, Option<usize>>,
}

pub fn is_external(function: &Function) -> bool {
    matches!(function.linkage, Linkage::External { .. })
}

pub fn roots(program: &Program) -> impl Iterator<Item = FunctionId> {
    let named = |function: &Function| {
        matches!(function.linkage, Linkage::Main { .. } | Linkage::Public { symbol: Some(_), .. })
    };
    program.functions.iter().filter(move |(_, function)| named(function)).map(|(id, _)| id)
}

fn callees_of(function: &Function) -> Vec<FunctionId> {
    let mut callees = Vec::new();
    for (_, op) in instructions(function) {
        match op {
            Op::Call(callee, _) => callees.push(*callee),
            Op::Asm(pieces) => callees.extend(pieces.iter().filter_map(|piece| match piece {
                AsmPiece::Function(callee) => Some(*callee),
                _ => None,
            })),
            _ => {}
        }
    }
    callees
}

impl CallGraph {
    pub fn of(program: &Program) -> Self {
        Self::from(program, roots(program))
    }

    /// Tarjan's algorithm, without recursion.
    pub fn from(program: &Program, roots: impl IntoIterator<Item = FunctionId>) -> Self {
        let mut graph = Self { groups: Vec::new(), callees: SecondaryMap::new(), cycle: SecondaryMap::new() };
        let mut lowest = SecondaryMap::<FunctionId, Option<usize>>::new();
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in roots {
            let mut next = Some(root);
            loop {
                if let Some(id) = next.take().filter(|&id| lowest[id].is_none()) {
                    graph.callees[id] = callees_of(&program.functions[id]);
                    lowest[id] = Some(open.len());
                    path.push((id, open.len(), 0));
                    open.push(id);
                }
                let Some((id, place, done)) = path.last_mut() else { break };
                if let Some(&callee) = graph.callees[*id].get(*done) {
                    (next, *done) = (Some(callee), *done + 1);
                    continue;
                }
                lowest[*id] = graph.callees[*id].iter().map(|&callee| lowest[callee]).fold(lowest[*id], Ord::min);
                if lowest[*id] == Some(*place) {
                    let group = open.split_off(*place);
                    let recursive = group.len() > 1 || graph.callees[*id].contains(id);
                    for &member in &group {
                        lowest[member] = Some(usize::MAX);
                        graph.cycle[member] = recursive.then_some(graph.groups.len());
                    }
                    graph.groups.push(group);
                }
                path.pop();
            }
        }
        graph
    }

    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = FunctionId> {
        self.groups.iter().flatten().copied()
    }

    pub fn is_recursive(&self, id: FunctionId) -> bool {
        self.cycle[id].is_some()
    }
}

#[derive(Clone, Default)]
pub struct Touched {
    reads: FixedBitSet,
    writes: FixedBitSet,
}

impl Touched {
    pub fn reads(&self, object: ObjectId) -> bool {
        self.reads.contains(object.index())
    }

    pub fn writes(&self, object: ObjectId) -> bool {
        self.writes.contains(object.index())
    }

    pub fn add_read(&mut self, object: ObjectId) {
        self.reads.grow_and_insert(object.index());
    }

    pub fn add(&mut self, other: &Self) {
        self.reads.union_with(&other.reads);
        self.writes.union_with(&other.writes);
    }
}

/// Stays true while functions are simplified or inlined.
pub struct Effects {
    pub calls: SecondaryMap<FunctionId, Touched>,
    /// What assembly can touch: through pointers, and by calling public routines.
    pub assembly: Touched,
    addressed: FixedBitSet,
}

impl Effects {
    pub fn of(program: &Program, graph: &CallGraph) -> Self {
        let mut addressed = FixedBitSet::new();
        let mut calls = SecondaryMap::<FunctionId, Touched>::new();
        let (mut reads_pointers, mut writes_pointers, mut runs_assembly) = (Vec::new(), Vec::new(), Vec::new());
        for pointer in program.objects.values().filter_map(|object| object.rom()).flat_map(|data| &data.pointers) {
            addressed.grow_and_insert(pointer.target.index());
        }
        for id in graph.bottom_up() {
            runs_assembly.extend(is_external(&program.functions[id]).then_some(id));
            for (_, op) in instructions(&program.functions[id]) {
                match (op, op.place().and_then(object_of)) {
                    (Op::Load(..), Some(object)) => calls[id].add_read(object),
                    (Op::Store(..), Some(object)) => calls[id].writes.grow_and_insert(object.index()),
                    (Op::Address(_), Some(object)) => addressed.grow_and_insert(object.index()),
                    (Op::Load(..), None) => reads_pointers.push(id),
                    (Op::Store(..), None) => writes_pointers.push(id),
                    (Op::Asm(_), _) => runs_assembly.push(id),
                    _ => {}
                }
            }
        }
        reads_pointers.into_iter().for_each(|id| calls[id].reads.union_with(&addressed));
        writes_pointers.into_iter().for_each(|id| calls[id].writes.union_with(&addressed));
        let mut assembly = Touched { reads: addressed.clone(), writes: addressed.clone() };
        let mut effects = Self { calls, assembly: Touched::default(), addressed };
        effects.inherit(graph);
        for id in graph.bottom_up().filter(|&id| may_be_called_back(&program.functions[id])) {
            assembly.add(&effects.calls[id]);
        }
        runs_assembly.into_iter().for_each(|id| effects.calls[id].add(&assembly));
        effects.inherit(graph);
        Self { assembly, ..effects }
    }

    fn inherit(&mut self, graph: &CallGraph) {
        for group in &graph.groups {
            let mut all = Touched::default();
            group.iter().flat_map(|id| graph.callees[*id].iter().chain([id])).for_each(|&id| all.add(&self.calls[id]));
            group.iter().for_each(|&id| self.calls[id] = all.clone());
        }
    }

    /// Whether a pointer can reach the object.
    pub fn is_addressed(&self, object: ObjectId) -> bool {
        self.addressed.contains(object.index())
    }

    /// What a call or a block of assembly touches.
    pub fn behind(&self, op: &Op) -> Option<&Touched> {
        match op {
            Op::Call(callee, _) => Some(&self.calls[*callee]),
            Op::Asm(_) => Some(&self.assembly),
            _ => None,
        }
    }

    /// Whether an operation may write the object without naming it.
    pub fn writes_unnamed(&self, op: &Op, object: ObjectId) -> bool {
        match op {
            Op::Store(_, place, _) => object_of(place).is_none() && self.is_addressed(object),
            _ => self.behind(op).is_some_and(|touched| touched.writes(object)),
        }
    }
}

/// Whether assembly that Pascal calls may call this function in turn.
pub fn may_be_called_back(function: &Function) -> bool {
    matches!(function.linkage, Linkage::Public { .. }) && !function.interrupt
}

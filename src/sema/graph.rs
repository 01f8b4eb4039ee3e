//! The call graph. Its walks keep their own stacks, since a chain of calls may be any length.

use super::tree::RoutineId;
use crate::diag::Span;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use indexmap::IndexMap;

pub struct Graph(pub PrimaryMap<RoutineId, Vec<(RoutineId, Span)>>);

impl Graph {
    /// Each routine that the roots lead to, with the first root that does.
    pub fn reachable(&self, roots: impl IntoIterator<Item = RoutineId>) -> IndexMap<RoutineId, RoutineId> {
        let mut found: IndexMap<_, _> = roots.into_iter().map(|root| (root, root)).collect();
        let mut next = 0;
        while let Some((&routine, &root)) = found.get_index(next) {
            self.0[routine].iter().for_each(|call| _ = found.entry(call.0).or_insert(root));
            next += 1;
        }
        found
    }

    /// The groups of routines that call one another, callees first (Tarjan's algorithm).
    pub fn components(&self) -> Vec<Vec<RoutineId>> {
        const DONE: usize = usize::MAX;
        // The lowest height of `open` that a routine reaches, counted from 1.
        let mut lowest = SecondaryMap::<RoutineId, usize>::new();
        let (mut components, mut open) = (Vec::new(), Vec::new());
        for root in self.0.keys() {
            let mut path = Vec::from_iter((lowest[root] == 0).then_some((root, 0)));
            while let Some((routine, next)) = path.pop() {
                if lowest[routine] == 0 {
                    open.push(routine);
                    lowest[routine] = open.len();
                }
                match self.0[routine].get(next) {
                    Some(&(callee, _)) if lowest[callee] == 0 => path.extend([(routine, next), (callee, 0)]),
                    Some(&(callee, _)) => {
                        lowest[routine] = lowest[routine].min(lowest[callee]);
                        path.push((routine, next + 1));
                    }
                    None if open[lowest[routine] - 1] == routine => {
                        let members = open.split_off(lowest[routine] - 1);
                        members.iter().for_each(|&member| lowest[member] = DONE);
                        components.push(members);
                    }
                    None => {}
                }
            }
        }
        components
    }
}

//! The rules that need the whole call graph: recursion, unassigned globals, interrupts, and who changes what.

use super::Checker;
use super::flow::{self, Facts, Use};
use super::graph::Graph;
use super::tree::*;
use crate::diag::Diagnostic;
use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

type Reached = IndexMap<RoutineId, RoutineId>;

impl Checker<'_> {
    /// Takes in the routines that are new since the last call.
    pub(super) fn check_program(&mut self) -> Graph {
        self.size_open_arrays();
        self.walk_new_routines();
        let edges = self.tree.routines.iter().map(|(id, routine)| match &routine.body {
            Body::Dispatch(targets) => {
                targets.iter().map(|&target| (target, self.tree.routines[target].span)).collect()
            }
            _ => self.facts[id].calls.iter().filter_map(|call| Some((self.tree.resolve(call.0)?, call.1))).collect(),
        });
        let graph = Graph(edges.collect());
        let components = graph.components();
        components.iter().for_each(|component| self.check_recursion(&graph, component));
        self.find_effects(&graph, &components);
        graph
    }

    fn walk_new_routines(&mut self) {
        let new: Vec<_> = self.tree.routines.keys().skip(self.facts.len()).collect();
        let mut found = Vec::new();
        // A nested routine comes after its parent, whose walk must know what is captured.
        for id in new.into_iter().rev() {
            let (facts, diagnostics) = flow::walk(&self.tree, id);
            diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
            for variable in facts.uses.iter().map(|found| found.variable) {
                self.tree.variables[variable].captured = self.tree.variables[variable].owner().is_some();
            }
            found.push(facts);
        }
        found.into_iter().rev().for_each(|facts| _ = self.facts.push(facts));
    }

    fn check_recursion(&mut self, graph: &Graph, component: &[RoutineId]) {
        let members: FxHashSet<_> = component.iter().collect();
        let is_unmarked = |&&id: &&RoutineId| {
            let routine = &self.tree.routines[id];
            !routine.directives.recursive && !matches!(routine.body, Body::Dispatch(_))
        };
        let unmarked: Vec<_> = component.iter().filter(is_unmarked).collect();
        let Some(&&first) = unmarked.first() else { return };
        let Some(&(callee, span)) = graph.0[first].iter().find(|call| members.contains(&call.0)) else { return };
        let name = |&id: &RoutineId| format!("`{}`", self.tree.routines[id].name);
        let through = match self.tree.routines[callee].body {
            _ if callee == first => String::new(),
            Body::Dispatch(_) => " through a procedural value".to_owned(),
            _ => format!(" through {}", name(&callee)),
        };
        let names: Vec<_> = unmarked.into_iter().take(8).map(name).collect();
        let hint = format!("add `recursive;` after the heading of {}, or use a loop", names.join(", "));
        self.error(3014, span, format!("{} calls itself{through}", name(&first)), hint);
    }

    fn interrupt_roots(&self) -> Vec<RoutineId> {
        let marked = self.tree.routines.iter().filter(|routine| routine.1.directives.interrupt);
        marked.map(|routine| routine.0).chain(self.tree.on_vblank).chain(self.tree.on_scanline).collect()
    }

    fn public_roots(&self) -> impl Iterator<Item = RoutineId> {
        let is_public = |routine: &Routine| routine.directives.public.is_some() && !routine.directives.interrupt;
        self.tree.routines.iter().filter(move |routine| is_public(routine.1)).map(|routine| routine.0)
    }

    /// Finds the loops whose counter a call may change, and the parameters that need no copy.
    fn find_effects(&mut self, graph: &Graph, components: &[Vec<RoutineId>]) {
        // Bit 0 stands for every structure, and the others for the counters that other routines can see.
        let counters = self.facts.values().flat_map(|facts| &facts.loops).filter_map(|found| found.counter);
        let is_visible =
            |&id: &VariableId| self.tree.variables[id].owner().is_none() || self.tree.variables[id].captured;
        let counters: IndexSet<_> = [None].into_iter().chain(counters.filter(is_visible).map(Some)).collect();
        let mut writes = SecondaryMap::<RoutineId, FixedBitSet>::new();
        for component in components {
            let mut written = FixedBitSet::new();
            for &routine in component {
                graph.0[routine].iter().for_each(|call| written.union_with(&writes[call.0]));
                let uses = self.facts[routine].uses.iter().filter(|found| found.access == Access::Write);
                let bit = |found: &Use| match &self.tree.variables[found.variable] {
                    variable if variable.escapes || self.types().is_structured(variable.ty) => {
                        [Some(0), counters.get_index_of(&Some(found.variable))]
                    }
                    _ => [None, counters.get_index_of(&Some(found.variable))],
                };
                let is_unknown = self.facts[routine].indirect_writes > 0
                    || self.tree.routines[routine].directives.external.is_some();
                uses.flat_map(bit)
                    .flatten()
                    .chain(is_unknown.then_some(0))
                    .for_each(|bit| written.grow_and_insert(bit));
            }
            component.iter().for_each(|&routine| writes[routine] = written.clone());
        }
        let union =
            |roots: Vec<RoutineId>| roots.into_iter().fold(FixedBitSet::new(), |all, root| &all | &writes[root]);
        let (by_interrupts, by_assembly) = (union(self.interrupt_roots()), union(self.public_roots().collect()));
        let by_callback = union(self.tree.on_vblank.into_iter().chain(self.tree.on_scanline).collect());
        let mut warnings = Vec::new();
        let super::Analysis { tree, facts, .. } = &mut *self.analysis;
        for (routine, facts) in facts.iter() {
            for found in &facts.loops {
                let bit = found.counter.and_then(|counter| counters.get_index_of(&Some(counter)));
                let changes = |written: &FixedBitSet| bit.is_some_and(|bit| written.contains(bit));
                let calls = &facts.calls[found.calls.clone()];
                let mut callees = calls.iter().filter_map(|call| Some((tree.resolve(call.0)?, call.1)));
                let is_indirect = found.writes_indirectly || callees.clone().any(|call| writes[call.0].contains(0));
                let culprit = callees.find(|call| changes(&writes[call.0]));
                warnings.extend(culprit.map(|call| {
                    let warning = Diagnostic::warning(3104, "a routine that this loop calls also changes its variable");
                    warning.at(found.span).related(call.1, "through this call").hint("give each loop a local variable")
                }));
                let is_exposed = found.counter.map(|id| &tree.variables[id]).is_none_or(|counter| {
                    counter.volatile
                        || counter.by_reference
                        || is_indirect && (counter.escapes || changes(&by_assembly))
                });
                if is_exposed || culprit.is_some() || changes(&by_interrupts) {
                    tree.disturbed_loops.insert(found.id);
                }
            }
            for &(copy, argument, _) in &tree.routines[routine].copies {
                let Variable { assigned, captured, .. } = tree.variables[copy];
                let may_differ = assigned || captured || writes[routine].contains(0) || by_callback.contains(0);
                tree.variables[copy].same_as = (!may_differ).then_some(argument);
            }
        }
        warnings.into_iter().for_each(|warning| self.report(warning));
    }

    /// The rules for what the user's main program and interrupts reach.
    pub(super) fn check_reachable_code(&mut self, graph: &Graph) {
        let modules = self.tree.modules.iter().map(|module| module.body);
        let main = graph.reachable(modules.chain(self.tree.on_update).chain(self.public_roots()));
        let interrupts = graph.reachable(self.interrupt_roots());
        let mut faults = self.unassigned_globals(main.keys().chain(interrupts.keys()));
        faults.extend(self.unsafe_calls(&interrupts));
        faults.extend(self.late_background_loads(graph));
        faults.extend(self.torn_values(&main, &interrupts));
        faults.into_iter().for_each(|fault| self.report(fault));
    }

    fn unassigned_globals<'a>(&self, routines: impl Iterator<Item = &'a RoutineId>) -> Vec<Diagnostic> {
        let mut seen = FxHashSet::default();
        let uses = routines.flat_map(|&routine| &self.facts[routine].uses).filter(|found| {
            let variable = &self.tree.variables[found.variable];
            let is_plain =
                variable.storage == Storage::Global && !variable.volatile && !self.is_embedded(variable.span);
            is_plain && !variable.assigned && !self.units.has_syntax_errors && seen.insert(found.variable)
        });
        let fault = |found: &Use| {
            let message = format!("`{}` is read, but nothing assigns it", self.tree.variables[found.variable].name);
            Diagnostic::error(3008, message)
                .at(found.span)
                .hint("assign it, or declare it with a value: `X: byte = 0;`")
        };
        uses.map(fault).collect()
    }

    fn unsafe_calls(&self, interrupts: &Reached) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        for (&routine, &root) in interrupts {
            for &(callee, span) in &self.facts[routine].calls {
                if let Callee::Library(Library::Runtime, name) = callee
                    && self.options.target.call(name).is_some_and(|row| !row.safe_in_interrupt)
                {
                    let fault = Diagnostic::error(
                        3023,
                        format!("`{}.{name}` is not safe in an interrupt", self.options.target.name),
                    )
                    .at(span);
                    let fault =
                        fault.related(self.tree.routines[root].span, "this runs in an interrupt, and leads there");
                    faults.push(fault.hint("set a flag here, and make the call in the update callback"));
                }
            }
        }
        faults
    }

    fn late_background_loads(&self, graph: &Graph) -> Vec<Diagnostic> {
        let runtime = |name| Callee::Library(Library::Runtime, name);
        let main = self.tree.modules.last().map_or(&[][..], |root| &self.facts[root.body].calls);
        let late = main.iter().skip_while(|call| call.0 != runtime("run"));
        let routines =
            graph.reachable(late.clone().filter_map(|call| self.tree.resolve(call.0)).chain(self.tree.on_update));
        let calls = late.chain(routines.keys().flat_map(|&routine| &self.facts[routine].calls));
        let nes = self.options.target.name;
        let fault = Diagnostic::error(3036, format!("`{nes}.load_background` runs after `{nes}.run`"))
            .hint(format!("load it ahead of `{nes}.run`, and change tiles later with `{nes}.set_tile`"));
        calls.filter(|call| call.0 == runtime("load_background")).map(|call| fault.clone().at(call.1)).collect()
    }

    /// The wide variables that one side may see half written.
    fn torn_values(&self, main: &Reached, interrupts: &Reached) -> Vec<Diagnostic> {
        let is_at_risk =
            |found: &&Use| found.is_wide && !found.is_guarded && self.tree.variables[found.variable].owner().is_none();
        let facts = |routines: &Reached| routines.keys().map(|&routine| &self.facts[routine]).collect::<Vec<&Facts>>();
        let mut inside = FxHashMap::<VariableId, &Use>::default();
        for found in facts(interrupts).into_iter().flat_map(|facts| &facts.uses).filter(is_at_risk) {
            let known = inside.entry(found.variable).or_insert(found);
            *known = if found.access == Access::Write { found } else { known };
        }
        // The main block's set-up runs before any interrupt.
        let root = self.tree.modules.last().map(|root| &self.facts[root.body]);
        let run =
            root.and_then(|root| root.calls.iter().find(|call| call.0 == Callee::Library(Library::Runtime, "run")));
        let mut warnings = Vec::new();
        for facts in facts(main) {
            let is_root = root.is_some_and(|root| std::ptr::eq(root, facts));
            for found in facts
                .uses
                .iter()
                .filter(is_at_risk)
                .filter(|found| !is_root || run.is_some_and(|run| found.span > run.1))
            {
                let clashes = |other: &&Use| other.access == Access::Write || found.access == Access::Write;
                let Some(other) = inside.get(&found.variable).copied().filter(clashes) else { continue };
                inside.remove(&found.variable);
                let name = &self.tree.variables[found.variable].name;
                let warning =
                    Diagnostic::warning(3105, format!("an interrupt may strike between the bytes of `{name}`"));
                let hint = "share single bytes, or let one side use it only inside `if Ready then`, with a Boolean that the other sets";
                warnings.push(warning.at(found.span).related(other.span, "the interrupt uses it here").hint(hint));
            }
        }
        warnings
    }
}

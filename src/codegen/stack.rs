//! The deepest that the hardware stack can get.

use super::Use;
use super::banks::stubs::{MAP_STACK_BYTES, Stubs};
use super::m6502::Routine;
use super::m6502::convention::is_cdecl;
use crate::ir::{FunctionId, Linkage, Program};
use crate::opt::calls::{is_external, may_be_called_back};
use crate::opt::contexts::contexts;
use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

const RETURN_ADDRESS: u32 = 2;

/// The deepest chain of calls, with each interrupt's on top. A cycle of recursive routines counts once.
pub fn deepest(program: &Program, routines: &IndexMap<FunctionId, Routine>, stubs: &Stubs) -> Vec<Use> {
    let far: FxHashSet<_> = stubs.callees().collect();
    let stub_bytes = RETURN_ADDRESS + u32::from(program.cpu == crate::isa::Cpu::W65816);
    let own = |id: FunctionId| {
        let function = &program.functions[id];
        let calls = u32::from(!matches!(function.linkage, Linkage::Main { .. })) + u32::from(is_cdecl(function));
        RETURN_ADDRESS * calls
            + stub_bytes * u32::from(far.contains(&id))
            + routines.get(&id).map_or(0, |routine| routine.pushed)
    };
    let mut chain =
        Vec::from_iter((!far.is_empty()).then(|| Use { name: "(far calls)".into(), bytes: MAP_STACK_BYTES }));
    for context in contexts(program) {
        // Each routine's depth, and the callee that gives it.
        let mut depth = SecondaryMap::<FunctionId, (u32, Option<FunctionId>)>::new();
        for id in context.bottom_up() {
            let deepest = context.callees[id]
                .iter()
                .copied()
                .filter(|&callee| depth[callee].0 > 0)
                .max_by_key(|&callee| depth[callee].0);
            depth[id] = (own(id) + deepest.map_or(0, |callee| depth[callee].0), deepest);
        }
        let top = |wanted: &dyn Fn(FunctionId) -> bool| {
            context.bottom_up().filter(|&id| wanted(id)).max_by_key(|&id| depth[id].0)
        };
        let first = top(&|id| matches!(program.functions[id].linkage, Linkage::Main { .. })).or(top(&|_| true));
        // Assembly may call a public routine from anywhere.
        let runs_assembly = context.bottom_up().any(|id| is_external(&program.functions[id]));
        let called_back = top(&|id| runs_assembly && may_be_called_back(&program.functions[id]) && Some(id) != first);
        let routines =
            first.into_iter().chain(called_back).flat_map(|id| std::iter::successors(Some(id), |&id| depth[id].1));
        chain.extend(
            routines
                .map(|id| Use { name: program.functions[id].name.clone(), bytes: own(id) })
                .filter(|used| used.bytes > 0),
        );
    }
    chain
}

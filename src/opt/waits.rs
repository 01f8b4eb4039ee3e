//! Finds the calls and the loops that wait for the next frame. A loop that waits once a turn is where a game spends its
//! time, and what only leads up to such loops runs seldom.

use super::calls::CallGraph;
use crate::ir::{Block, Cfg, Function, LoopId, Op, Program, Terminator, Waits};

/// Notes on each call how long it is sure to wait. Copies of the call keep the note.
pub fn record_waits(program: &mut Program, graph: &CallGraph) {
    for id in graph.bottom_up() {
        let calls = program.functions[id].insts.iter().filter_map(|(value, inst)| match inst.op {
            Op::Call(callee, _) => Some((value, program.functions[callee].waits)),
            _ => None,
        });
        let calls: Vec<_> = calls.filter(|call| call.1 != Waits::Never).collect();
        if calls.is_empty() {
            continue;
        }
        let function = &mut program.functions[id];
        calls.into_iter().for_each(|(value, waits)| function.insts[value].waits = waits);
        let cfg = Cfg::of(function);
        let returns =
            cfg.order.iter().filter(|&&block| matches!(function.blocks[block].terminator, Terminator::Return(_)));
        function.waits = function.waits.max(on_the_way(function, &cfg, None, returns.copied()));
    }
}

/// How long each turn of a loop is sure to wait.
pub fn in_each_turn(function: &Function, cfg: &Cfg, id: LoopId) -> Waits {
    let latches = cfg.preds[cfg.loops[id].header].iter().copied().filter(|&block| cfg.in_loop(block, id));
    on_the_way(function, cfg, Some(id), latches)
}

/// The longest wait in the blocks that every way to `ends` passes, from the start of a loop or else of the function.
fn on_the_way(function: &Function, cfg: &Cfg, within: Option<LoopId>, ends: impl Iterator<Item = Block>) -> Waits {
    let last = ends.reduce(|one, other| cfg.common_dominator(one, other));
    let start = within.map_or(Function::ENTRY, |id| cfg.loops[id].header);
    let passed = std::iter::successors(last, |&block| cfg.idom(block).filter(|_| block != start));
    let of_block = |block: Block| match cfg.loop_headed_by(block).filter(|_| block != start) {
        Some(inner) if cfg.loops[inner].parent == within && in_each_turn(function, cfg, inner) != Waits::Never => {
            Waits::Long
        }
        _ => function.blocks[block].insts.iter().map(|&value| function.insts[value].waits).max().unwrap_or_default(),
    };
    passed.map(of_block).max().unwrap_or_default()
}

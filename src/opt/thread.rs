//! Copies a small test to the end of a block that jumps to it: where that decides the test, or ends a loop with it.

use super::edit::{copy_blocks, evaluate, is_pure};
use super::memory::Objects;
use super::simplify::decide;
use super::ssa::repair;
use super::tidy::tidy;
use crate::ir::{Block, Cfg, Function, Op, Terminator};

const THREADED_INSTRUCTIONS: usize = 4;
const ROTATED_INSTRUCTIONS: usize = 8;

/// Tells whether anything changed.
pub fn thread_jumps(function: &mut Function, objects: &Objects) -> bool {
    let decided: Vec<_> = (function.blocks.iter())
        .filter_map(|(pred, data)| {
            let Terminator::Jump(test, arguments) = &data.terminator else { return None };
            let data = &function.blocks[*test];
            let small =
                data.insts.len() <= THREADED_INSTRUCTIONS && data.insts.iter().all(|&value| is_pure(&function[value]));
            let passed = |value| function.as_constant(arguments[data.params.iter().position(|&param| param == value)?]);
            small
                .then(|| decide(&data.terminator, |value| evaluate(function, value, &passed, 4)))?
                .map(|_| (pred, *test))
        })
        .collect();
    if decided.is_empty() {
        return false;
    }
    let cfg = Cfg::of(function);
    let jumps: Vec<_> = decided.into_iter().filter(|&(_, test)| cfg.loop_headed_by(test).is_none()).collect();
    duplicate(function, objects, &jumps)
}

/// Turns `while` loops into a guard and a loop that tests at the bottom.
pub fn rotate_loops(function: &mut Function, objects: &Objects) {
    let cfg = Cfg::of(function);
    let leaves =
        |block: Block, id| function.blocks[block].terminator.successors().iter().any(|&next| !cfg.in_loop(next, id));
    let jumps: Vec<_> = (cfg.loops.iter())
        .filter_map(|(id, found)| {
            let header = &function.blocks[found.header];
            let small = header.insts.len() <= ROTATED_INSTRUCTIONS
                && header.insts.iter().all(|&value| !matches!(function[value], Op::Asm(_)));
            let tests_last = cfg.preds[cfg.latch(id)?].iter().all(|&pred| cfg.in_loop(pred, id) && leaves(pred, id))
                && function.blocks[cfg.latch(id)?].insts.iter().all(|&value| is_pure(&function[value]));
            let branches = matches!(header.terminator, Terminator::Branch(..));
            (small && branches && leaves(found.header, id) && !tests_last).then_some((cfg.preheader(id)?, found.header))
        })
        .collect();
    duplicate(function, objects, &jumps);
}

fn duplicate(function: &mut Function, objects: &Objects, jumps: &[(Block, Block)]) -> bool {
    if jumps.is_empty() {
        return false;
    }
    let mut all = Vec::new();
    for &(pred, test) in jumps {
        let copies = copy_blocks(function, None, &[test]);
        function.blocks[pred].terminator.map_successors(|_| copies.blocks[&test]);
        all.push(copies);
    }
    repair(function, &all);
    tidy(function, objects);
    true
}

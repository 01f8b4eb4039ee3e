//! Estimates of how often code runs, and of its size.

use super::calls::{CallGraph, roots};
use super::counter::counters;
use super::waits::in_each_turn;
use crate::ir::{BinOp, Block, BlockData, Cfg, Function, FunctionId, Linkage, LoopId, Op, Program, Terminator, Waits};
use cranelift_entity::SecondaryMap;

const UNKNOWN_TRIPS: f32 = 8.0;
/// The turns of a loop that waits for each frame, or has no way out. Beside it, start-up hardly counts.
const FRAMES: f32 = 64.0;
/// The turns of a loop around such a loop, as over lives or levels.
const ROUNDS: f32 = 2.0;
const HEAVIEST: f32 = 1e7;

pub type BlockWeights = SecondaryMap<Block, f32>;

/// The runs of each function.
pub fn function_weights(program: &Program, graph: &CallGraph) -> SecondaryMap<FunctionId, f32> {
    let mut weights = SecondaryMap::<FunctionId, f32>::new();
    for id in roots(program) {
        let is_main = matches!(program.functions[id].linkage, Linkage::Main { .. });
        weights[id] = if is_main { 1.0 } else { FRAMES };
    }
    for id in graph.bottom_up().rev() {
        weights[id] = (weights[id] * if graph.is_recursive(id) { UNKNOWN_TRIPS } else { 1.0 }).clamp(0.01, HEAVIEST);
        let function = &program.functions[id];
        weights[id] = weights[id].max(if function.hot { FRAMES * UNKNOWN_TRIPS } else { 0.0 });
        let blocks = block_weights(function, &Cfg::of(function), weights[id]);
        for (block, data) in &function.blocks {
            for &value in &data.insts {
                if let Op::Call(callee, _) = function[value] {
                    weights[callee] = (weights[callee] + blocks[block]).min(HEAVIEST);
                }
            }
        }
    }
    weights
}

fn past_jumps(function: &Function, block: Block) -> Block {
    let onward = |&block: &Block| match &function.blocks[block] {
        BlockData { terminator: Terminator::Jump(next, _), insts, .. } if insts.is_empty() => Some(*next),
        _ => None,
    };
    std::iter::successors(Some(block), onward).take(3).last().unwrap_or(block)
}

/// The runs of each block, given those of the function.
pub fn block_weights(function: &Function, cfg: &Cfg, entry: f32) -> BlockWeights {
    let mut weights = BlockWeights::new();
    let mut exits = SecondaryMap::<LoopId, f32>::new();
    for &block in &cfg.order {
        for next in function.blocks[block].terminator.successors().into_iter().filter(|&next| !fails(function, next)) {
            cfg.loops_around(block).take_while(|&id| !cfg.in_loop(next, id)).for_each(|id| exits[id] += 1.0);
        }
    }
    let (mut entries, mut tests_into) = (SecondaryMap::<LoopId, f32>::new(), SecondaryMap::<Block, f32>::new());
    for &block in &cfg.order {
        if let Terminator::Branch(_, yes, no) = function.blocks[block].terminator {
            [yes, no].into_iter().for_each(|next| tests_into[past_jumps(function, next)] += 1.0);
        }
    }
    weights[Function::ENTRY] = entry;
    for &block in &cfg.order {
        if let Some(id) = cfg.loop_headed_by(block) {
            entries[id] = weights[block];
            let trips = match in_each_turn(function, cfg, id) {
                Waits::Never if exits[id] == 0.0 && cfg.loops[id].parent.is_none() => FRAMES,
                Waits::Never => counted_trips(function, cfg, id).unwrap_or(UNKNOWN_TRIPS),
                Waits::OneFrame => counted_trips(function, cfg, id).map_or(FRAMES, |trips| trips.min(FRAMES)),
                Waits::Long => ROUNDS,
            };
            weights[block] = (weights[block] * trips).min(HEAVIEST);
        }
        let weight = weights[block];
        let terminator = &function.blocks[block].terminator;
        // What leaves a loop in all is what entered it.
        let leaving = |next: Block| {
            let left = cfg.loops_around(block).take_while(|&id| !cfg.in_loop(next, id)).last();
            if fails(function, next) {
                Some(weight / 1000.0)
            } else {
                left.map(|id| (entries[id] / exits[id]).min(weight / 2.0))
            }
        };
        let successors = terminator.successors();
        let shares = match *terminator {
            Terminator::Branch(test, ..) if matches!(function[test], Op::Binary(BinOp::Eq, ..)) => [0.35, 0.65],
            _ => [0.5; 2],
        };
        // Each of several tests that give up at the same place does so less often than one alone would.
        let rivals = |position: usize| tests_into[past_jumps(function, successors[position])].max(1.0);
        let share = |position: usize| shares[position.min(1)] / rivals(position).sqrt();
        let (mut staying, mut total) = (weight, 0.0);
        for (position, &next) in successors.iter().enumerate() {
            match leaving(next).filter(|_| successors.len() > 1) {
                Some(part) => staying -= part,
                None => total += share(position),
            }
        }
        for (position, &next) in successors.iter().enumerate().filter(|&(_, &next)| !cfg.dominates(next, block)) {
            let part = leaving(next).filter(|_| successors.len() > 1);
            weights[next] += part.unwrap_or(staying.max(weight / 100.0) * share(position) / total);
        }
    }
    weights
}

fn fails(function: &Function, block: Block) -> bool {
    function.blocks[block].terminator == Terminator::Unreachable && function.blocks[block].insts.len() <= 1
}

fn counted_trips(function: &Function, cfg: &Cfg, id: LoopId) -> Option<f32> {
    let counted =
        counters(function, cfg, id).into_iter().filter(|counter| counter.test.is_some()).filter_map(|counter| {
            let Op::Param(ty, range) = function[counter.param] else { return None };
            let turns = (range.count() / counter.step.abs()).max(1) as f32;
            match counter.trips(function) {
                Some(exact) => Some(exact as f32),
                None if range == ty.range() => None,
                None if function.as_constant(counter.start).is_some() && counter.has_constant_limit(function) => {
                    Some(turns)
                }
                None => Some((turns / 2.0).clamp(2.0, 2.0 * UNKNOWN_TRIPS)),
            }
        });
    counted.reduce(f32::min)
}

/// Roughly the bytes that some blocks compile to.
pub fn size_of(function: &Function, blocks: impl IntoIterator<Item = Block>) -> u32 {
    let of_op = |op: &Op| match op {
        Op::Load(ty, place) | Op::Store(ty, place, _) => ty.bytes() * 2 + place.indexes.len() as u32 * 2,
        Op::Binary(BinOp::Mul | BinOp::Div | BinOp::Mod | BinOp::Shl, ..) => 6,
        Op::Binary(..) | Op::Address(_) => 3,
        Op::Call(_, arguments) => 3 + 2 * arguments.len() as u32,
        Op::Asm(_) => 20,
        _ => 0,
    };
    let of_block = |block: Block| {
        let data = &function.blocks[block];
        let leaving = match &data.terminator {
            Terminator::Jump(_, arguments) => arguments.len().min(2),
            terminator => terminator.successors().len(),
        };
        data.insts.iter().map(|&value| of_op(&function[value])).sum::<u32>() + leaving as u32
    };
    blocks.into_iter().map(of_block).sum()
}

pub fn function_size(function: &Function) -> u32 {
    size_of(function, function.blocks.keys())
}

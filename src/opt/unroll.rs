//! Repeats the body of a counted loop: wholly, so that its counter becomes constants, or a few times for each test.

use super::counter::{Counter, counters};
use super::edit::{Builder, Copies, copy_blocks};
use super::memory::{Objects, object_of};
use super::ssa::repair;
use super::wallet::Wallet;
use super::weights::{BlockWeights, function_size, size_of};
use crate::ir::{BinOp, Block, Cfg, Function, Int, LoopId, Op, Terminator};
use rustc_hash::FxHashSet;

/// In estimated bytes.
const LARGEST_UNROLLED: u32 = 1300;
const LARGEST_REPEATED: u32 = 100;
const LARGEST_FUNCTION: u32 = 3000;
const TURN_CYCLES: f32 = 7.0;

/// Tells whether anything changed.
pub fn unroll(
    function: &mut Function,
    objects: &Objects,
    cfg: &Cfg,
    weights: &BlockWeights,
    wallet: &mut Wallet,
) -> bool {
    let mut all = Vec::new();
    let mut size = function_size(function);
    let mut loops: Vec<_> = cfg.loops.iter().filter(|(_, found)| found.innermost).map(|(id, _)| id).collect();
    loops.sort_by(|&one, &other| weights[cfg.loops[other].header].total_cmp(&weights[cfg.loops[one].header]));
    for id in loops {
        let blocks = &cfg.loops[id].blocks;
        let counted =
            counters(function, cfg, id).into_iter().filter_map(|counter| Some((counter.trips(function)?, counter)));
        let Some((trips, counter)) = counted.min_by_key(|found| found.0) else { continue };
        if blocks
            .iter()
            .flat_map(|&block| &function.blocks[block].insts)
            .any(|&value| matches!(function[value], Op::Asm(_)))
        {
            continue;
        }
        let (body, turns) = (size_of(function, blocks.iter().copied()), weights[cfg.loops[id].header]);
        let (folded, folded_bytes) = folding(function, objects, blocks, &counter);
        let whole = body.saturating_sub(folded_bytes).max(2).saturating_mul(trips);
        let factor = [8, 4, 3, 2]
            .into_iter()
            .find(|factor| trips % factor == 0 && trips > *factor && body * factor <= LARGEST_REPEATED);
        let mut buy = |saved: f32, bytes: u32| {
            let bought = size + bytes <= LARGEST_FUNCTION
                && wallet.buy(saved, bytes, || format!("unrolling in {}", function.name));
            size += if bought { bytes } else { 0 };
            bought
        };
        let times = if whole <= LARGEST_UNROLLED && buy(turns * (TURN_CYCLES + folded), whole.saturating_sub(body)) {
            trips
        } else if let Some(factor) = factor.filter(|&factor| {
            counter.step.abs() == 1
                && counter.wrap.is_none()
                && trips <= 256
                && buy(turns * (TURN_CYCLES - (TURN_CYCLES + 6.0) / factor as f32), body * (factor - 1))
        }) {
            factor
        } else {
            continue;
        };
        all.push(repeat(function, cfg, id, &counter, times, trips));
    }
    if !all.is_empty() {
        repair(function, &all.into_iter().flatten().collect::<Vec<_>>());
        return true;
    }
    false
}

/// The cycles and bytes of a turn that vanish once the counter is a constant.
fn folding(function: &Function, objects: &Objects, blocks: &[Block], counter: &Counter) -> (f32, u32) {
    let mut constant: FxHashSet<_> = [counter.param].into_iter().collect();
    let (mut cycles, mut bytes) = (0.0, 2);
    for &value in blocks.iter().flat_map(|&block| &function.blocks[block].insts) {
        let is_known = |operand| constant.contains(&operand) || function.as_constant(operand).is_some();
        match &function[value] {
            op @ (Op::Binary(..) | Op::Wrap(..)) if op.operands().into_iter().all(is_known) => {
                constant.insert(value);
                (cycles, bytes) = (cycles + 3.0, bytes + 3);
            }
            Op::Load(_, place)
                if object_of(place).is_some_and(|object| objects[object].rom().is_some())
                    && place.operands().all(is_known) =>
            {
                constant.insert(value);
                (cycles, bytes) = (cycles + 3.0, bytes + 4);
            }
            Op::Load(_, place) | Op::Store(_, place, _)
                if place.operands().any(|operand| constant.contains(&operand)) =>
            {
                cycles += if place.indexes.len() > 1 { 6.0 } else { 1.0 };
                bytes += 1;
            }
            _ => {}
        }
    }
    (cycles - 6.0, bytes)
}

fn repeat(function: &mut Function, cfg: &Cfg, id: LoopId, counter: &Counter, times: u32, trips: u32) -> Vec<Copies> {
    let (header, latch) = (cfg.loops[id].header, cfg.latch(id).expect("a counted loop has one"));
    let test = counter.test.expect("a counted loop has one");
    let copies: Vec<_> = (1..times).map(|_| copy_blocks(function, None, &cfg.loops[id].blocks)).collect();
    let in_turn = |turn: usize, block: Block| if turn == 0 { block } else { copies[turn - 1].blocks[&block] };
    for turn in 0..times as usize {
        let next = (turn + 1) % times as usize;
        function.blocks[in_turn(turn, latch)].terminator.map_successors(|_| in_turn(next, header));
        let mut builder = Builder::new(function, function.blocks[test.block].span);
        let ending = match next {
            1.. => Terminator::Jump(in_turn(turn, test.stay), Vec::new()),
            _ if times == trips => Terminator::Jump(test.exit, Vec::new()),
            // Testing the first turn's counter leaves the others to fold into addresses.
            _ => {
                let last = builder.with(BinOp::Add, counter.start, counter.step * Int::from(trips - times));
                let (low, high) = if counter.step > 0 { (counter.param, last) } else { (last, counter.param) };
                Terminator::Branch(builder.binary(BinOp::Lt, low, high), in_turn(turn, test.stay), test.exit)
            }
        };
        builder.finish(in_turn(turn, test.block), ending);
    }
    copies
}

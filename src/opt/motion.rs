//! Moves pure work to where it runs least: out of loops, and down to the branch that needs it.

use super::calls::Effects;
use super::edit::{Replacements, defining_blocks, is_pure};
use super::memory::{Objects, bounds, is_volatile, object_of};
use super::ranges::Ranges;
use super::simplify::{overwrites, writers};
use super::weights::BlockWeights;
use crate::ir::{Base, BinOp, Block, Cfg, Function, Op, Terminator, Value};
use cranelift_entity::SecondaryMap;

/// Bounds the work for each load.
const MOST_WRITERS: usize = 200;
const LARGEST_SCALAR: u32 = 4;

pub fn hoist(
    function: &mut Function,
    objects: &Objects,
    effects: &Effects,
    ranges: &mut Ranges,
    weights: &BlockWeights,
) {
    let mut home = defining_blocks(function);
    for id in ranges.cfg.loops.keys() {
        let Some(preheader) = ranges.cfg.preheader(id) else { continue };
        let writers = writers(function, &ranges.cfg, id);
        for block in ranges.cfg.loops[id].blocks.clone() {
            if ranges.cfg.loop_of[block] != Some(id) || weights[block] <= 1.5 * weights[preheader] {
                continue;
            }
            for value in std::mem::take(&mut function.blocks[block].insts) {
                let invariant =
                    function[value].operands().iter().all(|&operand| !ranges.cfg.in_loop(home[operand], id));
                let movable = invariant
                    && match &function[value] {
                        // A comparison is made again at its branch anyway.
                        Op::Binary(op, ..) => !op.is_comparison(),
                        Op::Load(ty, place) => {
                            let runs_first = block == ranges.cfg.loops[id].header;
                            let in_bounds = || {
                                place
                                    .indexes
                                    .iter()
                                    .all(|index| ranges.at(index.value, preheader).within(bounds(index)))
                            };
                            let is_direct = matches!(place.base, Base::Object(_));
                            // A copy of a fixed element is no faster to read than the element.
                            let is_element = place.indexes.is_empty()
                                && object_of(place).is_some_and(|object| objects[object].size > LARGEST_SCALAR);
                            !is_volatile(objects, place)
                                && !is_element
                                && (runs_first || is_direct && in_bounds())
                                && writers.len() <= MOST_WRITERS
                                && !writers
                                    .iter()
                                    .any(|&writer| overwrites(&function[writer], (*ty, place), objects, effects))
                        }
                        op => is_pure(op),
                    };
                home[value] = if movable { preheader } else { block };
                function.blocks[home[value]].insts.push(value);
                if movable {
                    ranges.redefine(function, value, preheader);
                }
            }
        }
    }
}

/// Computes ahead of a branch what both of its arms begin by computing.
pub fn hoist_common(function: &mut Function, cfg: &Cfg) {
    let mut replacements = Replacements::default();
    for &block in &cfg.order {
        let Terminator::Branch(_, yes, no) = function.blocks[block].terminator else { continue };
        let (Some(&one), Some(&other)) = (function.blocks[yes].insts.first(), function.blocks[no].insts.first()) else {
            continue;
        };
        if matches!(function[one], Op::Binary(op, ..) if !op.is_comparison()) && function[one] == function[other] {
            [yes, no].into_iter().for_each(|arm| _ = function.blocks[arm].insts.remove(0));
            function.blocks[block].insts.push(one);
            replacements.insert(function, other, one);
        }
    }
    replacements.apply(function);
}

pub fn sink(function: &mut Function, cfg: &Cfg, weights: &BlockWeights) {
    // The deepest block that comes before every use.
    let mut needed_in = SecondaryMap::<Value, Option<Block>>::new();
    let mut arrivals = SecondaryMap::<Block, Vec<Value>>::new();
    for &block in cfg.order.iter().rev() {
        let need = |needed_in: &mut SecondaryMap<Value, Option<Block>>, value: Value, at: Block| {
            needed_in[value] = Some(needed_in[value].map_or(at, |other| cfg.common_dominator(other, at)));
        };
        function.blocks[block].terminator.operands().iter().for_each(|&operand| need(&mut needed_in, operand, block));
        let mut kept = Vec::new();
        for value in std::mem::take(&mut function.blocks[block].insts).into_iter().rev() {
            let operands = function[value].operands();
            let variables = operands.iter().filter(|&&operand| function.as_constant(operand).is_none()).count();
            // A quotient and its remainder come from one division, so long as they stay together.
            let may_move =
                is_pure(&function[value]) && !matches!(function[value], Op::Binary(BinOp::Div | BinOp::Mod, ..));
            let candidates = std::iter::successors(needed_in[value].filter(|_| may_move), |&below| cfg.idom(below));
            let suits = |&target: &Block| {
                let in_same_loops = cfg.loop_of[target].is_none_or(|id| cfg.in_loop(block, id));
                let leaves_loop = cfg.loop_of[target] != cfg.loop_of[block];
                in_same_loops && !leaves_loop && (variables <= 1 || weights[target] < 0.9 * weights[block])
            };
            let target = candidates.take_while(|&below| below != block).take(16).find(suits).unwrap_or(block);
            operands.into_iter().for_each(|operand| need(&mut needed_in, operand, target));
            if target == block { kept.push(value) } else { arrivals[target].push(value) }
        }
        kept.reverse();
        function.blocks[block].insts = kept;
    }
    for &block in &cfg.order {
        for &value in &arrivals[block] {
            let insts = &function.blocks[block].insts;
            let first_use =
                insts.iter().position(|&user| function[user].operands().contains(&value)).unwrap_or(insts.len());
            function.blocks[block].insts.insert(first_use, value);
        }
    }
}

//! Removes what does nothing: dead values, needless parameters, and blocks that are empty or never reached.

use super::edit::{Replacements, arguments, split_edges};
use super::memory::{Objects, is_volatile};
use crate::ir::{Block, Cfg, Function, Op, Terminator, Value};
use cranelift_entity::{PrimaryMap, SecondaryMap};

/// Leaves every join reached by jumps alone.
pub fn tidy(function: &mut Function, objects: &Objects) {
    loop {
        let cfg = Cfg::of(function);
        remove_unreachable(function, &cfg);
        remove_trivial_params(function, &cfg);
        remove_dead_values(function, &cfg, objects);
        if !shorten_paths(function, &cfg) {
            break;
        }
    }
    compact(function);
    split_edges(function);
}

pub fn remove_unreachable(function: &mut Function, cfg: &Cfg) {
    for (_, data) in function.blocks.iter_mut().filter(|(block, _)| !cfg.is_reachable(*block)) {
        data.params.clear();
        data.insts.clear();
        data.terminator = Terminator::Unreachable;
    }
}

fn remove_trivial_params(function: &mut Function, cfg: &Cfg) {
    let mut replacements = Replacements::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order[1..] {
            for (position, param) in function.blocks[block].params.clone().into_iter().enumerate() {
                let passed = |&pred: &Block| function.blocks[pred].terminator.operands()[position];
                let mut others = cfg.preds[block].iter().map(|pred| replacements.resolve(passed(pred)));
                let Some(first) = others.find(|&value| value != param) else { continue };
                if replacements.resolve(param) == param && others.all(|value| value == first || value == param) {
                    replacements.insert(function, param, first);
                    changed = true;
                }
            }
        }
    }
    replacements.apply(function);
}

fn remove_dead_values(function: &mut Function, cfg: &Cfg, objects: &Objects) {
    let mut param_place = SecondaryMap::<Value, Option<(Block, u32)>>::with_capacity(function.insts.len());
    let mut work = Vec::with_capacity(function.insts.len());
    for &block in &cfg.order {
        let data = &function.blocks[block];
        data.params.iter().zip(0..).for_each(|(&param, position)| param_place[param] = Some((block, position)));
        work.extend(data.insts.iter().filter(|&&value| match &function[value] {
            Op::Store(..) | Op::Call(..) | Op::Asm(_) => true,
            Op::Load(_, place) => is_volatile(objects, place),
            _ => false,
        }));
        if !matches!(data.terminator, Terminator::Jump(..)) {
            work.extend(data.terminator.operands());
        }
    }
    let mut live = SecondaryMap::<Value, bool>::new();
    live.resize(function.insts.len());
    while let Some(value) = work.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        work.extend(function[value].operands());
        if let Some((block, position)) = param_place[value] {
            work.extend(
                cfg.preds[block].iter().map(|&pred| function.blocks[pred].terminator.operands()[position as usize]),
            );
        }
    }
    for &block in &cfg.order {
        function.blocks[block].insts.retain(|&value| live[value]);
        if block != Function::ENTRY && function.blocks[block].params.iter().any(|&param| !live[param]) {
            let params = function.blocks[block].params.clone();
            for &pred in &cfg.preds[block] {
                let mut params = params.iter();
                arguments(function, pred).retain(|_| params.next().is_some_and(|&param| live[param]));
            }
            function.blocks[block].params.retain(|&param| live[param]);
        }
    }
}

/// Skips empty blocks, drops branches whose arms agree, and joins a block to its only predecessor.
/// Tells whether a branch went.
fn shorten_paths(function: &mut Function, cfg: &Cfg) -> bool {
    let (mut changed, mut is_rerouted) = (false, false);
    for &block in cfg.order.iter().rev() {
        let through = |next: Block| match &function.blocks[next] {
            // The only way into a loop, or back to its header, stays a block of its own. So does a header, or its
            // loop would become one with a loop that it starts with.
            data if data.params.is_empty() && data.insts.is_empty() && cfg.loop_headed_by(next).is_none() => match data
                .terminator
            {
                Terminator::Jump(target, _) if cfg.preds[next].len() == 1 || cfg.loop_headed_by(target).is_none() => {
                    Some(data.terminator.clone())
                }
                _ => None,
            },
            _ => None,
        };
        let mut arms = function.blocks[block].terminator.successors().into_iter();
        let Some(first) = arms.next() else { continue };
        let jump = match &function.blocks[block].terminator {
            Terminator::Jump(..) => through(first).filter(|_| first != block),
            _ if arms.clone().all(|arm| arm == first) => Some(Terminator::Jump(first, Vec::new())),
            _ => through(first).filter(|jump| arms.all(|arm| through(arm).as_ref() == Some(jump))),
        };
        if let Some(jump) = jump {
            changed |= !matches!(function.blocks[block].terminator, Terminator::Jump(..));
            function.blocks[block].terminator = jump;
            is_rerouted = true;
        }
    }
    let rerouted = is_rerouted.then(|| Cfg::of(function));
    let cfg = rerouted.as_ref().unwrap_or(cfg);
    remove_unreachable(function, cfg);
    for &block in &cfg.order {
        while let Terminator::Jump(next, _) = function.blocks[block].terminator
            && cfg.preds[next].len() == 1
            && function.blocks[next].params.is_empty()
        {
            let absorbed = &mut function.blocks[next];
            let terminator = std::mem::replace(&mut absorbed.terminator, Terminator::Unreachable);
            let (insts, span) = (std::mem::take(&mut absorbed.insts), absorbed.span);
            let data = &mut function.blocks[block];
            data.insts.extend(insts);
            (data.terminator, data.span) = (terminator, span);
        }
    }
    changed
}

/// Drops the blocks that nothing leads to, and renumbers the rest.
fn compact(function: &mut Function) {
    let mut kept = SecondaryMap::<Block, Option<Block>>::new();
    kept.resize(function.blocks.len());
    kept[Function::ENTRY] = Some(Function::ENTRY);
    function.blocks.values().flat_map(|data| data.terminator.successors()).for_each(|next| kept[next] = Some(next));
    if kept.values().all(Option::is_some) {
        return;
    }
    let empty = PrimaryMap::with_capacity(function.blocks.len());
    for (block, data) in std::mem::replace(&mut function.blocks, empty) {
        kept[block] = kept[block].map(|_| function.blocks.push(data));
    }
    for data in function.blocks.values_mut() {
        data.terminator.map_successors(|next| kept[next].expect("something leads to it"));
    }
}

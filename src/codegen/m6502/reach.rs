//! Orders chains of blocks so that the busy branches reach their targets, and gives the others a jump to share.

use super::code::{Code, CodeBlock, Ending};
use super::lir::Lir;
use super::moves::{mode, size};
use super::state::Argument;

/// A little short of what a branch reaches, since the sizes are not yet exact.
const REACH: i32 = 120;
const RELAY_REACH: i32 = 105;
/// Bounds the work for a routine, in blocks placed.
const EFFORT: usize = 60_000;

struct Branch {
    from: usize,
    to: usize,
    /// Of going round by a jump.
    cost: f32,
}

/// The first chain stays first.
pub fn within_reach(code: &mut Code, mut chains: Vec<Vec<usize>>, byte_price: f32, lir: &Lir) -> Vec<usize> {
    let (sizes, branches) = (sizes(code, &chains, lir), branches(code, byte_price));
    let too_long = |chains: &[Vec<usize>]| -> Vec<&Branch> {
        let starts = starts(chains, &sizes);
        let is_long = |branch: &&Branch| (starts[branch.to] - starts[branch.from] - sizes[branch.from]).abs() > REACH;
        branches.iter().filter(is_long).collect()
    };
    let cost = |branches: &[&Branch]| branches.iter().map(|branch| branch.cost).sum::<f32>();
    let (mut waiting, mut effort) = (too_long(&chains), EFFORT);
    let mut least = cost(&waiting);
    waiting.sort_by(|one, other| one.cost.total_cmp(&other.cost));
    while let Some((branch, left)) = waiting.pop().zip(effort.checked_sub(4 * sizes.len())) {
        effort = left;
        for (moved, beside, after) in
            [0, 1].into_iter().flat_map(|after| [(branch.to, branch.from, after), (branch.from, branch.to, after)])
        {
            let [from, to] = [moved, beside].map(|block| chains.iter().position(|chain| chain.contains(&block)));
            let Some((from, to)) = from.zip(to).filter(|&(from, to)| from != to && from > 0 && to + after > 0) else {
                continue;
            };
            let to = to + after - usize::from(from < to);
            let chain = chains.remove(from);
            chains.insert(to, chain);
            match cost(&too_long(&chains)) {
                lower if lower < least => least = lower,
                _ => {
                    let chain = chains.remove(to);
                    chains.insert(from, chain);
                }
            }
        }
    }
    add_relays(code, &chains, &sizes)
}

/// A far branch that is seldom taken goes to a jump between two chains, so that the common way need not hop over one.
fn add_relays(code: &mut Code, chains: &[Vec<usize>], sizes: &[i32]) -> Vec<usize> {
    let starts = starts(chains, sizes);
    let lasts = chains.iter().map(|chain| chain[chain.len() - 1]);
    let mut gaps: Vec<_> = lasts.map(|last| (starts[last] + sizes[last], Vec::<(usize, usize)>::new())).collect();
    for &from in chains.iter().flat_map(|chain| &chain[..chain.len() - 1]) {
        let (end, weight) = (starts[from] + sizes[from], code.blocks[from].weight);
        let Ending::Branch(test, mut targets) = code.blocks[from].ending else { continue };
        let nearby = gaps.partition_point(|gap| gap.0 < end - RELAY_REACH)
            ..gaps.partition_point(|gap| gap.0 <= end + RELAY_REACH);
        for target in
            targets.iter_mut().filter(|(to, taken)| (starts[*to] - end).abs() > REACH && 2.0 * taken <= weight)
        {
            let to = target.0;
            let shared = gaps[nearby.clone()].iter().flat_map(|gap| &gap.1).find(|relay| relay.0 == to).copied();
            let nearest = gaps[nearby.clone()].iter_mut().min_by_key(|gap| (gap.0 - end).abs());
            let new = || {
                let relays = &mut nearest?.1;
                relays.push((to, code.blocks.len()));
                code.blocks.push(CodeBlock {
                    lines: Vec::new(),
                    ending: Ending::Jump(*target),
                    weight: target.1,
                    rank: 0,
                });
                relays.last().copied()
            };
            target.0 = shared.or_else(new).map_or(to, |relay| relay.1);
        }
        code.blocks[from].ending = Ending::Branch(test, targets);
    }
    chains
        .iter()
        .zip(gaps)
        .flat_map(|(chain, gap)| chain.iter().copied().chain(gap.1.into_iter().map(|relay| relay.1)))
        .collect()
}

fn starts(chains: &[Vec<usize>], sizes: &[i32]) -> Vec<i32> {
    let (mut starts, mut at) = (vec![0; sizes.len()], 0);
    for &block in chains.iter().flatten() {
        starts[block] = at;
        at += sizes[block];
    }
    starts
}

fn sizes(code: &Code, chains: &[Vec<usize>], lir: &Lir) -> Vec<i32> {
    let size = |block: &CodeBlock| {
        let lines = block
            .lines
            .iter()
            .map(|&(line, _)| size(line, mode(lir, line, !matches!(line.argument, Argument::Memory(..)))));
        lines.map(i32::from).sum::<i32>()
            + match &block.ending {
                Ending::Branch(..) => 2,
                Ending::Switch(_, targets) => 2 * targets.len() as i32,
                _ => 0,
            }
    };
    let mut sizes: Vec<_> = code.blocks.iter().map(size).collect();
    chains.iter().filter_map(|chain| chain.last()).for_each(|&last| sizes[last] += 3);
    sizes
}

fn branches(code: &Code, byte_price: f32) -> Vec<Branch> {
    let mut branches = Vec::new();
    for (from, block) in code.blocks.iter().enumerate() {
        if let Ending::Branch(_, targets @ [below, _, above]) = block.ending {
            let equal = Some(targets[1]).filter(|equal| equal.0 != below.0 && equal.0 != above.0);
            let distinct = [Some(below), equal, Some(above).filter(|above| above.0 != below.0)];
            branches.extend(distinct.into_iter().flatten().map(|(to, weight)| Branch {
                from,
                to,
                cost: 3.0 * (weight + byte_price) + 0.3 * block.weight,
            }));
        }
    }
    branches
}

//! The beam search through one block. States and the steps between them are remembered, so that searching again from
//! another entry costs little once the paths meet.

use super::Context;
use super::forms::{Forms, Outlook};
use super::lir::{Lir, LowBlock};
use super::moves::{Mover, Path, Prices};
use super::state::{Carry, Instruction, State};
use crate::diag::Span;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A path this far behind the best, in cycles and bytes, is dropped.
const SLACK: (f32, f32) = (7.0, 4.0);

/// The states ahead of one operation.
#[derive(Default)]
struct Layer {
    states: IndexSet<State, FxBuildHasher>,
    /// For each state that was expanded, its stretch of `steps`.
    expanded: Vec<Option<(u32, u32)>>,
}

#[derive(Clone, Copy)]
struct Reached {
    state: u32,
    cost: f32,
    rank: f32,
    /// The place in the beam before.
    from: u32,
}

pub struct BlockSearch<'a> {
    context: &'a Context<'a>,
    lir: &'a Lir,
    block: &'a LowBlock,
    outlooks: Vec<Outlook>,
    pub prices: Prices,
    width: usize,
    layers: Vec<Layer>,
    steps: Vec<(u32, f32)>,
    found: Vec<Path>,
}

impl<'a> BlockSearch<'a> {
    pub fn new(
        context: &'a Context<'a>,
        lir: &'a Lir,
        block: &'a LowBlock,
        outlooks: Vec<Outlook>,
        width: usize,
    ) -> Self {
        let layers = (0..=block.code.len()).map(|_| Layer::default()).collect();
        let prices = context.prices(block.weight);
        Self { context, lir, block, outlooks, prices, width, layers, steps: Vec::new(), found: Vec::new() }
    }

    /// The best ways through the block: the state that each leaves, and its cost.
    pub fn exits(&mut self, entry: State) -> Vec<(State, f32)> {
        let beam = self.run(entry, |_| {});
        beam.iter()
            .map(|reached| (self.layers[self.block.code.len()].states[reached.state as usize], reached.cost))
            .collect()
    }

    /// The instructions from an entry to one of its exits.
    pub fn code(&mut self, entry: State, exit: State) -> Vec<(Instruction, Span)> {
        let mut beams = Vec::new();
        let last = self.run(entry, |beam| beams.push(beam.to_vec()));
        let is_exit = |reached: &Reached| self.layers[beams.len()].states[reached.state as usize] == exit;
        let mut reached = last.into_iter().find(is_exit).expect("the search found it before");
        let mut code = Vec::new();
        let mut mover = Mover::new(self.lir, self.prices, true);
        for (position, beam) in beams.iter().enumerate().rev() {
            let (before, after) =
                (beam[reached.from as usize], self.layers[position + 1].states[reached.state as usize]);
            self.expand(&mut mover, position, before.state);
            let best = self
                .found
                .iter()
                .filter(|path| path.state == after)
                .min_by(|one, other| one.cost.total_cmp(&other.cost));
            let instructions = mover.code(best.expect("the search found it before"));
            code.extend(
                instructions.into_iter().rev().map(|instruction| (instruction, self.block.code[position].span)),
            );
            reached = before;
        }
        code.reverse();
        code
    }

    fn expand(&mut self, mover: &mut Mover, position: usize, state: u32) {
        self.found.clear();
        let (ins, outlook) = (&self.block.code[position], &self.outlooks[position]);
        Forms { context: self.context, mover, ins, outlook, found: &mut self.found }
            .expand(self.layers[position].states[state as usize]);
    }

    fn steps_from(&mut self, position: usize, state: u32) -> std::ops::Range<usize> {
        let layer = &mut self.layers[position];
        layer.expanded.resize(layer.states.len(), None);
        let (start, end) = layer.expanded[state as usize].unwrap_or_else(|| {
            self.expand(&mut Mover::new(self.lir, self.prices, false), position, state);
            let (start, next) = (self.steps.len() as u32, &mut self.layers[position + 1].states);
            self.steps.extend(self.found.iter().map(|path| (next.insert_full(path.state).0 as u32, path.cost)));
            *self.layers[position].expanded[state as usize].insert((start, self.steps.len() as u32))
        });
        start as usize..end as usize
    }

    fn run(&mut self, entry: State, mut record: impl FnMut(&[Reached])) -> Vec<Reached> {
        let state = self.layers[0].states.insert_full(entry).0 as u32;
        let (mut beam, mut next) = (vec![Reached { state, cost: 0.0, rank: 0.0, from: 0 }], Vec::<Reached>::new());
        let (slack, unit) = (self.prices.of(SLACK.0, SLACK.1), self.prices.of(1.0, 0.7));
        for position in 0..self.block.code.len() {
            record(&beam);
            let mut best = f32::INFINITY;
            for (reached, from) in beam.iter().zip(0..) {
                for step in self.steps_from(position, reached.state) {
                    let (state, cost) = (self.steps[step].0, reached.cost + self.steps[step].1);
                    let held = &self.layers[position + 1].states[state as usize];
                    // A carry in the zero flag can lead nowhere, so it must not crowd the others out.
                    let is_risky = held.carry == Carry::InZeroFlag;
                    let new = Reached { state, cost, rank: cost + unit * held.debt(), from };
                    if new.rank > best + slack {
                        continue;
                    }
                    best = if is_risky { best } else { best.min(new.rank) };
                    match next.iter_mut().find(|other| other.state == state) {
                        Some(other) if cost < other.cost => *other = new,
                        Some(_) => {}
                        None => next.push(new),
                    }
                }
            }
            next.retain(|reached| reached.rank <= best + slack);
            next.sort_by(|one, other| one.rank.total_cmp(&other.rank));
            next.truncate(self.width + next.iter().take_while(|reached| reached.rank < best).count());
            beam.clear();
            std::mem::swap(&mut beam, &mut next);
        }
        beam
    }
}

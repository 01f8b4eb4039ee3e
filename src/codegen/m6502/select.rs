//! Picks instructions and registers for a whole routine.
//!
//! States flow forward through the blocks, a few times around each loop, and leave every block with a handful of entries
//! and exits. One of each is then chosen for all blocks together, counting the moves that the edges need.

use super::Context;
use super::code::{Code, CodeBlock, Ending};
use super::lir::{Ins, Kind, Lir, LowBlock, NOTHING, REGISTERS, Reg, Test, Var};
use super::moves::{Mover, Path, Prices, STORES};
use super::outlook::Ahead;
use super::search::BlockSearch;
use super::state::{Carry, Instruction, Note, State};
use crate::codegen::choose::Problem;
use crate::ir::{Block, Cfg, Function};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

const PASSES: usize = 3;
/// What a jump adds to moves that have no block to stand in.
const JUMP: (f32, f32) = (3.0, 3.0);
const SET_CARRY: (f32, f32) = (2.0, 1.0);

type Shape = [u64; 3];
type States = IndexMap<State, f32, FxBuildHasher>;

struct Candidates<'a> {
    search: BlockSearch<'a>,
    /// How many entries and exits are kept.
    keep: usize,
    /// Each with the cost of getting there, beyond the cheapest.
    entries: States,
    exits: States,
    searched: FxHashMap<State, Vec<(State, f32)>>,
    /// The block's distinct successors, and how often each is next.
    edges: Vec<(Block, f32)>,
}

struct Selector<'a> {
    context: &'a Context<'a>,
    lir: &'a Lir,
    cfg: &'a Cfg,
    ahead: &'a Ahead<'a>,
    blocks: Vec<Candidates<'a>>,
    /// Each variable's width, and what constant it is.
    traits: PrimaryMap<Var, u16>,
    /// The cycles and bytes of each shape of transition, and whether it only stores.
    transitions: FxHashMap<Shape, (f32, f32, bool)>,
}

/// Gives the code, and which of `entries` the routine starts from.
pub fn select<'a>(
    context: &'a Context<'a>,
    lir: &'a Lir,
    cfg: &'a Cfg,
    ahead: &'a Ahead<'a>,
    entries: Vec<(State, f32)>,
) -> (Code, State) {
    let candidates = |&block: &Block| {
        let data = &lir.blocks[block];
        let (width, keep) = context.effort(data.weight, cfg.order.len());
        let mut edges = IndexMap::<_, _, FxBuildHasher>::default();
        data.exits.iter().for_each(|exit| _ = edges.insert(exit.target, exit.weight));
        let search = BlockSearch::new(context, lir, data, ahead.outlooks(block), width);
        Candidates {
            search,
            keep,
            entries: States::default(),
            exits: States::default(),
            searched: FxHashMap::default(),
            edges: edges.into_iter().collect(),
        }
    };
    let blocks = cfg.order.iter().map(candidates).collect();
    // Only the low byte of a number decides whether `inx` can stand for a load.
    let constant = |var| lir.as_number(var).map_or(lir.is_constant(var).into(), |number| number % 256 + 2);
    let traits = |var| constant(var) << 2 | u16::from(lir.is_word(var)) << 1 | u16::from(var != NOTHING);
    let traits = lir.vars.keys().map(traits).collect();
    let transitions = FxHashMap::with_capacity_and_hasher(32 * cfg.order.len().min(256), FxBuildHasher);
    let mut selector = Selector { context, lir, cfg, ahead, blocks, traits, transitions };
    selector.blocks[0].entries = entries.into_iter().collect();
    for pass in 0..PASSES {
        let last_in_loop = cfg.order.iter().rposition(|&block| cfg.loop_of[block].is_some());
        let first = if pass == 0 {
            0
        } else {
            cfg.order.iter().position(|&block| cfg.loop_of[block].is_some()).unwrap_or(cfg.order.len())
        };
        let end = if pass + 1 == PASSES || last_in_loop.is_none() {
            cfg.order.len()
        } else {
            last_in_loop.map_or(0, |last| last + 1)
        };
        cfg.order[first..end.max(first)].iter().for_each(|&block| selector.visit(block));
    }
    let choice = selector.choose().unwrap_or_else(|| {
        selector.drop_fragile_entries();
        selector.choose().expect("every exit can reach an entry that only needs homes")
    });
    (selector.write(&choice), choice[0].0)
}

impl<'a> Selector<'a> {
    fn at(&self, block: Block) -> usize {
        self.cfg.rank(block) as usize - 1
    }

    /// An exit as its successor sees it, with what the branch proved of the carry.
    fn across(&self, block: Block, exit: State, next: Block) -> State {
        let data = &self.lir.blocks[block];
        let carry = match data.code.last().map(|last| &last.kind) {
            Some(Kind::Branch(Test::Compare | Test::Carry)) => {
                let [below, equal, above] = outcomes(data, exit).map(|target| target == next);
                (below != (equal || above)).then_some(!below)
            }
            _ => None,
        };
        self.ahead.entering(next, exit, carry)
    }

    fn transition(&self, from: State, to: State, next: Block, mover: &mut Mover) -> Option<Path> {
        mover.transition(from, to, |var| self.ahead.needed.at_start[next].contains(var))
    }

    /// All that a transition asks of two states and their variables, so that few costs need a search.
    fn shape(&self, from: State, to: State, next: Block) -> Shape {
        let held = [from, to].map(|state| REGISTERS.map(|reg| state.held(reg)));
        let (held, homed) = (held.as_flattened(), &self.ahead.needed.at_start[next]);
        let mut shape = [u64::from(from.modes()), u64::from(to.modes()), 0];
        for (at, &var) in held.iter().enumerate() {
            let twins = held[..at].iter().fold(0, |twins, &other| twins << 1 | u64::from(other == var));
            let is_homed = at >= 3 && homed.contains(var);
            shape[2] = (shape[2] << at | twins) << 1 | u64::from(is_homed);
            shape[at % 2] = shape[at % 2] << 12 | u64::from(self.traits[var]);
        }
        shape
    }

    /// The cycles and bytes of the moves between registers and homes, and whether they are all stores.
    fn moves_cost(&mut self, mut from: State, to: State, next: Block) -> (f32, f32, bool) {
        for reg in REGISTERS {
            let var = from.held(reg);
            if !from.is_dirty(reg) && to.holder(var).is_none() && self.lir.as_number(var).is_none() {
                from.set(reg, NOTHING, false);
            }
        }
        if from == to {
            return (0.0, 0.0, true);
        }
        let shape = self.shape(from, to, next);
        self.transitions.get(&shape).copied().unwrap_or_else(|| {
            // One number carries both counts, as no transition comes near 64 bytes.
            let mut mover = Mover::new(self.lir, Prices { cycle: 64.0, byte: 1.0 }, false);
            let found = self.transition(from, to, next, &mut mover).map_or((f32::INFINITY, 0.0, false), |path| {
                let same = |reg| to.held(reg) == NOTHING || to.held(reg) == from.held(reg);
                let only_stores = REGISTERS.into_iter().all(same) && to.is_wide == from.is_wide;
                ((path.cost / 64.0).floor(), path.cost % 64.0, only_stores)
            });
            *self.transitions.entry(shape).or_insert(found)
        })
    }

    /// The cost of an edge, and whether its moves are best made ahead of the branch.
    fn edge_cost(&mut self, block: Block, (next, weight): (Block, f32), from: State, to: State) -> (f32, bool) {
        let (mut cycles, mut bytes, mut only_stores) = self.moves_cost(from.without_carry(), to.without_carry(), next);
        if to.carry != Carry::Unknown && to.carry != from.carry {
            (cycles, bytes, only_stores) = (cycles + SET_CARRY.0, bytes + SET_CARRY.1, false);
        }
        let candidates = &self.blocks[self.at(block)];
        let prices = self.context.prices(weight);
        if bytes == 0.0 || cycles.is_infinite() || candidates.edges.len() == 1 || self.cfg.preds[next].len() == 1 {
            return (if cycles.is_finite() { prices.of(cycles, bytes) } else { cycles }, false);
        }
        let (apart, ahead) = (prices.of(cycles + JUMP.0, bytes + JUMP.1), candidates.search.prices.of(cycles, bytes));
        if only_stores && ahead < apart { (ahead, true) } else { (apart, false) }
    }

    fn visit(&mut self, block: Block) {
        let at = self.at(block);
        if block != Function::ENTRY {
            self.blocks[at].entries = self.arrivals(block);
        }
        let Candidates { search, keep, entries, exits, searched, .. } = &mut self.blocks[at];
        let mut all = States::with_capacity_and_hasher(28, FxBuildHasher);
        let mut essential = Vec::new();
        for (&entry, &before) in entries.iter() {
            let found = searched.entry(entry).or_insert_with(|| search.exits(entry));
            essential.push(found[0].0);
            found.iter().for_each(|&(exit, cost)| lower(&mut all, exit, before + cost));
        }
        *exits = best(all, *keep, search.prices.of(1.0, 0.7), &essential);
    }

    /// The entries worth searching: what the predecessors leave, and nothing at all.
    fn arrivals(&mut self, block: Block) -> States {
        let mut arriving = Vec::new();
        for &pred in &self.cfg.preds[block] {
            let from = &self.blocks[self.at(pred)];
            let mut states = States::with_capacity_and_hasher(from.exits.len(), FxBuildHasher);
            from.exits.iter().for_each(|(&exit, &cost)| lower(&mut states, self.across(pred, exit, block), cost));
            let edge = *from.edges.iter().find(|edge| edge.0 == block).expect("it is a successor");
            arriving.extend((!states.is_empty()).then_some((pred, edge, states)));
        }
        let own = &self.blocks[self.at(block)];
        let (keep, unit) = (own.keep, own.search.prices.of(1.0, 0.7));
        arriving.sort_by(|one, other| other.1.1.total_cmp(&one.1.1));
        arriving.truncate(6);
        let mut entries = if self.cfg.preds[block].len() == 1 { arriving[0].2.clone() } else { States::default() };
        let offered = arriving.iter().flat_map(|(_, _, states)| states.keys().take(keep)).copied().take(3 * keep);
        // What all ways in happen to know of the carry may be worth less than making sure of it.
        let offered = offered.flat_map(|entry| [entry, entry.without_carry()]);
        for entry in offered.chain([State::default()]).collect::<Vec<_>>() {
            if !entries.contains_key(&entry) {
                let mut total = 0.0;
                for (pred, edge, states) in &arriving {
                    let mut least = f32::INFINITY;
                    for (&from, &cost) in states {
                        least = if cost < least {
                            least.min(cost + self.edge_cost(*pred, *edge, from, entry).0)
                        } else {
                            least
                        };
                    }
                    total += least;
                }
                entries.insert(entry, total);
            }
        }
        // A loop that only waits must write nothing, or emulators and profilers take it for work.
        if self.only_waits(block) {
            entries.retain(|entry, _| REGISTERS.into_iter().all(|reg| !entry.is_dirty(reg)));
        }
        best(entries, keep, unit, &[State::default()])
    }

    fn only_waits(&self, block: Block) -> bool {
        let (data, live) = (&self.lir.blocks[block], &self.ahead.live.at_start[block]);
        let changes = |ins: &Ins| {
            matches!(ins.kind, Kind::Store(_)) || ins.is_barrier() || ins.results.iter().any(|&var| live.contains(var))
        };
        data.exits.iter().any(|exit| exit.target == block) && !data.code.iter().any(changes)
    }

    /// An entry that holds a variable without a home cannot be reached from every exit.
    fn drop_fragile_entries(&mut self) {
        for candidates in &mut self.blocks[1..] {
            candidates.entries.retain(|entry, _| *entry == State::default());
            candidates
                .exits
                .retain(|exit, _| candidates.searched[&State::default()].iter().any(|found| found.0 == *exit));
        }
    }

    /// An entry and an exit for each block.
    fn choose(&mut self) -> Option<Vec<(State, State)>> {
        let mut problem = Problem::default();
        let nodes: Vec<_> = self
            .blocks
            .iter()
            .map(|block| [block.entries.len(), block.exits.len()].map(|count| problem.add_node(count)))
            .collect();
        problem.add_costs(&nodes[0][..1], self.blocks[0].entries.values().copied().collect());
        for (at, &block) in self.cfg.order.iter().enumerate() {
            let Candidates { entries, exits, searched, edges, .. } = &self.blocks[at];
            let mut through = vec![f32::INFINITY; entries.len() * exits.len()];
            for (row, entry) in through.chunks_mut(exits.len()).zip(entries.keys()) {
                searched[entry]
                    .iter()
                    .filter_map(|(exit, cost)| Some((exits.get_index_of(exit)?, *cost)))
                    .for_each(|(exit, cost)| row[exit] = cost);
            }
            problem.add_costs(&nodes[at], through);
            let exits: Vec<_> = exits.keys().copied().collect();
            for edge in edges.clone() {
                let entries: Vec<_> = self.blocks[self.at(edge.0)].entries.keys().copied().collect();
                let mut costs = Vec::with_capacity(exits.len() * entries.len());
                for &exit in &exits {
                    let (from, extra) = (
                        self.across(block, exit, edge.0),
                        self.second_branch(block, exit) / self.blocks[at].edges.len() as f32,
                    );
                    costs.extend(entries.iter().map(|&entry| extra + self.edge_cost(block, edge, from, entry).0));
                }
                problem.add_costs(&[nodes[at][1], nodes[self.at(edge.0)][0]], costs);
            }
        }
        let choice = problem.solve()?;
        let state = |states: &States, node: usize| *states.get_index(choice[node]).expect("it is an option").0;
        Some(
            self.blocks
                .iter()
                .zip(nodes)
                .map(|(block, [entry, exit])| (state(&block.entries, entry), state(&block.exits, exit)))
                .collect(),
        )
    }

    /// `<=` and `>` take two branches, which comparing the other way round can avoid or bring about.
    fn second_branch(&self, block: Block, exit: State) -> f32 {
        let data = &self.lir.blocks[block];
        let is_compare = data.code.last().is_some_and(|last| last.kind == Kind::Branch(Test::Compare));
        let takes_two =
            is_compare && matches!(outcomes(data, exit), [below, equal, above] if below == equal && equal != above);
        if takes_two { self.context.prices(data.weight).of(1.5, 2.0) } else { 0.0 }
    }

    fn write(&mut self, choice: &[(State, State)]) -> Code {
        let mut code = Code::default();
        let mut place = SecondaryMap::<Block, usize>::new();
        for (at, (&block, &(entry, exit))) in self.cfg.order.iter().zip(choice).enumerate() {
            place[block] = at;
            let lines = self.blocks[at].search.code(entry, exit);
            code.blocks.push(CodeBlock {
                lines,
                ending: Ending::Stop,
                weight: self.lir.blocks[block].weight,
                rank: 2 * at,
            });
        }
        for (at, &block) in self.cfg.order.iter().enumerate() {
            let (data, exit) = (&self.lir.blocks[block], choice[at].1);
            let last = data.code.last().expect("every block has an ending");
            let mut targets = FxHashMap::default();
            for edge @ (next, weight) in self.blocks[at].edges.clone() {
                let (from, to) = (self.across(block, exit, next), choice[place[next]].0);
                let mut mover = Mover::new(self.lir, self.context.prices(weight), true);
                let path = self.transition(from, to, next, &mut mover).expect("the choice is possible");
                let moves: Vec<(Instruction, _)> =
                    mover.code(&path).into_iter().map(|instruction| (instruction, last.span)).collect();
                let mut target = place[next];
                if moves.is_empty() || last.kind == Kind::Jump {
                    code.blocks[at].lines.extend(moves);
                } else if self.edge_cost(block, edge, from, to).1 {
                    let lines = &mut code.blocks[at].lines;
                    let stored: Vec<_> = lines
                        .iter()
                        .rev()
                        .take_while(|line| STORES.contains(&line.0.mnemonic))
                        .map(|line| line.0)
                        .collect();
                    lines.extend(moves.into_iter().filter(|line| !stored.contains(&line.0)));
                } else {
                    let rank = if self.cfg.preds[next].len() == 1 { 2 * target - 1 } else { 2 * at + 1 };
                    code.blocks.push(CodeBlock { lines: moves, ending: Ending::Jump((target, weight)), weight, rank });
                    target = code.blocks.len() - 1;
                }
                targets.insert(next, (target, weight));
            }
            code.blocks[at].ending = match last.kind {
                Kind::Jump => Ending::Jump(targets[&data.exits[0].target]),
                Kind::Branch(test) => Ending::Branch(test, outcomes(data, exit).map(|next| targets[&next])),
                Kind::Switch(first) => {
                    Ending::Switch(first, data.exits.iter().map(|exit| targets[&exit.target].0).collect())
                }
                Kind::Return => Ending::Return,
                _ => Ending::Stop,
            };
        }
        code
    }
}

/// Where a branch goes if its register is below, equal to or above what it was compared with.
fn outcomes(block: &LowBlock, exit: State) -> [Block; 3] {
    let order = match exit.note {
        Note::Swapped => [2, 1, 0],
        Note::Strict => [2, 0, 0],
        _ => [0, 1, 2],
    };
    order.map(|at| block.exits[at].target)
}

fn lower(states: &mut States, state: State, cost: f32) {
    let least = states.entry(state).or_insert(cost);
    *least = least.min(cost);
}

/// The most promising states, and the essential ones, with costs counted from the cheapest.
fn best(mut states: States, keep: usize, unit: f32, essential: &[State]) -> States {
    states.sort_by(|one, cost, other, other_cost| {
        (cost + unit * one.debt()).total_cmp(&(other_cost + unit * other.debt()))
    });
    let floor = states.values().copied().fold(f32::MAX, f32::min);
    let mut ranks = 0..;
    states.retain(|state, cost| {
        *cost -= floor;
        ranks.next() < Some(keep) && cost.is_finite() || essential.contains(state)
    });
    states
}

/// The ways in which a routine could take its arguments, each with what it costs the callers.
pub fn conventions(context: &Context, lir: &Lir, ahead: &Ahead) -> Vec<(State, f32)> {
    let params: Vec<_> = lir
        .params
        .iter()
        .flatten()
        .copied()
        .filter(|&var| ahead.live.at_start[Function::ENTRY].contains(var))
        .collect();
    let is_index = |var: &_| lir.addresses.values().any(|address| address.index == Some(*var));
    let (indexes, values): (Vec<_>, Vec<_>) = params.iter().partition(|var| is_index(var));
    let for_index: Vec<_> =
        [NOTHING].into_iter().chain(indexes.into_iter().chain(values.iter().copied()).take(3)).collect();
    let for_a: Vec<_> = [NOTHING].into_iter().chain(values.iter().chain(&params).copied().take(3)).collect();
    let store = context.prices(lir.blocks[Function::ENTRY].weight).of(3.0, 4.0);
    let mut entries = States::default();
    for (&a, &x, &y) in for_a
        .iter()
        .flat_map(|a| for_index.iter().flat_map(|x| for_index.iter().map(move |y| (x, y))).map(move |(x, y)| (a, x, y)))
    {
        let mut state = State::default();
        for (reg, var) in [(Reg::A, a), (Reg::X, x), (Reg::Y, y)] {
            if var != NOTHING && state.holder(var).is_none() {
                state.set(reg, var, true);
            }
        }
        let in_memory = params.iter().filter(|&&var| state.holder(var).is_none()).count();
        // Callers compute in A, and keep their own loops in the index registers.
        let awkward = [x, y].iter().filter(|var| **var != NOTHING && !is_index(var)).count();
        entries.entry(state).or_insert(store * (in_memory as f32 + 0.6 * awkward as f32));
    }
    entries.into_iter().collect()
}

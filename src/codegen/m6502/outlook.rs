//! Works out what lies ahead of each operation, so that the search can forget the rest and equal states merge.

use super::Context;
use super::forms::Outlook;
use super::lir::{CarryIn, Ins, Kind, Lir, NOTHING, REGISTERS, Source, Test, Var};
use super::live::{Liveness, Uses};
use super::state::{Carry, State};
use crate::ir::{Block, Cfg, LoopId};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// A loop that uses more constants than this keeps none in a register.
const LOOP_CONSTANTS: usize = 2;

pub struct Ahead<'a> {
    lir: &'a Lir,
    pub live: Liveness<'a>,
    pub needed: Liveness<'a>,
    carry_matters: SecondaryMap<Block, bool>,
    /// The constants that are worth a register on entry to each block.
    constants: SecondaryMap<Block, SmallVec<[Var; 2]>>,
}

/// The constants that an operation can only take from a register.
fn constants_in_registers<'a>(lir: &'a Lir, ins: &'a Ins) -> impl Iterator<Item = Var> + 'a {
    let moved =
        ins.operands.iter().filter(|_| matches!(ins.kind, Kind::Copy | Kind::Store(_) | Kind::Call(..) | Kind::Return));
    moved.map(|operand| operand.var).chain(lir.address_vars(ins)).filter(|&var| lir.is_constant(var))
}

/// Whether a known carry helps ahead of an operation, given whether it does after.
fn carry_matters_before(lir: &Lir, ins: &Ins, after: bool) -> bool {
    match ins.kind {
        Kind::Step(_) => true,
        Kind::Add(carry) | Kind::Subtract(carry) => carry != CarryIn::Chained,
        Kind::Branch(Test::Compare) => !lir.is_constant(ins.operands[1].var),
        _ => after && !ins.changes_carry(),
    }
}

impl<'a> Ahead<'a> {
    pub fn new(context: &'a Context, lir: &'a Lir, cfg: &Cfg) -> Self {
        let [live, needed] = [Uses::All, Uses::OfHome].map(|uses| Liveness::new(context, lir, cfg, uses));
        let mut ahead = Self { lir, live, needed, carry_matters: SecondaryMap::new(), constants: SecondaryMap::new() };
        for &block in cfg.order.iter().rev().chain(cfg.order.iter().rev()) {
            let code = lir.blocks[block].code.iter().rev();
            ahead.carry_matters[block] =
                code.fold(ahead.carry_matters_after(block), |after, ins| carry_matters_before(lir, ins, after));
        }
        let mut in_loops = SecondaryMap::<LoopId, SmallVec<[Var; 2]>>::new();
        for (id, found) in cfg.loops.iter().filter(|(_, found)| found.innermost) {
            let code = found.blocks.iter().flat_map(|&block| &lir.blocks[block].code);
            in_loops[id] = code.flat_map(|ins| constants_in_registers(lir, ins)).collect();
            in_loops[id].sort_unstable();
            in_loops[id].dedup();
        }
        for &block in &cfg.order {
            let in_loop =
                cfg.loop_of[block].map(|id| &in_loops[id]).filter(|constants| constants.len() <= LOOP_CONSTANTS);
            ahead.constants[block] = in_loop.cloned().unwrap_or_default();
        }
        ahead
    }

    fn carry_matters_after(&self, block: Block) -> bool {
        self.lir.blocks[block].exits.iter().any(|exit| self.carry_matters[exit.target])
    }

    /// What of a state is of use on entry to a block.
    pub fn entering(&self, block: Block, state: State, carry: Option<bool>) -> State {
        let mut entry = State::default();
        entry.is_wide = state.is_wide;
        for reg in REGISTERS {
            let var = state.held(reg);
            if self.live.at_start[block].contains(var) || self.constants[block].contains(&var) {
                entry.set(reg, var, state.is_dirty(reg) && self.needed.at_start[block].contains(var));
            }
        }
        if self.carry_matters[block] {
            entry.carry = carry.map_or(state.carry, Carry::from);
        }
        entry
    }

    pub fn outlooks(&self, block: Block) -> Vec<Outlook> {
        let (lir, data) = (self.lir, &self.lir.blocks[block]);
        let (mut live, mut needed) = (self.live.at_end(lir, block), self.needed.at_end(lir, block));
        let mut constants: FxHashSet<_> =
            data.exits.iter().flat_map(|exit| &self.constants[exit.target]).copied().collect();
        let mut after = Outlook {
            is_less_than: matches!(data.exits[..], [_, equal, greater] if equal.target == greater.target),
            carry_matters: self.carry_matters_after(block),
            ..Outlook::default()
        };
        let mut outlooks = vec![Outlook::default(); data.code.len()];
        for (position, ins) in data.code.iter().enumerate().rev() {
            let vars = || lir.uses(ins).chain(ins.results.iter().copied());
            // A constant index is one step from the next, so it is kept until it is displaced.
            let is_stepping_stone =
                |var| lir.is_constant(var) && lir.address_vars(ins).any(|index| index == var) && !constants.is_empty();
            let mut outlook = Outlook {
                dying: vars()
                    .filter(|&var| !live.contains(var) && !constants.contains(&var) && !is_stepping_stone(var))
                    .collect(),
                released: vars().filter(|&var| !needed.contains(var) && !lir.is_constant(var)).collect(),
                ..after.clone()
            };
            outlook.in_place = match (ins.operands.first().map(|operand| operand.source), data.code.get(position + 1)) {
                (Some(Source::Memory(from)), Some(store @ Ins { kind: Kind::Store(to), .. })) => {
                    let address = &lir.addresses[from];
                    let stores_result = ins.results.first() == Some(&store.operands[0].var)
                        && outlooks[position + 1].released.contains(&store.operands[0].var);
                    let can_modify =
                        !address.is_hardware && !address.needs_a() && address.index != ins.results.first().copied();
                    (stores_result && can_modify && address.is_same(&lir.addresses[*to])).then_some(from)
                }
                _ => None,
            };
            if ins.changes_carry() {
                let adds_carry =
                    ins.kind == Kind::Add(CarryIn::Chained) && lir.as_number(ins.operands[1].var) == Some(0);
                after.feeds_increment = adds_carry && (!after.feeds_carry || after.feeds_increment);
                after.feeds_carry = ins.is_chained();
            }
            after.carry_matters = carry_matters_before(lir, ins, after.carry_matters);
            after.tested = match ins.kind {
                Kind::Branch(Test::Zero | Test::Negative) => ins.operands[0].var,
                Kind::Copy | Kind::TrueSign if ins.results[0] == after.tested => ins.operands[0].var,
                _ if ins.results.contains(&after.tested) => NOTHING,
                _ => after.tested,
            };
            outlooks[position] = outlook;
            constants.extend(constants_in_registers(lir, ins));
            self.live.step_back(lir, ins, &mut live);
            self.needed.step_back(lir, ins, &mut needed);
        }
        outlooks
    }
}

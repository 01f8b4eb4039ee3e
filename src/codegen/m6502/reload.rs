//! Lets an operand come straight from the memory that it was loaded from or stored to, while that still holds it.
//! A value whose every use can do so needs no home, and its load needs no instruction.

use super::Context;
use super::lir::{AddressId, Ins, Kind, Lir, Source, Var};
use super::live::{Liveness, Uses};
use crate::ir::{Block, Cfg};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

const REMEMBERED: usize = 32;

#[derive(Clone, Copy)]
struct Held {
    var: Var,
    address: AddressId,
    /// The position of the load, until the block ends or the variable is used.
    unused_load: Option<usize>,
}

pub fn read_from_memory(context: &Context, lir: &mut Lir, cfg: &Cfg) {
    let liveness = Liveness::new(context, lir, cfg, Uses::All);
    let mut held_at_end = SecondaryMap::<Block, Vec<Held>>::new();
    for &block in &cfg.order {
        let mut held = cfg.preds[block].first().map_or(Vec::new(), |&pred| held_at_end[pred].clone());
        for &pred in &cfg.preds[block] {
            let alike = |one: &Held, other: &Held| {
                one.var == other.var && lir.addresses[one.address].is_same(&lir.addresses[other.address])
            };
            // A back edge holds nothing yet, so a value that was loaded ahead of a loop stays loaded.
            held.retain(|one| held_at_end[pred].iter().any(|other| alike(one, other)));
        }
        offer_sources(lir, block, &liveness, &mut held);
        held.iter_mut().for_each(|held| held.unused_load = None);
        held_at_end[block] = held;
    }
    let needed = Liveness::new(context, lir, cfg, Uses::OfHome);
    for &block in &cfg.order {
        let mut code = std::mem::take(&mut lir.blocks[block].code);
        let mut live = needed.at_end(lir, block);
        for ins in code.iter_mut().rev() {
            // The home is cheaper, if it is kept up anyway.
            let homed: SmallVec<[_; 2]> = ins
                .operands
                .iter()
                .filter(|operand| operand.source == Source::Home)
                .map(|operand| operand.var)
                .collect();
            let results = ins.results.clone();
            for operand in &mut ins.operands {
                if homed.contains(&operand.var) || live.contains(operand.var) && !results.contains(&operand.var) {
                    operand.source = Source::Home;
                }
            }
            if matches!(ins.kind, Kind::Load(address) if !lir.addresses[address].volatile && !live.contains(ins.results[0]))
            {
                ins.kind = Kind::Forget;
            }
            needed.step_back(lir, ins, &mut live);
        }
        lir.blocks[block].code = code;
    }
}

fn offer_sources(lir: &mut Lir, block: Block, liveness: &Liveness, held: &mut Vec<Held>) {
    // An index keeps its home up itself, so only indexes that are live anyway may be leant on.
    let indexes: SmallVec<[Var; 8]> = {
        let addresses =
            held.iter().map(|held| held.address).chain(lir.blocks[block].code.iter().filter_map(Ins::address));
        let mut indexes: SmallVec<_> = addresses.filter_map(|address| lir.addresses[address].index).collect();
        indexes.sort_unstable();
        indexes.dedup();
        indexes
    };
    let mut live_after = vec![SmallVec::<[Var; 6]>::new(); lir.blocks[block].code.len()];
    liveness.walk_back(lir, block, |position, ins, live| {
        let of_interest = indexes.iter().copied().chain(ins.operands.iter().map(|operand| operand.var));
        live_after[position] = of_interest.filter(|&var| live.contains(var) && !ins.results.contains(&var)).collect();
    });
    let mut code = std::mem::take(&mut lir.blocks[block].code);
    for (position, live) in live_after.iter().enumerate() {
        let takes_memory =
            !matches!(code[position].kind, Kind::Call(..) | Kind::Return | Kind::Switch(_) | Kind::Part(_));
        let used: SmallVec<[Var; 4]> = lir.uses(&code[position]).collect();
        for at in (0..code[position].operands.len()).filter(|_| takes_memory) {
            let var = code[position].operands[at].var;
            let Some(found) = held.iter().rev().find(|held| held.var == var) else { continue };
            let address = &lir.addresses[found.address];
            let only_use = found
                .unused_load
                .filter(|_| !live.contains(&var) && used.iter().filter(|&&other| other == var).count() == 1);
            let stays_cheap = !address.is_indirect()
                && address.index.is_none_or(|index| live.contains(&index) || used.contains(&index));
            if only_use.is_some() || stays_cheap && !address.volatile {
                code[position].operands[at].source = Source::Memory(found.address);
            }
            if let Some(load) = only_use {
                code[load].kind = Kind::Forget;
            }
        }
        let ins = &code[position];
        let accessed = ins.address().map(|address| &lir.addresses[address]);
        held.retain_mut(|held| {
            let address = &lir.addresses[held.address];
            held.unused_load = held.unused_load.filter(|_| !used.contains(&held.var));
            let is_store = matches!(ins.kind, Kind::Store(_));
            let disturbed = accessed
                .is_some_and(|other| (is_store || address.volatile && other.volatile) && other.may_alias(address));
            let reassigned = ins.results.iter().any(|&var| var == held.var || address.vars().any(|other| other == var));
            !(ins.is_barrier() || disturbed || reassigned)
        });
        let new = match (&ins.kind, accessed) {
            (&Kind::Load(id), Some(address)) if !address.vars().any(|var| var == ins.results[0]) => {
                Some(Held { var: ins.results[0], address: id, unused_load: Some(position) })
            }
            (&Kind::Store(id), Some(address)) if address.reach.is_some() && !lir.is_constant(ins.operands[0].var) => {
                Some(Held { var: ins.operands[0].var, address: id, unused_load: None })
            }
            _ => None,
        };
        held.drain(..held.len().saturating_sub(REMEMBERED));
        held.extend(new.filter(|new| lir.cell_of(new.var).is_none()));
    }
    lir.blocks[block].code = code;
}

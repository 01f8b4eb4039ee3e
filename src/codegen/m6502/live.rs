//! Which variables are live where.

use super::Context;
use super::lir::{Ins, Kind, Lir, Source, Var};
use crate::ir::{Block, Cfg, ObjectId};
use crate::opt::calls::Touched;
use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;

#[derive(Clone, Default, PartialEq)]
pub struct VarSet(FixedBitSet);

impl VarSet {
    pub fn contains(&self, var: Var) -> bool {
        self.0.contains(var.index())
    }

    pub fn insert(&mut self, var: Var) {
        self.0.insert(var.index());
    }

    pub fn iter(&self) -> impl Iterator<Item = Var> {
        self.0.ones().map(Var::new)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Uses {
    /// Worth keeping in a register.
    All,
    /// Lost unless a register or the home keeps it.
    OfHome,
}

pub struct Liveness<'a> {
    context: &'a Context<'a>,
    uses: Uses,
    cells: Vec<Var>,
    pub at_start: SecondaryMap<Block, VarSet>,
}

/// What a call or a block of assembly reads and writes.
pub fn touched<'a>(context: &'a Context, ins: &Ins) -> Option<&'a Touched> {
    match ins.kind {
        Kind::Call(callee, _) => Some(&context.effects.calls[callee]),
        Kind::Asm(_) => Some(&context.effects.assembly),
        _ => None,
    }
}

impl<'a> Liveness<'a> {
    pub fn new(context: &'a Context, lir: &Lir, cfg: &Cfg, uses: Uses) -> Self {
        let cells = lir.vars.keys().filter(|&var| lir.cell_of(var).is_some()).collect();
        let mut liveness = Self { context, uses, cells, at_start: SecondaryMap::new() };
        let mut stale = SecondaryMap::<Block, bool>::with_default(true);
        while cfg.order.iter().any(|&block| stale[block]) {
            for &block in cfg.order.iter().rev() {
                if std::mem::take(&mut stale[block]) {
                    let live = liveness.walk_back(lir, block, |_, _, _| {});
                    if live != liveness.at_start[block] {
                        cfg.preds[block].iter().for_each(|&pred| stale[pred] = true);
                        liveness.at_start[block] = live;
                    }
                }
            }
        }
        liveness
    }

    pub fn at_end(&self, lir: &Lir, block: Block) -> VarSet {
        let mut live = FixedBitSet::with_capacity(lir.vars.len());
        lir.blocks[block].exits.iter().for_each(|exit| live.union_with(&self.at_start[exit.target].0));
        VarSet(live)
    }

    /// Shows each operation, last first, with its position and what is live after it. Gives what is live at the start.
    pub fn walk_back(&self, lir: &Lir, block: Block, mut visit: impl FnMut(usize, &Ins, &VarSet)) -> VarSet {
        let mut live = self.at_end(lir, block);
        for (position, ins) in lir.blocks[block].code.iter().enumerate().rev() {
            visit(position, ins, &live);
            self.step_back(lir, ins, &mut live);
        }
        live
    }

    pub fn step_back(&self, lir: &Lir, ins: &Ins, live: &mut VarSet) {
        ins.results.iter().for_each(|var| live.0.remove(var.index()));
        let operands = ins.operands.iter().filter(|operand| self.uses == Uses::All || operand.source == Source::Home);
        let vars = operands.map(|operand| operand.var).chain(lir.address_vars(ins));
        vars.filter(|&var| !lir.is_constant(var)).for_each(|var| live.insert(var));
        if ins.kind == Kind::Return {
            self.cells.iter().for_each(|&cell| live.insert(cell));
        }
        // A call need not write what it may write, so the old value must be there too.
        self.cells_of(lir, ins, |touched, object| touched.reads(object) || touched.writes(object))
            .for_each(|cell| live.insert(cell));
    }

    pub fn cells_of(&self, lir: &Lir, ins: &Ins, wanted: fn(&Touched, ObjectId) -> bool) -> impl Iterator<Item = Var> {
        let cells = touched(self.context, ins)
            .into_iter()
            .flat_map(|touched| self.cells.iter().map(move |&cell| (touched, cell)));
        cells
            .filter(move |&(touched, cell)| lir.cell_of(cell).is_some_and(|object| wanted(touched, object)))
            .map(|found| found.1)
    }
}

//! The 6502 and the 65816: from an optimised function to its instructions. Routines go callees first, so that each caller knows
//! the convention that the search picked and the registers that it spares.

pub mod bridge;
mod coalesce;
pub mod code;
pub mod convention;
mod forms;
pub mod lir;
pub mod live;
pub mod moves;
mod multiplier;
mod outlook;
pub mod print;
mod prune;
mod reach;
mod reload;
mod schedule;
mod search;
mod select;
mod split;
pub mod state;

use super::frames::Frame;
use crate::ir::{Base, Function, FunctionId, Linkage, ObjectId, Program, Storage};
use crate::isa::Mnemonic;
use crate::opt::calls::{CallGraph, Effects, is_external};
use crate::opt::edit::instructions;
use crate::opt::ranges::Ranges;
use crate::opt::weights::{block_weights, function_weights};
use code::{Code, Line};
use convention::{Convention, Location};
use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use lir::{Lir, REGISTERS};
use moves::Prices;
use rustc_hash::FxHashMap;
use state::{Argument, Instruction, State};

pub struct Context<'a> {
    pub program: &'a Program,
    pub graph: &'a CallGraph,
    effects: Effects,
    is_cell: SecondaryMap<ObjectId, bool>,
    pub conventions: FxHashMap<FunctionId, Convention>,
    /// The cycles that a byte is worth.
    pub price: f32,
    /// No block counts as running more often than this.
    heaviest: f32,
}

pub struct Routine {
    pub lir: Lir,
    pub lines: Vec<Line>,
    pub frame: Frame,
    /// Every instruction that names memory, and what the zero page would save it.
    pub accesses: Vec<(Instruction, f32)>,
    /// The most bytes that it has on the hardware stack, return addresses apart.
    pub pushed: u32,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program, graph: &'a CallGraph, price: f32, heaviest: f32) -> Self {
        let effects = Effects::of(program, graph);
        let mut is_cell = SecondaryMap::new();
        for (id, object) in &program.objects {
            is_cell[id] =
                object.storage == Storage::Global && !object.volatile && !object.is_far() && !effects.is_addressed(id);
        }
        for place in
            graph.bottom_up().flat_map(|id| instructions(&program.functions[id])).filter_map(|(_, op)| op.place())
        {
            if let Base::Object(object) | Base::Within(object, _) = place.base {
                is_cell[object] &= place.operands().next().is_none();
            }
        }
        Self { program, graph, effects, is_cell, conventions: FxHashMap::default(), price, heaviest }
    }

    fn prices(&self, weight: f32) -> Prices {
        Prices { cycle: weight.clamp(1e-3, self.heaviest), byte: self.price }
    }

    /// The width of the beam, and how many entries and exits a block keeps.
    fn effort(&self, weight: f32, blocks: usize) -> (usize, usize) {
        match weight / self.price {
            _ if self.heaviest < self.price => (8, 6),
            ..1.0 => (3, 2),
            ..30.0 => (6, 4),
            // Edges cost the square of what is kept, and a long routine has many.
            ..200.0 if blocks > 64 => (10, 4),
            _ => (10, 8),
        }
    }

    pub fn compile(&mut self) -> IndexMap<FunctionId, Routine> {
        let runs = function_weights(self.program, self.graph);
        let mut routines = IndexMap::new();
        for group in &self.graph.groups {
            for &id in group {
                let function = &self.program.functions[id];
                if self.has_fixed_convention(id) {
                    self.conventions.insert(id, Convention::fixed(function));
                }
            }
            for &id in group.iter().filter(|&&id| !is_external(&self.program.functions[id])) {
                let (routine, convention) = self.routine(id, runs[id]);
                self.conventions.entry(id).or_insert(convention);
                routines.insert(id, routine);
            }
        }
        routines
    }

    fn routine(&self, id: FunctionId, runs: f32) -> (Routine, Convention) {
        let (function, fixed) = (&self.program.functions[id], self.conventions.get(&id));
        let ranges = Ranges::of(function);
        let weights = block_weights(function, &ranges.cfg, runs);
        let result = fixed.map_or_else(
            || function.result.map(|ty| ranges.returned(function).intersect(ty.range())),
            |fixed| fixed.result,
        );
        let mut lir = split::split(self, function, &ranges, &weights, fixed, result, self.arguments_to_save(id));
        prune::prune(&mut lir);
        schedule::schedule(&mut lir);
        let cfg = lir.cfg();
        coalesce::coalesce(self, &mut lir, &cfg);
        prune::skip_empty_blocks(&mut lir);
        let cfg = lir.cfg();
        prune::share_endings(&mut lir, &cfg);
        let cfg = lir.cfg();
        prune::merge_tests(&mut lir, &cfg);
        let cfg = lir.cfg();
        if let Some(cycle) = self.graph.cycle[id] {
            coalesce::save_across_recursion(self, &mut lir, &cfg, cycle);
        }
        reload::read_from_memory(self, &mut lir, &cfg);
        let ahead = outlook::Ahead::new(self, &lir, &cfg);
        let entries = match fixed {
            Some(fixed) => vec![(ahead.entering(Function::ENTRY, fixed_entry(&lir, fixed), None), 0.0)],
            None => select::conventions(self, &lir, &ahead),
        };
        let (code, entry) = select::select(self, &lir, &cfg, &ahead, entries);
        let locate = |&var: &lir::Var| match entry.holder(var) {
            Some(reg) => Location::Register(reg),
            None if ahead.live.at_start[Function::ENTRY].contains(var) => Location::Home(var),
            None => Location::Unused,
        };
        let params = lir.params.iter().map(|bytes| bytes.iter().map(locate).collect()).collect();
        let convention = Convention { params, result, changes: self.changes(&code) };
        let names_memory = |instruction: &Instruction| {
            matches!(instruction.argument, Argument::Var(_) | Argument::Part(..) | Argument::Memory(..))
        };
        let accesses: Vec<_> = code
            .instructions()
            .filter(|found| names_memory(found.0))
            .map(|(instruction, weight)| (*instruction, self.prices(weight).of(1.0, 1.0)))
            .collect();
        let frame = Frame::new(&lir, &cfg, &ahead.live, &accesses, &convention);
        let lines = code.lines(self.price, &lir);
        drop(ahead);
        (Routine { pushed: pushed(&lir), lir, lines, frame, accesses }, convention)
    }

    /// An interrupt may come while the main program has arguments in `nespc_args`.
    fn arguments_to_save(&self, id: FunctionId) -> u8 {
        if !self.program.functions[id].interrupt {
            return 0;
        }
        let bytes = |id: FunctionId| Convention::fixed(&self.program.functions[id]).argument_bytes();
        let of_callee = |callee: FunctionId| match is_external(&self.program.functions[callee]) {
            // Assembly may change every byte that there is.
            true => self.graph.bottom_up().filter(|&id| self.has_fixed_convention(id)).map(bytes).max().unwrap_or(0),
            false => self.conventions.get(&callee).map_or(0, Convention::argument_bytes),
        };
        CallGraph::from(self.program, [id]).bottom_up().filter(|&callee| callee != id).map(of_callee).max().unwrap_or(0)
    }

    fn has_fixed_convention(&self, id: FunctionId) -> bool {
        self.program.functions[id].linkage != Linkage::Private || self.graph.is_recursive(id)
    }

    fn changes(&self, code: &Code) -> [bool; 3] {
        use Mnemonic::*;
        let changes = |reg: lir::Reg, &Instruction { mnemonic, argument, .. }: &Instruction| match (reg, argument) {
            (_, Argument::Routine(callee)) => self.conventions[&callee].changes[reg as usize],
            (_, Argument::Asm(_)) => true,
            (lir::Reg::A, Argument::None) => {
                matches!(mnemonic, Txa | Tya | Pla | Asl | Lsr | Rol | Ror | Inc | Dec | Xba | Tsc)
            }
            (lir::Reg::A, _) => matches!(mnemonic, Lda | Adc | Sbc | And | Ora | Eor),
            (lir::Reg::X, _) => matches!(mnemonic, Ldx | Tax | Tyx | Tsx | Inx | Dex),
            (lir::Reg::Y, _) => matches!(mnemonic, Ldy | Tay | Txy | Iny | Dey),
        };
        REGISTERS.map(|reg| code.instructions().any(|(instruction, _)| changes(reg, instruction)))
    }
}

fn fixed_entry(lir: &Lir, convention: &Convention) -> State {
    let mut state = State::default();
    for (&var, location) in
        lir.params.iter().zip(&convention.params).flat_map(|(bytes, locations)| bytes.iter().zip(locations))
    {
        if let Location::Register(reg) = *location {
            state.set(reg, var, true);
        }
    }
    state
}

fn pushed(lir: &Lir) -> u32 {
    let (mut reserved, mut now, mut most) = (0, 0, 0);
    for ins in lir.instructions() {
        match ins.kind {
            lir::Kind::Reserve(size) => reserved += u32::from(size),
            lir::Kind::Push => now += 1 + u32::from(lir.is_word(ins.operands[0].var)),
            lir::Kind::Pull => now -= 1 + u32::from(lir.is_word(ins.results[0])),
            lir::Kind::Switch(_) => most = most.max(2),
            _ => {}
        }
        most = most.max(now);
    }
    reserved + most
}

//! Static frames. Two variables share a byte unless they are live together, or one is live across a call that uses
//! the other. Each interrupt has bytes of its own.

use super::m6502::Routine;
use super::m6502::convention::{Convention, Location};
use super::m6502::lir::{Base, Home, Kind, Lir, NOTHING, Var};
use super::m6502::live::Liveness;
use super::m6502::state::{Argument, Instruction};
use crate::ir::{Cfg, Function, FunctionId, Program};
use crate::opt::calls::{is_external, may_be_called_back};
use crate::opt::contexts::contexts;
use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pool {
    Temp,
    Word,
    Pointer,
    FarPointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub pool: Pool,
    pub number: usize,
}

impl Slot {
    fn bit(self) -> usize {
        4 * self.number + self.pool as usize
    }

    pub fn size(self) -> u32 {
        [1, 2, 2, 3][self.pool as usize]
    }

    pub fn name(self) -> String {
        format!("{}{}", ["temp", "word", "pointer", "far_pointer"][self.pool as usize], self.number)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rival {
    Var(Var),
    Call(FunctionId),
    Assembly,
    Parameter(FunctionId, Var),
}

/// The variables of a routine that do visit memory. The lowest of a pointer stands for them all.
pub struct Frame {
    /// The most used first.
    vars: Vec<Var>,
    /// For each variable of a pointer, all of them.
    pointers: FxHashMap<Var, [Var; 3]>,
    rivals: FxHashMap<Var, FxHashSet<Rival>>,
}

impl Frame {
    pub fn new(
        lir: &Lir,
        cfg: &Cfg,
        liveness: &Liveness,
        accesses: &[(Instruction, f32)],
        convention: &Convention,
    ) -> Self {
        let mut pointers = FxHashMap::default();
        let mut weights = IndexMap::<Var, f32>::new();
        for (instruction, _) in accesses {
            if let Argument::Memory(address, _) = instruction.argument
                && let Base::Pointer(vars) = lir.addresses[address].base
            {
                pointers.extend(vars.into_iter().filter(|&var| var != NOTHING).map(|var| (var, vars)));
                weights.insert(vars[0], 0.0);
            }
        }
        let owner = |var: Var| pointers.get(&var).map_or(var, |vars| vars[0]);
        let used = accesses.iter().filter_map(|&(instruction, weight)| {
            if let Argument::Var(var) | Argument::Part(var, _) = instruction.argument {
                Some((var, weight))
            } else {
                None
            }
        });
        let passed = convention
            .params
            .iter()
            .flatten()
            .filter_map(|location| if let Location::Home(var) = *location { Some((var, 0.0)) } else { None });
        for (var, weight) in used.chain(passed).filter(|&(var, _)| lir.vars[var].home == Home::Temporary) {
            *weights.entry(owner(var)).or_default() += weight;
        }
        weights.sort_by(|_, one, _, other| other.total_cmp(one));
        let mut rivals: FxHashMap<_, FxHashSet<_>> = weights.keys().map(|&var| (var, FxHashSet::default())).collect();
        let mut oppose = |var: Var, rival: Rival| match rival {
            Rival::Var(other) if !rivals.contains_key(&owner(var)) || !rivals.contains_key(&owner(other)) => {}
            Rival::Var(other) => [(var, other), (other, var)]
                .into_iter()
                .for_each(|(var, other)| _ = rivals.entry(owner(var)).or_default().insert(Rival::Var(owner(other)))),
            _ => _ = rivals.get_mut(&owner(var)).map(|rivals| rivals.insert(rival)),
        };
        for &block in &cfg.order {
            // What is set between an argument's store and its call, by position.
            let mut set_since_call = Vec::new();
            let live = liveness.walk_back(lir, block, |_, ins, live| {
                for &result in ins.results.iter().filter(|&&result| weights.contains_key(&owner(result))) {
                    live.iter().for_each(|other| oppose(result, Rival::Var(other)));
                }
                let kept = live.iter().filter(|var| !ins.results.contains(var));
                match (&ins.kind, ins.address().map(|address| lir.addresses[address].base)) {
                    (&Kind::Call(callee, _), _) => {
                        kept.for_each(|var| oppose(var, Rival::Call(callee)));
                        set_since_call.clear();
                    }
                    (Kind::Asm(_), _) => kept.for_each(|var| oppose(var, Rival::Assembly)),
                    (_, Some(Base::Parameter(callee, param))) => {
                        kept.chain(set_since_call.iter().copied())
                            .for_each(|var| oppose(var, Rival::Parameter(callee, param)));
                    }
                    _ => set_since_call.extend(&ins.results),
                }
            });
            for var in live.iter().filter(|_| block == Function::ENTRY) {
                live.iter().for_each(|other| oppose(var, Rival::Var(other)));
            }
        }
        Self { vars: weights.into_keys().collect(), pointers, rivals }
    }
}

#[derive(Default)]
pub struct Frames {
    /// Each variable's slot, and its first byte there.
    homes: FxHashMap<(FunctionId, Var), (Slot, u8)>,
}

impl Frames {
    pub fn home(&self, function: FunctionId, var: Var) -> (Slot, u8) {
        self.homes[&(function, var)]
    }

    pub fn allocate(program: &Program, routines: &IndexMap<FunctionId, Routine>) -> Self {
        let mut frames = Self::default();
        let has_callbacks = routines.keys().any(|&id| may_be_called_back(&program.functions[id]));
        let mut everywhere = FixedBitSet::new();
        for context in contexts(program) {
            let mut reserved = everywhere.clone();
            // What a call of each routine may overwrite, and whether it runs assembly.
            let mut overwritten = SecondaryMap::<FunctionId, (FixedBitSet, bool)>::new();
            for group in &context.groups {
                let mut all = (FixedBitSet::new(), false);
                for &id in group {
                    all.1 |= is_external(&program.functions[id]);
                    for &callee in &context.callees[id] {
                        all.0.union_with(&overwritten[callee].0);
                        all.1 |= overwritten[callee].1;
                    }
                    let Some(Routine { frame, lir, .. }) = routines.get(&id) else { continue };
                    all.1 |= lir.instructions().any(|ins| matches!(ins.kind, Kind::Asm(_)));
                    for &var in &frame.vars {
                        let (mut taken, mut meets_assembly) = (reserved.clone(), false);
                        for &rival in &frame.rivals[&var] {
                            let home = match rival {
                                Rival::Var(other) => frames.homes.get(&(id, other)),
                                Rival::Parameter(callee, param) => frames.homes.get(&(callee, param)),
                                Rival::Call(callee) => {
                                    taken.union_with(&overwritten[callee].0);
                                    meets_assembly |= overwritten[callee].1;
                                    None
                                }
                                Rival::Assembly => {
                                    meets_assembly = true;
                                    None
                                }
                            };
                            home.into_iter().for_each(|home| taken.grow_and_insert(home.0.bit()));
                        }
                        // Assembly may call any public routine, so what outlives it shares its byte with nothing.
                        let is_private = meets_assembly && has_callbacks;
                        let pool = match frame.pointers.get(&var) {
                            Some([.., NOTHING]) => Pool::Pointer,
                            Some(_) => Pool::FarPointer,
                            None if lir.is_word(var) => Pool::Word,
                            None => Pool::Temp,
                        };
                        let is_free = |slot: &Slot| {
                            !(taken.contains(slot.bit()) || is_private && everywhere.contains(slot.bit()))
                        };
                        let slot =
                            (0..).map(|number| Slot { pool, number }).find(is_free).expect("there is no last slot");
                        frames.homes.insert((id, var), (slot, 0));
                        [&mut all.0, &mut everywhere]
                            .into_iter()
                            .chain(is_private.then_some(&mut reserved))
                            .for_each(|set| set.grow_and_insert(slot.bit()));
                    }
                    for (&var, vars) in &frame.pointers {
                        let byte = vars.iter().take_while(|&&other| other != var).count();
                        frames.homes.insert((id, var), (frames.home(id, vars[0]).0, byte as u8));
                    }
                }
                group.iter().for_each(|&id| overwritten[id] = all.clone());
            }
        }
        frames
    }
}

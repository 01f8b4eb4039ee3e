//! Gives variables that are copied to each other one home, where their lives allow. That is what turns
//! `load, add, store` on a global into `inc`, and lets a global stay in a register through a loop.

use super::Context;
use super::lir::{Base, Home, Ins, Kind, Lir, Var};
use super::live::{Liveness, Uses};
use crate::ir::{Cfg, Function};
use crate::opt::calls::Touched;
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A merge can remove the copies that made two others look apart, so a second round finds more.
const ROUNDS: usize = 3;

#[derive(Default)]
struct Classes(SecondaryMap<Var, Option<Var>>);

impl Classes {
    fn find(&mut self, mut var: Var) -> Var {
        while let Some(parent) = self.0[var] {
            self.0[var] = self.0[parent].or(Some(parent));
            var = parent;
        }
        var
    }
}

/// What ties a variable's home down.
#[derive(Clone, Copy, Default)]
struct Ties {
    cell: bool,
    param: bool,
    pointer: bool,
}

pub fn coalesce(context: &Context, lir: &mut Lir, cfg: &Cfg) {
    let copied = |ins: &Ins| ins.kind == Kind::Copy;
    for _ in 0..ROUNDS {
        if !merge(context, lir, cfg, copied) {
            break;
        }
    }
    // These can work in memory if the result replaces the operand.
    merge(context, lir, cfg, |ins| {
        matches!(
            ins.kind,
            Kind::RollLeft(_) | Kind::RollRight(_) | Kind::Add(_) | Kind::Subtract(_) | Kind::Step(_) | Kind::Copy
        )
    });
    drop_unread_copies(context, lir, cfg);
}

/// A global may be set again before anything looks at it.
fn drop_unread_copies(context: &Context, lir: &mut Lir, cfg: &Cfg) {
    let liveness = Liveness::new(context, lir, cfg, Uses::All);
    for &block in &cfg.order {
        let mut is_read = vec![true; lir.blocks[block].code.len()];
        liveness.walk_back(lir, block, |position, ins, live| {
            is_read[position] = ins.kind != Kind::Copy || live.contains(ins.results[0])
        });
        let mut is_read = is_read.into_iter();
        lir.blocks[block].code.retain(|_| is_read.next() == Some(true));
    }
}

/// Merges the result and the first operand of each wanted operation. Tells whether some merged and some could not.
fn merge(context: &Context, lir: &mut Lir, cfg: &Cfg, wanted: impl Fn(&Ins) -> bool) -> bool {
    let mut candidates = Vec::new();
    for block in cfg.order.iter().map(|&block| &lir.blocks[block]) {
        for ins in block.code.iter().filter(|ins| wanted(ins) && !lir.is_constant(ins.operands[0].var)) {
            let steps = ins.operands.get(1).is_none_or(|step| lir.is_constant(step.var));
            candidates.extend((steps && ins.results[0] != ins.operands[0].var).then_some((
                block.weight,
                ins.results[0],
                ins.operands[0].var,
            )));
        }
    }
    if candidates.is_empty() {
        return false;
    }
    candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut conflicts = conflicts(context, lir, cfg, &candidates);
    let mut ties = SecondaryMap::<Var, Ties>::new();
    lir.vars.keys().for_each(|var| ties[var].cell = lir.cell_of(var).is_some());
    lir.params.iter().flatten().for_each(|&var| ties[var].param = true);
    for address in lir.addresses.values() {
        if let Base::Pointer(vars) = address.base {
            vars.into_iter().for_each(|var| ties[var].pointer = true);
        }
    }
    let mut classes = Classes::default();
    let (mut merged, mut refused) = (false, false);
    for (_, one, other) in candidates {
        let (one, other) = (classes.find(one), classes.find(other));
        let (kept, gone) = if ties[other].cell { (other, one) } else { (one, other) };
        let (a, b) = (ties[kept], ties[gone]);
        if kept == gone || a.cell && (b.cell || b.param || b.pointer) || a.pointer && b.pointer || a.param && b.param {
            continue;
        }
        let (few, many) = if conflicts[kept].len() < conflicts[gone].len() { (kept, gone) } else { (gone, kept) };
        if conflicts[few].iter().any(|&var| classes.find(var) == many) {
            refused = true;
            continue;
        }
        let [moved, mut all] = [few, many].map(|var| std::mem::take(&mut conflicts[var]));
        all.extend(moved);
        conflicts[kept] = all;
        classes.0[gone] = Some(kept);
        ties[kept] = Ties { cell: a.cell, param: a.param || b.param, pointer: a.pointer || b.pointer };
        lir.vars[kept].name = lir.vars[kept].name.or(lir.vars[gone].name);
        merged = true;
    }
    rename(lir, &mut classes);
    merged && refused
}

/// For each variable, those that hold something else while it is set. Only variables that might merge are compared.
fn conflicts(context: &Context, lir: &Lir, cfg: &Cfg, candidates: &[(f32, Var, Var)]) -> SecondaryMap<Var, Vec<Var>> {
    let mut related = Classes::default();
    for &(_, one, other) in candidates {
        let (one, other) = (related.find(one), related.find(other));
        related.0[one] = (one != other).then_some(other);
    }
    let mut members = FxHashMap::<Var, Vec<Var>>::default();
    let involved: FxHashSet<_> = candidates.iter().flat_map(|&(_, one, other)| [one, other]).collect();
    involved.iter().for_each(|&var| members.entry(related.find(var)).or_default().push(var));
    let liveness = Liveness::new(context, lir, cfg, Uses::All);
    let mut pairs = FxHashSet::default();
    let mut define = |var: Var, is_live: &dyn Fn(Var) -> bool| {
        let others =
            members.get(&related.find(var)).into_iter().flatten().filter(|&&other| other != var && is_live(other));
        pairs.extend(others.map(|&other| (var.min(other), var.max(other))));
    };
    for &block in &cfg.order {
        let equals = equal_to_result(lir, &lir.blocks[block].code);
        let live = liveness.walk_back(lir, block, |position, ins, live| {
            for var in ins.results.iter().copied().chain(liveness.cells_of(lir, ins, Touched::writes)) {
                define(var, &|other| live.contains(other) && !equals[position].contains(&other));
            }
        });
        if block == Function::ENTRY {
            live.iter().for_each(|var| define(var, &|other| live.contains(other)));
        }
    }
    let mut conflicts = SecondaryMap::<Var, Vec<Var>>::new();
    for (one, other) in pairs {
        conflicts[one].push(other);
        conflicts[other].push(one);
    }
    conflicts
}

/// For each copy in a block, the variables that hold its value already.
fn equal_to_result(lir: &Lir, code: &[Ins]) -> Vec<SmallVec<[Var; 3]>> {
    let mut groups: Vec<SmallVec<[Var; 3]>> = Vec::new();
    let mut group_of = FxHashMap::<Var, usize>::default();
    let step = |ins: &Ins| {
        let source = (ins.kind == Kind::Copy).then(|| ins.operands[0].var).map(|var| {
            *group_of.entry(var).or_insert_with(|| {
                groups.push([var].into_iter().collect());
                groups.len() - 1
            })
        });
        let equals = source.map_or(SmallVec::new(), |group| groups[group].iter().rev().take(12).copied().collect());
        let cells: Vec<_> = if ins.is_barrier() {
            group_of.keys().copied().filter(|&var| lir.cell_of(var).is_some()).collect()
        } else {
            Vec::new()
        };
        for var in ins.results.iter().chain(&cells) {
            group_of.remove(var).into_iter().for_each(|group| groups[group].retain(|member| member != var));
        }
        if let Some(group) = source {
            groups[group].push(ins.results[0]);
            group_of.insert(ins.results[0], group);
        }
        equals
    };
    code.iter().map(step).collect()
}

fn rename(lir: &mut Lir, classes: &mut Classes) {
    let mut update = |var: &mut Var| *var = classes.find(*var);
    lir.params.iter_mut().flatten().for_each(&mut update);
    for address in lir.addresses.values_mut() {
        address.index.iter_mut().for_each(&mut update);
        if let Base::Pointer(vars) = &mut address.base {
            vars.iter_mut().for_each(&mut update);
        }
    }
    for block in lir.blocks.keys() {
        let mut code = std::mem::take(&mut lir.blocks[block].code);
        for ins in &mut code {
            ins.operands.iter_mut().map(|operand| &mut operand.var).chain(&mut ins.results).for_each(&mut update);
        }
        let mut equals = equal_to_result(lir, &code).into_iter();
        code.retain(|ins| {
            equals.next().is_some_and(|equals| ins.kind != Kind::Copy || !equals.contains(&ins.results[0]))
        });
        lir.blocks[block].code = code;
    }
}

/// Keeps what a recursive routine needs after a call within its cycle on the hardware stack.
pub fn save_across_recursion(context: &Context, lir: &mut Lir, cfg: &Cfg, cycle: usize) {
    let liveness = Liveness::new(context, lir, cfg, Uses::All);
    for &block in &cfg.order {
        let mut saves = Vec::new();
        liveness.walk_back(lir, block, |position, ins, live| {
            if matches!(ins.kind, Kind::Call(callee, _) if context.graph.cycle[callee] == Some(cycle)) {
                let kept =
                    live.iter().filter(|var| lir.vars[*var].home == Home::Temporary && !ins.results.contains(var));
                saves.push((position, kept.collect::<Vec<_>>(), ins.span));
            }
        });
        let code = &mut lir.blocks[block].code;
        for (position, vars, span) in saves {
            code.splice(
                position + 1..position + 1,
                vars.iter().rev().map(|&var| Ins::new(Kind::Pull, &[], Some(var), span)),
            );
            code.splice(position..position, vars.iter().map(|&var| Ins::new(Kind::Push, &[var], None, span)));
        }
    }
}

//! Orders each block so that a value is used while it is still in a register: loads wait for their users, and a user
//! follows the result that it needs.

use super::lir::{Base, Ins, Kind, Lir, Var};
use super::multiplier;
use crate::ir::Block;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Longer runs are cut, which bounds the comparison of every pair of accesses.
const LONGEST_RUN: usize = 160;
/// Of one operation.
const TYPICAL_CYCLES: usize = 5;

pub fn schedule(lir: &mut Lir) {
    let mut uses = SecondaryMap::<Var, u32>::new();
    lir.instructions().flat_map(|ins| lir.uses(ins)).for_each(|var| uses[var] += 1);
    for block in lir.blocks.keys() {
        schedule_block(lir, block, &uses);
    }
}

fn schedule_block(lir: &mut Lir, block: Block, uses: &SecondaryMap<Var, u32>) {
    let code = std::mem::take(&mut lir.blocks[block].code);
    let mut ordered = Vec::with_capacity(code.len());
    let mut start = 0;
    for (position, ins) in code.iter().enumerate() {
        let is_long = position - start >= LONGEST_RUN && ins.changes_carry() && !ins.is_chained();
        if ins.is_barrier() || is_long || position + 1 == code.len() {
            let end = if is_long && !ins.is_barrier() && position + 1 < code.len() { position } else { position + 1 };
            ordered
                .extend(Run::new(lir, &code[start..end], uses).order().into_iter().map(|at| code[start + at].clone()));
            start = end;
        }
    }
    lir.blocks[block].code = ordered;
}

/// Operations that may change places, but for the last.
struct Run<'a> {
    lir: &'a Lir,
    code: &'a [Ins],
    /// What must come before each operation.
    before: Vec<SmallVec<[usize; 4]>>,
    users: Vec<SmallVec<[usize; 2]>>,
    /// The operation that takes each one's carry.
    chained: Vec<Option<usize>>,
    uses_left: FxHashMap<Var, u32>,
    done: Vec<bool>,
    order: Vec<usize>,
    /// The operation that the carry in the flag is for.
    pending: Option<usize>,
}

impl<'a> Run<'a> {
    fn new(lir: &'a Lir, code: &'a [Ins], uses: &SecondaryMap<Var, u32>) -> Self {
        let mut run = Self {
            lir,
            code,
            before: vec![SmallVec::new(); code.len()],
            users: vec![SmallVec::new(); code.len()],
            chained: vec![None; code.len()],
            uses_left: code.iter().flat_map(|ins| &ins.results).map(|&var| (var, uses[var])).collect(),
            done: vec![false; code.len()],
            order: Vec::new(),
            pending: None,
        };
        let mut writer = FxHashMap::<Var, usize>::default();
        let mut readers = FxHashMap::<Var, SmallVec<[usize; 2]>>::default();
        let (mut accesses, mut last_carry) = (Vec::<usize>::new(), None);
        for (at, ins) in code.iter().enumerate() {
            for var in lir.uses(ins) {
                run.before[at].extend(writer.get(&var).copied());
                writer.get(&var).into_iter().for_each(|&writer| run.users[writer].push(at));
                readers.entry(var).or_default().push(at);
            }
            for &var in &ins.results {
                run.before[at].extend(writer.insert(var, at));
                run.before[at].extend(readers.remove(&var).into_iter().flatten().filter(|&reader| reader != at));
            }
            if ins.address().is_some() {
                run.before[at].extend(accesses.iter().copied().filter(|&earlier| conflict(lir, &code[earlier], ins)));
                accesses.push(at);
            }
            if let Some(feeder) = last_carry.filter(|_| ins.is_chained()) {
                run.before[at].push(feeder);
                run.chained[feeder] = Some(at);
            }
            last_carry = if ins.changes_carry() { Some(at) } else { last_carry };
        }
        run
    }

    /// Loads, and copies out of variables, are best made just before they are used. So is a step of a counter, which
    /// can then be made in place, and that holds back the step's own copies.
    fn can_wait(&self, at: usize) -> bool {
        if self.is_step(at)
            || self.code[at].kind == Kind::Copy
                && self.before[at].iter().any(|&earlier| self.is_step(earlier) && !self.done[earlier])
        {
            return true;
        }
        let ins = &self.code[at];
        let reads = matches!(ins.kind, Kind::Load(_) | Kind::Part(_) | Kind::Join)
            || ins.kind == Kind::Copy && self.lir.cell_of(ins.operands[0].var).is_some();
        reads && !self.users[at].is_empty()
    }

    fn is_step(&self, at: usize) -> bool {
        matches!(self.code[at].kind, Kind::Step(_))
    }

    fn order(mut self) -> Vec<usize> {
        let last = self.code.len() - 1;
        for at in 0..last {
            if !self.done[at] && !self.can_wait(at) {
                self.place(at);
                self.follow(at);
                self.fill_wait(at);
            }
        }
        let loads = (0..last).filter(|&at| matches!(self.code[at].kind, Kind::Load(_)));
        loads.chain(0..=last).collect::<Vec<_>>().into_iter().for_each(|at| self.place(at));
        self.order
    }

    fn place(&mut self, at: usize) {
        if std::mem::replace(&mut self.done[at], true) {
            return;
        }
        self.before[at].clone().into_iter().for_each(|earlier| self.place(earlier));
        self.order.push(at);
        self.lir.uses(&self.code[at]).for_each(|var| _ = self.uses_left.entry(var).and_modify(|left| *left -= 1));
        if self.code[at].changes_carry() {
            self.pending = self.chained[at];
        }
    }

    fn is_ready(&self, at: usize, depth: u32) -> bool {
        self.before[at].iter().all(|&earlier| {
            self.done[earlier]
                || depth > 0 && self.can_wait(earlier) && !self.is_step(earlier) && self.is_ready(earlier, depth - 1)
        })
    }

    /// Brings forward a little other work for the time that the multiplier or the divider takes.
    fn fill_wait(&mut self, at: usize) {
        let register = |at: usize| match self.lir.addresses[self.code[at].address()?].base {
            Base::Arithmetic(register) => Some(register),
            _ => None,
        };
        let (wait, placed) = (register(at).map_or(0, multiplier::delay), self.order.len());
        for other in at + 1..self.code.len() - 1 {
            if (self.order.len() - placed + 1) * TYPICAL_CYCLES > wait.into() {
                break;
            }
            let needs_result =
                |at: usize| self.before[at].iter().any(|&earlier| !self.done[earlier] && register(earlier).is_some());
            let is_apart = register(other).is_none() && !needs_result(other) && self.is_ready(other, 1);
            let keeps_chain = !self.code[other].changes_carry()
                || self.pending.is_none() && !self.code[other].is_chained() && self.chained[other].is_none();
            if is_apart && keeps_chain && !self.done[other] && !self.can_wait(other) {
                self.place(other);
                self.follow(other);
            }
        }
    }

    /// Brings forward what can use the result at once: its stores and copies, then the operation that ends its life.
    fn follow(&mut self, mut at: usize) {
        loop {
            let movable =
                |run: &Self, user: usize| !run.done[user] && user + 1 < run.code.len() && run.is_ready(user, 2);
            let Some(&result) = self.code[at].results.first() else { return };
            let takes = |ins: &Ins| ins.operands.iter().any(|operand| operand.var == result);
            for user in self.users[at].clone() {
                if matches!(self.code[user].kind, Kind::Store(_) | Kind::Copy)
                    && takes(&self.code[user])
                    && movable(self, user)
                {
                    self.place(user);
                }
            }
            let suits = |&user: &usize| {
                let ins = &self.code[user];
                let keeps_chain = !ins.changes_carry()
                    || self.pending == Some(user)
                    || self.pending.is_none() && self.chained[user].is_none();
                // A counter is in no hurry, as it is not in A.
                let is_counter = self.is_step(user) && self.code[at].kind == Kind::Copy;
                movable(self, user) && takes(ins) && keeps_chain && !is_counter && self.uses_left[&result] == 1
            };
            let Some(next) = self.users[at].iter().copied().find(suits) else { return };
            self.place(next);
            at = next;
        }
    }
}

fn conflict(lir: &Lir, one: &Ins, other: &Ins) -> bool {
    let Some((a, b)) = one.address().zip(other.address()).map(|(a, b)| (&lir.addresses[a], &lir.addresses[b])) else {
        return false;
    };
    let writes = |ins: &Ins| matches!(ins.kind, Kind::Store(_));
    (writes(one) || writes(other) || a.volatile && b.volatile) && a.may_alias(b)
}

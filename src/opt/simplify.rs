//! Folding, value numbering and load forwarding in one walk, repeated until nothing changes.

use super::calls::Effects;
use super::edit::{Replacements, is_pure, use_counts, with_constant};
use super::fold::{Folded, Folder, opposite};
use super::memory::{Objects, is_volatile, may_alias, object_of, same_place};
use super::thread::thread_jumps;
use super::tidy::tidy;
use crate::ir::{BinOp, Block, Cfg, Function, Int, LoopId, Op, Place, Terminator, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const ROUNDS: usize = 8;
/// Bounds the work for each access.
const REMEMBERED_ACCESSES: usize = 40;

pub fn simplify(function: &mut Function, objects: &Objects, effects: &Effects) {
    tidy(function, objects);
    for _ in 0..ROUNDS {
        let cfg = Cfg::of(function);
        let mut walk = Walk {
            uses: use_counts(function),
            function,
            objects,
            effects,
            cfg: &cfg,
            numbered: FxHashMap::default(),
            accesses_at_end: SecondaryMap::with_capacity(cfg.order.len()),
            replacements: Replacements::default(),
            changed: false,
        };
        cfg.order.iter().for_each(|&block| walk.block(block));
        let Walk { replacements, changed, .. } = walk;
        let changed = changed | replacements.apply(function);
        if changed {
            tidy(function, objects);
        }
        if !(thread_jumps(function, objects) | changed) {
            break;
        }
    }
}

/// A load or a store whose value memory still holds.
#[derive(Clone, Copy, PartialEq)]
struct Access {
    inst: Value,
    value: Value,
}

/// What equal values have in common.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Op(Op),
    /// A test, and for each arm the value that it passes on or else the one operation that it works out.
    Choice(Box<(Value, [Result<Value, Op>; 2])>),
}

struct Walk<'a> {
    function: &'a mut Function,
    objects: &'a Objects,
    effects: &'a Effects,
    cfg: &'a Cfg,
    uses: SecondaryMap<Value, u32>,
    numbered: FxHashMap<Key, SmallVec<[(Block, Value); 1]>>,
    accesses_at_end: SecondaryMap<Block, Vec<Access>>,
    replacements: Replacements,
    changed: bool,
}

fn accessed(function: &Function, inst: Value) -> Option<(Type, &Place)> {
    match &function[inst] {
        Op::Load(ty, place) | Op::Store(ty, place, _) => Some((*ty, place)),
        _ => None,
    }
}

/// Whether an operation may change what a load from a known object gives.
pub fn overwrites(op: &Op, load: (Type, &Place), objects: &Objects, effects: &Effects) -> bool {
    matches!(op, Op::Store(ty, place, _) if may_alias(objects, (*ty, place), load))
        || object_of(load.1).is_none_or(|object| effects.writes_unnamed(op, object))
}

/// The instructions of a loop that may write memory.
pub fn writers(function: &Function, cfg: &Cfg, id: LoopId) -> Vec<Value> {
    let insts = cfg.loops[id].blocks.iter().flat_map(|&block| &function.blocks[block].insts);
    insts.copied().filter(|&value| matches!(function[value], Op::Store(..) | Op::Call(..) | Op::Asm(_))).collect()
}

impl Walk<'_> {
    fn block(&mut self, block: Block) {
        self.number_choices(block);
        let mut accesses = self.accesses_at_start(block);
        let mut kept = Vec::with_capacity(self.function.blocks[block].insts.len());
        for value in std::mem::take(&mut self.function.blocks[block].insts) {
            self.function[value].map_operands(|operand| self.replacements.resolve(operand));
            let same = self.fold(value).or_else(|| self.number(block, value));
            match same.or_else(|| self.forward(value, &mut accesses)) {
                Some(same) => {
                    self.uses[same] += self.uses[value];
                    self.replacements.insert(self.function, value, same);
                }
                None => kept.push(value),
            }
        }
        self.function.blocks[block].insts = kept;
        self.drop_overwritten_stores(block);
        self.accesses_at_end[block] = accesses;
        self.terminator(block);
    }

    fn fold(&mut self, value: Value) -> Option<Value> {
        let mut folder = Folder { function: self.function, objects: self.objects, uses: &self.uses };
        loop {
            match folder.fold(value)? {
                Folded::Value(same) => return Some(same),
                Folded::Op(op) => folder.function[value] = op,
            }
            self.changed = true;
        }
    }

    fn number(&mut self, block: Block, value: Value) -> Option<Value> {
        let key = match self.function[value] {
            Op::Binary(op, left, right) if op.commutes() => Op::Binary(op, left.min(right), left.max(right)),
            ref op if is_pure(op) => op.clone(),
            _ => return None,
        };
        self.earlier(Key::Op(key), block, value)
    }

    /// Where two arms of a branch meet again, as after `abs` or `min`, what they pass may have been chosen before.
    fn number_choices(&mut self, block: Block) {
        let (&[one, other], Some(fork)) = (&self.cfg.preds[block][..], self.cfg.idom(block)) else { return };
        let Terminator::Branch(test, yes, no) = self.function.blocks[fork].terminator else { return };
        if [yes, no] != [one, other] && [yes, no] != [other, one] {
            return;
        }
        for (position, param) in self.function.blocks[block].params.clone().into_iter().enumerate() {
            let passed = [yes, no].map(|arm| {
                let arm = &self.function.blocks[arm];
                let value = arm.terminator.operands()[position];
                if arm.insts == [value] && is_pure(&self.function[value]) {
                    Err(self.function[value].clone())
                } else {
                    Ok(value)
                }
            });
            if let Some(same) = self.earlier(Key::Choice(Box::new((test, passed))), block, param) {
                self.uses[same] += self.uses[param];
                self.replacements.insert(self.function, param, same);
            }
        }
    }

    /// A value with the same key that is known on the way to a block. If there is none, this one is noted.
    fn earlier(&mut self, key: Key, block: Block, value: Value) -> Option<Value> {
        let earlier = self.numbered.entry(key).or_default();
        let found =
            earlier.iter().rev().take(8).find(|(home, _)| self.cfg.dominates(*home, block)).map(|found| found.1);
        earlier.extend(found.is_none().then_some((block, value)));
        found
    }

    fn accesses_at_start(&self, block: Block) -> Vec<Access> {
        let mut preds = self.cfg.preds[block].iter().filter(|&&pred| !self.cfg.dominates(block, pred));
        let mut accesses = preds.next().map(|&pred| self.accesses_at_end[pred].clone()).unwrap_or_default();
        for &pred in preds {
            accesses.retain(|access| {
                let alike = |other: &Access| other.value == access.value && self.same_access(other.inst, access.inst);
                self.accesses_at_end[pred].iter().any(alike)
            });
        }
        if let Some(id) = self.cfg.loop_headed_by(block).filter(|_| !accesses.is_empty()) {
            writers(self.function, self.cfg, id).into_iter().for_each(|writer| self.forget(writer, &mut accesses));
        }
        accesses
    }

    fn same_access(&self, one: Value, other: Value) -> bool {
        let both = accessed(self.function, one).zip(accessed(self.function, other));
        both.is_some_and(|(one, other)| one.0 == other.0 && same_place(one.1, other.1))
    }

    fn forget(&self, writer: Value, accesses: &mut Vec<Access>) {
        let overwritten = |load| overwrites(&self.function[writer], load, self.objects, self.effects);
        accesses.retain(|access| !accessed(self.function, access.inst).is_some_and(overwritten));
    }

    /// The value that a load must give, or that a store would write again.
    fn forward(&mut self, inst: Value, accesses: &mut Vec<Access>) -> Option<Value> {
        let tracked = accessed(self.function, inst).is_some_and(|(_, place)| !is_volatile(self.objects, place));
        let held = || accesses.iter().find(|access| self.same_access(access.inst, inst)).map(|access| access.value);
        let value = match self.function[inst] {
            Op::Load(..) if tracked && held().is_some() => return held(),
            Op::Store(_, _, value) if tracked && held() == Some(value) => return Some(value),
            Op::Load(..) => inst,
            Op::Store(_, _, value) => value,
            Op::Call(..) | Op::Asm(_) => inst,
            _ => return None,
        };
        if !matches!(self.function[inst], Op::Load(..)) {
            self.forget(inst, accesses);
        }
        if tracked {
            accesses.drain(..accesses.len().saturating_sub(REMEMBERED_ACCESSES));
            accesses.push(Access { inst, value });
        }
        None
    }

    fn drop_overwritten_stores(&mut self, block: Block) {
        let mut later: Vec<Value> = Vec::new();
        let mut insts = std::mem::take(&mut self.function.blocks[block].insts);
        insts.reverse();
        insts.retain(|&inst| {
            match &self.function[inst] {
                Op::Store(_, place, _) if is_volatile(self.objects, place) => {}
                Op::Store(..) if later.iter().any(|&store| self.same_access(store, inst)) => return false,
                Op::Store(..) => {
                    later.drain(..later.len().saturating_sub(REMEMBERED_ACCESSES));
                    later.push(inst);
                }
                Op::Load(ty, place) if object_of(place).is_some() => {
                    let reads = |store| may_alias(self.objects, store, (*ty, place));
                    later.retain(|&store| !accessed(self.function, store).is_some_and(reads));
                }
                Op::Load(..) | Op::Call(..) | Op::Asm(_) => later.clear(),
                _ => {}
            }
            true
        });
        insts.reverse();
        self.function.blocks[block].insts = insts;
    }

    /// Decides constant tests, and leaves branches testing a plain value, `=` or `<`.
    fn terminator(&mut self, block: Block) {
        let operands = self.function.blocks[block].terminator.operands_mut();
        operands.iter_mut().for_each(|operand| *operand = self.replacements.resolve(*operand));
        let (span, function) = (self.function.blocks[block].span, &mut *self.function);
        let terminator = &function.blocks[block].terminator;
        let simpler = if let Some(target) = decide(terminator, |value| function.as_constant(value)) {
            Terminator::Jump(target, Vec::new())
        } else if let Terminator::Branch(test, yes, no) = *terminator {
            match (with_constant(function, test, BinOp::Eq), &function[test]) {
                (Some((value, 0)), _) => Terminator::Branch(value, no, yes),
                (_, &Op::Binary(op @ (BinOp::Ne | BinOp::Le), left, right)) => {
                    Terminator::Branch(function.append(block, opposite(op, left, right), span), no, yes)
                }
                _ => return,
            }
        } else {
            return;
        };
        function.blocks[block].terminator = simpler;
        self.changed = true;
    }
}

/// Where a branch or a switch goes, if its operand is known.
pub fn decide(terminator: &Terminator, known: impl Fn(Value) -> Option<Int>) -> Option<Block> {
    match terminator {
        Terminator::Branch(test, yes, no) => Some(if known(*test)? != 0 { *yes } else { *no }),
        Terminator::Switch(selector, cases, default) => {
            let number = known(*selector)?;
            Some(cases.iter().find(|case| case.0.contains(number)).map_or(*default, |case| case.1))
        }
        _ => None,
    }
}

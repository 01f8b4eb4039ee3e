//! The interval of each value in a function, refined by the branches that lead to each block.

use super::edit::with_constant;
use super::memory::bounds;
use crate::ir::{BinOp, Block, Cfg, Function, Int, Op, Range, Terminator, Value};
use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// After this many passes, loop parameters take their declared ranges.
const PATIENCE: usize = 10;
const NARROWING_PASSES: usize = 2;

pub struct Ranges {
    pub cfg: Cfg,
    defined: SecondaryMap<Value, Range>,
    /// What holds of a value in a block and in those that it dominates.
    facts: Vec<Fact>,
    /// Each value's latest fact, counted from 1.
    latest: SecondaryMap<Value, u32>,
    reached: SecondaryMap<Block, bool>,
}

struct Fact {
    block: Block,
    range: Range,
    /// The same value's fact before this, counted from 1.
    earlier: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Widen,
    GiveUp,
    Narrow,
}

/// Tells the range of a load, a call or a parameter of the function.
pub trait Outside: FnMut(&Ranges, Block, Value) -> Range {}
impl<T: FnMut(&Ranges, Block, Value) -> Range> Outside for T {}

impl Ranges {
    /// Trusts only what is recorded in the function itself.
    pub fn of(function: &Function) -> Self {
        Self::with(function, |_, _, _| Range::ANY)
    }

    pub fn with(function: &Function, mut outside: impl Outside) -> Self {
        let mut ranges = Self {
            cfg: Cfg::of(function),
            defined: SecondaryMap::with_default(Range::ANY),
            facts: Vec::new(),
            latest: SecondaryMap::new(),
            reached: SecondaryMap::new(),
        };
        ranges.defined.resize(function.insts.len());
        for (value, inst) in &function.insts {
            ranges.defined[value] = if let Op::Const(number) = inst.op { Range::exactly(number) } else { Range::EMPTY };
        }
        let mut passes = 0;
        while ranges.pass(function, &mut outside, if passes < PATIENCE { Phase::Widen } else { Phase::GiveUp }) {
            passes += 1;
        }
        for _ in 0..NARROWING_PASSES.min(passes) {
            if !ranges.pass(function, &mut outside, Phase::Narrow) {
                break;
            }
        }
        ranges
    }

    /// The range where the value is defined. It is empty in code that never runs.
    pub fn of_value(&self, value: Value) -> Range {
        self.defined[value]
    }

    pub fn at(&self, value: Value, block: Block) -> Range {
        if self.latest[value] == 0 {
            return self.defined[value];
        }
        let fact = |number: u32| Some(&self.facts[number.checked_sub(1)? as usize]);
        let facts = std::iter::successors(fact(self.latest[value]), |later| fact(later.earlier));
        let fact = facts.take(32).find(|fact| self.cfg.dominates(fact.block, block));
        fact.map_or(self.defined[value], |fact| fact.range.intersect(self.defined[value]))
    }

    /// What the function can return.
    pub fn returned(&self, function: &Function) -> Range {
        let returned = self.cfg.order.iter().filter_map(|&block| match function.blocks[block].terminator {
            Terminator::Return(Some(value)) if self.reached[block] => Some(self.at(value, block)),
            _ => None,
        });
        returned.fold(Range::EMPTY, Range::union)
    }

    pub fn is_reached(&self, block: Block) -> bool {
        self.reached[block]
    }

    /// Works out a value's range again, for when it has moved to another block.
    pub fn redefine(&mut self, function: &Function, value: Value, block: Block) {
        self.defined[value] = self.evaluate(function, value, block, &mut |_, _, _| Range::ANY);
    }

    fn evaluate(&self, function: &Function, value: Value, block: Block, outside: &mut impl Outside) -> Range {
        let known = function.insts[value].known;
        match function[value] {
            Op::Binary(op, left, right) => self.at(left, block).apply(op, self.at(right, block)),
            Op::Wrap(ty, inner) => self.at(inner, block).wrap(ty),
            Op::Address(_) => Range::new(0, 0xFFFF),
            Op::Expose(inner) => self.at(inner, block).union(Range::new(0, 0xFFFF)),
            Op::Load(ty, _) => outside(self, block, value).intersect(known).intersect(ty.range()),
            Op::Call(..) => outside(self, block, value).intersect(known),
            Op::Param(_, declared) => outside(self, block, value).intersect(declared),
            Op::Bank(_) => Range::BYTE,
            Op::Const(_) | Op::Store(..) | Op::Asm(_) => Range::ANY,
        }
    }

    /// Tells whether another pass could change anything.
    fn pass(&mut self, function: &Function, outside: &mut impl Outside, phase: Phase) -> bool {
        // A loop's back edge is judged by the facts of the pass before, so it is read first.
        let from_back_edges: FxHashMap<Block, Vec<Range>> =
            self.cfg.loops.values().map(|found| (found.header, self.passed(function, found.header, true))).collect();
        self.facts.clear();
        self.latest.clear();
        self.latest.resize(function.insts.len());
        self.reached.clear();
        self.reached.resize(function.blocks.len());
        self.reached[Function::ENTRY] = true;
        let mut changed = false;
        for position in 0..self.cfg.order.len() {
            let block = self.cfg.order[position];
            if !self.reached[block] {
                continue;
            }
            let data = &function.blocks[block];
            let forward = self.passed(function, block, false);
            for (position, &param) in data.params.iter().enumerate() {
                let (Op::Param(_, declared), old) = (&function[param], self.defined[param]) else { continue };
                let new = match from_back_edges.get(&block) {
                    _ if block == Function::ENTRY => self.evaluate(function, param, block, outside),
                    None => forward[position],
                    Some(back) => join(old, forward[position], back[position], phase),
                };
                self.defined[param] = new.intersect(*declared);
                changed |= from_back_edges.contains_key(&block) && self.defined[param] != old;
            }
            let mut may_have_left = false;
            for &value in &data.insts {
                self.defined[value] = self.evaluate(function, value, block, outside);
                match &function[value] {
                    Op::Call(..) | Op::Asm(_) => may_have_left = true,
                    // A store out of bounds may overwrite anything, the index included, so the index counts as valid.
                    Op::Store(_, place, _) if !may_have_left => {
                        place.indexes.iter().for_each(|index| self.note(index.value, bounds(index), block))
                    }
                    _ => {}
                }
            }
            self.leave(function, block);
        }
        let escapes = |header: Block| {
            let params = function.blocks[header].params.iter();
            params.zip(self.passed(function, header, true)).any(|(&param, back)| {
                matches!(function[param], Op::Param(_, declared) if !back.intersect(declared).within(self.defined[param]))
            })
        };
        if phase == Phase::Narrow { changed } else { self.cfg.loops.values().any(|found| escapes(found.header)) }
    }

    /// The union of the arguments for each parameter, over the back edges or over the others.
    fn passed(&self, function: &Function, block: Block, back: bool) -> Vec<Range> {
        let mut ranges = vec![Range::EMPTY; function.blocks[block].params.len()];
        if ranges.is_empty() {
            return ranges;
        }
        for &pred in
            self.cfg.preds[block].iter().filter(|&&pred| self.reached[pred] && self.cfg.dominates(block, pred) == back)
        {
            for (range, &argument) in ranges.iter_mut().zip(function.blocks[pred].terminator.operands()) {
                *range = range.union(self.stepped_at(function, argument, pred));
            }
        }
        ranges
    }

    /// A counter's next value may be computed ahead of the test that bounds the counter.
    fn stepped_at(&self, function: &Function, value: Value, block: Block) -> Range {
        let again = match (&function[value], with_constant(function, value, BinOp::Add)) {
            (&Op::Wrap(ty, inner), _) => self.stepped_at(function, inner, block).wrap(ty),
            (_, Some((inner, step))) => self.at(inner, block).plus(step),
            _ => Range::ANY,
        };
        self.at(value, block).intersect(again)
    }

    fn leave(&mut self, function: &Function, block: Block) {
        match &function.blocks[block].terminator {
            Terminator::Jump(next, _) => self.reached[*next] = true,
            Terminator::Branch(test, yes, no) => {
                self.assume(function, *test, true, block, *yes);
                self.assume(function, *test, false, block, *no);
            }
            Terminator::Switch(selector, cases, default) => {
                let range = self.at(*selector, block);
                let mut arms = IndexMap::new();
                for (case, arm) in cases.iter().map(|(case, arm)| (case.intersect(range), arm)) {
                    let all = arms.entry(*arm).or_insert(case);
                    *all = all.union(case);
                }
                arms.insert(*default, range);
                for (arm, range) in arms.into_iter().filter(|(_, range)| !range.is_empty()) {
                    self.reached[arm] = true;
                    self.learn(function, *selector, range, arm);
                }
            }
            Terminator::Return(_) | Terminator::Unreachable => {}
        }
    }

    fn assume(&mut self, function: &Function, test: Value, holds: bool, from: Block, to: Block) {
        let range = self.at(test, from);
        let range = if holds { without(range, Range::exactly(0)) } else { range.intersect(Range::exactly(0)) };
        if range.is_empty() {
            return;
        }
        self.reached[to] = true;
        self.learn(function, test, range, to);
        let Op::Binary(op, left, right) = function[test] else { return };
        let (a, b) = (self.at(left, from), self.at(right, from));
        let ordered = |low: Range, high: Range, gap: Int| {
            (Range::new(Int::MIN, high.high.saturating_sub(gap)), Range::new(low.low.saturating_add(gap), Int::MAX))
        };
        let swap = |(first, second)| (second, first);
        let (for_left, for_right) = match (op, holds) {
            (BinOp::Eq, true) | (BinOp::Ne, false) => (b, a),
            (BinOp::Eq, false) | (BinOp::Ne, true) => (without(a, b), without(b, a)),
            (BinOp::Lt | BinOp::Le, true) => ordered(a, b, (op == BinOp::Lt).into()),
            (BinOp::Lt | BinOp::Le, false) => swap(ordered(b, a, (op == BinOp::Le).into())),
            _ => return,
        };
        self.learn(function, left, a.intersect(for_left), to);
        self.learn(function, right, b.intersect(for_right), to);
    }

    fn note(&mut self, value: Value, range: Range, block: Block) {
        let before = self.at(value, block);
        let range = range.intersect(before);
        if range != before && !range.is_empty() {
            self.facts.push(Fact { block, range, earlier: self.latest[value] });
            self.latest[value] = self.facts.len() as u32;
        }
    }

    /// Notes what a branch tells of a value, and of what that was computed from.
    fn learn(&mut self, function: &Function, value: Value, range: Range, block: Block) {
        let before = self.at(value, block);
        let range = range.intersect(before);
        if range == before || range.is_empty() || self.cfg.preds[block].len() != 1 {
            return;
        }
        self.note(value, range, block);
        if let Some((inner, added)) = with_constant(function, value, BinOp::Add).filter(|_| before != Range::ANY) {
            self.learn(function, inner, range.plus(-added), block);
        }
        if let Op::Wrap(ty, inner) = function[value] {
            let (whole, turn) = (self.at(inner, block), ty.range().count());
            if whole.within(Range::new(range.high - turn + 1, range.low + turn - 1)) {
                self.learn(function, inner, range, block);
            }
        }
    }
}

/// The new range of a loop's parameter. An end that the back edge pushes goes straight to its limit.
fn join(old: Range, entering: Range, back: Range, phase: Phase) -> Range {
    let known = old.union(entering);
    match phase {
        Phase::Narrow => entering.union(back).intersect(old),
        Phase::GiveUp => Range::ANY,
        Phase::Widen => Range::new(
            if back.low < known.low { Int::MIN } else { known.low },
            if back.high > known.high { Int::MAX } else { known.high },
        ),
    }
}

/// Trims an end that equals a single value.
fn without(range: Range, other: Range) -> Range {
    match other.single() {
        Some(number) if range.single() == Some(number) => Range::EMPTY,
        Some(number) if number == range.low => Range::new(number + 1, range.high),
        Some(number) if number == range.high => Range::new(range.low, number - 1),
        _ => range,
    }
}

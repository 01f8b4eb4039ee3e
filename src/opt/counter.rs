//! Loop parameters that advance by a constant step.

use super::edit::{evaluate, with_constant};
use crate::ir::{BinOp, Block, Cfg, Function, Int, LoopId, Op, Terminator, Type, Value};

/// A loop whose test is not the plain one is counted by running it, this far.
const COUNTED_TRIPS: u32 = 256;

pub struct Counter {
    pub param: Value,
    pub start: Value,
    pub step: Int,
    /// The value for the next turn, and the type that it wraps to, if it does.
    pub next: Value,
    pub wrap: Option<Type>,
    pub test: Option<ExitTest>,
}

/// A branch on the counter that every turn passes, and that can leave the loop.
#[derive(Clone, Copy)]
pub struct ExitTest {
    pub block: Block,
    pub condition: Value,
    pub stays_if: bool,
    pub stay: Block,
    pub exit: Block,
}

pub fn counters(function: &Function, cfg: &Cfg, id: LoopId) -> Vec<Counter> {
    let (Some(preheader), Some(latch)) = (cfg.preheader(id), cfg.latch(id)) else { return Vec::new() };
    let passed = |block: Block| function.blocks[block].terminator.operands();
    let params = function.blocks[cfg.loops[id].header].params.iter().enumerate();
    let counter = |(position, &param): (usize, &Value)| {
        let next = passed(latch)[position];
        let (wrap, sum) = if let Op::Wrap(ty, sum) = function[next] { (Some(ty), sum) } else { (None, next) };
        let (_, step) = with_constant(function, sum, BinOp::Add).filter(|found| found.0 == param && found.1 != 0)?;
        let every_turn =
            std::iter::successors(Some(latch), |&block| cfg.idom(block)).take_while(|&block| cfg.in_loop(block, id));
        let test = every_turn.filter(|&block| cfg.loop_of[block] == Some(id)).find_map(|block| {
            let Terminator::Branch(condition, yes, no) = function.blocks[block].terminator else { return None };
            let stays_if = cfg.in_loop(yes, id);
            let (stay, exit) = if stays_if { (yes, no) } else { (no, yes) };
            let mut tested = function[condition].operands().into_iter().chain([condition]);
            let counts = tested.any(|value| value == param || value == next || value == sum);
            (counts && !cfg.in_loop(exit, id)).then_some(ExitTest { block, condition, stays_if, stay, exit })
        });
        Some(Counter { param, start: passed(preheader)[position], step, next, wrap, test })
    };
    params.filter_map(counter).collect()
}

impl Counter {
    /// How often the header runs, unless another exit is taken first.
    pub fn trips(&self, function: &Function) -> Option<u32> {
        let (test, mut now) = (self.test?, function.as_constant(self.start)?);
        if let Some((_, limit)) =
            with_constant(function, test.condition, BinOp::Lt).filter(|found| found.0 == self.param)
            && (self.step, self.wrap, test.stays_if) == (1, None, true)
        {
            return u32::try_from((limit - now).max(0) + 1).ok();
        }
        for trips in 1..=COUNTED_TRIPS {
            let holds = evaluate(function, test.condition, &|value| (value == self.param).then_some(now), 4)? != 0;
            if holds != test.stays_if {
                return Some(trips);
            }
            now = self.wrap.map_or(now + self.step, |ty| ty.wrap(now + self.step));
        }
        None
    }

    pub fn has_constant_limit(&self, function: &Function) -> bool {
        let zero = |value| (value == self.param).then_some(0);
        self.test.is_some_and(|test| evaluate(function, test.condition, &zero, 4).is_some())
    }
}

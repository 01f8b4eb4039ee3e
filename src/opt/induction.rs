//! Gives a counted loop the cheapest ending: a test of the stepped counter, against zero where the order is free.

use super::counter::{Counter, ExitTest, counters};
use super::edit::{Builder, add_ranged_param, arguments, defining_blocks, map_operands, operands_in, with_constant};
use super::memory::{Objects, extent, is_volatile, object_of, same_place};
use super::ranges::Ranges;
use crate::ir::{BinOp, Block, Function, Int, LoopId, Op, Place, Range, Terminator, Type, Value};
use cranelift_entity::SecondaryMap;

/// Bounds the test of every pair of accesses.
const MOST_ACCESSES: usize = 64;
/// In blocks ahead of a loop.
const GUARD_DISTANCE: usize = 6;

/// A loop that goes on while its counter is short of `limit`, and tests that last.
struct Counted<'a> {
    ranges: &'a Ranges,
    id: LoopId,
    preheader: Block,
    counter: Counter,
    test: ExitTest,
    limit: Value,
}

pub fn rewrite_loops(function: &mut Function, objects: &Objects, ranges: &Ranges) {
    let (cfg, home) = (&ranges.cfg, defining_blocks(function));
    let mut leaves_loop = SecondaryMap::<Value, bool>::new();
    for &block in &cfg.order {
        for operand in operands_in(function, block) {
            leaves_loop[operand] |= cfg.loop_of[home[operand]].is_some_and(|id| !cfg.in_loop(block, id));
        }
    }
    for id in cfg.loops.keys() {
        let counted = counters(function, cfg, id).into_iter().find_map(|counter| {
            let test = counter
                .test
                .filter(|test| Some(test.stay) == cfg.latch(id) && test.stays_if && !leaves_loop[counter.param])?;
            let limit = match function[test.condition] {
                _ if test.condition == counter.param
                    && counter.step == -1
                    && ranges.of_value(counter.param).low >= 0 =>
                {
                    function.constant(0)
                }
                Op::Binary(BinOp::Lt, param, limit) if param == counter.param && counter.step > 0 => limit,
                Op::Binary(BinOp::Lt, limit, param) if param == counter.param && counter.step < 0 => limit,
                _ => return None,
            };
            let invariant = !cfg.in_loop(home[limit], id) && counter.wrap.is_none();
            invariant.then_some(Counted { ranges, id, preheader: cfg.preheader(id)?, counter, test, limit })
        });
        let Some(counted) = counted else { continue };
        let values_leave = counted.values(function).any(|value| leaves_loop[value]);
        let control = [counted.counter.param, counted.counter.next, counted.test.condition];
        let uses = counted.blocks().iter().flat_map(|&block| operands_in(function, block));
        // The step and the test each use the counter, the jump back uses the step, and the branch uses the test.
        let is_unused = uses.filter(|value| control.contains(value)).count() == 4
            && !control.iter().any(|&value| leaves_loop[value]);
        if !counted.count_down(function, objects, is_unused, values_leave) {
            counted.test_stepped(function);
        }
    }
}

impl Counted<'_> {
    fn blocks(&self) -> &[Block] {
        &self.ranges.cfg.loops[self.id].blocks
    }

    fn instructions<'f>(&'f self, function: &'f Function) -> impl Iterator<Item = Value> {
        self.blocks().iter().flat_map(|&block| &function.blocks[block].insts).copied()
    }

    /// All that the loop defines, the parameters of its blocks included.
    fn values<'f>(&'f self, function: &'f Function) -> impl Iterator<Item = Value> {
        let params = self.blocks().iter().flat_map(|&block| &function.blocks[block].params);
        self.instructions(function).chain(params.copied())
    }

    /// That of a value as the loop is entered.
    fn range_ahead(&self, function: &Function, value: Value) -> Range {
        function.as_constant(value).map_or(self.ranges.at(value, self.preheader), Range::exactly)
    }

    /// `limit + amount`, computed ahead of the loop.
    fn past_limit(&self, function: &mut Function, amount: Int, wrap: Option<Type>) -> Value {
        let mut builder = Builder::new(function, function.blocks[self.test.block].span);
        let value = builder.with(BinOp::Add, self.limit, amount);
        let value = wrap.map_or(value, |ty| builder.wrap(ty, value));
        builder.append_to(self.preheader);
        value
    }

    /// Tests the counter's next value, so that the old one can die.
    fn test_stepped(&self, function: &mut Function) {
        let (range, step) = (self.ranges.of_value(self.counter.param), self.counter.step);
        let compared = range.union(self.range_ahead(function, self.limit));
        let bytes = compared.plus(step).bytes();
        // A counter that meets its limit exactly is tested for equality: low byte first, and the end may wrap.
        let wrap = (bytes > 1 && self.meets_limit(function)).then(|| {
            let reached = if self.runs_to_limit(function) {
                self.ranges.at(self.counter.param, self.test.block)
            } else {
                compared
            };
            Type::unsigned(Range::new(0, reached.count() - 1).bytes())
        });
        if wrap.is_none() && bytes > range.bytes() {
            return;
        }
        let end = self.past_limit(function, step, wrap);
        let mut builder = Builder::new(function, function.blocks[self.test.block].span);
        let mut next = builder.with(BinOp::Add, self.counter.param, step);
        let condition = match (wrap, step) {
            (Some(ty), _) => {
                let wrapped = builder.wrap(ty, next);
                next = if range.within(ty.range()) { wrapped } else { next };
                builder.binary(BinOp::Ne, wrapped, end)
            }
            (_, 1..) => builder.binary(BinOp::Lt, next, end),
            _ => builder.binary(BinOp::Lt, end, next),
        };
        builder.finish(self.test.block, Terminator::Branch(condition, self.test.stay, self.test.exit));
        map_operands(function, self.test.stay, |value| if value == self.counter.next { next } else { value });
    }

    /// Whether the counter steps by one, and does not start beyond its limit.
    fn meets_limit(&self, function: &Function) -> bool {
        let (low, high) = match self.counter.step {
            1 => (self.counter.start, self.limit),
            -1 => (self.limit, self.counter.start),
            _ => return false,
        };
        let parts = |value| with_constant(function, value, BinOp::Add).unwrap_or((value, 0));
        // The test ahead of a `for` loop, which leaves it out if `high < low`.
        let is_guarded = |block: Block| {
            let [guard] = self.ranges.cfg.preds[block][..] else { return false };
            let Terminator::Branch(test, _, no) = function.blocks[guard].terminator else { return false };
            let Op::Binary(BinOp::Lt, left, right) = function[test] else { return false };
            let [greater, lesser] = if block == no { [left, right] } else { [right, left] };
            let [greater, lesser, high, low] = [greater, lesser, high, low].map(parts);
            let gap = Int::from(block != no) + (high.1 - greater.1) + (lesser.1 - low.1);
            greater.0 == high.0 && lesser.0 == low.0 && gap >= 0
        };
        let mut ahead =
            std::iter::successors(Some(self.preheader), |&block| self.ranges.cfg.idom(block)).take(GUARD_DISTANCE);
        self.range_ahead(function, low).high <= self.range_ahead(function, high).low || ahead.any(is_guarded)
    }

    fn has_one_exit(&self, function: &Function) -> bool {
        let exits = self.blocks().iter().flat_map(|&block| function.blocks[block].terminator.successors());
        exits.filter(|&next| !self.ranges.cfg.in_loop(next, self.id)).count() == 1
    }

    /// Whether nothing but its limit stops the counter. A call or an inner loop might never end.
    fn runs_to_limit(&self, function: &Function) -> bool {
        let may_stay = |value| matches!(function[value], Op::Call(..) | Op::Asm(_));
        self.has_one_exit(function)
            && self.ranges.cfg.loops[self.id].innermost
            && !self.instructions(function).any(may_stay)
    }

    /// Counts the turns down to zero, if the counter is unused or the turns may run in any order.
    fn count_down(&self, function: &mut Function, objects: &Objects, is_unused: bool, values_leave: bool) -> bool {
        let (Some(start), limit) = (function.as_constant(self.counter.start), self.range_ahead(function, self.limit))
        else {
            return false;
        };

        let is_free = is_unused || (0..=1).contains(&start) && !values_leave && self.order_is_free(function, objects);
        if !is_free
            || self.counter.step != 1
            || limit.low < start
            || !is_unused && limit.high > 255
            || limit.high - start > 255
        {
            return false;
        }
        let (header, latch) = (self.ranges.cfg.loops[self.id].header, self.test.stay);
        // Where the sign cannot end the loop, the counter runs one above the value that the body sees.
        let by_sign = !is_unused && start == 0 && limit.high < 128;
        let above = if by_sign { 0 } else { 1 - start };
        // 256 turns count from zero.
        let wraps = limit.high + above > 255;
        let first = self.past_limit(function, above, wraps.then_some(Type::BYTE));
        let counter = add_ranged_param(
            function,
            header,
            if wraps { Range::BYTE } else { Range::new((!by_sign).into(), limit.high + above) },
        );
        let plus = |builder: &mut Builder, amount| {
            let sum = builder.with(BinOp::Add, counter, amount);
            if wraps { builder.wrap(Type::BYTE, sum) } else { sum }
        };
        let mut builder = Builder::new(function, function.blocks[self.test.block].span);
        let seen = plus(&mut builder, -above);
        let at_top = std::mem::take(&mut builder.insts);
        let next = plus(&mut builder, -1);
        let terminator = match by_sign {
            true => Terminator::Branch(builder.with(BinOp::Lt, next, 0), self.test.exit, latch),
            false => Terminator::Branch(next, latch, self.test.exit),
        };
        builder.finish(self.test.block, terminator);
        function.blocks[header].insts.splice(..0, at_top);
        self.blocks().iter().for_each(|&block| {
            map_operands(function, block, |value| if value == self.counter.param { seen } else { value })
        });
        arguments(function, self.preheader).push(first);
        arguments(function, latch).push(next);
        true
    }

    /// Whether no turn can see what another did.
    fn order_is_free(&self, function: &Function, objects: &Objects) -> bool {
        let cfg = &self.ranges.cfg;
        let is_simple = function.blocks[cfg.loops[self.id].header].params.len() == 1
            && function.blocks[self.test.stay].insts.iter().all(|&value| value == self.counter.next)
            && self.has_one_exit(function);
        let mut accesses = Vec::new();
        for value in self.instructions(function) {
            match &function[value] {
                Op::Load(ty, place) if !is_volatile(objects, place) => accesses.push((*ty, place, false)),
                Op::Store(ty, place, _) if !is_volatile(objects, place) => accesses.push((*ty, place, true)),
                Op::Load(..) | Op::Store(..) | Op::Call(..) | Op::Asm(_) => return false,
                _ => {}
            }
        }
        let inside: Vec<_> = self.values(function).collect();
        let own_element = |ty: Type, place: &Place| {
            let is_whole = ty.bytes() == 1 || object_of(place).is_some_and(|object| objects[object].byte_stride > 1);
            let mut varying = place.operands().filter(|operand| inside.contains(operand));
            is_whole
                && place.indexes.len() == 1
                && varying.next() == Some(self.counter.param)
                && place.indexes[0].value == self.counter.param
        };
        is_simple
            && accesses.len() <= MOST_ACCESSES
            && accesses.iter().filter(|access| access.2).all(|&(ty, place, _)| {
                let apart = |&(other_type, other, _): &(Type, _, bool)| {
                    let reach =
                        |ty, place| object_of(place).map(|object| (object, extent(&objects[object], ty, place)));
                    let overlap = reach(ty, place)
                        .zip(reach(other_type, other))
                        .is_some_and(|(one, other)| one.0 == other.0 && one.1.overlaps(other.1));
                    !overlap || other_type == ty && same_place(place, other)
                };
                own_element(ty, place) && accesses.iter().all(apart)
            })
    }
}

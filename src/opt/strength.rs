//! Gives loops counters that suit an 8-bit index: a long loop becomes pages of a byte's worth of turns, and a counter
//! that only serves one scaled index becomes that index.

use super::counter::{Counter, counters};
use super::edit::{
    Builder, add_ranged_param, arguments, copy_blocks, defining_blocks, map_operands, operands_in, with_constant,
};
use super::memory::bounds;
use super::ranges::Ranges;
use crate::ir::{BinOp, Cfg, Function, Int, LoopId, Op, Range, Terminator, Type, Value};
use rustc_hash::FxHashMap;

const SHORTEST_PAGE: u32 = 16;

/// How a loop's turns fall into pages.
enum Pages {
    Equal {
        page: Int,
        trips: Int,
    },
    /// Whole pages, and then what is left, up to a limit that is known only at run time.
    UpTo {
        limit: Value,
        most_trips: Int,
    },
}

/// Tells whether anything changed.
pub fn page_loops(function: &mut Function, ranges: &Ranges) -> bool {
    let (cfg, mut changed) = (&ranges.cfg, false);
    for id in cfg.loops.keys().filter(|&id| cfg.loops[id].innermost) {
        let paged =
            counters(function, cfg, id).into_iter().find_map(|it| Some((pages(function, ranges, id, &it)?, it)));
        if let Some((pages, counter)) = paged {
            nest(function, cfg, id, &counter, pages);
            changed = true;
        }
    }
    changed
}

fn pages(function: &Function, ranges: &Ranges, id: LoopId, counter: &Counter) -> Option<Pages> {
    let cfg = &ranges.cfg;
    let test =
        counter.test.filter(|test| Some(test.stay) == cfg.latch(id) && counter.step == 1 && counter.wrap.is_none())?;
    if let Some(trips) = counter.trips(function) {
        let page = (SHORTEST_PAGE..=256).rev().find(|page| trips > 256 && trips % page == 0)?;
        return Some(Pages::Equal { page: page.into(), trips: trips.into() });
    }
    let (first, Op::Binary(BinOp::Lt, param, limit)) =
        (function.as_constant(counter.start)?, &function[test.condition])
    else {
        return None;
    };
    let blocks = || cfg.loops[id].blocks.iter().map(|&block| &function.blocks[block]);
    let is_own = blocks().any(|data| data.params.contains(limit) || data.insts.contains(limit));
    // Pages take time to set up, and repay it only where they save a pointer on each turn.
    let mut places = blocks().flat_map(|data| &data.insts).filter_map(|&value| function[value].place());
    let goes_far = places.any(|place| place.indexes.iter().any(|index| bounds(index).count() > 256));
    let last = ranges.at(*limit, cfg.preheader(id)?).plus(-first);
    let suits =
        *param == counter.param && test.stays_if && !is_own && goes_far && function.as_constant(*limit).is_none();
    (suits && last.within(Type::WORD.range()) && last.high > 255 && ranges.at(counter.param, test.block).count() > 256)
        .then_some(Pages::UpTo { limit: *limit, most_trips: last.high + 1 })
}

/// The counter becomes the sum of a page's start, which an outer loop steps, and a byte.
fn nest(function: &mut Function, cfg: &Cfg, id: LoopId, counter: &Counter, pages: Pages) {
    let (header, test) = (cfg.loops[id].header, counter.test.expect("it is counted"));
    let (preheader, span) = (cfg.preheader(id).expect("it is counted"), function.blocks[test.block].span);
    let (outer, outer_test) = (function.add_block(span), function.add_block(span));
    let outer_latch = copy_blocks(function, None, &[test.stay]).blocks[&test.stay];
    let first = function.as_constant(counter.start).expect("it is counted");
    let mut entering = Vec::new();
    for param in function.blocks[header].params.clone() {
        let copy = function.insts.push(function.insts[param].clone());
        function.blocks[outer].params.push(copy);
        entering.push(copy);
    }
    // The start is kept in pages, so that a whole page leaves its low byte constant.
    let (page, trips) = match pages {
        Pages::Equal { page, trips } => (page, trips),
        Pages::UpTo { most_trips, .. } => (256, most_trips + 255),
    };
    let (unit, step) = if page == 256 { (256, 1) } else { (1, page) };
    let (start, byte) = (
        add_ranged_param(function, outer, Range::new(0, (trips - page) / unit)),
        add_ranged_param(function, header, Range::new(0, page - 1)),
    );
    let mut builder = Builder::new(function, span);
    let zero = builder.constant(0);
    entering.push(zero);
    let (mut last_start, mut last_byte, mut top) =
        (builder.constant((trips - page) / unit), builder.constant(page - 1), outer);
    if let Pages::UpTo { limit, .. } = pages {
        let last = builder.with(BinOp::Add, limit, -first);
        let left = builder.wrap(Type::BYTE, last);
        last_start = builder.with(BinOp::Shr, last, 8);
        builder.append_to(preheader);
        let [whole, part, join] = [(); 3].map(|()| builder.function.add_block(span));
        let is_whole = builder.binary(BinOp::Lt, start, last_start);
        builder.finish(outer, Terminator::Branch(is_whole, whole, part));
        builder.finish(whole, Terminator::Jump(join, vec![last_byte]));
        builder.finish(part, Terminator::Jump(join, vec![left]));
        (last_byte, top) = (add_ranged_param(builder.function, join, Range::BYTE), join);
    }
    let scaled = builder.with(BinOp::Mul, start, unit);
    builder.finish(top, Terminator::Jump(header, entering));
    let more = builder.binary(BinOp::Lt, byte, last_byte);
    builder.finish(test.block, Terminator::Branch(more, test.stay, outer_test));
    let more = builder.binary(BinOp::Lt, start, last_start);
    builder.finish(outer_test, Terminator::Branch(more, outer_latch, test.exit));
    for (latch, own, step) in [(test.stay, byte, 1), (outer_latch, start, step)] {
        let next = builder.with(BinOp::Add, own, step);
        builder.append_to(latch);
        arguments(builder.function, latch).push(next);
    }
    let sum = builder.binary(BinOp::Add, scaled, byte);
    let sum = builder.with(BinOp::Add, sum, first);
    let at_top = std::mem::take(&mut builder.insts);
    function.blocks[header].insts.splice(..0, at_top);
    arguments(function, preheader).push(zero);
    [preheader, outer_latch].into_iter().for_each(|block| function.blocks[block].terminator.map_successors(|_| outer));
    for &block in cfg.loops[id].blocks.iter().chain([&outer_latch]) {
        map_operands(function, block, |value| if value == counter.param { sum } else { value });
    }
}

/// Replaces `counter * factor + invariant`, where nothing else uses the counter, by a parameter of its own.
pub fn step_indexes(function: &mut Function, ranges: &Ranges) -> bool {
    let (cfg, home) = (&ranges.cfg, defining_blocks(function));
    let mut changed = false;
    for id in cfg.loops.keys().filter(|&id| cfg.loops[id].innermost) {
        let blocks = &cfg.loops[id].blocks;
        let mut users = FxHashMap::<Value, Vec<Value>>::default();
        for &value in blocks.iter().flat_map(|&block| &function.blocks[block].insts) {
            function[value].operands().into_iter().for_each(|operand| users.entry(operand).or_default().push(value));
        }
        for counter in counters(function, cfg, id).into_iter().filter(|counter| counter.wrap.is_none()) {
            let is_control =
                |value: Value| value == counter.next || counter.test.is_some_and(|test| test.condition == value);
            let users_of = |values: &[Value]| {
                values
                    .iter()
                    .filter_map(|value| users.get(value))
                    .flatten()
                    .copied()
                    .filter(|&user| !is_control(user))
                    .collect::<Vec<_>>()
            };
            let all_alike = |values: &[Value], part: &dyn Fn(Value) -> Option<(Value, Int)>| {
                let first = part(*values.first()?)?;
                values.iter().all(|&value| part(value) == Some(first)).then_some(first)
            };
            let mut replaced = users_of(&[counter.param]);
            let factor = all_alike(&replaced, &|value| with_constant(function, value, BinOp::Mul)).map(|found| found.1);
            let scaled = if factor.is_some() { replaced.clone() } else { vec![counter.param] };
            let sums = users_of(&scaled);
            let invariant = all_alike(&sums, &|value| match function[value] {
                Op::Binary(BinOp::Add, left, right) => [left, right]
                    .into_iter()
                    .find(|&operand| !cfg.in_loop(home[operand], id))
                    .map(|operand| (operand, 0)),
                _ => None,
            });
            if invariant.is_some() {
                replaced = sums;
            }
            let is_byte = |&value: &Value| {
                ranges.of_value(value).within(Range::BYTE)
                    || users
                        .get(&value)
                        .into_iter()
                        .flatten()
                        .all(|&user| matches!(function[user], Op::Wrap(Type::BYTE, _)))
            };
            let is_passed = blocks.iter().any(|&block| {
                function.blocks[block].terminator.operands().iter().any(|operand| replaced.contains(operand))
            });
            if factor.is_none() && invariant.is_none()
                || is_passed
                || !replaced.iter().all(is_byte)
                || !blocks.iter().any(|&block| operands_in(function, block).any(|operand| replaced.contains(&operand)))
            {
                continue;
            }
            let (header, factor) = (cfg.loops[id].header, factor.unwrap_or(1));
            let (preheader, latch) = cfg.preheader(id).zip(cfg.latch(id)).expect("it has a counter");
            let limit = invariant.is_none().then(|| scaled_limit(function, ranges, &counter, factor)).flatten();
            let added = invariant.map_or(Range::exactly(0), |found| ranges.at(found.0, preheader));
            let range =
                ranges.of_value(counter.param).apply(BinOp::Mul, Range::exactly(factor)).apply(BinOp::Add, added);
            let range = if range.is_empty() { Range::BYTE } else { range.wrap(Type::BYTE) };
            let index = add_ranged_param(function, header, limit.map_or(range, |limit| Range::new(0, limit)));
            let mut builder = Builder::new(function, function.blocks[header].span);
            let start = builder.with(BinOp::Mul, counter.start, factor);
            let start = builder.sum([start].into_iter().chain(invariant.map(|found| found.0)));
            for (block, value, step) in [(preheader, start, 0), (latch, index, counter.step * factor)] {
                let value = builder.with(BinOp::Add, value, step);
                let value = builder.wrap(Type::BYTE, value);
                builder.append_to(block);
                arguments(builder.function, block).push(value);
            }
            blocks.iter().for_each(|&block| {
                map_operands(function, block, |value| if replaced.contains(&value) { index } else { value })
            });
            if let Some((limit, test)) = limit.zip(counter.test) {
                let mut builder = Builder::new(function, function.blocks[test.block].span);
                let more = builder.with(BinOp::Lt, index, limit);
                builder.finish(test.block, Terminator::Branch(more, test.stay, test.exit));
            }
            // What was found out about the other counters no longer holds.
            changed = true;
            break;
        }
    }
    changed
}

/// The last value of `counter * factor`, if that can end the loop in the counter's place and still be stepped in a byte.
fn scaled_limit(function: &Function, ranges: &Ranges, counter: &Counter, factor: Int) -> Option<Int> {
    let test = counter.test.filter(|test| test.stays_if && counter.step == 1 && factor > 0)?;
    let (_, limit) = with_constant(function, test.condition, BinOp::Lt).filter(|found| found.0 == counter.param)?;
    (ranges.of_value(counter.param).within(Range::new(0, limit)) && (limit + 1) * factor < 256)
        .then_some(limit * factor)
}

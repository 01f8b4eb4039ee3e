//! Replaces a routine that only maps one small argument to results, by tests or by loops, with tables of those results.

use super::edit::{Builder, evaluate, instructions};
use super::memory::{Objects, is_volatile, read_rom};
use super::simplify::decide;
use super::tables::{Lookup, Shop};
use crate::ir::{Base, Function, Int, Op, Place, Terminator, Type, Value};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// In instructions, for each argument.
const LONGEST_RUN: u32 = 400;
const CYCLES_PER_STEP: f32 = 3.5;

/// The variable that a value is left in, or none for the routine's result.
type Output = (Option<Place>, Type);

pub fn memoise(function: &mut Function, runs: f32, shop: &mut Shop) {
    let (&[param], 2..) = (function.params(), function.blocks.len()) else { return };
    let Op::Param(_, input) = function[param] else { return };
    let is_closed = instructions(function).all(|(_, op)| match op {
        Op::Load(_, Place { base: Base::Object(object), .. }) => shop.objects[*object].rom().is_some(),
        Op::Store(_, place, _) => place.operands().next().is_none() && !is_volatile(shop.objects, place),
        op => matches!(op, Op::Binary(..) | Op::Wrap(..)),
    });
    if !is_closed || input.count() > 256 {
        return;
    }
    let (mut columns, mut steps) = (IndexMap::<Output, Vec<Int>>::new(), 0);
    for argument in input.low..=input.high {
        let Some((outputs, taken)) = run(function, shop.objects, argument) else { return };
        outputs.into_iter().for_each(|(output, number)| columns.entry(output).or_default().push(number));
        steps += taken;
    }
    if columns.values().any(|column| column.len() as Int != input.count()) {
        return;
    }
    let lookups: Vec<_> = columns.iter().map(|((_, ty), column)| Lookup::new(input, column, *ty)).collect();
    let saved = CYCLES_PER_STEP * steps as f32 / input.count() as f32 - lookups.iter().map(Lookup::cycles).sum::<f32>();
    let bytes = lookups.iter().map(|lookup| lookup.new_bytes(shop.tables)).sum();
    if saved <= 0.0 || !shop.wallet.buy(saved * runs, bytes, || format!("tables for {}", function.name)) {
        return;
    }
    lookups.iter().for_each(|lookup| lookup.store(shop.tables, shop.objects, function));
    function.blocks[Function::ENTRY].insts.clear();
    let (mut builder, mut result) = (Builder::new(function, function.span), None);
    for ((place, ty), lookup) in columns.into_keys().zip(lookups) {
        let value = lookup.build(&mut builder, shop.tables, param);
        match place {
            Some(place) => _ = builder.emit(Op::Store(ty, place, value)),
            None => result = Some(value),
        }
    }
    builder.finish(Function::ENTRY, Terminator::Return(result));
}

/// What the routine leaves for one argument, and the steps that it takes.
fn run(function: &Function, objects: &Objects, argument: Int) -> Option<(IndexMap<Output, Int>, u32)> {
    let mut values = FxHashMap::<Value, Int>::default();
    let (mut outputs, mut steps) = (IndexMap::new(), 0);
    let (mut block, mut passed) = (Function::ENTRY, vec![argument]);
    while steps < LONGEST_RUN {
        let data = &function.blocks[block];
        values.extend(data.params.iter().copied().zip(passed));
        for &inst in &data.insts {
            let known =
                |value| evaluate(function, value, &|leaf| values.get(&leaf).copied().filter(|_| leaf != inst), 1);
            let number = match &function[inst] {
                Op::Store(ty, place, value) => {
                    *outputs.entry((Some(place.clone()), *ty)).insert_entry(known(*value)?).get()
                }
                Op::Load(ty, place @ Place { base: Base::Object(object), .. }) => {
                    let terms = place.indexes.iter().map(|index| Some(known(index.value)? * Int::from(index.stride)));
                    read_rom(&objects[*object], *ty, terms.sum::<Option<Int>>()? + Int::from(place.offset))?
                }
                _ => known(inst)?,
            };
            values.insert(inst, number);
        }
        steps += data.insts.len() as u32 + 1;
        let known = |value| values.get(&value).copied().or(function.as_constant(value));
        (block, passed) = match &data.terminator {
            Terminator::Jump(next, arguments) => {
                (*next, arguments.iter().map(|&value| known(value)).collect::<Option<_>>()?)
            }
            Terminator::Return(result) => {
                if let Some((ty, value)) = function.result.zip(*result) {
                    outputs.insert((None, ty), known(value)?);
                }
                return Some((outputs, steps));
            }
            terminator => (decide(terminator, known)?, Vec::new()),
        };
    }
    None
}

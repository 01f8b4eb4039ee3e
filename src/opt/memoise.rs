//! Replaces a call by tables of its results, where the routine only computes and one small argument varies.

use super::edit::{evaluate, instructions, rewrite};
use super::memory::{Objects, is_volatile, read_rom};
use super::ranges::Ranges;
use super::simplify::decide;
use super::tables::{Lookup, Shop};
use super::weights::block_weights;
use crate::ir::{Base, Function, FunctionId, Int, Op, Place, Range, Terminator, Type, Value};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// In instructions, for each argument.
const LONGEST_RUN: u32 = 400;
const CYCLES_PER_STEP: f32 = 3.5;

/// The variable that a value is left in, or none for the routine's result.
type Output = (Option<Place>, Type);

/// A table for each output, and the cycles that they save.
type Memo = (Vec<(Output, Lookup)>, f32);

/// What has been worked out for each routine and ranges of its arguments.
pub type Memos = FxHashMap<(FunctionId, Vec<Range>), Option<Memo>>;

/// Whether a routine branches, reads nothing but ROM, and writes nothing but plain variables.
pub fn is_closed(function: &Function, objects: &Objects) -> bool {
    function.blocks.len() > 1
        && instructions(function).all(|(_, op)| match op {
            Op::Load(_, Place { base: Base::Object(object), .. }) => objects[*object].rom().is_some(),
            Op::Store(_, place, _) => place.operands().next().is_none() && !is_volatile(objects, place),
            op => matches!(op, Op::Binary(..) | Op::Wrap(..)),
        })
}

pub fn memoise(
    function: &mut Function,
    runs: f32,
    closed: &FxHashMap<FunctionId, Function>,
    memos: &mut Memos,
    shop: &mut Shop,
) -> bool {
    if !instructions(function).any(|(_, op)| matches!(op, Op::Call(callee, _) if closed.contains_key(callee))) {
        return false;
    }
    let ranges = Ranges::of(function);
    let weights = block_weights(function, &ranges.cfg, runs);
    rewrite(function, &ranges.cfg, |builder, block, call| {
        let Op::Call(id, arguments) = builder.function[call].clone() else { return None };
        let callee = closed.get(&id)?;
        let mut varying =
            arguments.iter().enumerate().filter(|(_, argument)| builder.function.as_constant(**argument).is_none());
        let (position, &input) =
            varying.next().or(arguments.iter().enumerate().next()).filter(|_| varying.next().is_none())?;
        let inputs: Vec<_> = arguments.iter().map(|&argument| ranges.at(argument, block)).collect();
        let count = Some(inputs[position].count()).filter(|count| (1..=256).contains(count))?;
        shop.wallet.affords(weights[block] * CYCLES_PER_STEP * LONGEST_RUN as f32, count as u32).then_some(())?;
        let (lookups, saved) = memos
            .entry((id, inputs.clone()))
            .or_insert_with(|| work_out(callee, shop.objects, &inputs, position))
            .as_ref()?;
        let bytes = lookups.iter().map(|(_, lookup)| lookup.new_bytes(shop.tables)).sum();
        (*saved > 0.0 && shop.wallet.buy(saved * weights[block], bytes, || format!("tables for {}", callee.name)))
            .then_some(())?;
        let mut result = builder.constant(0);
        for ((place, ty), lookup) in lookups {
            lookup.store(shop.tables, shop.objects, callee);
            let value = lookup.build(builder, shop.tables, input);
            match place {
                Some(place) => _ = builder.emit(Op::Store(*ty, place.clone(), value)),
                None => result = value,
            }
        }
        Some(result)
    })
}

/// Every argument but the one at `position` has a single value.
fn work_out(function: &Function, objects: &Objects, inputs: &[Range], position: usize) -> Option<Memo> {
    let (input, mut arguments): (_, Vec<_>) = (inputs[position], inputs.iter().map(|range| range.low).collect());
    let (mut columns, mut steps) = (IndexMap::<Output, Vec<Int>>::new(), 0);
    for argument in input.low..=input.high {
        arguments[position] = argument;
        let (outputs, taken) = run(function, objects, arguments.clone())?;
        outputs.into_iter().for_each(|(output, number)| columns.entry(output).or_default().push(number));
        steps += taken;
    }
    let lookup = |(output, column): (Output, Vec<Int>)| {
        (column.len() as Int == input.count()).then(|| (output.clone(), Lookup::new(input, &column, output.1)))
    };
    let lookups: Vec<_> = columns.into_iter().map(lookup).collect::<Option<_>>()?;
    let saved = CYCLES_PER_STEP * steps as f32 / input.count() as f32
        - lookups.iter().map(|(_, lookup)| lookup.cycles()).sum::<f32>();
    Some((lookups, saved))
}

/// What the routine leaves for some arguments, and the steps that it takes.
fn run(function: &Function, objects: &Objects, arguments: Vec<Int>) -> Option<(IndexMap<Output, Int>, u32)> {
    let mut values = FxHashMap::<Value, Int>::default();
    let (mut outputs, mut steps) = (IndexMap::new(), 0);
    let (mut block, mut passed) = (Function::ENTRY, arguments);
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

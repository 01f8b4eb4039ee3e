//! Replaces calls by copies of their routines: where that is no larger, or where the cycles pay for the bytes.

use super::calls::{CallGraph, Effects, is_external};
use super::edit::{Replacements, copy_blocks, instructions};
use super::memory::object_of;
use super::wallet::Wallet;
use super::weights::{block_weights, function_size, function_weights};
use crate::diag::{FileId, Span};
use crate::ir::{
    Block, Cfg, Function, FunctionId, Inlining, Linkage, Object, Op, Program, Storage, Terminator, Type, Value,
};
use cranelift_entity::SecondaryMap;

/// In estimated bytes. Past this a routine takes no more bodies, so that the time to compile stays in proportion.
const LARGEST_CALLER: u32 = 3000;
const LARGEST_COPY: u32 = 450;
/// A routine with larger locals keeps them in a frame that others overlay.
const LARGEST_LOCAL: u32 = 16;
const CALL_CYCLES: f32 = 12.0;
/// Of the spare ROM. The rest is left for tables and unrolling, and for copies that grow by inlining of their own.
const SHARE: f32 = 0.35;

/// The size of each routine that may be inlined.
type Sizes = SecondaryMap<FunctionId, Option<u32>>;

struct Offer {
    block: Block,
    position: usize,
    callee: FunctionId,
    body: u32,
    growth: u32,
    saved: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Candidates {
    /// Ahead of data layout: the routines that take pointers, which often vanish with the call.
    PointerTakers,
    All,
}

pub fn inline(
    program: &mut Program,
    graph: &CallGraph,
    effects: &Effects,
    wallet: &mut Wallet,
    candidates: Candidates,
) {
    let weights = function_weights(program, graph);
    let mut sites = SecondaryMap::<FunctionId, u32>::new();
    graph.bottom_up().flat_map(|id| &graph.callees[id]).for_each(|&callee| sites[callee] += 1);
    let size_to_copy = |program: &Program, id: FunctionId| {
        let function = &program.functions[id];
        let takes_pointer =
            function.params().iter().any(|&param| matches!(function[param], Op::Param(Type::Pointer, _)));
        let is_candidate = candidates == Candidates::All || takes_pointer || function.inlining == Inlining::Always;
        (is_candidate && !graph.is_recursive(id) && can_be_copied(program, function)).then(|| function_size(function))
    };
    let mut sizes = Sizes::new();
    graph.bottom_up().for_each(|id| sizes[id] = size_to_copy(program, id));
    let price = wallet.price;
    if wallet.spare > 0 {
        let all = graph.bottom_up().flat_map(|id| offers(&program.functions[id], weights[id], &sizes));
        let costly = all.filter(|offer| offer.growth > 0 && offer.body <= LARGEST_COPY && sites[offer.callee] > 1);
        wallet.ration(costly.map(|offer| (offer.saved, offer.growth)).collect(), SHARE);
    }
    for id in graph.bottom_up() {
        let mut size = function_size(&program.functions[id]);
        let mut chosen = Vec::new();
        for Offer { block, position, callee: callee_id, body, growth, saved } in
            offers(&program.functions[id], weights[id], &sizes)
        {
            let callee = &program.functions[callee_id];
            let is_last_copy = sites[callee_id] == 1 && callee.linkage == Linkage::Private;
            let fits = size + body <= LARGEST_CALLER;
            let mut buy = |saved| wallet.buy(saved, growth, || format!("inlining {}", callee.name));
            if growth == 0
                || fits && is_last_copy
                || callee.inlining == Inlining::Always && buy(f32::INFINITY)
                || fits && body <= LARGEST_COPY && buy(saved)
            {
                size += growth;
                chosen.push((block, position, callee_id));
            }
        }
        if !chosen.is_empty() {
            let mut caller = program.functions[id].clone();
            let mut results = Replacements::default();
            for &(block, position, callee) in chosen.iter().rev() {
                let site = caller.insts[caller.blocks[block].insts[position]].span;
                let copies = splice(&mut caller, block, position, &program.functions[callee], &mut results);
                credit(&mut caller, &copies, site, &program.library);
            }
            for &(.., callee) in chosen.iter().filter(|chosen| sites[chosen.2] == 1) {
                // A long chain of routines would otherwise keep every stage of its growth.
                if program.functions[callee].linkage == Linkage::Private {
                    program.functions[callee] = Function::new("", Default::default(), &[], None);
                }
            }
            results.apply(&mut caller);
            super::clean(&mut caller, &program.objects, effects);
            program.functions[id] = caller;
            sizes[id] = size_to_copy(program, id);
        }
    }
    // What the last inlining found scarce stays so, though later passes have the larger share.
    wallet.price = if candidates == Candidates::All { price.max(wallet.price * SHARE) } else { price };
}

/// What each call of a routine that may be copied would cost and save.
fn offers(caller: &Function, runs: f32, sizes: &Sizes) -> Vec<Offer> {
    let (mut offers, mut weights) = (Vec::new(), None);
    for (block, data) in &caller.blocks {
        for (position, &call) in data.insts.iter().enumerate() {
            let Op::Call(callee, ref arguments) = caller[call] else { continue };
            let Some(body) = sizes[callee] else { continue };
            let is_constant = |argument: &&Value| matches!(caller[**argument], Op::Const(_) | Op::Address(_));
            let constants = arguments.iter().filter(is_constant).count();
            let growth = body.saturating_sub(3 + 2 * (arguments.len() + constants) as u32);
            let cycles = CALL_CYCLES + 4.0 * arguments.len() as f32 + constants as f32 * body.min(60) as f32 / 6.0;
            let runs = weights.get_or_insert_with(|| block_weights(caller, &Cfg::of(caller), runs))[block];
            offers.push(Offer { block, position, callee, body, growth, saved: runs * cycles });
        }
    }
    offers
}

fn can_be_copied(program: &Program, function: &Function) -> bool {
    let is_large_local = |object: &Object| object.storage == Storage::Local && object.size > LARGEST_LOCAL;
    let stands_in_way = |op: &Op| {
        // Assembly may return by itself, or define labels.
        matches!(op, Op::Asm(_))
            || op.place().and_then(object_of).is_some_and(|object| is_large_local(&program.objects[object]))
    };
    !is_external(function)
        && function.inlining != Inlining::Never
        && !instructions(function).any(|(_, op)| stands_in_way(op))
}

/// Returns the new blocks.
fn splice(
    caller: &mut Function,
    block: Block,
    position: usize,
    callee: &Function,
    results: &mut Replacements,
) -> Vec<Block> {
    let rest = caller.split_block(block, position);
    let call: Value = caller.blocks[block].insts.pop().expect("the call is there");
    if let Some(ty) = callee.result {
        let result = caller.add_param(rest, ty);
        results.insert(caller, call, result);
    }
    let copies = copy_blocks(caller, Some(callee), &Cfg::of(callee).order);
    for &copy in copies.blocks.values() {
        if let Terminator::Return(result) = caller.blocks[copy].terminator {
            caller.blocks[copy].terminator = Terminator::Jump(rest, result.into_iter().collect());
        }
    }
    caller.blocks[block].terminator =
        Terminator::Jump(copies.blocks[&Function::ENTRY], caller[call].operands().to_vec());
    copies.blocks.into_values().collect()
}

/// Library code has no line in a debugger or a profile, so its copy takes that of the user's call.
fn credit(caller: &mut Function, copies: &[Block], site: Span, library: &[FileId]) {
    let adopt = |span: &mut Span| *span = if library.contains(&span.file) { site } else { *span };
    for &block in copies.iter().filter(|_| !library.contains(&site.file)) {
        let data = &mut caller.blocks[block];
        adopt(&mut data.span);
        data.params.iter().chain(&data.insts).for_each(|&value| adopt(&mut caller.insts[value].span));
    }
}

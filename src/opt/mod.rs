//! The optimiser: a file for each pass, and here the order in which they run.

mod addresses;
mod arithmetic;
mod blocks;
mod bounds;
pub mod calls;
pub mod contexts;
mod counter;
pub mod demand;
pub mod edit;
mod facts;
pub mod far;
mod far_copies;
mod fold;
mod induction;
mod inline;
mod layout;
mod memoise;
pub mod memory;
mod motion;
mod multiplier;
mod narrow;
mod points_to;
mod promote;
pub mod ranges;
mod recursion;
mod routines;
mod signs;
mod simplify;
mod ssa;
mod strength;
pub mod switches;
mod tables;
mod tabulate;
mod thread;
mod tidy;
mod unread;
mod unroll;
mod waits;
mod wallet;
pub mod weights;
pub mod work_ram;

pub use blocks::BLOCK_SYMBOL;
pub use wallet::{Wallet, code_size};

use crate::diag::Sources;
use crate::ir::{Cfg, Function, FunctionId, Inlining, Program, Storage};
use crate::isa::Cpu;
use calls::{CallGraph, Effects, is_external};
use cranelift_entity::SecondaryMap;
use inline::Candidates;
use memory::Objects;
use ranges::Ranges;
use rustc_hash::FxHashMap;
use weights::{block_weights, function_weights};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Keeps every variable and statement where a debugger expects it.
    Debug,
    Speed,
    Size,
}

/// Marks the user's variables and routines as not to be optimised away, so that a debugger finds them.
pub fn pin_for_debugging(program: &mut Program, sources: &Sources) {
    let graph = CallGraph::of(program);
    let mut per_activation = SecondaryMap::<_, bool>::new();
    for id in graph.bottom_up().filter(|&id| graph.is_recursive(id)) {
        let objects = edit::instructions(&program.functions[id]).filter_map(|(_, op)| memory::object_of(op.place()?));
        objects.for_each(|object| per_activation[object] = program.objects[object].storage == Storage::Local);
    }
    let movable = work_ram::must_stay_free(program, &graph);
    for (id, object) in program.objects.iter_mut().filter(|(id, _)| !movable.contains(id)) {
        object.volatile |= !sources[object.span.file].embedded && object.rom().is_none() && !per_activation[id];
    }
    for function in program.functions.values_mut().filter(|function| !sources[function.span.file].embedded) {
        function.inlining = Inlining::Never;
    }
}

/// The passes that spend no ROM and do not depend on its price.
pub fn prepare(program: &mut Program) {
    for function in program.functions.values_mut() {
        tidy::tidy(function, &program.objects);
    }
    contexts::separate_contexts(program);
    let whole = Whole::of(program);
    promote::localise_globals(program, &whole.graph, &whole.effects);
    whole.each(program, |function, objects, _| clean(function, objects, &whole.effects));
    waits::record_waits(program, &whole.graph);
}

/// Takes a prepared program to the form that the code generator reads.
pub fn optimise(program: &mut Program, wallet: &mut Wallet) {
    settle_layout(program, wallet);
    finish(program, wallet);
}

/// The same for a program that is to be spread over banks. Pointers may keep `room` bytes in the fixed one.
pub fn optimise_for_banks(program: &mut Program, wallet: &mut Wallet, room: u32) {
    far_copies::copy_for_tables(program);
    far::keep_routines_apart(program);
    settle_layout(program, wallet);
    far::spread_tables(program, room);
    finish(program, wallet);
}

fn settle_layout(program: &mut Program, wallet: &mut Wallet) {
    let whole = Whole::of(program);
    narrow_program(program, &whole);
    wallet.reckon(program);
    inline::inline(program, &whole.graph, &whole.effects, wallet, Candidates::PointerTakers);
    let graph = CallGraph::of(program);
    recursion::stack_locals(program, &graph);
    layout::lay_out(program, &graph);
    work_ram::move_largest(program, &graph);
}

fn finish(program: &mut Program, wallet: &mut Wallet) {
    let whole = Whole::of(program);
    whole.each(program, |function, objects, _| clean(function, objects, &whole.effects));
    narrow_program(program, &whole);
    let mut tables = tables::Tables::default();
    wallet.reckon(program);
    if wallet.buys_tables() {
        let runs = function_weights(program, &whole.graph);
        let (mut closed, mut memos) = (FxHashMap::default(), memoise::Memos::default());
        whole.each(program, |function, objects, id| {
            if memoise::memoise(
                function,
                runs[id],
                &closed,
                &mut memos,
                &mut tables::Shop { objects, tables: &mut tables, wallet },
            ) {
                simplify::simplify(function, objects, &whole.effects);
            }
            if memoise::is_closed(function, objects) {
                closed.insert(id, function.clone());
            }
        });
    }
    inline::inline(program, &CallGraph::of(program), &whole.effects, wallet, Candidates::All);

    let whole = Whole::of(program);
    promote::localise_globals(program, &whole.graph, &whole.effects);
    unread::drop_unread(program, &whole.graph, &whole.effects, false);
    whole.each(program, |function, objects, _| {
        clean(function, objects, &whole.effects);
        if wallet.for_speed {
            thread::rotate_loops(function, objects);
            simplify::simplify(function, objects, &whole.effects);
        }
    });
    narrow_program(program, &whole);

    wallet.reckon(program);
    let whole = if program.cpu == Cpu::W65816 && blocks::call_transfers(program) { Whole::of(program) } else { whole };
    let mut late = Late { cpu: program.cpu, whole: &whole, wallet, tables, squares: Default::default() };
    let runs = function_weights(program, &whole.graph);
    let mut hottest_first: Vec<_> =
        whole.graph.bottom_up().filter(|&id| !is_external(&program.functions[id])).collect();
    hottest_first.sort_by_cached_key(|&id| {
        let function = &program.functions[id];
        std::cmp::Reverse(block_weights(function, &Cfg::of(function), runs[id]).values().map(|&runs| runs as u32).max())
    });
    for id in hottest_first {
        late.function(&mut program.functions[id], &mut program.objects, runs[id]);
    }
    call_routines(program, &runs, wallet);
    let whole = Whole::of(program);
    // The 65816 stores a word as quickly as a byte.
    unread::drop_unread(program, &whole.graph, &whole.effects, program.cpu != Cpu::W65816);
    whole.each(program, |function, objects, _| {
        simplify::simplify(function, objects, &whole.effects);
        if signs::branch_on_signs(function) {
            simplify::simplify(function, objects, &whole.effects);
        }
        let cfg = Cfg::of(function);
        motion::hoist_common(function, &cfg);
        motion::sink(function, &cfg, &block_weights(function, &cfg, 1.0));
    });
}

/// What passes need to know of the program as a whole.
struct Whole {
    graph: CallGraph,
    effects: Effects,
}

impl Whole {
    fn of(program: &Program) -> Self {
        let graph = CallGraph::of(program);
        Self { effects: Effects::of(program, &graph), graph }
    }

    fn each(&self, program: &mut Program, mut pass: impl FnMut(&mut Function, &mut Objects, FunctionId)) {
        for id in self.graph.bottom_up() {
            if !is_external(&program.functions[id]) {
                pass(&mut program.functions[id], &mut program.objects, id);
            }
        }
    }
}

/// Promotion lets pointers fold, which may free more locals to promote.
fn clean(function: &mut Function, objects: &Objects, effects: &Effects) {
    tidy::tidy(function, objects);
    promote::promote_locals(function, objects);
    simplify::simplify(function, objects, effects);
    while promote::promote_locals(function, objects) {
        simplify::simplify(function, objects, effects);
    }
}

fn narrow_program(program: &mut Program, whole: &Whole) {
    let ranges = facts::record_facts(program, &whole.graph, &whole.effects);
    whole.each(program, |function, objects, id| {
        narrow::narrow(function, objects, &ranges[&id]);
        simplify::simplify(function, objects, &whole.effects);
    });
}

/// The passes that work on one function at a time, once the program's shape is settled.
struct Late<'a> {
    cpu: Cpu,
    whole: &'a Whole,
    wallet: &'a mut Wallet,
    tables: tables::Tables,
    squares: arithmetic::Squares,
}

impl Late<'_> {
    fn function(&mut self, function: &mut Function, objects: &mut Objects, runs: f32) {
        let effects = &self.whole.effects;
        let weigh = |function: &Function, ranges: &Ranges| block_weights(function, &ranges.cfg, runs);
        let refresh = |function: &mut Function, objects: &Objects| {
            simplify::simplify(function, objects, effects);
            let ranges = Ranges::of(function);
            facts::record(function, &ranges);
            narrow::narrow(function, objects, &ranges);
            simplify::simplify(function, objects, effects);
            Ranges::of(function)
        };
        let mut ranges = Ranges::of(function);
        if self.wallet.for_speed && strength::page_loops(function, &ranges) {
            ranges = refresh(function, objects);
        }
        for _ in 0..2 {
            if self.wallet.spare > 0
                && unroll::unroll(function, objects, &ranges.cfg, &weigh(function, &ranges), self.wallet)
            {
                ranges = refresh(function, objects);
            }
        }
        if bounds::test_unsigned(function, &ranges) {
            ranges = refresh(function, objects);
        }
        if arithmetic::strip_signs(function, &ranges) {
            ranges = refresh(function, objects);
        }
        let buys_tables = self.wallet.buys_tables();
        let mut shop = tables::Shop { objects, tables: &mut self.tables, wallet: self.wallet };
        if buys_tables
            && arithmetic::split_for_tables(
                function,
                &ranges,
                &weigh(function, &ranges),
                self.cpu,
                &mut shop,
                &mut self.squares,
            )
        {
            ranges = refresh(function, shop.objects);
        }
        addresses::form_addresses(function, shop.objects, &ranges, self.cpu, shop.wallet.for_speed);
        switches::lower_switches(function, &ranges, self.cpu, shop.wallet.for_speed);
        ranges = refresh(function, shop.objects);
        if !ranges.cfg.loops.is_empty() {
            let weights = weigh(function, &ranges);
            motion::hoist(function, shop.objects, effects, &mut ranges, &weights);
            if strength::step_indexes(function, &ranges) {
                ranges = refresh(function, shop.objects);
            }
            induction::rewrite_loops(function, shop.objects, &ranges);
            ranges = refresh(function, shop.objects);
        }
        if buys_tables {
            tabulate::tabulate(function, &ranges, &weigh(function, &ranges), &mut shop);
        }
    }
}

fn call_routines(program: &mut Program, runs: &SecondaryMap<FunctionId, f32>, wallet: &mut Wallet) {
    for (position, context) in contexts::contexts(program).into_iter().enumerate() {
        let has_multiplier = program.cpu == Cpu::W65816 && position == 0;
        let mut routines = routines::Routines { program, has_multiplier, made: Default::default() };
        for id in context.bottom_up() {
            let placeholder = Function::new("", Default::default(), &[], None);
            let mut function = std::mem::replace(&mut routines.program.functions[id], placeholder);
            if arithmetic::needs_routines(&function) {
                tidy::tidy(&mut function, &routines.program.objects);
                let ranges = Ranges::of(&function);
                let weights = block_weights(&function, &ranges.cfg, runs[id]);
                arithmetic::call_routines(&mut function, &ranges, &weights, wallet, &mut routines);
            }
            routines.program.functions[id] = function;
        }
    }
}

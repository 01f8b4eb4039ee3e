//! Programs of over 32 KiB: a fixed bank, and a window in which the others take turns.
//!
//! The SNES maps all its banks at once. It places things in the same way, and reaches them by long addresses.
//!
//! Interrupts never switch banks, so all that they reach is fixed and nothing records which bank is mapped. Code in the
//! fixed bank assumes nothing about the window. Code in another bank always finds its own there when a call returns.

mod assign;
mod reads;
pub mod stubs;

use super::{Level, Module, Settings, check_fit, emit, first_wallet, total};
use crate::diag::{Diagnostic, Sources};
use crate::ir::{Bank, Function, Linkage, Op, Program};
use crate::isa::Cpu;
use crate::opt::calls::CallGraph;
use crate::opt::far::used_objects;
use crate::opt::weights::function_size;
use crate::opt::{self, Wallet};

const WINDOW_BYTES: u32 = 0x4000;
/// Left free in each bank at first, for the code that far reads add.
const FIRST_MARGIN: u32 = 384;
const LARGEST_MARGIN: u32 = 4096;
/// The cycles that a byte must save. More code means more far calls.
const PRICE: f32 = 4.0;

/// Whether the program asks for a bank, or is so large that there is no point in trying without.
pub fn are_needed(program: &Program, settings: &Settings) -> bool {
    if settings.banks.is_empty() {
        return false;
    }
    let graph = CallGraph::of(program);
    let functions = graph.bottom_up().map(|id| &program.functions[id]).map(|it| (it.bank, function_size(it) / 2));
    let tables =
        used_objects(program, &graph).into_iter().map(|id| &program.objects[id]).filter(|it| it.rom().is_some());
    let parts: Vec<_> = functions.chain(tables.map(|table| (table.bank, table.size))).collect();
    parts.iter().any(|part| part.0.window().is_some())
        || parts.iter().map(|part| part.1).sum::<u32>() > settings.free.rom
}

/// On a board without banks, a pin means nothing.
pub fn unpin(program: &mut Program) {
    program.functions.values_mut().for_each(|function| function.bank = Bank::Any);
    program.objects.values_mut().for_each(|object| object.bank = Bank::Any);
}

pub fn compile(prepared: &Program, sources: &Sources, settings: &Settings) -> Result<Module, Diagnostic> {
    let mut settings = settings.clone();
    if settings.cpu != Cpu::W65816 {
        settings.free.rom = settings.free.rom.saturating_sub(WINDOW_BYTES);
    }
    attempt(prepared, sources, &settings).or_else(|shortage| match settings.level {
        Level::Speed => attempt(prepared, sources, &Settings { level: Level::Size, ..settings }),
        _ => Err(shortage),
    })
}

fn attempt(prepared: &Program, sources: &Sources, settings: &Settings) -> Result<Module, Diagnostic> {
    let offer = first_wallet(prepared, settings);
    let mut wallet = Wallet { price: PRICE, room: u32::MAX, allowance: offer.allowance.min(WINDOW_BYTES), ..offer };
    let mut program = prepared.clone();
    opt::optimise_for_banks(&mut program, &mut wallet, settings.free.rom / 3);
    free_main_block(&mut program);
    // Padding is worth nothing before the addresses are known.
    wallet.spare = 0;
    let sizes = emit::emit(&program, sources, settings, &mut wallet).routine_bytes;
    let mut margin = FIRST_MARGIN;
    loop {
        let mut placed = program.clone();
        assign::assign(&mut placed, &sizes, settings, margin)?;
        if settings.cpu != Cpu::W65816 {
            reads::call_readers(&mut placed);
        }
        let mut module = emit::emit(&placed, sources, settings, &mut wallet);
        let windows = module.banks.iter().zip(&settings.banks).map(|(uses, &room)| total(uses).saturating_sub(room));
        let window_excess = windows.max().unwrap_or(0);
        let excess = window_excess.max(total(&module.rom).saturating_sub(settings.free.rom));
        if excess == 0 || window_excess == 0 && margin >= LARGEST_MARGIN {
            module.purchases = super::purchases(wallet);
            return check_fit(&module, settings.free).map(|()| module);
        }
        margin = (margin + excess.min(LARGEST_MARGIN)).max(2 * margin);
    }
}

/// Reset jumps into the fixed bank, but the main block's code need not stay there.
fn free_main_block(program: &mut Program) {
    let is_main = |function: &&mut Function| matches!(function.linkage, Linkage::Main { .. });
    let body = program.functions.next_key();
    let Some(main) = program.functions.values_mut().find(is_main) else { return };
    let mut start = Function::new("(start)", main.span, &[], None);
    start.append(Function::ENTRY, Op::Call(body, Default::default()), main.span);
    std::mem::swap(&mut start.linkage, &mut main.linkage);
    let moved = std::mem::replace(main, start);
    program.functions.push(moved);
}

//! From IR to ca65 text.

mod banks;
mod choose;
mod emit;
mod frames;
mod m6502;
mod memory;
mod names;
mod stack;
mod symbols;
mod users;

use crate::diag::{Diagnostic, Sources};
use crate::ir::{AsmPiece, FunctionId, Op, Program, Storage};
use crate::isa::Cpu;
pub use crate::opt::Level;
use crate::opt::calls::CallGraph;
use crate::opt::edit::instructions;
use crate::opt::{self, Wallet};
use cranelift_entity::SecondaryMap;
pub use names::plain;

/// The cycles that a byte of ROM must save at first, and how that rises each time the program does not fit.
const FIRST_PRICE: f32 = 0.5;
const PRICE_STEP: f32 = 8.0;
/// The first price is a step higher for code that takes more than this share of the ROM.
const CROWDED: f32 = 0.2;
const LARGEST_USERS: usize = 5;

#[derive(Clone, Debug)]
pub struct Settings {
    pub cpu: Cpu,
    pub level: Level,
    /// Whether spare ROM may be spent on tables.
    pub tables: bool,
    /// Whether the linker's config has the segments `PAGES` and `RAMPAGES`, each starting on a page boundary.
    pub pages: bool,
    /// The symbol of the zero-page bytes in which the fixed convention passes what A, X and Y cannot hold.
    pub arguments: String,
    /// What the runtime and the user's assembly leave free, in bytes.
    pub free: Budget,
    /// The bytes free in each bank that can take the place of the lower half of ROM. None, if there is no such bank.
    pub banks: Vec<u32>,
    /// The bytes free in the segment `CARTRAM`, for the variables that RAM cannot hold.
    pub cartridge_ram: u32,
    /// The bytes free in the SNES's segments `WRAM0` and `WRAM1`, for the same.
    pub work_ram: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub rom: u32,
    pub ram: u32,
    pub zero_page: u32,
    pub stack: u32,
}

/// The Pascal part of a program.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Declares every external symbol with `.global` or `.globalzp`.
    pub text: String,
    /// With `banks`, the fixed bank alone.
    pub rom: Vec<Use>,
    /// The segments `BANK0` and up. None, if all is in `rom`.
    pub banks: Vec<Vec<Use>>,
    pub ram: Vec<Use>,
    /// In the cartridge's RAM, or in the SNES's further banks.
    pub further_ram: Vec<Use>,
    pub zero_page: Vec<Use>,
    /// The deepest chain of calls, with an interrupt on top.
    pub stack: Vec<Use>,
    /// What spare ROM was spent on.
    pub purchases: Vec<Use>,
    routine_bytes: SecondaryMap<FunctionId, u32>,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub name: String,
    pub bytes: u32,
}

/// The program as the code generator first receives it.
pub fn optimised(program: &Program, sources: &Sources, settings: &Settings) -> Program {
    let mut program = prepared(program, sources, settings);
    let mut wallet = first_wallet(&program, settings);
    opt::optimise(&mut program, &mut wallet);
    program
}

/// Optimises a freshly lowered program and writes its assembly. While it does not fit in ROM, it gives back its
/// cheapest purchases, and in the end is compiled for size.
pub fn compile(program: &Program, sources: &Sources, settings: &Settings) -> Result<Module, Diagnostic> {
    let prepared = prepared(program, sources, settings);
    refuse_far_pointers(&prepared)?;
    if banks::are_needed(&prepared, settings) {
        return banks::compile(&prepared, sources, settings);
    }
    let (mut settings, mut offer) = (settings.clone(), first_wallet(&prepared, settings));
    loop {
        let (mut optimised, mut wallet) = (prepared.clone(), offer.clone());
        opt::optimise(&mut optimised, &mut wallet);
        let mut module = emit::emit(&optimised, sources, &settings, &mut wallet);
        let spent = wallet.spent();
        let set_aside = if spent > 0 { room_for_assembly(&optimised) } else { 0 };
        let excess = (total(&module.rom) + set_aside).saturating_sub(settings.free.rom);
        if excess > 0 && spent <= 2 * excess && !settings.banks.is_empty() {
            let without = Settings { banks: Vec::new(), ..settings.clone() };
            let banked = banks::compile(&prepared, sources, &settings);
            return banked.or_else(|shortage| compile(program, sources, &without).map_err(|_| shortage));
        }
        let fits = check_fit(&module, settings.free);
        if fits.is_ok() && excess == 0 || settings.level != Level::Speed || excess > spent + settings.free.rom {
            module.purchases = purchases(wallet);
            return fits.map(|()| module);
        }
        if excess > 0 && spent > excess && offer.allowance == u32::MAX {
            // The coldest purchases come last, so the first overflow only cuts the list short.
            offer.allowance = (spent - excess) / 16 * 15;
        } else if excess > 0 && spent > 2 * excess {
            (offer.price, offer.allowance) = (offer.price * PRICE_STEP, spent - 2 * excess);
        } else {
            (settings.level, offer.for_speed, offer.allowance) = (Level::Size, false, 0);
        }
    }
}

fn refuse_far_pointers(program: &Program) -> Result<(), Diagnostic> {
    for function in CallGraph::of(program).bottom_up().map(|id| &program.functions[id]) {
        for (value, op) in instructions(function).filter(|(_, op)| matches!(op, Op::Address(_))) {
            for object in opt::far::named_objects(op).map(|id| &program.objects[id]) {
                if let Storage::Absolute(address @ 0x10000..) = object.storage {
                    let message = format!("a pointer cannot reach `{}`, at ${address:06X}", object.name);
                    let cure = "a pointer or a `var` parameter has 16 bits: copy the variable, or use it by name";
                    return Err(Diagnostic::error(5010, message).at(function.insts[value].span).hint(cure));
                }
            }
        }
    }
    Ok(())
}

/// Only the assembler knows the length of an `asm` block, so purchases leave a long instruction's room for each line.
fn room_for_assembly(program: &Program) -> u32 {
    let graph = CallGraph::of(program);
    let ops = graph.bottom_up().flat_map(|id| instructions(&program.functions[id]));
    let pieces = ops.flat_map(|(_, op)| if let Op::Asm(pieces) = op { &pieces[..] } else { &[] });
    pieces
        .map(
            |piece| if let AsmPiece::Text(text) = piece { 3 * text.matches(['\n', ',']).count() as u32 + 3 } else { 0 },
        )
        .sum()
}

fn prepared(program: &Program, sources: &Sources, settings: &Settings) -> Program {
    let near = (!settings.work_ram.is_empty()).then_some(settings.free.ram);
    let work_ram = near.into_iter().chain(settings.work_ram.iter().copied()).collect();
    let mut program = Program { cpu: settings.cpu, work_ram, ..program.clone() };
    if settings.level == Level::Debug {
        opt::pin_for_debugging(&mut program, sources);
    }
    if settings.banks.is_empty() {
        banks::unpin(&mut program);
    }
    opt::prepare(&mut program);
    program
}

fn first_wallet(program: &Program, settings: &Settings) -> Wallet {
    let (room, for_speed) = (settings.free.rom, settings.level == Level::Speed);
    let is_crowded = opt::code_size(program, &CallGraph::of(program)) as f32 > CROWDED * room as f32;
    Wallet {
        price: if is_crowded { FIRST_PRICE * PRICE_STEP } else { FIRST_PRICE },
        room,
        allowance: if for_speed { u32::MAX } else { 0 },
        spare: 0,
        for_speed,
        tables: settings.tables,
        pages: settings.pages,
        purchases: Default::default(),
    }
}

fn purchases(wallet: Wallet) -> Vec<Use> {
    wallet.purchases.into_iter().map(|(name, bytes)| Use { name, bytes }).collect()
}

pub fn total(uses: &[Use]) -> u32 {
    uses.iter().map(|used| used.bytes).sum()
}

fn check_fit(module: &Module, free: Budget) -> Result<(), Diagnostic> {
    let limits = [
        (5003, "zero page", &module.zero_page, free.zero_page, "mark fewer variables `zeropage`"),
        (5003, "RAM", &module.ram, free.ram, "make these smaller, or make tables that never change constants"),
        (5003, "ROM", &module.rom, free.rom, "make these smaller, or compile with -Os"),
        (5007, "stack", &module.stack, free.stack, "make this chain of calls shorter"),
    ];
    match limits.into_iter().find(|limit| total(limit.2) > limit.3) {
        Some((code, what, uses, free, cure)) => Err(shortage(code, what, uses, free, cure)),
        None => Ok(()),
    }
}

fn shortage(code: u16, what: &str, uses: &[Use], free: u32, cure: &str) -> Diagnostic {
    let mut largest: Vec<_> = uses.iter().collect();
    largest.sort_by_key(|used| std::cmp::Reverse(used.bytes));
    let largest: Vec<_> =
        largest.iter().take(LARGEST_USERS).map(|used| format!("{} ({})", used.name, used.bytes)).collect();
    let message = format!("the program needs {} bytes of {what}, and {free} are free", total(uses));
    Diagnostic { needed_rom: if what == "ROM" { total(uses) } else { 0 }, ..Diagnostic::error(code, message) }
        .hint(format!("the largest users are {}", largest.join(", ")))
        .hint(cure)
}

//! Takes an optimised program to its module: instructions, frames, memory, then text.

use super::banks::stubs::Stubs;
use super::frames::Frames;
use super::m6502::convention::{Convention, is_cdecl};
use super::m6502::print::{Printed, Printer};
use super::m6502::{Context, bridge};
use super::memory::{Allocation, Item, Memory};
use super::names::plain;
use super::symbols::Symbols;
use super::{Level, Module, Settings, Use, stack, users};
use crate::diag::Sources;
use crate::ir::{Linkage, Program};
use crate::isa::Cpu;
use crate::opt::Wallet;
use crate::opt::calls::CallGraph;
use std::fmt::Write;

const PAGE: u32 = 256;

pub fn emit(program: &Program, sources: &Sources, settings: &Settings, wallet: &mut Wallet) -> Module {
    let graph = CallGraph::of(program);
    let for_size = settings.level == Level::Size;
    let mut context = if for_size {
        Context::new(program, &graph, 1.0, 0.02)
    } else {
        Context::new(program, &graph, wallet.price, f32::MAX)
    };
    let routines = context.compile();
    let frames = Frames::allocate(program, &routines);
    let uses_pages = settings.pages && settings.level == Level::Speed;
    let memory = Memory::allocate(&Allocation {
        program,
        graph: &graph,
        routines: &routines,
        frames: &frames,
        free: settings.free,
        cartridge_ram: settings.cartridge_ram,
        argument_bytes: context.conventions.values().map(Convention::argument_bytes).max().unwrap_or(0).into(),
        byte_price: context.price,
        padding_price: if uses_pages && wallet.spare >= PAGE { wallet.price } else { f32::INFINITY },
    });
    let mut symbols = Symbols::new(program, &graph, &memory, &settings.arguments);
    let stubs = Stubs::new(program, &graph, &mut symbols);
    let printer = Printer { program, sources, frames: &frames, memory: &memory, symbols: &symbols, stubs: &stubs };

    let mut module = Module { stack: stack::deepest(program, &routines, &stubs), ..Module::default() };
    let text = &mut module.text;
    if program.cpu == Cpu::W65816 {
        text.push_str(".p816\n");
    }
    if let Some(frame) =
        routines.iter().filter(|(id, _)| graph.is_recursive(**id)).map(|(_, routine)| routine.pushed).max()
    {
        _ = writeln!(
            text,
            "nespc_recursive_frame = {} ; the most that one more level of recursion takes",
            frame.min(255)
        );
    }
    for file in sources.values().filter(|file| !file.embedded) {
        _ = writeln!(text, ".dbg file, \"{}\", {}, 0", plain(&file.name), file.text.len());
    }
    for (&id, symbol) in symbols.functions.iter().filter(|(id, _)| !is_cdecl(&program.functions[**id])) {
        _ = match program.functions[id].linkage {
            Linkage::External { .. } => writeln!(text, ".global {symbol}"),
            Linkage::Main { .. } | Linkage::Public { symbol: Some(_), .. } => writeln!(text, ".export {symbol}"),
            _ => Ok(()),
        };
    }
    let has_aligned_ram =
        memory.ram.keys().any(|item| matches!(item, Item::Object(id) if program.objects[*id].aligned));
    symbols.write_variables(text, if uses_pages || has_aligned_ram { "RAMPAGES" } else { "BSS" });
    let table_windows = memory.rom.iter().map(|table| program.objects[table.0].bank.window());
    let last = table_windows.chain(routines.keys().map(|&id| program.functions[id].bank.window())).max().flatten();
    for window in last.into_iter().flat_map(|last| 0..=last).map(Some).chain([None]) {
        let segment = |plain: &str| match window {
            Some(window) => format!("BANK{window}"),
            None => if uses_pages { "PAGES" } else { plain }.into(),
        };
        let tables = memory.rom.iter().copied().filter(|table| program.objects[table.0].bank.window() == window);
        let (tables, mut users): (Vec<_>, _) = (tables.collect(), Vec::new());
        symbols.write_tables(text, &segment("RODATA"), &tables);
        for (id, padding) in tables {
            users.push(Use { name: program.objects[id].name.clone(), bytes: program.objects[id].size + padding });
        }
        _ = writeln!(text, "\n.segment \"{}\"", segment("CODE"));
        let mut at = uses_pages.then(|| super::total(&users));
        for &id in symbols
            .functions
            .keys()
            .filter(|id| routines.contains_key(*id) && program.functions[**id].bank.window() == window)
        {
            let printed = printer.routine(id, &routines[&id], &context.conventions[&id]);
            let padding = at.map_or(0, |at| padding(&printed, at, wallet));
            if padding > 0 {
                _ = writeln!(text, "\n    .res {padding} ; keeps the next routine's loops within pages");
            }
            text.push_str(&printed.text);
            at = at.filter(|_| printed.branches.is_some()).map(|at| at + padding + printed.bytes);
            module.routine_bytes[id] = printed.bytes;
            users.push(Use { name: program.functions[id].name.clone(), bytes: padding + printed.bytes });
        }
        users.extend(stubs.write(text, window, program, &symbols, &context.conventions));
        if window.is_some() { module.banks.push(users) } else { module.rom = users }
    }

    for (&id, label) in symbols.functions.iter().filter(|(id, _)| is_cdecl(&program.functions[**id])) {
        let function = &program.functions[id];
        text.push_str(&bridge::bridge(function, label, &settings.arguments));
        module.rom.push(Use {
            name: function.name.clone(),
            bytes: bridge::BYTES_PER_VALUE * (function.params().len() as u32 + 1),
        });
    }
    let uses = |items| users::of_ram(program, sources, &memory, items);
    module.zero_page = uses(&memory.zero_page);
    module.ram = uses(&memory.ram);
    module.further_ram = memory.work_ram.iter().chain([&memory.cartridge_ram]).flat_map(uses).collect();
    module
}

/// The bytes ahead of a routine that best keep its busy branches from crossing a page, which takes a cycle.
fn padding(printed: &Printed, at: u32, wallet: &mut Wallet) -> u32 {
    let busy: Vec<_> = printed.branches.iter().flatten().filter(|branch| branch.2 > wallet.price).collect();
    let crossings = |padding: u32| {
        let page = |offset: u32| (at + padding + offset) / PAGE;
        busy.iter().filter(|branch| page(branch.0) != page(branch.1)).map(|branch| branch.2).sum::<f32>()
    };
    let cost = |&padding: &u32| crossings(padding) + wallet.price * padding as f32;
    let best = (0..PAGE)
        .take_while(|&padding| padding == 0 || crossings(0) > 0.0)
        .min_by(|one, other| cost(one).total_cmp(&cost(other)))
        .unwrap_or(0);
    if best > 0 && wallet.buy(crossings(0) - crossings(best), best, || "page placement".into()) { best } else { 0 }
}

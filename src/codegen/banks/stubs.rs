//! The stubs in the fixed bank through which far calls go. One maps the callee, calls it, and maps the caller again.
//! On the SNES a stub lies beside its routine instead, and only makes the long return for it.

use crate::codegen::Use;
use crate::codegen::m6502::convention::{Convention, Location};
use crate::codegen::m6502::lir::Reg;
use crate::codegen::symbols::Symbols;
use crate::ir::{FunctionId, Op, Program};
use crate::isa::Cpu;
use crate::opt::calls::{CallGraph, is_external, may_be_called_back};
use crate::opt::edit::instructions;
use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// The longest stub.
pub const STUB_BYTES: u32 = 18;
/// The runtime's macro `nes_map_bank`, which changes A and the flags.
const MAP_BYTES: u32 = 5;
/// A saved A, and the runtime's routine with its own.
pub const MAP_STACK_BYTES: u32 = 4;

/// A `jsr` and an `rtl`.
const LONG_STUB_BYTES: u32 = 4;

/// Each stub's label, by its callee and its caller's window.
pub struct Stubs(IndexMap<(FunctionId, Option<u8>), String>);

impl Stubs {
    pub fn new(program: &Program, graph: &CallGraph, symbols: &mut Symbols) -> Self {
        let window = |id: FunctionId| program.functions[id].bank.window();
        let calls = graph.bottom_up().flat_map(|id| graph.callees[id].iter().map(move |&callee| (callee, window(id))));
        let far = calls.filter(|&(callee, from)| window(callee) != from);
        let mut stubs = IndexMap::new();
        if program.cpu == Cpu::W65816 {
            let mut labels = FxHashMap::default();
            for call @ (callee, _) in far {
                let name = format!("{}_far", program.functions[callee].name);
                stubs.insert(call, labels.entry(callee).or_insert_with(|| symbols.names.fresh(&name, None)).clone());
            }
        } else {
            let switches = switching(program, graph);
            for call @ (callee, from) in far.filter(|call| switches[call.0]) {
                let caller = from.map_or("fixed".into(), |window| window.to_string());
                let name = format!("{}_from_{caller}", program.functions[callee].name);
                stubs.entry(call).or_insert_with(|| symbols.names.fresh(&name, None));
            }
        }
        Self(stubs)
    }

    pub fn label(&self, callee: FunctionId, from: Option<u8>) -> Option<&String> {
        self.0.get(&(callee, from))
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.0.keys().map(|key| key.0)
    }

    /// Writes the stubs that lie in one bank.
    pub fn write(
        &self,
        text: &mut String,
        window: Option<u8>,
        program: &Program,
        symbols: &Symbols,
        conventions: &FxHashMap<FunctionId, Convention>,
    ) -> Option<Use> {
        let bytes = match program.cpu {
            Cpu::W65816 => self.write_long(text, window, program, symbols),
            _ if window.is_none() => self.write_mapping(text, program, symbols, conventions),
            _ => 0,
        };
        (bytes > 0).then(|| Use { name: "(far calls)".into(), bytes })
    }

    fn write_long(&self, text: &mut String, window: Option<u8>, program: &Program, symbols: &Symbols) -> u32 {
        let stubs = self.0.iter().map(|(&(callee, _), label)| (callee, label));
        let stubs: IndexMap<_, _> =
            stubs.filter(|&(callee, _)| program.functions[callee].bank.window() == window).collect();
        for (callee, label) in &stubs {
            *text += &format!("\n.proc {label}\n    jsr {}\n    rtl\n.endproc\n", symbols.functions[callee]);
        }
        LONG_STUB_BYTES * stubs.len() as u32
    }

    fn write_mapping(
        &self,
        text: &mut String,
        program: &Program,
        symbols: &Symbols,
        conventions: &FxHashMap<FunctionId, Convention>,
    ) -> u32 {
        let mut bytes = 0;
        for (&(callee, from), label) in &self.0 {
            let convention = &conventions[&callee];
            let keeps_a = !convention.changes[Reg::A as usize];
            let takes_a = convention.params.iter().flatten().any(|&place| place == Location::Register(Reg::A));
            let mut map = |window: u8, saves_a: bool| {
                bytes += MAP_BYTES + 2 * u32::from(saves_a);
                let map = format!("    nes_map_bank {window}\n");
                if saves_a { format!("    pha\n{map}    pla\n") } else { map }
            };
            let enter = program.functions[callee].bank.window().map(|window| map(window, keeps_a || takes_a));
            let target = &symbols.functions[&callee];
            let call = match from {
                Some(window) => {
                    format!("    jsr {target}\n{}    rts", map(window, keeps_a || convention.result_bytes() > 0))
                }
                None => format!("    jmp {target}"),
            };
            bytes += 3 + u32::from(from.is_some());
            *text += &format!("\n.proc {label}\n{}{call}\n.endproc\n", enter.unwrap_or_default());
        }
        bytes
    }
}

/// Whether a call of each routine may map a bank.
fn switching(program: &Program, graph: &CallGraph) -> SecondaryMap<FunctionId, bool> {
    let mut switches = SecondaryMap::<FunctionId, bool>::new();
    // Assembly switches if a routine that it may call back does, which the first round finds out.
    for _ in 0..2 {
        let assembly_does = graph.bottom_up().any(|id| switches[id] && may_be_called_back(&program.functions[id]));
        for group in &graph.groups {
            let any = group.iter().any(|&id| {
                let function = &program.functions[id];
                let runs_assembly =
                    || is_external(function) || instructions(function).any(|(_, op)| matches!(op, Op::Asm(_)));
                function.bank.window().is_some()
                    || graph.callees[id].iter().any(|&it| switches[it])
                    || assembly_does && runs_assembly()
            });
            group.iter().for_each(|&id| switches[id] = any);
        }
    }
    switches
}

//! The symbols through which Pascal, the runtime and the user's assembly meet. They decide which modules are linked.

use super::origins;
use super::toolchain::{Contents, Linked};
use crate::diag::{Sources, Span};
use crate::ir::{AsmPiece, Base, Function, Linkage, Op, Program, Storage};
use crate::object::{Library, Object};
use crate::target::Target;
use crate::target::nes::library::{is_scheduled, is_sound};
use indexmap::{IndexMap, IndexSet};
use std::ops::Range;

/// The zero-page bytes that take the arguments which A, X and Y cannot.
pub const ARGUMENTS: &str = "nespc_args";

/// The sprite page, and the registers of the PPU and the APU.
const HARDWARE: [Range<i128>; 2] = [0x200..0x300, 0x2000..0x4020];

/// What a program defines and uses before it is optimised.
#[derive(Default)]
pub struct Symbols {
    /// Each, with whether it is in the zero page.
    pub defined: IndexMap<String, bool>,
    /// Likewise, and with its declaration.
    pub used: IndexMap<String, (bool, Span)>,
    /// The words of `asm` blocks.
    words: IndexSet<String>,
    /// Whether the user's own code may reach the hardware.
    pub hardware_access: bool,
}

impl Symbols {
    pub fn of(program: &Program, sources: &Sources) -> Self {
        let mut symbols = Self::default();
        for object in program.objects.values() {
            symbols.defined.extend(object.export.clone().map(|symbol| (symbol, object.zero_page)));
            if let Storage::Absolute(start) = object.storage {
                let (start, end) = (i128::from(start), i128::from(start) + i128::from(object.size));
                symbols.hardware_access |= HARDWARE.iter().any(|range| start < range.end && range.start < end);
            }
        }
        let reached = super::video::reached(program, sources);
        for (id, function) in &program.functions {
            let known = symbols.used.len();
            if let Linkage::Main { symbol } | Linkage::Public { symbol: Some(symbol), .. } = &function.linkage {
                symbols.defined.insert(symbol.clone(), false);
            }
            if matches!(function.linkage, Linkage::Public { cdecl: true, .. } | Linkage::External { cdecl: true, .. }) {
                symbols.words.insert("sp".into());
            }
            for inst in function.insts.values() {
                symbols.note(&inst.op, function, program, sources);
            }
            if !reached.contains_key(&id) {
                // A standard unit's routine that never runs must not keep room for its buffers.
                let new = symbols.used.split_off(known);
                symbols.used.extend(new.into_iter().filter(|(symbol, _)| !is_scheduled(symbol) && !is_sound(symbol)));
            }
        }
        symbols
    }

    fn note(&mut self, op: &Op, function: &Function, program: &Program, sources: &Sources) {
        let pieces = match op {
            Op::Asm(pieces) => {
                self.hardware_access = true;
                pieces.clone()
            }
            Op::Call(callee, _) => vec![AsmPiece::Function(*callee)],
            Op::Expose(value) => {
                let address = |number| HARDWARE.iter().any(|range| range.contains(number));
                self.hardware_access |= match &function.insts[*value].op {
                    Op::Const(number) => address(number),
                    operand => matches!(operand, Op::Binary(..) | Op::Wrap(..)),
                };
                return;
            }
            _ => match op.place().map(|place| place.base) {
                Some(Base::Object(object)) => vec![AsmPiece::Object(object)],
                _ => return,
            },
        };
        for piece in pieces {
            let (symbol, zero_page, span) = match piece {
                AsmPiece::Text(text) => {
                    self.words.extend(words(&text));
                    continue;
                }
                AsmPiece::Object(id) => match &program.objects[id] {
                    object @ crate::ir::Object { storage: Storage::External(symbol), .. } => {
                        (symbol, object.zero_page, object.span)
                    }
                    _ => continue,
                },
                AsmPiece::Function(id) => match &program.functions[id] {
                    Function { linkage: Linkage::External { symbol, .. }, span, .. } => (symbol, false, *span),
                    _ => continue,
                },
            };
            self.hardware_access |= !sources[span.file].embedded;
            self.used.insert(symbol.clone(), (zero_page, span));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.defined.keys().chain(self.used.keys()).chain(&self.words).cloned()
    }

    /// The names that are left in the finished assembly.
    pub fn names_in(&self, assembly: &str) -> impl Iterator<Item = String> {
        let declarations = assembly.lines().map(str::trim_start).filter(|line| line.starts_with(".global"));
        declarations.flat_map(words).chain(self.defined.keys().chain(&self.words).cloned())
    }

    /// Assembly that links as the program would, and takes no space.
    pub fn stand_in(&self, sources: &Sources) -> String {
        let mut text =
            ["ZEROPAGE", "BSS", "RAMPAGES", "PAGES", "RODATA"].map(|name| format!(".segment \"{name}\"\n")).concat();
        let arguments = (&ARGUMENTS.to_string(), &true);
        for (symbol, &zero_page) in self.defined.iter().chain([arguments]) {
            let (segment, size) = if zero_page { (".zeropage", "zp") } else { (".code", "") };
            text += &format!("{segment}\n.export{size} {symbol}\n{symbol}:\n");
        }
        for (symbol, &(zero_page, span)) in self.used.iter().filter(|(symbol, _)| !self.defined.contains_key(*symbol)) {
            let size = if zero_page { "zp" } else { "" };
            let demand = format!(".code\n.global{size} {symbol}\n.assert {symbol} = {symbol}, lderror\n");
            text += &origins::attributed(&demand, span, sources);
        }
        text
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').map(String::from)
}

/// What the user's objects import and export, and those members of libraries that know of the runtime.
pub fn of_linked(linked: &[Linked]) -> IndexSet<String> {
    let names = |object: &Object| -> Vec<String> {
        let exports = object.exports.iter().map(|export| export.definition.name);
        object.imports.iter().map(|import| import.name).chain(exports).map(|name| object.text(name).into()).collect()
    };
    let of_file = |file: &Linked| match &file.contents {
        Contents::Object(object, _) => names(object),
        Contents::Library(bytes) => {
            let members = Library::from_bytes(bytes).unwrap_or_default().members.into_iter().map(|member| member.bytes);
            let aware = members.filter(|bytes| bytes.windows(4).any(|word| word == b"nes_"));
            aware.flat_map(Object::from_bytes).flat_map(|object| names(&object)).collect()
        }
    };
    linked.iter().flat_map(of_file).collect()
}

/// Withdraws the routines that standard units offer and no linked file names, so that they cost nothing.
pub fn withdraw_unnamed(program: &mut Program, linked: &[Linked], sources: &Sources) {
    // With no linked file, the user's own link may follow.
    if linked.is_empty() {
        return;
    }
    let mut named = of_linked(linked);
    named.extend(Symbols::of(program, sources).words);
    let in_library = |symbol: &str| {
        let holds = |bytes: &[u8]| bytes.windows(symbol.len()).any(|word| word == symbol.as_bytes());
        linked.iter().any(|file| matches!(&file.contents, Contents::Library(bytes) if holds(bytes)))
    };
    for function in program.functions.values_mut().filter(|function| sources[function.span.file].embedded) {
        if let Linkage::Public { symbol: Some(symbol), .. } = &function.linkage
            && !(Target::is_runtime_symbol(symbol) || named.contains(symbol) || in_library(symbol))
        {
            function.linkage = Linkage::Private;
        }
    }
}

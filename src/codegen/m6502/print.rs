//! Writes a routine as ca65 text, with each source line above its code. Every size is settled here.

use super::Routine;
use super::code::{Line, opposite};
use super::convention::{Convention, Location};
use super::lir::{Base, Home, Reg, Var};
use super::moves::{mode, size};
use super::state::{Argument, Instruction};
use crate::codegen::banks::stubs::Stubs;
use crate::codegen::frames::Frames;
use crate::codegen::memory::{Item, Memory, item_of};
use crate::codegen::names::{Names, is_label, plain};
use crate::codegen::symbols::Symbols;
use crate::diag::{FileId, Sources, Span};
use crate::ir::{AsmPiece, FunctionId, Op, Program, Storage, Value};
use crate::isa::{Mnemonic, Mode};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Write;

/// The user's assembly has no known length, so no branch reaches across it.
const UNKNOWN_LENGTH: u32 = 200;
const LONGEST_COMMENT: usize = 120;

pub struct Printer<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub frames: &'a Frames,
    pub memory: &'a Memory,
    pub symbols: &'a Symbols<'a>,
    pub stubs: &'a Stubs,
}

pub struct Printed {
    pub text: String,
    pub bytes: u32,
    /// Each short branch's end and target, and how often it is taken. Nothing if the routine holds assembly.
    pub branches: Option<Vec<(u32, u32, f32)>>,
}

struct Writer<'a> {
    printer: &'a Printer<'a>,
    id: FunctionId,
    routine: &'a Routine,
    names: Names,
    /// The name in this routine of each Pascal variable that lives in a slot, and that slot.
    aliases: IndexMap<(String, String), String>,
    text: String,
    line: Option<(FileId, usize)>,
    /// The width of A that the assembler was last told.
    is_wide: bool,
}

impl Printer<'_> {
    pub fn routine(&self, id: FunctionId, routine: &Routine, convention: &Convention) -> Printed {
        let mut writer = Writer {
            printer: self,
            id,
            routine,
            names: Names::default(),
            aliases: IndexMap::new(),
            text: String::new(),
            line: None,
            is_wide: false,
        };
        let (sizes, labels) = writer.measure();
        writer.body(&sizes);
        writer.declare_width(false);
        let heading = writer.heading(convention);
        let aliases = writer
            .aliases
            .iter()
            .fold(String::new(), |text, ((_, slot), alias)| text + &format!("    {alias} = ::{slot}\n"));
        let end = if writer.line.is_some() { ".dbg line\n" } else { "" };
        let text = format!("\n{heading}.proc {}\n{aliases}{}{end}.endproc\n", self.symbols.functions[&id], writer.text);
        let (mut at, mut branches, mut unknown) = (0, Vec::new(), 0);
        for (line, &size) in routine.lines.iter().zip(&sizes) {
            at += size;
            match line {
                Line::Branch(_, (target, weight)) | Line::Jump((target, weight), _) if size == 2 => {
                    branches.push((at, labels[target], *weight))
                }
                Line::Instruction(Instruction { argument: Argument::Asm(_), .. }, _) => unknown += size,
                _ => {}
            }
        }
        Printed { text, bytes: at - unknown, branches: (unknown == 0).then_some(branches) }
    }
}

impl Writer<'_> {
    fn mode(&self, instruction: Instruction) -> Mode {
        let Printer { program, frames, memory, .. } = self.printer;
        let item = item_of(frames, self.id, &self.routine.lir, instruction.argument);
        mode(
            &self.routine.lir,
            instruction,
            item.is_some_and(|(item, offset)| offset >= 0 && memory.is_zero_page(program, item)),
        )
    }

    /// The size of each line, and the offset of each label. Branches only ever grow, so this ends.
    fn measure(&self) -> (Vec<u32>, FxHashMap<usize, u32>) {
        let size = |line: &Line| match line {
            Line::Label(_) => 0,
            Line::Instruction(Instruction { argument: Argument::Asm(_), .. }, _) => UNKNOWN_LENGTH,
            Line::Instruction(instruction, _) => size(*instruction, self.mode(*instruction)).into(),
            Line::Branch(..) | Line::Jump(_, Some(_)) => 2,
            Line::Jump(_, None) => 3,
            Line::Targets(_, targets) => 2 * targets.len() as u32,
        };
        let mut sizes: Vec<_> = self.routine.lines.iter().map(size).collect();
        loop {
            let ends: Vec<u32> = sizes.iter().scan(0, |at, size| Some(*at + size).inspect(|end| *at = *end)).collect();
            let label =
                |(line, end): (&Line, &u32)| if let Line::Label(label) = line { Some((*label, *end)) } else { None };
            let labels: FxHashMap<_, _> = self.routine.lines.iter().zip(&ends).filter_map(label).collect();
            let mut grew = false;
            for ((line, size), &end) in self.routine.lines.iter().zip(&mut sizes).zip(&ends) {
                if let Line::Branch(_, (target, _)) | Line::Jump((target, _), _) = line
                    && *size == 2
                    && i8::try_from(i64::from(labels[target]) - i64::from(end)).is_err()
                {
                    (*size, grew) = (if matches!(line, Line::Branch(..)) { 5 } else { 3 }, true);
                }
            }
            if !grew {
                return (sizes, labels);
            }
        }
    }

    fn body(&mut self, sizes: &[u32]) {
        let lines = &self.routine.lines;
        let wanted: FxHashSet<_> = lines
            .iter()
            .flat_map(|line| match line {
                Line::Branch(_, target) | Line::Jump(target, _) => std::slice::from_ref(&target.0),
                Line::Targets(_, targets) => targets,
                _ => &[],
            })
            .collect();
        let placed =
            lines.iter().filter_map(|line| if let Line::Label(label) = line { wanted.get(label) } else { None });
        let numbers: FxHashMap<_, _> = placed.map(|label| **label).zip(1..).collect();
        let mut is_skipped = false;
        for (position, (line, &size)) in lines.iter().zip(sizes).enumerate() {
            _ = match line {
                Line::Label(label) => numbers.get(label).map_or(Ok(()), |number| writeln!(self.text, "L{number}:")),
                Line::Instruction(instruction, span) => {
                    self.source_line(*span);
                    self.instruction(*instruction, position);
                    let ends_skip = std::mem::replace(&mut is_skipped, instruction.argument == Argument::Skip);
                    self.text.write_str(if ends_skip { ":\n" } else { "" })
                }
                Line::Branch(branch, target) if size > 2 => {
                    writeln!(self.text, "    {} :+\n    jmp L{}\n:", opposite(*branch).name(), numbers[&target.0])
                }
                Line::Branch(branch, target) => writeln!(self.text, "    {} L{}", branch.name(), numbers[&target.0]),
                Line::Jump(target, Some(Mnemonic::Bra)) if size == 2 => {
                    writeln!(self.text, "    bra L{}", numbers[&target.0])
                }
                Line::Jump(target, Some(branch)) if size == 2 => {
                    writeln!(self.text, "    {} L{} ; always", branch.name(), numbers[&target.0])
                }
                Line::Jump(target, _) => writeln!(self.text, "    jmp L{}", numbers[&target.0]),
                Line::Targets(_, targets) if self.routine.lir.is_65816() => {
                    let list: Vec<_> = targets.iter().map(|target| format!("L{}", numbers[target])).collect();
                    writeln!(self.text, "L{position}_low: .addr {}", list.join(", "))
                }
                Line::Targets(_, targets) => {
                    let list =
                        targets.iter().map(|target| format!("L{}-1", numbers[target])).collect::<Vec<_>>().join(", ");
                    writeln!(self.text, "L{position}_low: .lobytes {list}\nL{position}_high: .hibytes {list}")
                }
            };
        }
    }

    /// Code from the runtime's units counts as part of the user's line that led to it.
    fn source_line(&mut self, span: Span) {
        let file = &self.printer.sources[span.file];
        let is_shown =
            !file.embedded || self.printer.sources[self.printer.program.functions[self.id].span.file].embedded;
        let line = file.line_at(span.start);
        if is_shown && span != Span::default() && self.line.replace((span.file, line)) != Some((span.file, line)) {
            let source: String = plain(file.line_text(line).trim()).chars().take(LONGEST_COMMENT).collect();
            _ = writeln!(self.text, "; {source}");
            _ = if file.embedded {
                Ok(())
            } else {
                writeln!(self.text, ".dbg line, \"{}\", {line}", plain(&file.name))
            };
        }
    }

    fn declare_width(&mut self, is_wide: bool) {
        if std::mem::replace(&mut self.is_wide, is_wide) != is_wide {
            self.text.push_str(if is_wide { "    .a16\n" } else { "    .a8\n" });
        }
    }

    fn instruction(&mut self, instruction: Instruction, position: usize) {
        let Printer { program, symbols, .. } = self.printer;
        if instruction.has_width() || matches!(instruction.argument, Argument::Asm(_)) {
            self.declare_width(instruction.is_wide);
        }
        let operand = match instruction.argument {
            Argument::None if self.mode(instruction) == Mode::Accumulator => " a".into(),
            Argument::None => String::new(),
            Argument::Number(flags) if matches!(instruction.mnemonic, Mnemonic::Rep | Mnemonic::Sep) => {
                format!(" #${flags:02X}")
            }
            Argument::Number(number) => format!(" #{}", number_text(number)),
            Argument::Skip => " :+".into(),
            Argument::Routine(callee) => {
                let stub = self.printer.stubs.label(callee, program.functions[self.id].bank.window());
                // The SNES's home may be linked at its slow mirror.
                let fast = if instruction.mnemonic == Mnemonic::Jsl { "$800000|" } else { "" };
                format!(" {fast}{}", stub.unwrap_or(&symbols.functions[&callee]))
            }
            Argument::Targets { high, index } => {
                let table =
                    self.routine.lines.iter().enumerate().skip(position).find_map(|(at, line)| {
                        if let Line::Targets(first, _) = line { Some((at, *first)) } else { None }
                    });
                let (at, first) = table.expect("a switch ends in its table");
                let is_jump = instruction.mnemonic == Mnemonic::Jmp;
                let lead =
                    if first > 0 { format!("-{}", u32::from(first) << u8::from(is_jump)) } else { String::new() };
                let (table, index) =
                    (format!("L{at}_{}{lead}", if high { "high" } else { "low" }), register_name(index));
                if is_jump { format!(" (.loword({table}),{index})") } else { format!(" {table},{index}") }
            }
            Argument::Asm(value) => {
                let Op::Asm(pieces) = &program.functions[self.id][value] else { unreachable!("it was split from one") };
                let piece = |piece: &AsmPiece| match piece {
                    AsmPiece::Text(text) => text.clone(),
                    AsmPiece::Object(object) => format!("::{}", symbols.of_object(*object)),
                    AsmPiece::Function(function) => format!("::{}", symbols.functions[function]),
                };
                _ = writeln!(self.text, ".scope\n{}\n.endscope", pieces.iter().map(piece).collect::<String>());
                return;
            }
            Argument::Var(_) | Argument::Part(..) | Argument::Memory(..) => {
                format!(" {}", self.memory_operand(instruction))
            }
        };
        _ = writeln!(self.text, "    {}{operand}", instruction.mnemonic.name());
    }

    fn memory_operand(&mut self, instruction: Instruction) -> String {
        let (Printer { program, frames, memory, symbols, .. }, lir) = (self.printer, &self.routine.lir);
        let (var, inside, index) = match instruction.argument {
            Argument::Var(var) => (Some(var), None, None),
            Argument::Part(..) => (None, None, None),
            Argument::Memory(address, index) => match lir.addresses[address].base {
                Base::Pointer([low, ..]) => (Some(low), None, index),
                Base::Arithmetic(register) => return format!("${register:04X}"),
                _ => (None, lir.addresses[address].reach.map(|reach| reach.1.low as i32), index),
            },
            _ => unreachable!("it names memory"),
        };
        let Some((item, offset)) = item_of(frames, self.id, lir, instruction.argument) else {
            return format!(
                "#{}",
                number_text(var.and_then(|var| lir.as_number(var)).expect("only a number has no item"))
            );
        };
        let mut text = unhidden(symbols.expression(item, offset, inside.unwrap_or(offset)));
        if let Some(name) = var.filter(|_| matches!(item, Item::Slot(_))).and_then(|var| self.name_of(var)) {
            let names = &mut self.names;
            text = self
                .aliases
                .entry((name.clone(), text))
                .or_insert_with(|| names.fresh(&name, Some(&symbols.names)))
                .clone();
        }
        let starts_low = match item {
            _ if memory.is_zero_page(program, item) => offset < 0,
            Item::Object(id) => matches!(program.objects[id].storage, Storage::Absolute(..256)),
            _ => false,
        };
        match (self.mode(instruction), var.map(|var| lir.vars[var].home)) {
            (_, Some(Home::Address { .. })) if var.is_some_and(|var| lir.is_word(var)) => format!("#.loword({text})"),
            (_, Some(Home::Address { byte, .. })) => format!("#{}({text})", ['<', '>', '^'][usize::from(byte)]),
            (Mode::IndirectY, _) => format!("({text}),y"),
            (Mode::ZeroPageIndirect, _) => format!("({text})"),
            (Mode::IndirectLongY, _) => format!("[{text}],y"),
            (Mode::IndirectLong, _) => format!("[{text}]"),
            (Mode::Long, _) => format!("f:{text}"),
            (Mode::LongX, _) => format!("f:{text},x"),
            (mode, _) => {
                let text = if starts_low && mode.size() == 3 { format!("a:.loword({text})") } else { text };
                index.map_or(text.clone(), |index| format!("{text},{}", register_name(index)))
            }
        }
    }

    fn name_of(&self, var: Var) -> Option<String> {
        let (object, byte) = self.routine.lir.vars[var].name?;
        let object = &self.printer.program.objects[object];
        Some(byte.map_or(object.name.clone(), |byte| {
            if object.size == 2 { object.plane_name(byte.into(), 1) } else { format!("{}.{byte}", object.name) }
        }))
    }

    /// A comment that says where the arguments and the result are.
    fn heading(&self, convention: &Convention) -> String {
        let Printer { program, frames, symbols, .. } = self.printer;
        let function = &program.functions[self.id];
        let place = |location: &Location| match *location {
            Location::Register(reg) => Some(format!("{reg:?}")),
            Location::Home(var) => {
                let (slot, byte) = frames.home(self.id, var);
                Some(symbols.expression(Item::Slot(slot), byte.into(), 0))
            }
            Location::Argument(byte) => Some(symbols.expression(Item::Arguments, byte.into(), 0)),
            Location::Unused => None,
        };
        let places = |locations: &[Location]| locations.iter().filter_map(place).collect::<Vec<_>>().join("/");
        let name =
            |&param: &Value| function.insts[param].variable.map_or("argument", |object| &program.objects[object].name);
        let params =
            function.params().iter().map(name).zip(convention.params.iter().map(|locations| places(locations)));
        let result: Vec<_> = (0..convention.result_bytes()).map(super::convention::fixed_location).collect();
        let parts: Vec<_> = params
            .chain([("result", places(&result))])
            .filter(|part| !part.1.is_empty())
            .map(|(name, places)| format!("{name} in {places}"))
            .collect();
        if parts.is_empty() { String::new() } else { format!("; {}\n", parts.join(", ")) }
    }
}

fn number_text(number: u16) -> String {
    if number < 100 { number.to_string() } else { format!("${number:02X}") }
}

fn register_name(index: Reg) -> char {
    if index == Reg::X { 'x' } else { 'y' }
}

/// A public or external symbol keeps the user's name, even where that looks like one of the routine's labels.
fn unhidden(expression: String) -> String {
    if is_label(&expression) { format!("::{expression}") } else { expression }
}

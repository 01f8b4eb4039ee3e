//! The symbols of a module, and the text that declares its variables and tables.

use super::m6502::convention::is_cdecl;
use super::memory::{Item, Memory};
use super::names::Names;
use crate::ir::{Field, FunctionId, Linkage, Object, ObjectId, Program, Storage};
use crate::opt::calls::CallGraph;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::fmt::Write;

const BYTES_PER_LINE: usize = 16;

pub struct Symbols<'a> {
    program: &'a Program,
    memory: &'a Memory,
    pub names: Names,
    pub functions: IndexMap<FunctionId, String>,
    /// The label of each stretch of an item, by offset.
    items: IndexMap<Item, Vec<(u32, String)>>,
}

/// The named stretches of an object.
fn stretches(object: &Object) -> Vec<(u32, String)> {
    let named = |field: &Field| (field.offset, format!("{}.{}", object.name, field.name));
    match &object.fields[..] {
        _ if !object.parts.is_empty() => object.parts.iter().map(|part| (part.offset, part.name.clone())).collect(),
        [first, _, ..]
            if object.size == object.element_size
                && first.offset == 0
                && !object.volatile
                && object.rom().is_none() =>
        {
            object.fields.iter().map(named).collect()
        }
        _ => vec![(0, object.name.clone())],
    }
}

impl<'a> Symbols<'a> {
    pub fn new(program: &'a Program, graph: &CallGraph, memory: &'a Memory, arguments: &str) -> Self {
        let mut symbols =
            Self { program, memory, names: Names::default(), functions: IndexMap::new(), items: IndexMap::new() };
        let own_symbol = |id: FunctionId| match &program.functions[id].linkage {
            Linkage::Main { symbol }
            | Linkage::Public { symbol: Some(symbol), .. }
            | Linkage::External { symbol, .. } => Some(symbol),
            _ => None,
        };
        let given = |object: &'a Object| {
            if let Storage::External(symbol) = &object.storage { Some(symbol) } else { object.export.as_ref() }
        };
        let fixed = program.functions.keys().filter_map(own_symbol).chain(program.objects.values().filter_map(given));
        fixed
            .map(String::as_str)
            .chain([arguments, "sreg", "pusha", "pushax", "pusheax", "popa", "popax", "popeax"])
            .for_each(|symbol| symbols.names.reserve(symbol));
        let objects = memory
            .rom
            .iter()
            .map(|entry| entry.0)
            .chain(memory.outside.iter().copied())
            .chain(memory.locals.keys().copied());
        let mut items: Vec<_> = memory
            .zero_page
            .keys()
            .chain(memory.ram.keys())
            .chain(memory.cartridge_ram.keys())
            .chain(memory.work_ram.iter().flat_map(IndexMap::keys))
            .copied()
            .chain(objects.map(Item::Object))
            .collect();
        // The user's globals come first, and so keep their names.
        items.sort_by_key(|item| {
            if let Item::Object(id) = item {
                (program.objects[*id].storage == Storage::Local, Some((program.objects[*id].span.file, *id)))
            } else {
                (true, None)
            }
        });
        for item in items {
            let mut fresh = |name: &str| symbols.names.fresh(name, None);
            let labels = match item {
                Item::Object(id) => match given(&program.objects[id]) {
                    Some(symbol) => vec![(0, symbol.clone())],
                    None => stretches(&program.objects[id])
                        .into_iter()
                        .map(|(offset, name)| (offset, fresh(&name)))
                        .collect(),
                },
                Item::Slot(slot) => vec![(0, fresh(&slot.name()))],
                Item::Locals => vec![(0, fresh("locals"))],
                Item::Nil => vec![(0, fresh("nil"))],
                Item::Arguments => vec![(0, arguments.into())],
            };
            symbols.items.insert(item, labels);
        }
        for id in graph.bottom_up().rev() {
            // The symbol of a routine with C's convention is its bridge's.
            let symbol = own_symbol(id).filter(|_| !is_cdecl(&program.functions[id])).cloned();
            let symbol = symbol.unwrap_or_else(|| symbols.names.fresh(&program.functions[id].name, None));
            symbols.functions.insert(id, symbol);
        }
        symbols
    }

    /// An offset in an item, counted from the label of the stretch that holds `inside`.
    pub fn expression(&self, item: Item, offset: i32, inside: i32) -> String {
        let labels = &self.items[&item];
        let (start, label) = &labels[labels.partition_point(|label| label.0 as i32 <= inside).saturating_sub(1)];
        match offset - *start as i32 {
            0 => label.clone(),
            rest => format!("{label}{rest:+}"),
        }
    }

    pub fn of_object(&self, object: ObjectId) -> String {
        self.expression(Item::Object(object), 0, 0)
    }

    pub fn write_variables(&self, text: &mut String, ram_segment: &str) {
        for &id in &self.memory.outside {
            let (object, symbol) = (&self.program.objects[id], self.of_object(id));
            _ = match object.storage {
                Storage::Absolute(address) => writeln!(text, "{symbol} := ${address:04X}"),
                _ => writeln!(text, ".global{} {symbol}", if object.zero_page { "zp" } else { "" }),
            };
        }
        for (segment, items) in [
            ("ZEROPAGE", &self.memory.zero_page),
            (ram_segment, &self.memory.ram),
            ("CARTRAM", &self.memory.cartridge_ram),
            ("WRAM0", &self.memory.work_ram[0]),
            ("WRAM1", &self.memory.work_ram[1]),
        ] {
            if !items.is_empty() {
                _ = writeln!(text, "\n.segment \"{segment}\"");
            }
            for (item, &size) in items {
                for (label, stretch) in self.stretches(*item, size) {
                    _ = writeln!(text, "{label}: .res {}", stretch.len());
                }
            }
        }
        for (&id, &offset) in &self.memory.locals {
            for (start, label) in &self.items[&Item::Object(id)] {
                _ = writeln!(text, "{label} := {}", self.expression(Item::Locals, (offset + start) as i32, 0));
            }
        }
        for (item, labels) in &self.items {
            let is_exported = matches!(item, Item::Object(id) if self.program.objects[*id].export.is_some());
            if is_exported || *item == Item::Arguments {
                _ = writeln!(
                    text,
                    ".export{} {}",
                    if self.memory.zero_page.contains_key(item) { "zp" } else { "" },
                    labels[0].1
                );
            }
        }
    }

    fn stretches(&self, item: Item, size: u32) -> impl Iterator<Item = (&str, std::ops::Range<usize>)> {
        let labels = &self.items[&item];
        let ends = labels.iter().skip(1).map(|label| label.0).chain([size]);
        labels.iter().zip(ends).map(|((start, label), end)| (label.as_str(), *start as usize..end as usize))
    }

    pub fn write_tables(&self, text: &mut String, segment: &str, tables: &[(ObjectId, u32)]) {
        if !tables.is_empty() {
            _ = writeln!(text, "\n.segment \"{segment}\"");
        }
        for &(id, padding) in tables {
            let object = &self.program.objects[id];
            if padding > 0 {
                _ = writeln!(text, "    .res {padding} ; keeps the next table within a page");
            }
            for (label, stretch) in self.stretches(Item::Object(id), object.size) {
                _ = writeln!(text, "{label}:");
                self.write_bytes(text, object, stretch);
            }
        }
    }

    fn write_bytes(&self, text: &mut String, object: &Object, stretch: std::ops::Range<usize>) {
        let data = object.rom().expect("it is a table");
        let halves = data
            .pointers
            .iter()
            .flat_map(|pointer| [(pointer.at, ('<', pointer)), (pointer.at + object.byte_stride, ('>', pointer))]);
        let halves: FxHashMap<_, _> = halves.collect();
        for at in stretch.clone() {
            text.push_str(match (at - stretch.start) % BYTES_PER_LINE {
                0 => "    .byte ",
                _ => ",",
            });
            _ = match halves.get(&(at as u32)) {
                Some((half, to)) => {
                    write!(text, "{half}({})", self.expression(Item::Object(to.target), to.offset, to.offset))
                }
                None => write!(text, "${:02X}", data.bytes[at]),
            };
            if at + 1 == stretch.end || (at + 1 - stretch.start).is_multiple_of(BYTES_PER_LINE) {
                text.push('\n');
            }
        }
    }
}

//! The map file and the label file, in ld65's formats.

use super::modules::{Definition, Module, Symbol};
use super::{Linker, Program};
use crate::object::{DebugSymbol, LineKind};
use rustc_hash::FxHashSet;
use std::fmt::{self, Write};

/// The text that a function writes.
pub fn text(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut text = String::new();
    write(&mut text).expect("a String takes any text");
    text
}

impl Program {
    pub fn map(&self) -> String {
        self.linker.layout_map(false) + &text(|out| self.linker.write_symbol_lists(out, false))
    }

    /// The map with empty segments and unused exports too.
    pub fn verbose_map(&self) -> String {
        self.linker.layout_map(true) + &text(|out| self.linker.write_symbol_lists(out, true))
    }

    /// The labels in the VICE emulator's format.
    pub fn labels(&self) -> String {
        let linker = &self.linker;
        let exports = linker.exports_by_name().into_iter().map(|export| (export.name.into(), export.value));
        let mut seen = FxHashSet::default();
        let labels = linker.debug_labels().filter_map(|(module, DebugSymbol { definition, .. })| {
            let (name, value) =
                (linker.modules[module].object.text(definition.name), linker.value(module, definition.value, 0).ok()?);
            seen.insert((name.clone(), value, linker.segment_of(module, definition.value))).then_some((name, value))
        });
        text(|out| exports.chain(labels).try_for_each(|(name, value)| writeln!(out, "al {value:06X} .{name}")))
    }
}

struct Export<'a> {
    name: &'a str,
    symbol: &'a Symbol,
    definition: Definition,
    value: i64,
}

fn heading(out: &mut String, title: &str) -> fmt::Result {
    writeln!(out, "\n\n{title}:\n{:-<1$}", "", title.len() + 1)
}

impl Linker {
    pub fn debug_labels(&self) -> impl Iterator<Item = (usize, &DebugSymbol)> {
        let symbols = self
            .order
            .iter()
            .flat_map(|&module| self.modules[module].object.symbols.iter().map(move |symbol| (module, symbol)));
        symbols.filter(|(_, symbol)| symbol.definition.is_label && symbol.import.is_none())
    }

    fn exports_by_name(&self) -> Vec<Export<'_>> {
        let exports = self.symbols.iter().enumerate().filter_map(|(index, (name, symbol))| {
            Some(Export { name, symbol, definition: symbol.definition?, value: self.symbol_value(index, 0).ok()? })
        });
        let mut exports: Vec<_> = exports.collect();
        exports.sort_by_key(|export| export.name);
        exports
    }

    pub fn layout_map(&self, verbose: bool) -> String {
        text(|out| {
            out.push_str("Modules list:\n-------------\n");
            self.order.iter().try_for_each(|&module| self.write_module(out, &self.modules[module], verbose))?;
            heading(out, "Segment list")?;
            writeln!(out, "Name                   Start     End    Size  Align\n{:-<52}", "")?;
            let mut segments: Vec<_> =
                self.segments.iter().filter(|(_, segment)| verbose || segment.size > 0).collect();
            segments.sort_by_key(|&(name, segment)| (segment.address(), name));
            segments.into_iter().try_for_each(|(name, segment)| {
                let (start, size, alignment) = (segment.address(), segment.size, segment.alignment);
                let end = start + i64::from(size.saturating_sub(1));
                writeln!(out, "{name:20}  {start:06X}  {end:06X}  {size:06X}  {alignment:05X}")
            })
        })
    }

    fn write_module(&self, out: &mut String, module: &Module, verbose: bool) -> fmt::Result {
        match module.library {
            Some(library) => writeln!(out, "{}({}):", self.libraries[library], module.name)?,
            None => writeln!(out, "{}:", module.name)?,
        }
        for (section, placement) in
            module.object.sections.iter().zip(&module.placements).filter(|(section, _)| verbose || section.size > 0)
        {
            let (name, offset, padding) = (module.object.text(section.name), placement.offset, placement.padding);
            writeln!(
                out,
                "    {name:17} Offs={offset:06X}  Size={:06X}  Align={:05X}  Fill={padding:04X}",
                section.size, section.alignment
            )?;
        }
        Ok(())
    }

    fn write_symbol_lists(&self, out: &mut String, verbose: bool) -> fmt::Result {
        let in_table = |export: &Export| export.definition.priorities != [0; 7];
        let is_used = |export: &Export| !export.symbol.importers.is_empty();
        let exports = self.exports_by_name();
        let mut listed: Vec<_> =
            exports.iter().filter(|export| verbose || is_used(export) || in_table(export)).collect();
        for title in ["Exports list by name", "Exports list by value"] {
            heading(out, title)?;
            for (index, export) in listed.iter().enumerate() {
                let (used, table) = (if is_used(export) { 'R' } else { ' ' }, if in_table(export) { 'I' } else { ' ' });
                let (kind, size) = (
                    if export.definition.is_label { 'L' } else { 'E' },
                    ['Z', 'A', 'F', 'L'][export.definition.address_size as usize - 1],
                );
                write!(
                    out,
                    "{:25} {:06X} {used}{kind}{size}{table}   {}",
                    export.name,
                    export.value,
                    ["", "\n"][index % 2]
                )?;
            }
            out.push('\n');
            listed.sort_by_key(|export| export.value);
        }
        heading(out, "Imports list")?;
        for export in exports.iter().filter(|export| verbose || is_used(export)) {
            writeln!(out, "{} ({}):", export.name, self.modules[export.definition.module].name)?;
            for &(module, import) in export.symbol.importers.iter().rev() {
                let Module { name, object, .. } = &self.modules[module];
                let mentions = object.imports[import].mentions;
                let mut lines = object.list(mentions.definition).iter().chain(object.list(mentions.references));
                match lines
                    .find(|&&line| object.lines[line as usize].kind == LineKind::Assembly)
                    .map(|&line| object.place(line))
                {
                    Some(place) => writeln!(out, "    {name:25} {}({})", place.file, place.line)?,
                    None => writeln!(out, "    {name:25}")?,
                }
            }
        }
        writeln!(out)
    }
}

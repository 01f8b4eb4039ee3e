//! The debug file that Mesen and other debuggers read, in ld65's format.

use super::map::text;
use super::modules::Module;
use super::{Linker, Program};
use crate::object::{DebugSymbol, LineKind, Object};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use std::fmt::{self, Write};

impl Program {
    pub fn debug_file(&self) -> String {
        text(|out| Writer::new(&self.linker).write(out, self))
    }
}

/// A module's first id of each kind.
#[derive(Clone, Copy, Default)]
struct Bases {
    line: u32,
    span: u32,
    scope: u32,
    symbol: u32,
    source_symbol: u32,
}

struct Writer<'a> {
    linker: &'a Linker,
    /// By the index of the module.
    bases: Vec<Bases>,
    totals: Bases,
    /// For each name, size and time, the modules that come from it.
    files: IndexMap<(&'a [u8], u32, u32), Vec<u32>, FxBuildHasher>,
    file_ids: Vec<Vec<usize>>,
    types: IndexSet<&'a [u8], FxBuildHasher>,
}

/// A name in quotes. The format has no escapes, so what would end the name or the record becomes `_`.
fn quoted(name: &[u8]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        String::from_utf8_lossy(name)
            .chars()
            .try_for_each(|c| f.write_char(if c == '"' || c.is_control() { '_' } else { c }))?;
        f.write_char('"')
    })
}

/// Writes `,key=a+b+c`, or nothing if there is no value.
fn field(out: &mut String, key: &str, values: impl IntoIterator<Item = impl Into<u64>>) -> fmt::Result {
    for (index, value) in values.into_iter().enumerate() {
        if index == 0 {
            out.extend([",", key, "="])
        } else {
            out.push('+')
        }
        write!(out, "{}", value.into())?;
    }
    Ok(())
}

fn nonzero(value: u32) -> Option<u32> {
    (value != 0).then_some(value)
}

impl<'a> Writer<'a> {
    fn new(linker: &'a Linker) -> Self {
        let (bases, file_ids) = (vec![Bases::default(); linker.modules.len()], vec![Vec::new(); linker.modules.len()]);
        let mut this = Self {
            linker,
            bases,
            totals: Bases::default(),
            files: Default::default(),
            file_ids,
            types: Default::default(),
        };
        for (id, (index, object)) in (0..).zip(linker.order.iter().map(|&index| (index, &linker.modules[index].object)))
        {
            this.bases[index] = this.totals;
            this.totals.line += object.lines.len() as u32;
            this.totals.span += object.spans.len() as u32;
            this.totals.scope += object.scopes.len() as u32;
            this.totals.symbol += object.symbols.len() as u32;
            this.totals.source_symbol += object.source_symbols.len() as u32;
            for file in &object.files {
                let entry = this.files.entry((object.bytes(file.name), file.size, file.modified));
                this.file_ids[index].push(entry.index());
                entry.or_default().push(id);
            }
            this.types.extend(object.source_symbols.iter().map(|symbol| object.bytes(symbol.data_type)));
            this.types
                .extend(object.spans.iter().map(|span| object.bytes(span.data_type)).filter(|bytes| !bytes.is_empty()));
        }
        this
    }

    fn write(&self, out: &mut String, program: &Program) -> fmt::Result {
        let Bases { line, span, scope, symbol, source_symbol } = self.totals;
        let linker = self.linker;
        let (files, libraries, modules) = (self.files.len(), linker.libraries.len(), linker.order.len());
        writeln!(out, "version\tmajor=2,minor=0")?;
        write!(
            out,
            "info\tcsym={source_symbol},file={files},lib={libraries},line={line},mod={modules},scope={scope},"
        )?;
        writeln!(out, "seg={},span={span},sym={symbol},type={}", linker.segments.len(), self.types.len())?;
        self.each_module(out, Self::source_symbols)?;
        for (id, (&(name, size, modified), modules)) in self.files.iter().enumerate() {
            write!(out, "file\tid={id},name={},size={size},mtime=0x{modified:08X}", quoted(name))?;
            field(out, "mod", modules.iter().copied())?;
            out.push('\n');
        }
        for (id, name) in linker.libraries.iter().enumerate() {
            writeln!(out, "lib\tid={id},name={}", quoted(name.as_bytes()))?;
        }
        self.each_module(out, Self::lines)?;
        self.each_module(out, Self::module)?;
        for (id, (segment, details)) in program.segments().zip(linker.segments.values()).enumerate() {
            write!(
                out,
                "seg\tid={id},name={},start=0x{:06X},size=0x{:04X},",
                quoted(segment.name.as_bytes()),
                segment.address,
                segment.size
            )?;
            write!(
                out,
                "addrsize={},type={}",
                details.address_size.name(),
                if segment.writable { "rw" } else { "ro" }
            )?;
            segment
                .stored
                .map_or(Ok(()), |(file, offset)| write!(out, ",oname={},ooffs={offset}", quoted(file.as_bytes())))?;
            out.push('\n');
        }
        self.each_module(out, Self::spans)?;
        self.each_module(out, Self::scopes)?;
        self.each_module(out, Self::symbols)?;
        for (id, bytes) in self.types.iter().enumerate() {
            let hex = fmt::from_fn(|f| bytes.iter().try_for_each(|byte| write!(f, "{byte:02X}")));
            writeln!(out, "type\tid={id},val=\"{hex}\"")?;
        }
        Ok(())
    }

    fn each_module(&self, out: &mut String, write: fn(&Self, &mut String, Current) -> fmt::Result) -> fmt::Result {
        self.linker.order.iter().enumerate().try_for_each(|(id, &index)| {
            let module = &self.linker.modules[index];
            write(self, out, Current { id, index, module, object: &module.object, bases: self.bases[index] })
        })
    }

    fn module(&self, out: &mut String, Current { id, index, module, .. }: Current) -> fmt::Result {
        write!(out, "mod\tid={id},name={},file={}", quoted(module.name.as_bytes()), self.file_ids[index][0])?;
        field(out, "lib", module.library.map(|library| library as u32))?;
        writeln!(out)
    }

    fn source_symbols(&self, out: &mut String, Current { object, bases, .. }: Current) -> fmt::Result {
        for (symbol, id) in object.source_symbols.iter().zip(bases.source_symbol..) {
            let (name, data_type) =
                (quoted(object.bytes(symbol.name)), self.types.get_index_of(object.bytes(symbol.data_type)));
            write!(out, "csym\tid={id},name={name},scope={}", bases.scope + symbol.scope)?;
            field(out, "type", data_type.map(|index| index as u32))?;
            write!(out, ",sc={}", ["auto", "reg", "static", "ext"][symbol.storage as usize])?;
            if symbol.offset != 0 {
                write!(out, ",offs={}", symbol.offset)?;
            }
            field(out, "sym", symbol.symbol.map(|symbol| bases.symbol + symbol))?;
            out.push('\n');
        }
        Ok(())
    }

    fn lines(&self, out: &mut String, Current { index, object, bases, .. }: Current) -> fmt::Result {
        for (line, id) in object.lines.iter().zip(bases.line..) {
            write!(out, "line\tid={id},file={},line={}", self.file_ids[index][line.file as usize], line.number)?;
            field(out, "type", (line.kind != LineKind::Assembly).then_some(line.kind as u32))?;
            field(out, "count", nonzero(line.depth))?;
            // A debugger puts a line's breakpoint on the span that is listed last.
            field(out, "span", object.list(line.spans).iter().rev().map(|span| bases.span + span))?;
            out.push('\n');
        }
        Ok(())
    }

    fn spans(&self, out: &mut String, Current { module, object, bases, .. }: Current) -> fmt::Result {
        for (span, id) in object.spans.iter().zip(bases.span..) {
            let placement = module.placements[span.section as usize];
            write!(
                out,
                "span\tid={id},seg={},start={},size={}",
                placement.segment,
                placement.offset.wrapping_add(span.start),
                span.size
            )?;
            let data_type = Some(object.bytes(span.data_type)).filter(|bytes| !bytes.is_empty());
            field(out, "type", data_type.and_then(|bytes| self.types.get_index_of(bytes)).map(|index| index as u32))?;
            out.push('\n');
        }
        Ok(())
    }

    fn scopes(&self, out: &mut String, Current { id: module, object, bases, .. }: Current) -> fmt::Result {
        for (scope, id) in object.scopes.iter().zip(bases.scope..) {
            let kind = [",type=global", "", ",type=scope", ",type=struct", ",type=enum"][scope.kind as usize];
            write!(out, "scope\tid={id},name={},mod={module}{kind}", quoted(object.bytes(scope.name)))?;
            field(out, "size", scope.size.and_then(nonzero))?;
            field(out, "parent", Some(bases.scope + scope.parent).filter(|&parent| parent != id))?;
            field(out, "sym", scope.label.map(|label| bases.symbol + label))?;
            field(out, "span", object.list(scope.spans).iter().rev().map(|span| bases.span + span))?;
            out.push('\n');
        }
        Ok(())
    }

    fn symbols(&self, out: &mut String, Current { index, module, object, bases, .. }: Current) -> fmt::Result {
        let linker = self.linker;
        for (&DebugSymbol { definition, owner, is_cheap_local, import, .. }, id) in
            object.symbols.iter().zip(bases.symbol..)
        {
            write!(
                out,
                "sym\tid={id},name={},addrsize={}",
                quoted(object.bytes(definition.name)),
                definition.address_size.name()
            )?;
            field(out, "size", definition.size.and_then(nonzero))?;
            let (key, base) = if is_cheap_local { ("parent", bases.symbol) } else { ("scope", bases.scope) };
            field(out, key, [base.wrapping_add(owner)])?;
            for (key, lines) in [("def", definition.mentions.definition), ("ref", definition.mentions.references)] {
                field(out, key, object.list(lines).iter().map(|line| bases.line + line))?;
            }
            if let Some(import) = import {
                out.push_str(",type=imp");
                let export = linker.symbols[module.imports[import as usize]].definition;
                field(
                    out,
                    "exp",
                    export.and_then(|export| Some(self.bases[export.module].symbol + export.debug_symbol?)),
                )?;
            } else {
                write!(out, ",val=0x{:X}", linker.value(index, definition.value, 0).unwrap_or(0))?;
                field(out, "seg", linker.segment_of(index, definition.value).map(|segment| segment as u32))?;
                out.push_str(if definition.is_label { ",type=lab" } else { ",type=equ" });
            }
            out.push('\n');
        }
        Ok(())
    }
}

/// The module whose records are being written.
#[derive(Clone, Copy)]
struct Current<'a> {
    id: usize,
    index: usize,
    module: &'a Module,
    object: &'a Object,
    bases: Bases,
}

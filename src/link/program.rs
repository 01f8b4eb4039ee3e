//! A linked program, and what can be asked of it.

use super::config::Kind;
use super::{Linker, OutputFile, Part};
use crate::object::{Message, elf};

pub struct Program {
    /// In the order of their first memory areas.
    pub files: Vec<OutputFile>,
    pub warnings: Vec<Message>,
    pub(super) linker: Linker,
}

#[derive(Clone, Debug)]
pub struct AreaUse<'a> {
    pub name: &'a str,
    pub start: u32,
    pub size: u32,
    /// The distance from its start to the end of its highest segment.
    pub used: u32,
}

#[derive(Clone, Debug)]
pub struct PlacedSegment<'a> {
    pub name: &'a str,
    /// The address that it runs at, and the area there. An empty segment may have none.
    pub address: u32,
    pub area: Option<&'a str>,
    pub size: u32,
    pub writable: bool,
    /// The name of the output file that holds it, and its offset there.
    pub stored: Option<(&'a str, usize)>,
}

#[derive(Clone, Debug)]
pub struct SymbolValue {
    pub name: String,
    pub value: i64,
    pub size: Option<u32>,
    /// An index into the program's segments; `None` for a constant.
    pub segment: Option<usize>,
    pub exported: bool,
}

impl Program {
    pub fn areas(&self) -> impl Iterator<Item = AreaUse<'_>> {
        let areas = self.linker.config.areas.iter();
        areas.map(|(name, area)| AreaUse {
            name,
            start: area.start as u32,
            size: area.size as u32,
            used: area.used as u32,
        })
    }

    pub fn segments(&self) -> impl Iterator<Item = PlacedSegment<'_>> {
        let config = &self.linker.config;
        self.linker.segments.iter().map(|(name, segment)| {
            let rule = config.rules.get(name);
            PlacedSegment {
                name,
                address: segment.address() as u32,
                area: rule.and_then(|rule| config.areas.get_index(rule.run)).map(|(name, _)| name.as_str()),
                size: segment.size,
                writable: rule.is_none_or(|rule| matches!(rule.kind, Kind::ReadWrite | Kind::Uninitialised)),
                stored: rule.map(|rule| config.areas[rule.load].file.as_str()).zip(segment.file_offset),
            }
        })
    }

    /// Each module's part of each segment, largest first.
    pub fn parts(&self) -> Vec<Part> {
        self.linker.parts(&self.linker.segments)
    }

    /// The value of an exported symbol.
    pub fn symbol(&self, name: &str) -> Option<i64> {
        self.linker.symbol_value(self.linker.symbols.get_index_of(name)?, 0).ok()
    }

    /// The exports, then the other labels of the modules that have debug information.
    pub fn symbols(&self) -> Vec<SymbolValue> {
        let linker = &self.linker;
        let symbol = |name: &str, module, value, size, exported| {
            let (segment, value) = (linker.segment_of(module, value), linker.value(module, value, 0).ok()?);
            Some(SymbolValue { name: name.into(), value, size, segment, exported })
        };
        let exports = linker.symbols.iter().filter_map(|(name, export)| {
            export
                .definition
                .and_then(|definition| symbol(name, definition.module, definition.value, definition.size, true))
        });
        let labels = linker.debug_labels().filter(|(_, label)| label.export.is_none()).filter_map(|(module, label)| {
            let name = linker.modules[module].object.text(label.definition.name);
            symbol(&name, module, label.definition.value, label.definition.size, false)
        });
        exports.chain(labels).collect()
    }

    /// The program as an ELF file. Its entry point is the reset vector, if a stored segment covers that.
    pub fn elf(&self) -> Result<Vec<u8>, goblin::error::Error> {
        let (mut sections, mut section_of_segment) = (Vec::new(), Vec::new());
        for PlacedSegment { name, address, size, writable, stored, .. } in self.segments() {
            section_of_segment.push((size > 0).then_some(sections.len()));
            let file = |name| self.files.iter().find(|file| file.name == name);
            let bytes = stored.and_then(|(name, offset)| file(name)?.bytes.get(offset..offset + size as usize));
            sections.extend((size > 0).then_some(elf::Section { name, address, size, bytes, writable }));
        }
        let reset_vector = |section: &elf::Section| {
            let bytes = section.bytes?.get(0xFFFC_u32.checked_sub(section.address)? as usize..)?;
            Some(u16::from_le_bytes(*bytes.first_chunk()?).into())
        };
        let values = self.symbols();
        let symbols = values.iter().map(|symbol| elf::Symbol {
            name: &symbol.name,
            value: symbol.value as u32,
            size: symbol.size.unwrap_or(0),
            section: symbol.segment.and_then(|segment| section_of_segment[segment]),
            global: symbol.exported,
        });
        elf::write(&sections, &symbols.collect::<Vec<_>>(), sections.iter().rev().find_map(reset_vector).unwrap_or(0))
    }
}

//! Takes in objects and library members: their symbols, and their parts of each segment.

use super::{Fault, LibraryFile, Linker, Part, Result};
use crate::object::{self, *};
use std::cell::Cell;

/// The module that holds what the linker itself defines.
pub const OWN: usize = 0;

pub struct Module {
    pub name: String,
    pub library: Option<usize>,
    pub object: Object,
    /// The symbol that each import names.
    pub imports: Vec<usize>,
    pub placements: Vec<Placement>,
}

/// Where a section lies in its segment.
#[derive(Clone, Copy)]
pub struct Placement {
    pub segment: usize,
    pub offset: u32,
    /// The bytes before it that align it.
    pub padding: u32,
}

#[derive(Default)]
pub struct Symbol {
    pub definition: Option<Definition>,
    /// Pairs of a module and one of its imports.
    pub importers: Vec<(usize, usize)>,
    pub known_value: Cell<Option<i64>>,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub module: usize,
    pub value: Value,
    pub address_size: AddressSize,
    pub is_label: bool,
    pub lines: List,
    pub size: Option<u32>,
    pub priorities: Priorities,
    /// An index into the module's debug symbols.
    pub debug_symbol: Option<u32>,
}

pub struct Segment {
    pub address_size: AddressSize,
    pub alignment: u32,
    pub size: u32,
    /// Pairs of a module and one of its sections.
    pub sections: Vec<(usize, usize)>,
    /// The memory area that it runs in, and its address there.
    pub home: Option<(usize, i64)>,
    /// Its offset in the file of its load area, if it is written.
    pub file_offset: Option<usize>,
}

impl Segment {
    pub fn address(&self) -> i64 {
        self.home.map_or(0, |(_, address)| address)
    }
}

impl Linker {
    pub fn add_own_module(&mut self, config_name: &str) -> Result {
        let mut object = Object::default();
        let name = object.add_text(config_name.as_bytes());
        object.files.push(File { name, modified: 0, size: 0 });
        self.declare("[linker generated]".into(), object)?;
        for (name, value) in self.options.defines.clone() {
            self.define_number(&name, value, false, None)?;
        }
        for (name, size) in self.options.forced_imports.clone() {
            self.add_own_import(&name, size, None);
        }
        Ok(())
    }

    fn config_line(&mut self, number: Option<u32>) -> List {
        let own = &mut self.modules[OWN].object;
        let first = own.lines.len() as u32;
        own.lines.extend(number.map(|number| Line {
            file: 0,
            number,
            kind: LineKind::Assembly,
            depth: 0,
            spans: List::default(),
        }));
        own.add_list(first..own.lines.len() as u32)
    }

    pub fn add_own_import(&mut self, name: &str, address_size: AddressSize, line: Option<u32>) -> u32 {
        let mentions = Mentions { references: self.config_line(line), ..Mentions::default() };
        let own = &mut self.modules[OWN].object;
        let import = Import { name: own.add_text(name.as_bytes()), address_size, mentions };
        own.imports.push(import);
        self.bind_imports(OWN);
        self.modules[OWN].imports.len() as u32 - 1
    }

    pub fn own_definition(&mut self, expr: ExprId, line: Option<u32>) -> Definition {
        let (value, address_size, lines) = (Value::Expr(expr), AddressSize::Absolute, self.config_line(line));
        Definition {
            module: OWN,
            value,
            address_size,
            is_label: false,
            lines,
            size: None,
            priorities: [0; 7],
            debug_symbol: None,
        }
    }

    pub fn define_number(&mut self, name: &str, value: i64, is_label: bool, line: Option<u32>) -> Result {
        let expr = self.modules[OWN].object.exprs.push(Expr::Literal(value));
        let definition = Definition { is_label, ..self.own_definition(expr, line) };
        self.define(name, definition)
    }

    pub fn define(&mut self, name: &str, definition: Definition) -> Result {
        let symbol = self.symbols.entry(name.into()).or_default();
        let Some(first) = symbol.definition else {
            symbol.definition = Some(definition);
            return Ok(());
        };
        if self.options.allow_multiple_definitions {
            return Ok(());
        }
        let [first, second] =
            [first, definition].map(|Definition { module, lines, .. }| (&self.modules[module], lines));
        let error = Message::error(format!("`{name}` is exported by both {} and {}", first.0.name, second.0.name));
        Err(error
            .at([second, first].into_iter().flat_map(|(module, lines)| module.object.trace(lines).into_iter().next()))
            .into())
    }

    pub fn define_weak_symbols(&mut self) {
        for (name, definition) in std::mem::take(&mut self.config.weak_symbols) {
            self.symbols.entry(name).or_default().definition.get_or_insert(definition);
        }
    }

    fn is_wanted(&self, name: &str) -> bool {
        self.symbols.get(name).is_some_and(|symbol| symbol.definition.is_none())
    }

    pub fn add_object(&mut self, name: String, object: Object) -> Result {
        let module = self.declare(name, object)?;
        self.order.push(module);
        self.place_sections(module)
    }

    /// Makes a module's exports and imports known.
    fn declare(&mut self, name: String, mut object: Object) -> Result<usize> {
        let module = self.modules.len();
        let mut debug_symbols = vec![None; object.exports.len()];
        for (symbol, index) in object.symbols.iter().zip(0..) {
            symbol.export.into_iter().for_each(|export| debug_symbols[export as usize] = Some(index));
        }
        for Export { definition, priorities } in object.exports.clone() {
            let tables = self.config.tables.iter().zip(priorities).filter(|&(_, priority)| priority != 0);
            for name in tables.filter_map(|(table, _)| table.as_ref()?.import.as_ref()) {
                let mentions = Mentions { references: definition.mentions.definition, ..Mentions::default() };
                let import =
                    Import { name: object.add_text(name.as_bytes()), address_size: AddressSize::Absolute, mentions };
                object.imports.push(import);
            }
        }
        self.modules.push(Module { name, library: None, object, imports: Vec::new(), placements: Vec::new() });
        for (index, debug_symbol) in debug_symbols.into_iter().enumerate() {
            let Export { definition, priorities } = self.modules[module].object.exports[index];
            let object::Definition { name, address_size, value, is_label, size, mentions } = definition;
            let (name, lines) = (self.modules[module].object.text(name).into_owned(), mentions.definition);
            self.define(
                &name,
                Definition { module, value, address_size, is_label, lines, size, priorities, debug_symbol },
            )?;
        }
        self.bind_imports(module);
        Ok(module)
    }

    /// Binds the imports that a module has gained.
    fn bind_imports(&mut self, module: usize) {
        let Module { object, imports, .. } = &mut self.modules[module];
        for (index, import) in object.imports.iter().enumerate().skip(imports.len()) {
            let entry = self.symbols.entry(object.text(import.name).into_owned());
            imports.push(entry.index());
            entry.or_default().importers.push((module, index));
        }
    }

    /// Appends to their segments the sections that a module has gained.
    fn place_sections(&mut self, module: usize) -> Result {
        let Module { name: module_name, object, placements, .. } = &mut self.modules[module];
        for (index, section) in object.sections.iter().enumerate().skip(placements.len()) {
            let (name, address_size) = (object.text(section.name), section.address_size);
            let entry = self.segments.entry(name.to_string());
            let id = entry.index();
            let segment = entry.or_insert(Segment {
                address_size,
                alignment: 1,
                size: 0,
                sections: Vec::new(),
                home: None,
                file_offset: None,
            });
            let error =
                |fault: String| Err(Message::error(format!("in {module_name}, the segment {name} {fault}")).into());
            let offset = segment.size.next_multiple_of(section.alignment);
            let Some(alignment) = combined_alignment(segment.alignment, section.alignment) else {
                return error(format!(
                    "needs an alignment that combines with the other modules' to over {MAX_ALIGNMENT}"
                ));
            };
            if segment.address_size != address_size {
                return error(format!(
                    "is {}, but an earlier module has it as {}",
                    address_size.name(),
                    segment.address_size.name()
                ));
            } else if offset + section.size > MAX_SIZE {
                return error(format!("grows past {} MiB", MAX_SIZE >> 20));
            }
            placements.push(Placement { segment: id, offset, padding: offset - segment.size });
            (segment.alignment, segment.size) = (alignment, offset + section.size);
            segment.sections.push((module, index));
        }
        Ok(())
    }

    /// Takes the members that export something wanted, in passes, and lays them out in library order.
    pub fn search_libraries(&mut self, group: &[LibraryFile]) -> Result {
        let unreadable = |name: &str, error: FormatError| Message::error(format!("cannot link `{name}`: {error}"));
        let mut members = Vec::new();
        for file in group {
            for member in Library::from_bytes(&file.bytes).map_err(|error| unreadable(&file.name, error))?.members {
                let exports = Object::exported_names(member.bytes).map_err(|error| unreadable(&file.name, error))?;
                members.push((&file.name, member, exports, None));
            }
        }
        let mut module_count = 0;
        while std::mem::replace(&mut module_count, self.modules.len()) != module_count {
            for (library, member, exports, module) in members.iter_mut().filter(|member| member.3.is_none()) {
                if exports.iter().any(|name| self.is_wanted(name)) {
                    let object = Object::from_bytes(member.bytes).map_err(|error| unreadable(library, error))?;
                    *module = Some(self.declare(member.name.clone(), object)?);
                }
            }
        }
        for (library, module) in members.into_iter().filter_map(|(library, _, _, module)| Some((library, module?))) {
            if self.libraries.last() != Some(library) {
                self.libraries.push(library.clone());
            }
            self.modules[module].library = Some(self.libraries.len() - 1);
            self.order.push(module);
            self.place_sections(module)?;
        }
        Ok(())
    }

    /// Builds the tables of constructors and their like whose labels are imported.
    pub fn build_tables(&mut self) -> Result {
        for (index, table) in self.config.tables.clone().into_iter().enumerate() {
            let Some(table) = table.filter(|table| self.is_wanted(&table.label)) else { continue };
            let priority = |symbol: &Symbol| symbol.definition.map_or(0, |definition| definition.priorities[index]);
            let mut entries: Vec<_> = self
                .symbols
                .iter()
                .map(|(name, symbol)| (priority(symbol), name))
                .filter(|entry| entry.0 != 0)
                .collect();
            entries.sort_by(|a, b| if table.decreasing { b.cmp(a) } else { a.cmp(b) });
            let (count, Module { object, imports, .. }) = (entries.len(), &mut self.modules[OWN]);
            let mut section = Section::new(object.add_text(table.segment.as_bytes()), AddressSize::Absolute);
            for (_, name) in entries {
                // The table is not counted among the symbol's importers.
                let expr = object.exprs.push(Expr::Import(imports.len() as u32));
                object.imports.push(Import {
                    name: Text::default(),
                    address_size: AddressSize::Absolute,
                    mentions: Mentions::default(),
                });
                imports.extend(self.symbols.get_index_of(name));
                section.push_patch(Patch { field: Field::unsigned(2), expr, lines: List::default() });
            }
            let start = object.exprs.push(Expr::Section(object.sections.len() as u32));
            object.sections.push(section);
            self.place_sections(OWN)?;
            let label = Definition { is_label: true, ..self.own_definition(start, None) };
            self.define(&table.label, label)?;
            table.count.map_or(Ok(()), |name| self.define_number(&name, count as i64, false, None))?;
        }
        Ok(())
    }

    /// The modules' parts of some segments, largest first.
    pub fn parts<'a>(&self, segments: impl IntoIterator<Item = (&'a String, &'a Segment)>) -> Vec<Part> {
        let part = |segment: &String, &(module, section): &(usize, usize)| {
            let Module { name, object, .. } = &self.modules[module];
            Part { module: name.clone(), segment: segment.clone(), size: object.sections[section].size }
        };
        let parts = segments
            .into_iter()
            .flat_map(|(name, segment)| segment.sections.iter().map(move |section| part(name, section)));
        let mut parts: Vec<_> = parts.filter(|part| part.size > 0).collect();
        parts.sort_by_key(|part| std::cmp::Reverse(part.size));
        parts
    }

    pub fn check_imports(&mut self) {
        let mut unresolved = 0;
        for (name, symbol) in &self.symbols {
            let imports = symbol
                .importers
                .iter()
                .map(|&(module, import)| (&self.modules[module], &self.modules[module].object.imports[import]));
            let uses = |(module, import): (&Module, &Import)| {
                module.object.list(import.mentions.references).first().map(|&line| module.object.place(line))
            };
            let Some(definition) = symbol.definition else {
                unresolved += 1;
                let defined =
                    self.symbols.iter().filter(|(_, symbol)| symbol.definition.is_some()).map(|(name, _)| name);
                let hint = (unresolved <= 20).then(|| did_you_mean(name, defined)).flatten();
                let hint = hint.unwrap_or(
                    "`.export` it where it is defined, and link that module; libraries go after the objects".into(),
                );
                let error = Message::error(format!("`{name}` is imported, but no module exports it"))
                    .at(imports.filter_map(uses).take(4));
                self.faults.push(Fault::Other(error.hint(hint).into()));
                continue;
            };
            for (module, import) in imports.filter(|(_, import)| import.address_size != definition.address_size) {
                let (exported, imported) = (definition.address_size.name(), import.address_size.name());
                let text = format!("`{name}` is exported as {exported}, but {} imports it as {imported}", module.name);
                self.warnings.push(Message::warning(text).at(uses((module, import))));
            }
        }
    }
}

//! Writes an xo65 object.

use super::*;

impl Object {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer { object: self, out: [&MAGIC[..], &VERSION.to_le_bytes()].concat() };
        writer.out.push(self.has_debug_info.into());
        writer.out.resize(Table::HEADER_SIZE, 0);
        writer.table(Table::Options, |w| w.number(0));
        writer.table(Table::Files, |w| w.each(&self.files, Writer::file));
        writer.table(Table::Sections, |w| w.each(&self.sections, Writer::section));
        writer.table(Table::Imports, |w| w.each(&self.imports, Writer::import));
        writer.table(Table::Exports, |w| w.each(&self.exports, Writer::export));
        writer.table(Table::Symbols, |w| {
            w.each(&self.symbols, Writer::symbol);
            w.each(&self.source_symbols, Writer::source_symbol);
        });
        writer.table(Table::Scopes, |w| w.each(&self.scopes, Writer::scope));
        writer.table(Table::Lines, |w| w.each(&self.lines, Writer::line));
        writer.table(Table::Strings, |w| {
            let count = self.text_ends.len() as u32 + 1;
            w.number(count);
            (0..count).for_each(|index| push_counted(&mut w.out, self.bytes(Text(index))));
        });
        writer.table(Table::Assertions, |w| w.each(&self.assertions, Writer::assertion));
        writer.table(Table::Spans, |w| {
            w.each(&self.spans, |w, s| w.numbers([s.section, s.start, s.size, s.data_type.0]))
        });
        writer.out
    }
}

/// Appends a number in LEB128.
pub(super) fn push_number(out: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(super) fn push_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    push_number(out, bytes.len() as u32);
    out.extend_from_slice(bytes);
}

fn flag(set: bool, bits: u32) -> u32 {
    if set { bits } else { 0 }
}

struct Writer<'a> {
    object: &'a Object,
    out: Vec<u8>,
}

impl Writer<'_> {
    fn number(&mut self, number: u32) {
        push_number(&mut self.out, number);
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = u32>) {
        numbers.into_iter().for_each(|number| self.number(number));
    }

    fn each<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.number(items.len() as u32);
        items.iter().for_each(|item| write(self, item));
    }

    fn list(&mut self, list: List) {
        self.each(self.object.list(list), |w, &id| w.number(id));
    }

    fn patch_u32(&mut self, at: usize, value: usize) {
        self.out[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
    }

    fn table(&mut self, table: Table, write: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        write(self);
        self.patch_u32(table.entry(), start);
        self.patch_u32(table.entry() + 4, self.out.len() - start);
    }

    fn file(&mut self, file: &File) {
        self.number(file.name.0);
        self.out.extend(file.modified.to_le_bytes());
        self.number(file.size);
    }

    fn section(&mut self, section: &Section) {
        let start = self.out.len();
        self.out.extend([0; 4]);
        self.numbers([section.name.0, 0, section.size, section.alignment, section.address_size as u32]);
        self.number(section.fragments().count() as u32);
        for fragment in section.fragments() {
            match fragment {
                Fragment::Bytes(bytes) => {
                    self.out.push(code::BYTES);
                    push_counted(&mut self.out, bytes);
                    self.list(List::default());
                }
                Fragment::Gap(len) => self.numbers([code::GAP.into(), len, 0]),
                Fragment::Patch(&Patch { field, expr, lines }) => {
                    self.out.push(field.bytes | if field.signed { code::SIGNED_PATCH } else { code::UNSIGNED_PATCH });
                    self.expr(expr);
                    self.list(lines);
                }
            }
        }
        self.patch_u32(start, self.out.len() - start - 4);
    }

    fn expr(&mut self, expr: ExprId) {
        match self.object.exprs[expr] {
            Expr::Literal(value) => {
                self.out.push(code::LITERAL);
                self.out.extend((value as i32).to_le_bytes());
            }
            Expr::Import(index) => {
                self.out.push(code::IMPORT);
                self.number(index);
            }
            Expr::Section(index) => {
                self.out.push(code::SECTION);
                self.number(index);
            }
            Expr::Unary(operator, operand) => {
                self.out.push(operator as u8);
                self.expr(operand);
                self.out.push(code::NULL);
            }
            Expr::Binary(operator, left, right) => {
                self.out.push(operator as u8);
                self.expr(left);
                self.expr(right);
            }
        }
    }

    fn mentions(&mut self, mentions: Mentions) {
        self.list(mentions.definition);
        self.list(mentions.references);
    }

    fn import(&mut self, import: &Import) {
        self.numbers([import.address_size as u32, import.name.0]);
        self.mentions(import.mentions);
    }

    fn definition_head(&mut self, definition: &Definition, flags: u32) {
        let own = flag(definition.size.is_some(), code::HAS_SIZE)
            | flag(matches!(definition.value, Value::Expr(_)), code::IS_EXPR)
            | flag(definition.is_label, code::IS_LABEL);
        self.numbers([flags | own, definition.address_size as u32]);
    }

    fn definition_body(&mut self, definition: &Definition) {
        self.number(definition.name.0);
        match definition.value {
            Value::Constant(value) => self.out.extend(value.to_le_bytes()),
            Value::Expr(expr) => self.expr(expr),
        }
        self.numbers(definition.size);
    }

    fn export(&mut self, export: &Export) {
        let tables = (0..).zip(export.priorities).filter(|&(_, priority)| priority != 0);
        self.definition_head(&export.definition, code::IS_EXPORT | tables.clone().count() as u32);
        self.out.extend(tables.map(|(table, priority): (u8, u8)| table << 5 | (priority - 1)));
        self.definition_body(&export.definition);
        self.mentions(export.definition.mentions);
    }

    fn symbol(&mut self, symbol: &DebugSymbol) {
        let flags = flag(symbol.is_cheap_local, code::IS_CHEAP_LOCAL)
            | flag(symbol.import.is_some(), code::IS_IMPORT)
            | flag(symbol.export.is_some(), code::IS_EXPORT);
        self.definition_head(&symbol.definition, flags);
        self.number(symbol.owner);
        self.definition_body(&symbol.definition);
        self.numbers(symbol.import.into_iter().chain(symbol.export));
        self.mentions(symbol.definition.mentions);
    }

    fn source_symbol(&mut self, symbol: &SourceSymbol) {
        let flags = flag(!symbol.is_function, 1) | (symbol.storage as u32) << 3;
        self.numbers([flags | flag(symbol.symbol.is_some(), code::HAS_SYMBOL), symbol.name.0]);
        self.numbers(symbol.symbol);
        self.numbers(matches!(symbol.storage, Storage::Auto | Storage::Register).then_some(symbol.offset as u32));
        self.numbers([symbol.data_type.0, symbol.scope]);
    }

    fn scope(&mut self, scope: &Scope) {
        let flags = flag(scope.size.is_some(), 1) | flag(scope.label.is_some(), 2);
        self.numbers([scope.parent, scope.level, flags, scope.kind as u32, scope.name.0]);
        self.numbers(scope.size.into_iter().chain(scope.label));
        self.list(scope.spans);
    }

    fn line(&mut self, line: &Line) {
        self.numbers([line.number, 0, line.file, line.kind as u32 | line.depth << 2]);
        self.list(line.spans);
    }

    fn assertion(&mut self, assertion: &Assertion) {
        self.expr(assertion.expr);
        self.numbers([flag(assertion.is_error, 1) | flag(assertion.linker_only, 2), assertion.message.0]);
        self.list(assertion.lines);
    }
}

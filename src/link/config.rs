//! Gives a parsed config file its meaning.

use super::modules::{Definition, OWN};
use super::syntax::{self, Entry, Item, Value};
use super::{ConfigFile, Linker, Result, Table};
use crate::object::{
    AddressSize, Expr, ExprId, MAX_ALIGNMENT, Message, Place, Unary, did_you_mean, encoding_fault, table_named,
};
use std::ops::RangeInclusive;

#[derive(Default)]
pub struct Config {
    pub areas: Table<Area>,
    pub rules: Table<Rule>,
    pub tables: [Option<ConstructorTable>; 7],
    pub weak_symbols: Vec<(String, Definition)>,
    start_address: Option<i64>,
}

pub struct Area {
    pub start_expr: ExprId,
    pub size_expr: ExprId,
    pub bank: Option<ExprId>,
    /// Empty if the area is not written.
    pub file: String,
    pub define: bool,
    pub fill: bool,
    pub fill_value: u8,
    pub line: u32,
    read_only: bool,
    /// These three are known once the area is laid out.
    pub start: i64,
    pub size: i64,
    pub used: i64,
}

/// An entry of SEGMENTS.
#[derive(Clone, Copy)]
pub struct Rule {
    pub load: usize,
    pub run: usize,
    pub kind: Kind,
    pub position: Position,
    pub load_alignment: i64,
    pub fill_value: Option<u8>,
    pub define: bool,
    pub optional: bool,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    ReadOnly,
    ReadWrite,
    Uninitialised,
    Overwrite,
}

/// Where a segment goes in its run area.
#[derive(Clone, Copy)]
pub enum Position {
    Aligned(i64),
    Start(i64),
    Offset(i64),
}

#[derive(Clone)]
pub struct ConstructorTable {
    pub segment: String,
    pub label: String,
    pub count: Option<String>,
    /// A symbol that every module with an entry in the table imports.
    pub import: Option<String>,
    pub decreasing: bool,
}

impl Linker {
    pub fn read_config(&mut self, file: ConfigFile) -> Result {
        // CR is a space to ld65, so it does harm only after a comment.
        if let Some(fault) = encoding_fault(file.text).filter(|_| file.text.contains(&b'#') || file.text.contains(&0)) {
            return Err(Message::error(format!("the config `{}` {fault}", file.name)).into());
        }
        let text = String::from_utf8_lossy(file.text);
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut reader = Reader { linker: self, name: file.name, text: &text, line_ends };
        let blocks =
            syntax::parse(&text).map_err(|error| reader.error(error.rest, format!("expected {}", error.expected)))?;
        for block in &blocks {
            let kinds = [
                ("MEMORY", Reader::area as fn(&mut _, &_) -> Result),
                ("SEGMENTS", Reader::segment),
                ("FILES", Reader::file),
                ("SYMBOLS", Reader::symbol),
                ("FEATURES", Reader::feature),
                // These options concern only the formats that `file` refuses.
                ("FORMATS", |_, _| Ok(())),
            ];
            let read = reader.choose(block.name, &kinds)?;
            block.entries.iter().try_for_each(|entry| read(&mut reader, entry))?;
        }
        if self.config.areas.is_empty() {
            return Err(Message::error(format!("the config `{}` has no MEMORY areas", file.name)).into());
        }
        Ok(())
    }

    pub fn config_place(&self, line: u32) -> Place {
        let own = &self.modules[OWN].object;
        Place::new(own.text(own.files[0].name), line)
    }
}

struct Reader<'a> {
    linker: &'a mut Linker,
    name: &'a str,
    text: &'a str,
    line_ends: Vec<usize>,
}

/// An attribute's name as it stands in the file, and its value.
type Attribute<'a> = (&'a str, &'a Value<'a>);

impl Reader<'_> {
    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn line(&self, part: &str) -> u32 {
        self.line_ends.partition_point(|&end| end < self.offset(part)) as u32 + 1
    }

    fn place(&self, part: &str) -> Place {
        let mut place = Place::new(self.name, self.line(part));
        let before = &self.text[..self.offset(part)];
        place.quote(self.text.as_bytes(), before.rsplit('\n').next().map(str::len));
        place
    }

    fn error(&self, part: &str, text: impl Into<String>) -> Box<Message> {
        Message::error(text).at([self.place(part)]).into()
    }

    fn choose<T: Copy>(&self, word: &str, choices: &[(&str, T)]) -> Result<T> {
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|&(_, chosen)| chosen).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            self.error(word, format!("expected one of {}; found `{word}`", names.join(", ")))
        })
    }

    /// An entry's attributes, in the order of `names`.
    fn attributes<'e, const N: usize>(&self, entry: &'e Entry, names: [&str; N]) -> Result<[Option<Attribute<'e>>; N]> {
        let choices: [_; N] = std::array::from_fn(|index| (names[index], index));
        let mut found = [None; N];
        for (key, value) in &entry.attributes {
            if found[self.choose(key, &choices)?].replace((*key, value)).is_some() {
                return Err(self.error(key, format!("`{key}` is given twice")));
            }
        }
        Ok(found)
    }

    fn required<'e>(&self, entry: &Entry, name: &str, attribute: Option<Attribute<'e>>) -> Result<Attribute<'e>> {
        attribute.ok_or_else(|| self.error(entry.name, format!("{} needs the attribute `{name}`", entry.name)))
    }

    fn word<'e>(&self, (key, value): Attribute<'e>) -> Result<&'e str> {
        match value {
            Value::Expression(items) if let [Item::Name(word)] = items[..] => Ok(word),
            _ => Err(self.error(key, format!("`{key}` takes a name"))),
        }
    }

    fn choice<T: Copy>(&self, attribute: Option<Attribute>, choices: &[(&str, T)]) -> Result<Option<T>> {
        attribute.map(|attribute| self.choose(self.word(attribute)?, choices)).transpose()
    }

    fn flag(&self, attribute: Option<Attribute>) -> Result<bool> {
        match attribute {
            Some((_, Value::Expression(items))) if let [Item::Number(number)] = items[..] => Ok(number != 0),
            _ => Ok(self.choice(attribute, &[("yes", true), ("no", false), ("true", true), ("false", false)])?
                == Some(true)),
        }
    }

    fn file_name(&self, escaped: &str) -> String {
        let parts: Vec<_> = escaped.split("%%").map(|part| part.replace("%O", &self.linker.options.output)).collect();
        parts.join("%")
    }

    fn expression(&mut self, (key, value): Attribute) -> Result<ExprId> {
        let Value::Expression(items) = value else { return Err(self.error(key, format!("`{key}` takes a number"))) };
        let mut stack = Vec::new();
        for &item in items {
            let mut pop = || stack.pop().expect("an operator follows its operands");
            let expr = match item {
                Item::Number(number) => Expr::Literal(number),
                Item::StartAddress => Expr::Literal(
                    self.linker.options.start_address.or(self.linker.config.start_address).unwrap_or(0x200),
                ),
                Item::Name(name) => {
                    match self.linker.symbols.get_index_of(name).map(|symbol| self.linker.symbol_value(symbol, 0)) {
                        Some(Ok(value)) => Expr::Literal(value),
                        _ => {
                            Expr::Import(self.linker.add_own_import(name, AddressSize::Absolute, Some(self.line(name))))
                        }
                    }
                }
                Item::Negate => Expr::Unary(Unary::Negate, pop()),
                Item::Operator(operator) => {
                    let right = pop();
                    Expr::Binary(operator, pop(), right)
                }
            };
            stack.push(self.linker.modules[OWN].object.exprs.push(expr));
        }
        Ok(stack[0])
    }

    fn constant(&mut self, attribute: Option<Attribute>, range: RangeInclusive<i64>) -> Result<Option<i64>> {
        let Some(attribute @ (key, _)) = attribute else { return Ok(None) };
        let expr = self.expression(attribute)?;
        match self.linker.evaluate(OWN, expr, 0) {
            Ok(value) if range.contains(&value) => Ok(Some(value)),
            Ok(value) => {
                Err(self.error(key, format!("`{key}` must be {} to {}, not {value}", range.start(), range.end())))
            }
            Err(cause) => Err(self.error(key, format!("`{key}` must be constant here, but {cause}"))),
        }
    }

    fn area_named(&self, attribute: Attribute) -> Result<usize> {
        let (name, areas) = (self.word(attribute)?, &self.linker.config.areas);
        areas.get_index_of(name).ok_or_else(|| {
            let error = self.error(name, format!("there is no memory area {name} above this line"));
            Message { hint: did_you_mean(name, areas.keys()), ..*error }.into()
        })
    }

    fn area(&mut self, entry: &Entry) -> Result {
        let [start, size, bank, file, define, fill, fill_value, kind] =
            self.attributes(entry, ["start", "size", "bank", "file", "define", "fill", "fillval", "type"])?;
        let area = Area {
            start_expr: self.expression(self.required(entry, "start", start)?)?,
            size_expr: self.expression(self.required(entry, "size", size)?)?,
            bank: bank.map(|bank| self.expression(bank)).transpose()?,
            file: match file {
                Some((_, Value::String(name))) => self.file_name(name),
                Some((key, _)) => return Err(self.error(key, "`file` takes `%O` or a name in quotes")),
                None => self.linker.options.output.clone(),
            },
            define: self.flag(define)?,
            fill: self.flag(fill)?,
            fill_value: self.constant(fill_value, 0..=255)?.unwrap_or(0) as u8,
            line: self.line(entry.name),
            read_only: self.choice(kind, &[("ro", true), ("rw", false)])? == Some(true),
            start: 0,
            size: 0,
            used: 0,
        };
        let earlier = self.linker.config.areas.insert(entry.name.into(), area);
        self.unique(entry, earlier)
    }

    fn unique<T>(&self, entry: &Entry, earlier: Option<T>) -> Result {
        earlier.map_or(Ok(()), |_| Err(self.error(entry.name, format!("{} is defined twice", entry.name))))
    }

    fn segment(&mut self, entry: &Entry) -> Result {
        use Kind::*;
        let names = ["load", "run", "type", "align", "start", "offset", "align_load", "fillval", "define", "optional"];
        let [load, run, kind, align, start, offset, align_load, fill_value, define, optional] =
            self.attributes(entry, names)?;
        let load = self.area_named(self.required(entry, "load", load)?)?;
        let run = run.map_or(Ok(load), |run| self.area_named(run))?;
        let kinds = [
            ("ro", ReadOnly),
            ("rw", ReadWrite),
            ("bss", Uninitialised),
            ("zp", Uninitialised),
            ("overwrite", Overwrite),
        ];
        let kind = self.choice(kind, &kinds)?.unwrap_or(ReadWrite);
        let (alignments, addresses) = (|| 1..=MAX_ALIGNMENT.into(), || 0..=0x100_0000);
        let position = match (
            self.constant(align, alignments())?,
            self.constant(start, addresses())?,
            self.constant(offset, addresses())?,
        ) {
            (_, None, None) if kind == Overwrite => {
                return Err(self.error(entry.name, "an `overwrite` segment needs `start` or `offset`"));
            }
            (align, None, None) => Position::Aligned(align.unwrap_or(1)),
            (None, Some(start), None) => Position::Start(start),
            (None, None, Some(offset)) => Position::Offset(offset),
            _ => return Err(self.error(entry.name, "a segment takes only one of `align`, `start` and `offset`")),
        };
        if matches!(kind, ReadWrite | Uninitialised) && self.linker.config.areas[run].read_only {
            let error =
                self.error(entry.name, format!("{} is writable, but its memory area has `type = ro`", entry.name));
            return Err(error.hint("give the segment `type = ro`, or a `run` area in RAM").into());
        }
        let rule = Rule {
            load,
            run,
            kind,
            position,
            load_alignment: self.constant(align_load, alignments())?.unwrap_or(1),
            fill_value: self.constant(fill_value, 0..=255)?.map(|value| value as u8),
            define: self.flag(define)?,
            optional: self.flag(optional)?,
            line: self.line(entry.name),
        };
        if align_load.is_some() && load == run {
            let warning = Message::warning("`align_load` has no effect without a separate `run` area");
            self.linker.warnings.push(warning.at([self.place(entry.name)]));
        }
        let earlier = self.linker.config.rules.insert(entry.name.into(), rule);
        self.unique(entry, earlier)
    }

    fn file(&mut self, entry: &Entry) -> Result {
        let ([format], name) = (self.attributes(entry, ["format"])?, self.file_name(entry.name));
        if !self.linker.config.areas.values().any(|area| area.file == name) {
            return Err(self.error(entry.name, format!("no memory area above this line goes into the file `{name}`")));
        }
        match self.choice(format, &[("bin", true), ("binary", true), ("o65", false), ("atari", false)])? {
            Some(false) => {
                Err(self.error(entry.name, "only `format = bin` is supported: use ld65 for o65 and Atari files"))
            }
            _ => Ok(()),
        }
    }

    fn symbol(&mut self, entry: &Entry) -> Result {
        let [kind, value, size] = self.attributes(entry, ["type", "value", "addrsize"])?;
        let kind = self.word(self.required(entry, "type", kind)?)?;
        let size = size.map(|size| {
            AddressSize::from_name(self.word(size)?).ok_or_else(|| self.error(size.0, "expected zp, abs, far or long"))
        });
        let (size, line) = (size.transpose()?.unwrap_or(AddressSize::Absolute), self.line(entry.name));
        match (self.choose(kind, &[("export", Some(false)), ("weak", Some(true)), ("import", None)])?, value) {
            (None, Some((key, _))) => return Err(self.error(key, "an import has no value")),
            (None, None) => drop(self.linker.add_own_import(entry.name, size, Some(line))),
            (Some(is_weak), _) => {
                let expr = self.expression(self.required(entry, "value", value)?)?;
                let definition = Definition { address_size: size, ..self.linker.own_definition(expr, Some(line)) };
                if is_weak {
                    self.linker.config.weak_symbols.push((entry.name.into(), definition));
                } else {
                    self.linker.define(entry.name, definition)?;
                }
            }
        }
        Ok(())
    }

    fn feature(&mut self, entry: &Entry) -> Result {
        if self.choose(entry.name, &[("CONDES", true), ("STARTADDRESS", false)])? {
            return self.constructor_table(entry);
        }
        let [default] = self.attributes(entry, ["default"])?;
        self.linker.config.start_address =
            self.constant(Some(self.required(entry, "default", default)?), 0..=0xFF_FFFF)?;
        Ok(())
    }

    fn constructor_table(&mut self, entry: &Entry) -> Result {
        let [kind, segment, label, count, import, order] =
            self.attributes(entry, ["type", "segment", "label", "count", "import", "order"])?;
        let kind = self.required(entry, "type", kind)?;
        let index = match self.word(kind) {
            Ok(name) => {
                table_named(name).ok_or_else(|| self.error(name, "expected constructor, destructor or interruptor"))?
            }
            Err(_) => self.constant(Some(kind), 0..=6)?.unwrap_or(0) as usize,
        };
        let name = |attribute| self.word(attribute).map(String::from);
        let table = ConstructorTable {
            segment: name(self.required(entry, "segment", segment)?)?,
            label: name(self.required(entry, "label", label)?)?,
            count: count.map(name).transpose()?,
            import: import.map(name).transpose()?,
            decreasing: self.choice(order, &[("decreasing", true), ("increasing", false)])? == Some(true),
        };
        let earlier = self.linker.config.tables[index].replace(table);
        self.unique(entry, earlier)
    }
}

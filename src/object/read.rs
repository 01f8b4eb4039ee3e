//! Reads an xo65 object, trusting nothing in it.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("it is neither an object file of ca65 nor a library of ar65")]
    Foreign,
    #[error("it has format version {found}, not {expected}: it was made by another release of cc65")]
    Version { found: u16, expected: u16 },
    #[error("it is cut short")]
    Truncated,
    #[error("it is damaged: {0} is invalid")]
    Invalid(&'static str),
}

pub(super) type Result<T> = std::result::Result<T, FormatError>;

impl Object {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes)?;
        reader.object.files = reader.table(Table::Files, Reader::file)?;
        if reader.object.files.is_empty() {
            return Err(FormatError::Invalid("the list of source files"));
        }
        reader.object.lines = reader.table(Table::Lines, Reader::line)?;
        reader.object.imports = reader.table(Table::Imports, Reader::import)?;
        reader.object.exports = reader.table(Table::Exports, Reader::export)?;
        reader.object.sections = reader.table(Table::Sections, Reader::section)?;
        reader.object.assertions = reader.table(Table::Assertions, Reader::assertion)?;
        reader.object.spans = reader.table(Table::Spans, Reader::span)?;
        reader.object.scopes = reader.table(Table::Scopes, Reader::scope)?;
        reader.object.symbols = reader.table(Table::Symbols, Reader::symbol)?;
        reader.object.source_symbols = reader.each(Reader::source_symbol)?;
        Ok(reader.object)
    }

    /// The names that an object exports, at a fraction of the cost of reading it all.
    pub fn exported_names(bytes: &[u8]) -> Result<Vec<String>> {
        let mut reader = Reader::new(bytes)?;
        let exports = reader.table(Table::Exports, Reader::export)?;
        Ok(exports.iter().map(|export| reader.object.text(export.definition.name).into_owned()).collect())
    }
}

/// The bytes that remain to be read.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub fn at(file: &'a [u8], offset: usize) -> Result<Self> {
        file.get(offset..).map(Self).ok_or(FormatError::Truncated)
    }

    /// A cursor just past a file's magic number and version.
    pub fn open(file: &'a [u8], magic: [u8; 4], expected: u16) -> Result<Self> {
        let mut cursor = Self(file.strip_prefix(&magic).ok_or(FormatError::Foreign)?);
        let found = u16::from_le_bytes(cursor.array()?);
        if found == expected { Ok(cursor) } else { Err(FormatError::Version { found, expected }) }
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or(FormatError::Truncated)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk().ok_or(FormatError::Truncated)?;
        self.0 = rest;
        Ok(*array)
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// A number in LEB128. ca65 writes a negative one in 64 bits, of which the low 32 count.
    pub fn number(&mut self) -> Result<u32> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number as u32);
            }
        }
        Err(FormatError::Invalid("a number"))
    }

    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let len = self.number()?;
        self.take(len as usize)
    }
}

struct Reader<'a> {
    file: &'a [u8],
    input: Cursor<'a>,
    /// The number of entries in each table, for checking indices.
    counts: [u32; 11],
    object: Object,
}

impl<'a> Reader<'a> {
    /// Reads the header and the strings.
    fn new(file: &'a [u8]) -> Result<Self> {
        let mut header = Cursor::open(file, MAGIC, VERSION)?;
        let object = Object { has_debug_info: header.array::<2>()?[0] & 1 != 0, ..Object::default() };
        let mut counts = [0; 11];
        for count in &mut counts {
            let (offset, size) = (header.u32()?, header.u32()?);
            *count = Cursor(Cursor::at(file, offset as usize)?.take(size as usize)?).number()?;
        }
        let mut reader = Self { file, input: header, counts, object };
        for text in reader.table(Table::Strings, |reader| reader.input.counted())?.into_iter().skip(1) {
            reader.object.add_text(text);
        }
        Ok(reader)
    }

    fn table<T>(&mut self, table: Table, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.input = Cursor::at(self.file, Cursor::at(self.file, table.entry())?.u32()? as usize)?;
        self.each(read)
    }

    fn each<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.input.number()? as usize;
        let mut items = Vec::with_capacity(count.min(self.input.0.len()));
        for _ in 0..count {
            items.push(read(self)?);
        }
        Ok(items)
    }

    fn index(&mut self, table: Table) -> Result<u32> {
        let index = self.input.number()?;
        if index < self.counts[table as usize] { Ok(index) } else { Err(FormatError::Invalid("an index")) }
    }

    fn index_if(&mut self, present: u32, table: Table) -> Result<Option<u32>> {
        (present != 0).then(|| self.index(table)).transpose()
    }

    fn number_if(&mut self, present: u32) -> Result<Option<u32>> {
        (present != 0).then(|| self.input.number()).transpose()
    }

    fn text(&mut self) -> Result<Text> {
        self.index(Table::Strings).map(Text)
    }

    fn list(&mut self, table: Table) -> Result<List> {
        let list = List { start: self.object.ids.len() as u32, len: self.input.number()? };
        for _ in 0..list.len {
            let id = self.index(table)?;
            self.object.ids.push(id);
        }
        Ok(list)
    }

    /// ca65 leaves the size of a few symbols unknown, which counts as absolute.
    fn address_size(&mut self) -> Result<AddressSize> {
        use AddressSize::*;
        let code = usize::from(self.input.byte()?);
        [Absolute, ZeroPage, Absolute, Far, Long].get(code).copied().ok_or(FormatError::Invalid("an address size"))
    }

    fn expr(&mut self, depth: u32) -> Result<ExprId> {
        let invalid = FormatError::Invalid("an expression");
        let expr = match self.input.byte()? {
            _ if depth > MAX_DEPTH + 1 => return Err(invalid),
            code::LITERAL => Expr::Literal((self.input.u32()? as i32).into()),
            code::IMPORT => Expr::Import(self.index(Table::Imports)?),
            code::SECTION => Expr::Section(self.index(Table::Sections)?),
            code => match (Binary::from_code(code), self.expr(depth + 1)?) {
                (Some(operator), left) => Expr::Binary(operator, left, self.expr(depth + 1)?),
                (None, _) if self.input.byte()? != code::NULL => return Err(invalid),
                (None, operand) => Expr::Unary(Unary::from_code(code).ok_or(invalid)?, operand),
            },
        };
        Ok(self.object.exprs.push(expr))
    }

    fn file(&mut self) -> Result<File> {
        Ok(File { name: self.text()?, modified: self.input.u32()?, size: self.input.number()? })
    }

    fn line(&mut self) -> Result<Line> {
        use LineKind::*;
        let (number, _column) = (self.input.number()?, self.input.number()?);
        let (file, code) = (self.index(Table::Files)?, self.input.number()?);
        let kind = [Assembly, External, Macro, MacroArgument][code as usize & 3];
        Ok(Line { file, number, kind, depth: code >> 2, spans: self.list(Table::Spans)? })
    }

    fn mentions(&mut self) -> Result<Mentions> {
        Ok(Mentions { definition: self.list(Table::Lines)?, references: self.list(Table::Lines)? })
    }

    fn import(&mut self) -> Result<Import> {
        Ok(Import { address_size: self.address_size()?, name: self.text()?, mentions: self.mentions()? })
    }

    /// All of a definition but its mentions, which come later in the file.
    fn definition(&mut self, flags: u32, address_size: AddressSize) -> Result<Definition> {
        let name = self.text()?;
        let value = match (flags & code::IS_EXPR, self.input.0) {
            (0, _) => Value::Constant(self.input.u32()?),
            // The debug symbol of an import has no value of its own.
            (_, [code::NULL, ..]) if flags & code::IS_IMPORT != 0 => Value::Constant(self.input.byte()?.into()),
            _ => Value::Expr(self.expr(0)?),
        };
        let (size, is_label) = (self.number_if(flags & code::HAS_SIZE)?, flags & code::IS_LABEL != 0);
        Ok(Definition { name, address_size, value, is_label, size, mentions: Mentions::default() })
    }

    fn export(&mut self) -> Result<Export> {
        let (flags, address_size) = (self.input.number()?, self.address_size()?);
        let mut priorities = Priorities::default();
        for entry in self.input.take((flags & code::TABLE_COUNT) as usize)? {
            *priorities.get_mut(usize::from(entry >> 5)).ok_or(FormatError::Invalid("a constructor"))? =
                (entry & 31) + 1;
        }
        let definition = self.definition(flags, address_size)?;
        Ok(Export { definition: Definition { mentions: self.mentions()?, ..definition }, priorities })
    }

    fn symbol(&mut self) -> Result<DebugSymbol> {
        let (flags, address_size, owner) = (self.input.number()?, self.address_size()?, self.input.number()?);
        let mut definition = self.definition(flags, address_size)?;
        let import = self.index_if(flags & code::IS_IMPORT, Table::Imports)?;
        let export = self.index_if(flags & code::IS_EXPORT, Table::Exports)?;
        definition.mentions = self.mentions()?;
        Ok(DebugSymbol { definition, owner, is_cheap_local: flags & code::IS_CHEAP_LOCAL != 0, import, export })
    }

    fn source_symbol(&mut self) -> Result<SourceSymbol> {
        use Storage::*;
        let (flags, name) = (self.input.number()?, self.text()?);
        let storage = [Auto, Register, Static, Extern][flags as usize >> 3 & 3];
        let symbol = self.index_if(flags & code::HAS_SYMBOL, Table::Symbols)?;
        let offset = self.number_if(matches!(storage, Auto | Register).into())?.unwrap_or(0) as i32;
        let (data_type, scope) = (self.text()?, self.index(Table::Scopes)?);
        Ok(SourceSymbol { name, is_function: flags & 7 == 0, storage, symbol, offset, data_type, scope })
    }

    fn section(&mut self) -> Result<Section> {
        let (_length, name, _flags, size) =
            (self.input.u32()?, self.text()?, self.input.number()?, self.input.number()?);
        let mut section = Section { alignment: self.input.number()?, ..Section::new(name, self.address_size()?) };
        let invalid = FormatError::Invalid("a segment");
        if size > MAX_SIZE || !(1..=MAX_ALIGNMENT).contains(&section.alignment) {
            return Err(invalid);
        }
        for _ in 0..self.input.number()? {
            let code = self.input.byte()?;
            match (code & !7, code & 7) {
                (code::BYTES, _) => section.push_bytes(self.input.counted()?),
                (code::GAP, _) => section.push_gap(self.input.number()?.min(size + 1)),
                (kind @ (code::UNSIGNED_PATCH | code::SIGNED_PATCH), bytes @ 1..=4) => {
                    let field = Field { bytes, signed: kind == code::SIGNED_PATCH };
                    section.push_patch(Patch { field, expr: self.expr(0)?, lines: self.list(Table::Lines)? });
                }
                _ => return Err(invalid),
            }
            if matches!(code & !7, code::BYTES | code::GAP) {
                let unused = self.list(Table::Lines)?;
                self.object.ids.truncate(unused.start as usize);
            }
            if section.size > size {
                break;
            }
        }
        if section.size == size { Ok(section) } else { Err(invalid) }
    }

    fn assertion(&mut self) -> Result<Assertion> {
        let (expr, action, message) = (self.expr(0)?, self.input.number()?, self.text()?);
        let (is_error, linker_only) = (action & 1 != 0, action & 2 != 0);
        Ok(Assertion { expr, is_error, linker_only, message, lines: self.list(Table::Lines)? })
    }

    fn span(&mut self) -> Result<Span> {
        let (section, start, size) = (self.index(Table::Sections)?, self.input.number()?, self.input.number()?);
        Ok(Span { section, start, size, data_type: self.text()? })
    }

    fn scope(&mut self) -> Result<Scope> {
        let (parent, level, flags) = (self.index(Table::Scopes)?, self.input.number()?, self.input.number()?);
        let kinds = [ScopeKind::Global, ScopeKind::File, ScopeKind::Scope, ScopeKind::Struct, ScopeKind::Enum];
        let kind = *kinds.get(self.input.number()? as usize).ok_or(FormatError::Invalid("a scope"))?;
        let (name, size, label) = (self.text()?, self.number_if(flags & 1)?, self.index_if(flags & 2, Table::Symbols)?);
        Ok(Scope { name, kind, parent, level, size, label, spans: self.list(Table::Spans)? })
    }
}

//! Object files: cc65's xo65 objects and ar65 libraries, and ELF images of linked programs.
//!
//! Every index in an [`Object`] is in range: the assembler builds them so, and the reader checks.

pub mod elf;
mod expr;
mod library;
mod message;
mod read;
mod write;

pub use expr::{Binary, Expr, ExprId, MAX_DEPTH, Unary};
pub use library::{Library, Member};
pub use message::{Message, Place, did_you_mean, encoding_fault};
pub use read::FormatError;

use cranelift_entity::PrimaryMap;
use std::borrow::Cow;

const MAGIC: [u8; 4] = *b"Uzna";
const VERSION: u16 = 0x11;

/// The most bytes in a segment or a memory area: four times what the 65816 can address.
pub const MAX_SIZE: u32 = 1 << 26;
pub const MAX_ALIGNMENT: u32 = 0x10000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    pub has_debug_info: bool,
    /// The main source comes first.
    pub files: Vec<File>,
    pub sections: Vec<Section>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    pub assertions: Vec<Assertion>,
    pub lines: Vec<Line>,
    pub spans: Vec<Span>,
    pub scopes: Vec<Scope>,
    pub symbols: Vec<DebugSymbol>,
    pub source_symbols: Vec<SourceSymbol>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    /// The members of every [`List`].
    pub ids: Vec<u32>,
    text: Vec<u8>,
    /// Where each string but the first, which is empty, ends in `text`.
    text_ends: Vec<u32>,
}

/// A string of an object. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text(u32);

/// A list of indices into an object's lines or spans.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct List {
    start: u32,
    len: u32,
}

impl Object {
    pub fn add_text(&mut self, text: &[u8]) -> Text {
        self.text.extend_from_slice(text);
        self.text_ends.push(self.text.len() as u32);
        Text(self.text_ends.len() as u32)
    }

    pub fn bytes(&self, Text(index): Text) -> &[u8] {
        let end = |index: u32| index.checked_sub(1).map_or(0, |index| self.text_ends[index as usize] as usize);
        &self.text[end(index.saturating_sub(1))..end(index)]
    }

    pub fn text(&self, text: Text) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(text))
    }

    pub fn add_list(&mut self, ids: impl IntoIterator<Item = u32>) -> List {
        let start = self.ids.len() as u32;
        self.ids.extend(ids);
        List { start, len: self.ids.len() as u32 - start }
    }

    pub fn list(&self, list: List) -> &[u32] {
        &self.ids[list.start as usize..][..list.len as usize]
    }

    pub fn place(&self, line: u32) -> Place {
        let line = &self.lines[line as usize];
        Place::new(self.text(self.files[line.file as usize].name), line.number)
    }

    /// A statement's places: its own line, then the macro calls that led to it.
    pub fn trace(&self, lines: List) -> Vec<Place> {
        let kind = |line: u32| self.lines[line as usize].kind;
        let (external, mut inner): (Vec<u32>, _) =
            self.list(lines).iter().partition(|&&id| kind(id) == LineKind::External);
        inner.retain(|&line| kind(line) != LineKind::MacroArgument);
        let calls = inner.iter().rev().map(|&line| self.place(line));
        let mut trace = Self::call_chain(calls);
        trace.extend(external.iter().map(|&line| self.place(line).labelled(Place::COMPILED_FROM)));
        trace
    }

    /// Labels all places but the first as calls, and keeps both ends of a long chain.
    pub fn call_chain(places: impl IntoIterator<Item = Place>) -> Vec<Place> {
        let mut chain: Vec<_> = places.into_iter().collect();
        chain.dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
        if chain.len() > 8 {
            chain.drain(4..chain.len() - 4);
        }
        chain.iter_mut().skip(1).for_each(|place| place.label = "expanded from here".into());
        chain
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AddressSize {
    ZeroPage = 1,
    Absolute,
    Far,
    Long,
}

impl AddressSize {
    /// The smallest size that holds a value.
    pub fn of(value: i64) -> Self {
        match value {
            0..=0xFF => Self::ZeroPage,
            0x100..=0xFFFF => Self::Absolute,
            0x1_0000..=0xFF_FFFF => Self::Far,
            _ => Self::Long,
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "zp" | "zeropage" | "direct" => Some(Self::ZeroPage),
            "abs" | "absolute" | "near" => Some(Self::Absolute),
            "far" => Some(Self::Far),
            "long" | "dword" => Some(Self::Long),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        ["zeropage", "absolute", "far", "long"][self as usize - 1]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct File {
    pub name: Text,
    pub modified: u32,
    pub size: u32,
}

/// One object's part of a segment.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub name: Text,
    pub address_size: AddressSize,
    pub alignment: u32,
    pub size: u32,
    /// Every byte but those of gaps, with zeros under the patches.
    pub data: Vec<u8>,
    /// In ascending order.
    pub holes: Vec<Hole>,
}

/// A part of a section that the linker supplies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hole {
    /// Fill bytes that come before `data[at]`.
    Gap { at: u32, len: u32 },
    /// A value to write over `data[at..]`.
    Patch { at: u32, patch: Patch },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub field: Field,
    pub expr: ExprId,
    pub lines: List,
}

/// The room that a value has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub bytes: u8,
    /// Only the distance of a branch is signed.
    pub signed: bool,
}

impl Field {
    pub const fn unsigned(bytes: u8) -> Self {
        Self { bytes, signed: false }
    }

    pub fn holds(self, value: i64) -> bool {
        (self.min()..=self.max()).contains(&value)
    }

    fn min(self) -> i64 {
        if self.signed { !self.max() } else { 0 }
    }

    fn max(self) -> i64 {
        (1 << (8 * self.bytes - u8::from(self.signed))) - 1
    }

    /// Explains why a value does not fit.
    pub fn range_error(self, value: i64) -> Message {
        let (min, max) = (self.min(), self.max());
        if self.signed {
            let text = format!("range error: the target is {value} bytes away, and a branch reaches {min} to {max}");
            return Message::error(text).hint("branch on the opposite condition over a `jmp`");
        }
        let hex = if value < 0 { String::new() } else { format!(" (${value:X})") };
        let error = Message::error(format!("range error: {value}{hex} is not in 0 to {max}"));
        match self.bytes {
            1 if value < 0 => error.hint("write `<` before a negative number to get its byte"),
            1 => error.hint("one byte is needed here: `<` takes a value's low byte, and `>` its high byte"),
            2 => error.hint("two bytes are needed here: `.loword(...)` takes a value's low 16 bits"),
            _ => error,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Fragment<'a> {
    Bytes(&'a [u8]),
    Gap(u32),
    Patch(&'a Patch),
}

impl Section {
    pub fn new(name: Text, address_size: AddressSize) -> Self {
        Self { name, address_size, alignment: 1, size: 0, data: Vec::new(), holes: Vec::new() }
    }

    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.data.extend_from_slice(bytes);
        self.size += bytes.len() as u32;
    }

    pub fn push_gap(&mut self, len: u32) {
        self.holes.push(Hole::Gap { at: self.data.len() as u32, len });
        self.size += len;
    }

    pub fn push_patch(&mut self, patch: Patch) {
        self.holes.push(Hole::Patch { at: self.data.len() as u32, patch });
        self.push_bytes(&[0; 4][..patch.field.bytes.into()]);
    }

    /// The contents in order.
    pub fn fragments(&self) -> impl Iterator<Item = Fragment<'_>> {
        let mut done = 0;
        self.holes.iter().map(Some).chain([None]).flat_map(move |hole| {
            let (at, covered, fragment) = match hole {
                Some(&Hole::Gap { at, len }) => (at as usize, 0, Some(Fragment::Gap(len))),
                Some(Hole::Patch { at, patch }) => (*at as usize, patch.field.bytes, Some(Fragment::Patch(patch))),
                None => (self.data.len(), 0, None),
            };
            let before = &self.data[std::mem::replace(&mut done, at + usize::from(covered))..at];
            (!before.is_empty()).then_some(Fragment::Bytes(before)).into_iter().chain(fragment)
        })
    }
}

/// The least alignment that satisfies two others, if it is within the limit.
pub fn combined_alignment(a: u32, b: u32) -> Option<u32> {
    let (small, large) = (a.min(b), a.max(b));
    (large..=MAX_ALIGNMENT).step_by(large as usize).find(|multiple| multiple % small == 0)
}

/// The lines that declare a symbol, and those that use it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mentions {
    pub definition: List,
    pub references: List,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Import {
    pub name: Text,
    pub address_size: AddressSize,
    pub mentions: Mentions,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Constant(u32),
    Expr(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Definition {
    pub name: Text,
    pub address_size: AddressSize,
    pub value: Value,
    pub is_label: bool,
    pub size: Option<u32>,
    pub mentions: Mentions,
}

/// A symbol's priority, 1 to 32 or else 0, in the table of constructors, of destructors, of interruptors and in four
/// more.
pub type Priorities = [u8; 7];

/// The number of a table that has a name.
pub fn table_named(name: &str) -> Option<usize> {
    ["constructor", "destructor", "interruptor"].iter().position(|table| table.eq_ignore_ascii_case(name))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Export {
    pub definition: Definition,
    pub priorities: Priorities,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assertion {
    pub expr: ExprId,
    pub is_error: bool,
    pub linker_only: bool,
    pub message: Text,
    pub lines: List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineKind {
    Assembly,
    /// A line of the program that the assembly was compiled from.
    External,
    Macro,
    MacroArgument,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub file: u32,
    pub number: u32,
    pub kind: LineKind,
    /// How many expansions deep the line was read.
    pub depth: u32,
    pub spans: List,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub section: u32,
    pub start: u32,
    pub size: u32,
    /// The type of the data, in cc65's encoding. Code has none.
    pub data_type: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Global,
    File,
    Scope,
    Struct,
    Enum,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scope {
    pub name: Text,
    pub kind: ScopeKind,
    /// The outermost scope is its own parent.
    pub parent: u32,
    pub level: u32,
    pub size: Option<u32>,
    /// The debug symbol of a `.proc`.
    pub label: Option<u32>,
    pub spans: List,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DebugSymbol {
    pub definition: Definition,
    /// The scope or, for a cheap local, the debug symbol that it follows. ca65 may leave the latter out of range.
    pub owner: u32,
    pub is_cheap_local: bool,
    pub import: Option<u32>,
    pub export: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Auto,
    Register,
    Static,
    Extern,
}

/// A function or variable of the program that the assembly was compiled from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceSymbol {
    pub name: Text,
    pub is_function: bool,
    pub storage: Storage,
    pub symbol: Option<u32>,
    pub offset: i32,
    pub data_type: Text,
    pub scope: u32,
}

/// The tables of an xo65 file, in the order of its header.
#[derive(Clone, Copy)]
enum Table {
    Options,
    Files,
    Sections,
    Imports,
    Exports,
    Symbols,
    Lines,
    Strings,
    Assertions,
    Scopes,
    Spans,
}

impl Table {
    const HEADER_SIZE: usize = 96;

    /// Where the header holds the table's offset and size.
    fn entry(self) -> usize {
        8 + 8 * self as usize
    }
}

/// The codes and flag bits of an xo65 file.
mod code {
    pub const NULL: u8 = 0x00;
    pub const LITERAL: u8 = 0x81;
    pub const IMPORT: u8 = 0x82;
    pub const SECTION: u8 = 0x83;

    pub const BYTES: u8 = 0x00;
    pub const UNSIGNED_PATCH: u8 = 0x08;
    pub const SIGNED_PATCH: u8 = 0x10;
    pub const GAP: u8 = 0x20;

    pub const TABLE_COUNT: u32 = 0x07;
    pub const HAS_SIZE: u32 = 0x08;
    pub const IS_EXPR: u32 = 0x10;
    pub const IS_LABEL: u32 = 0x20;
    pub const IS_CHEAP_LOCAL: u32 = 0x40;
    pub const IS_EXPORT: u32 = 0x80;
    pub const IS_IMPORT: u32 = 0x100;
    pub const HAS_SYMBOL: u32 = 0x80;
}

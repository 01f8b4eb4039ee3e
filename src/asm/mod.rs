//! An assembler that gives the same bytes as ca65 2.19.
//!
//! It works in one pass, as ca65 does, because that decides operand sizes. Tokens flow from `lexer` through `expand`
//! (macros) and `functions` to `statement`, with one token of lookahead. `finish` then binds the symbols that are still
//! open and builds the object. Each file adds the methods for its job to the one [`Assembler`].

mod conditional;
mod data;
mod debug;
mod directive;
mod expand;
mod expr;
mod finish;
mod functions;
mod instruction;
mod lexer;
mod linkage;
mod listing;
mod macros;
mod names;
mod options;
mod records;
mod report;
mod segments;
mod source;
mod statement;
mod study;
mod symbols;
mod token;

pub use options::{Feature, Options, Target, cpu_named};

use crate::isa::Cpu;
use crate::object::{Message, Object};
use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

/// A file's contents, and when it last changed, in seconds since 1970.
pub struct FileData {
    pub bytes: Cow<'static, [u8]>,
    pub modified: u32,
}

/// The assembler's only way to a file. `NotFound` makes it try the next folder of the search path.
pub type ReadFile<'a> = &'a mut dyn FnMut(&Path) -> io::Result<FileData>;

#[derive(Default)]
pub struct Assembly {
    /// `None` if there is an error among the messages.
    pub object: Option<Object>,
    pub messages: Vec<Message>,
    /// What `.out` printed.
    pub printed: Vec<u8>,
    /// Every file that was read, the main source first.
    pub inputs: Vec<PathBuf>,
    /// The files that `.dbg file` named.
    pub compiled_from: Vec<PathBuf>,
    /// Empty unless the options ask for it.
    pub listing: Vec<u8>,
}

pub fn assemble(source: &Path, options: &Options, read: ReadFile) -> Assembly {
    let mut assembler = Assembler::new(options, read);
    if assembler.begin(source).is_ok() {
        assembler.statements();
    }
    assembler.finish()
}

/// An error that is already among the messages. It abandons the current statement.
struct Reported;

type Result<T = ()> = std::result::Result<T, Reported>;

struct Assembler<'a> {
    options: &'a Options,
    read: ReadFile<'a>,
    settings: options::Settings,
    names: names::Names,
    sources: source::Sources,
    expansion: expand::Expansion,
    /// The token that is being looked at.
    token: token::Token,
    conditions: conditional::Conditions,
    nodes: Vec<expr::Node>,
    symbols: symbols::Symbols,
    segments: segments::Segments,
    debug: debug::DebugInfo,
    listing: listing::Listing,
    limits: report::Limits,
    cpu_stack: Vec<Option<Cpu>>,
    assertions: Vec<directive::Assertion>,
    object: Object,
    output: Assembly,
}

impl<'a> Assembler<'a> {
    fn new(options: &'a Options, read: ReadFile<'a>) -> Self {
        Self {
            options,
            read,
            settings: options::Settings::new(options),
            names: Default::default(),
            sources: Default::default(),
            expansion: Default::default(),
            token: Default::default(),
            conditions: Default::default(),
            nodes: Vec::new(),
            symbols: Default::default(),
            segments: Default::default(),
            debug: Default::default(),
            listing: listing::Listing::new(options),
            limits: Default::default(),
            cpu_stack: Vec::new(),
            assertions: Vec::new(),
            object: Object::default(),
            output: Assembly::default(),
        }
    }

    fn begin(&mut self, source: &Path) -> Result {
        self.debug.enabled = self.options.debug_info;
        self.create_standard_segments();
        self.create_root_scope();
        self.open_main_source(source)?;
        let options = self.options;
        let of_target = options.target.iter().flat_map(|target| target.symbols).map(|name| (format!("__{name}__"), 1));
        for (name, value) in of_target.chain(options.defines.iter().cloned()) {
            let name = self.names.intern(name.as_bytes());
            let symbol = self.symbol_here(name);
            self.define(symbol, expr::Expr::Number(value), symbols::Role::Constant)?;
        }
        Ok(())
    }
}

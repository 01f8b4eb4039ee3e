//! A linker that gives the same bytes as ld65 2.19.
//!
//! What the config file defines and imports goes into an object of the linker's own, module 0, so that every
//! expression is evaluated in one way.

mod config;
mod dbgfile;
mod evaluate;
mod fault;
mod layout;
mod map;
mod modules;
mod output;
mod program;
mod syntax;

pub use fault::{Failure, Fault, Part};
pub use program::{AreaUse, PlacedSegment, Program, SymbolValue};

use crate::object::{AddressSize, Message, Object};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy)]
pub struct ConfigFile<'a> {
    pub name: &'a str,
    pub text: &'a [u8],
}

pub enum Input {
    Object {
        name: String,
        object: Box<Object>,
    },
    /// Libraries that are searched together, until none has a member that is needed.
    Libraries(Vec<LibraryFile>),
}

pub struct LibraryFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The file name that `%O` stands for.
    pub output: String,
    /// The value of `%S`, if the config's default is not to hold.
    pub start_address: Option<i64>,
    pub defines: Vec<(String, i64)>,
    pub forced_imports: Vec<(String, AddressSize)>,
    pub allow_multiple_definitions: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn link(config: ConfigFile, inputs: Vec<Input>, options: &Options) -> std::result::Result<Program, Failure> {
    let mut linker = Linker { options: options.clone(), ..Linker::default() };
    match linker.run(config, inputs) {
        Ok(files) if linker.faults.is_empty() => {
            Ok(Program { files, warnings: std::mem::take(&mut linker.warnings), linker })
        }
        outcome => {
            linker.faults.extend(outcome.err().map(Fault::Other));
            let map = linker.is_laid_out.then(|| linker.layout_map(false));
            Err(Failure { faults: linker.faults, warnings: linker.warnings, map })
        }
    }
}

type Result<T = ()> = std::result::Result<T, Box<Message>>;
type Table<T> = IndexMap<String, T, FxBuildHasher>;

#[derive(Default)]
struct Linker {
    options: Options,
    config: config::Config,
    modules: Vec<modules::Module>,
    /// The input modules in the order of their bytes.
    order: Vec<usize>,
    /// The libraries that gave a module.
    libraries: Vec<String>,
    symbols: Table<modules::Symbol>,
    segments: Table<modules::Segment>,
    /// Whether every segment that will have an address has it.
    is_laid_out: bool,
    faults: Vec<Fault>,
    warnings: Vec<Message>,
}

impl Linker {
    fn run(&mut self, config: ConfigFile, inputs: Vec<Input>) -> Result<Vec<OutputFile>> {
        self.add_own_module(config.name)?;
        self.read_config(config)?;
        for input in inputs {
            match input {
                Input::Object { name, object } => self.add_object(name, *object)?,
                Input::Libraries(group) => self.search_libraries(&group)?,
            }
        }
        self.build_tables()?;
        self.define_weak_symbols();
        self.lay_out()?;
        self.check_imports();
        if !self.faults.is_empty() {
            return Ok(Vec::new());
        }
        self.check_assertions();
        self.write_files()
    }
}

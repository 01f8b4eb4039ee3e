//! From IR to ca65 text.

use crate::diag::{Diagnostic, Sources};
use crate::ir::Program;
pub use crate::opt::Level;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub level: Level,
    /// Whether spare ROM may be spent on tables.
    pub tables: bool,
    /// What the runtime and the user's assembly leave free, in bytes.
    pub free: Budget,
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub rom: u32,
    pub ram: u32,
    pub zero_page: u32,
    pub stack: u32,
}

/// The Pascal part of a program.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Declares every external symbol with `.global` or `.globalzp`. Uses the segments `ZEROPAGE`, `BSS`, `CODE`
    /// and `RODATA`, and `PAGES` and `RAMPAGES` for ROM and RAM that must start on a page boundary.
    pub text: String,
    pub rom: Vec<Use>,
    pub ram: Vec<Use>,
    pub zero_page: Vec<Use>,
    /// The deepest chain of calls, with an interrupt on top.
    pub stack: Vec<Use>,
    /// What spare ROM was spent on.
    pub purchases: Vec<Use>,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub name: String,
    pub bytes: u32,
}

/// The program as the code generator receives it.
pub fn optimised(program: &Program, _settings: &Settings) -> Program {
    program.clone()
}

/// Optimises a freshly lowered program and writes its assembly. Fails if it cannot fit in `settings.free`.
pub fn compile(_program: &Program, _sources: &Sources, _settings: &Settings) -> Result<Module, Diagnostic> {
    Err(Diagnostic::error(5003, "no code generator"))
}

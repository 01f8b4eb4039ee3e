//! From Pascal text to a syntax tree. Parsing always gives a tree and a list of errors.

mod assembly;
pub mod ast;
mod cursor;
mod declarations;
mod expressions;
mod lexer;
mod scanner;
mod statements;

use crate::diag::{Diagnostic, FileId, Sources};
use std::cell::Cell;

/// How deep statements, brackets, types, routines and units may nest.
pub const MAX_NESTING: u32 = 256;
/// How many operators and selectors may stand on top of one another in an expression.
pub const MAX_HEIGHT: u32 = 2000;

/// Finds the files that a source names. It adds them to `sources`, and answers `None` if there is no such file.
pub trait Loader: Send {
    /// The unit called `name`, in any letter case, which the file `from` uses.
    fn unit(&mut self, name: &str, from: FileId, sources: &mut Sources) -> Result<Option<FileId>, Diagnostic>;
    /// The file that `{$include name}` means in the file `from`.
    fn include(&mut self, name: &str, from: FileId, sources: &mut Sources) -> Result<Option<FileId>, Diagnostic>;
}

/// Parses a program or a unit. Call it within `with_deep_stack`.
pub fn parse(
    file: FileId,
    defines: &[String],
    sources: &mut Sources,
    loader: &mut dyn Loader,
) -> (ast::Module, Vec<Diagnostic>) {
    let (tokens, diagnostics) = scanner::scan(file, defines, sources, loader);
    let stream = cursor::Stream::new(tokens, diagnostics, sources);
    let module = declarations::module(stream.start());
    (module, stream.into_diagnostics())
}

/// Runs a walk over a tree on a stack that holds the deepest tree that the limits allow.
pub fn with_deep_stack<T: Send>(walk: impl FnOnce() -> T + Send) -> T {
    const STACK_BYTES: usize = 128 << 20;
    thread_local!(static IS_DEEP: Cell<bool> = const { Cell::new(false) });
    if IS_DEEP.get() {
        return walk();
    }
    let walk = || {
        IS_DEEP.set(true);
        walk()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, walk);
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

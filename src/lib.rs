//! A Pascal toolchain for NES games. `docs/architecture.md` is the map: each module may use only those below it there.

pub mod asm;
pub mod assets;
pub mod cli;
pub mod codegen;
pub mod diag;
pub mod driver;
pub mod ir;
pub mod isa;
pub mod link;
pub mod object;
pub mod opt;
pub mod play;
pub mod sema;
pub mod syntax;
pub mod target;

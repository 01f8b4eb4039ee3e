//! The commands: arguments in, words and exit codes out.

pub mod assemble;
mod cc65;
pub mod link;

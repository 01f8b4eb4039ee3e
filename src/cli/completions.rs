//! `nespc completions`.

use super::project::{Build, Check, New};
use super::{Compile, WriteRuntime, finish};
use super::{checksum::FixChecksum, profile::Profile, run::Run, test::Test};
use crate::diag::Sources;
use clap::{Command, CommandFactory, Parser, ValueHint};
use clap_complete::Shell;
use std::process::ExitCode;

/// Prints a shell's completion script
#[derive(Parser)]
#[command(name = "completions", bin_name = "nespc completions")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> ExitCode {
        let own = [
            New::command(),
            Build::command(),
            Check::command(),
            Run::command(),
            Test::command(),
            Profile::command(),
            WriteRuntime::command(),
            FixChecksum::command(),
            Self::command(),
        ];
        let borrowed = [("as", "Assembles, with ca65's arguments"), ("ld", "Links, with ld65's arguments")];
        let borrowed = borrowed.map(|(name, about)| {
            Command::new(name).about(about).arg(clap::arg!([FILE] ...).value_hint(ValueHint::FilePath))
        });
        // A shell would take the command's name for the source, if that were listed too.
        let compile = Compile::command();
        let options = compile.get_arguments().filter(|argument| !argument.is_positional()).cloned();
        let mut all = Command::new("nespc").args(options).subcommands(own).subcommands(borrowed);
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut all, "nespc", &mut script);
        finish(&[], &Sources::new(), Some(String::from_utf8_lossy(&script).into()))
    }
}

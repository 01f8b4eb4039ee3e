//! The commands: arguments in, words and exit codes out.

mod assemble;
mod cc65;
mod checksum;
mod completions;
mod json;
mod link;
mod profile;
mod project;
mod run;
mod test;

use crate::diag::{Diagnostic, Sources};
use crate::driver::{self, Options, Outcome, Problem, Stopped};
use crate::target::Target;
use annotate_snippets::Renderer;
use clap::Parser;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const OTHER_COMMANDS: &str = "Other commands:
  nespc new NAME       Make a project: a small game with art and a test
  nespc build [DIR]    Build a project
  nespc check [DIR]    Report a project's errors and warnings
  nespc run [DIR]      Play a game, in a window or headless
  nespc test [DIR]     Run a game's tests
  nespc profile [DIR]  Say where a game's frames go
  nespc completions    Print a shell's completion script
  nespc fix-checksum   Renew an SNES ROM's checksum
  nespc as ...         Assemble, with ca65's arguments
  nespc ld ...         Link, with ld65's arguments
  nespc runtime [DIR]  Write the runtime library, for programs in assembly";

/// Compiles Pascal to an NES or SNES ROM
#[derive(Parser)]
#[command(name = "nespc", version, arg_required_else_help = true, after_help = OTHER_COMMANDS)]
struct Compile {
    #[command(flatten)]
    options: Options,
}

/// Writes nespc.lib, nespc.inc and an ld65 config, for programs in assembly
#[derive(Parser)]
#[command(name = "runtime", bin_name = "nespc runtime")]
struct WriteRuntime {
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The console
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    target: Target,
}

impl WriteRuntime {
    fn run(self) -> ExitCode {
        match driver::write_runtime(self.target, &self.folder) {
            Ok(()) => ExitCode::SUCCESS,
            Err(Stopped(problems)) => finish(&problems, &Sources::new(), None),
        }
    }
}

/// Runs a command line. Under the name `ca65` or `ld65`, nespc is that program.
pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let name = arguments.first().and_then(|program| Path::new(program).file_stem()?.to_str());
    let words = arguments.get(1..).unwrap_or_default();
    match (name, words.first().and_then(|word| word.to_str())) {
        (Some("ca65"), _) => assemble::run(words.into()),
        (Some("ld65"), _) => link::run(words.into()),
        (_, Some("as")) => assemble::run(words[1..].into()),
        (_, Some("ld")) => link::run(words[1..].into()),
        (_, Some("new")) => command(words, project::New::run),
        (_, Some("build")) => command(words, project::Build::run),
        (_, Some("check")) => command(words, project::Check::run),
        (_, Some("run")) => command(words, run::Run::run),
        (_, Some("test")) => command(words, test::Test::run),
        (_, Some("profile")) => command(words, profile::Profile::run),
        (_, Some("fix-checksum")) => command(words, checksum::FixChecksum::run),
        (_, Some("completions")) => command(words, completions::Completions::run),
        (_, Some("runtime")) => command(words, WriteRuntime::run),
        _ => command(&arguments, |Compile { options }| report(&driver::build(&options))),
    }
}

fn command<T: Parser>(words: &[OsString], run: impl FnOnce(T) -> ExitCode) -> ExitCode {
    T::try_parse_from(words).map_or_else(usage, run)
}

/// Prints the help, the version, or what is wrong with a call.
fn usage(error: clap::Error) -> ExitCode {
    let printed = error.print().and_then(|()| io::stdout().flush());
    if error.use_stderr() { ExitCode::from(error.exit_code() as u8) } else { status_of(printed) }
}

/// Colours only for a terminal.
fn is_coloured(stream: impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none()
}

fn renderer() -> Renderer {
    renderer_for(io::stderr())
}

fn renderer_for(stream: impl IsTerminal) -> Renderer {
    if is_coloured(stream) { Renderer::styled() } else { Renderer::plain() }
}

fn report(outcome: &Outcome) -> ExitCode {
    finish(&outcome.problems, &outcome.sources, outcome.printed.clone())
}

/// The command has failed if there is nothing to print.
fn finish(problems: &[Problem], sources: &Sources, printed: Option<String>) -> ExitCode {
    let said: String = problems.iter().map(|problem| problem.render(sources, &renderer()) + "\n\n").collect();
    io::stderr().write_all(said.as_bytes()).ok();
    printed.map_or(ExitCode::FAILURE, |printed| status_of(print(printed)))
}

fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush())
}

/// A closed pipe is no reason to fail, but a full disk is.
fn status_of(printed: io::Result<()>) -> ExitCode {
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => report(
            &Diagnostic::error(6001, format!("cannot write the output: {error}")).hint("send it elsewhere").into(),
        ),
        _ => ExitCode::SUCCESS,
    }
}

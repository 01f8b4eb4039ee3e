//! `nespc new`, `build` and `check`.

use super::{finish, print, report, status_of};
use crate::diag::Sources;
use crate::driver::{self, Outcome, Request, Stopped, Watch};
use clap::{Parser, ValueEnum};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

/// Makes a project: a small game with art and a test
#[derive(Parser)]
#[command(name = "new", bin_name = "nespc new")]
pub struct New {
    /// The folder, whose name becomes the game's
    name: PathBuf,
}

/// Builds a project
#[derive(Parser)]
#[command(name = "build", bin_name = "nespc build")]
pub struct Build {
    /// Build again whenever one of its files changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    request: Request,
}

/// Reports a project's errors and warnings, and writes no ROM
#[derive(Parser)]
#[command(name = "check", bin_name = "nespc check")]
pub struct Check {
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t = MessageFormat::Human)]
    message_format: MessageFormat,
    #[command(flatten)]
    request: Request,
}

#[derive(ValueEnum, Clone, Copy)]
enum MessageFormat {
    /// Text on standard error
    Human,
    /// A JSON object a line, on standard output
    Json,
}

impl New {
    pub fn run(self) -> ExitCode {
        match driver::create_project(&self.name) {
            Ok(()) => {
                let next =
                    "In that folder, `nespc run` plays it, `nespc test` tests it and `nespc build` makes its ROM.";
                finish(&[], &Sources::new(), Some(format!("Made a game in {}\n{next}\n", self.name.display())))
            }
            Err(Stopped(problems)) => finish(&problems, &Sources::new(), None),
        }
    }
}

impl Build {
    pub fn run(self) -> ExitCode {
        loop {
            let started = SystemTime::now();
            let outcome = build(&self.request);
            let (watch, status) = (Watch::new(&outcome, started), report(&outcome));
            let Some(watch) = watch.filter(|_| self.watch) else { return status };
            writeln!(io::stderr(), "Waiting for a change. Ctrl+C stops.").ok();
            watch.wait();
        }
    }
}

impl Check {
    pub fn run(mut self) -> ExitCode {
        self.request.options.dry_run = true;
        let Outcome { sources, problems, printed, .. } = build(&self.request);
        let printed = printed.map(|_| String::new());
        match self.message_format {
            MessageFormat::Human => finish(&problems, &sources, printed),
            MessageFormat::Json => {
                let lines: String =
                    problems.iter().map(|problem| format!("{}\n", super::json::of(problem, &sources))).collect();
                let status = status_of(print(lines));
                if printed.is_some() { status } else { ExitCode::FAILURE }
            }
        }
    }
}

fn build(request: &Request) -> Outcome {
    request.options().map_or_else(|failed| *failed, |options| driver::build(&options))
}

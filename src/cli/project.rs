//! `nespc new`, `build` and `check`.

use super::finish;
use crate::diag::Sources;
use crate::driver::{self, Outcome, Request, Stopped};
use clap::{Parser, ValueEnum};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

const POLL: Duration = Duration::from_millis(100);
/// File times may lag the clock by this much.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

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
            let started = SystemTime::now() - CLOCK_SLACK;
            let Outcome { sources, problems, printed, mut inputs, .. } = build(&self.request);
            if printed.is_none() {
                // What is missing may be a unit, which could appear under several names.
                inputs.extend(inputs.clone().iter().filter_map(|file| Some(Path::new(".").join(file.parent()?))));
            }
            let seen = stamps(&inputs);
            let status = finish(&problems, &sources, printed);
            if !self.watch || inputs.is_empty() {
                return status;
            }
            writeln!(io::stderr(), "Waiting for a change. Ctrl+C stops.").ok();
            let during = started..=SystemTime::now();
            let mut files = inputs.iter().zip(&seen).filter(|(path, _)| path.is_file());
            if !files.any(|(_, stamp)| stamp.is_some_and(|(time, _)| during.contains(&time))) {
                while stamps(&inputs) == seen {
                    sleep(POLL);
                }
            }
            // Editors save in several steps.
            sleep(POLL);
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
                io::stdout().write_all(lines.as_bytes()).ok();
                finish(&[], &sources, printed)
            }
        }
    }
}

fn build(request: &Request) -> Outcome {
    request.options().map_or_else(|failed| *failed, |options| driver::build(&options))
}

/// The time and size of each file that exists.
fn stamps(paths: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    paths.iter().map(|path| path.metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok()).collect()
}

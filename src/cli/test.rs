//! `nespc test`.

use super::{print, renderer, report, status_of};
use crate::diag::{Diagnostic, Sources};
use crate::driver::{Outcome, Request};
use crate::play::Emulation;
use crate::play::testing::{self, Listener, Settings};
use clap::Parser;
use clap::builder::styling::{AnsiColor, Style};
use rustc_hash::FxHashSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

/// Runs the Pascal tests and the play tests of a project or a Pascal file
#[derive(Parser)]
#[command(name = "test", bin_name = "nespc test", mut_arg("emit", Request::only_rom))]
pub struct Test {
    /// Run only the tests whose names hold this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Accept what the game shows: save each screenshot that is new or differs
    #[arg(long)]
    update: bool,
    /// Run the play tests without run-time checks, at the speed and size of the real game
    #[arg(long, conflicts_with = "checks")]
    no_checks: bool,
    #[command(flatten)]
    emulation: Emulation,
    #[command(flatten, next_help_heading = "Building")]
    request: Request,
}

#[derive(Default)]
struct Progress {
    /// The builds share sources, and so their warnings.
    said: FxHashSet<String>,
    passed: usize,
    /// Each one's name and explanation.
    failures: Vec<(String, String)>,
    filtered_out: usize,
    /// Why standard output took no more.
    unprinted: Option<io::Error>,
}

impl Test {
    pub fn run(self) -> ExitCode {
        let options = match self.request.options() {
            Ok(options) => options,
            Err(failed) => return report(&failed),
        };
        let settings = Settings {
            filter: &self.filter,
            update: self.update,
            check_plays: !self.no_checks,
            emulation: &self.emulation,
        };
        let (started, mut progress) = (Instant::now(), Progress::default());
        if testing::run(&options, &settings, &mut progress).is_none() {
            return ExitCode::FAILURE;
        }
        progress.sum_up(started.elapsed().as_secs_f32())
    }
}

impl Progress {
    fn say(&mut self, text: &str) {
        self.unprinted = self.unprinted.take().or_else(|| print(text).err());
    }

    fn sum_up(mut self, seconds: f32) -> ExitCode {
        let (passed, failures, filtered_out) = (self.passed, std::mem::take(&mut self.failures), self.filtered_out);
        if !failures.is_empty() {
            self.say("\nfailures:\n");
            failures.iter().for_each(|(name, explanation)| self.say(&format!("\n---- {name} ----\n{explanation}\n")));
            self.say("\nfailures:\n");
            failures.iter().for_each(|(name, _)| self.say(&format!("    {name}\n")));
        }
        let (verdict, failed) = (verdict(failures.is_empty()), failures.len());
        self.say(&format!(
            "\ntest result: {verdict}. {passed} passed; {failed} failed; {filtered_out} filtered out; finished in {seconds:.2}s\n"
        ));
        let status = status_of(self.unprinted.map_or(Ok(()), Err));
        if failed == 0 { status } else { ExitCode::FAILURE }
    }
}

impl Listener for Progress {
    fn built(&mut self, outcome: &Outcome) {
        let problems = outcome.problems.iter().map(|problem| problem.render(&outcome.sources, &renderer()));
        for problem in problems.filter(|problem| self.said.insert(problem.clone())) {
            writeln!(io::stderr(), "{problem}\n").ok();
        }
    }

    fn planned(&mut self, tests: usize, filtered_out: usize) {
        self.filtered_out = filtered_out;
        self.say(&format!("running {tests} test{}\n", if tests == 1 { "" } else { "s" }));
    }

    fn started(&mut self, name: &str) {
        self.say(&format!("test {name} ... "));
    }

    fn finished(&mut self, name: &str, result: Result<Vec<PathBuf>, Diagnostic>, sources: &Sources) {
        let saved: String = result.iter().flatten().map(|path| format!(", saved {}", path.display())).collect();
        self.say(&format!("{}{saved}\n", verdict(result.is_ok())));
        match result {
            Ok(_) => self.passed += 1,
            Err(failure) => {
                self.failures.push((name.into(), failure.render(sources, &super::renderer_for(io::stdout()))))
            }
        }
    }
}

fn verdict(passed: bool) -> String {
    let (word, colour) = if passed { ("ok", AnsiColor::Green) } else { ("FAILED", AnsiColor::Red) };
    let style = if super::is_coloured(io::stdout()) { colour.on_default() } else { Style::new() };
    format!("{style}{word}{style:#}")
}

//! The ways in which nespc runs a program. The compiler is called as a library, which saves starting it each time.

use super::INPUT;
use crate::support::*;
use annotate_snippets::Renderer;
use clap::Parser;
use nespc::ir::{Interpreter, Stop};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

const PHASE: u16 = 0x6000;
const SEED: u16 = 0x6002;
const CHECKSUM: u16 = 0x6004;
const MOST_INSTRUCTIONS: u32 = 3_000_000;
const MOST_PICTURES: u32 = 300;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Interpreter,
    Rom(&'static str),
    Snes(&'static str),
}

pub const STAGES: [Stage; 4] = [Stage::Interpreter, Stage::Rom("-O0"), Stage::Rom("-Os"), Stage::Rom("-O2")];

pub const SNES_STAGES: [Stage; 4] = [Stage::Snes("-O0"), Stage::Snes("-Os"), Stage::Snes("-O2"), Stage::Snes(CRAMPED)];
/// Leaves so little low RAM that whatever can move goes to the further banks.
const CRAMPED: &str = "-O2 -DCRAMPED";
const LOW_LIMIT: &str = "{$ifdef CRAMPED} Limit: byte absolute $540; {$endif} Phase: byte";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Panic,
    Refusal,
    NoEnd,
    Checksum,
}

pub struct Failure {
    /// None if Free Pascal found fault with the program.
    stage: Option<Stage>,
    fault: Fault,
    detail: String,
}

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: nespc::driver::Options,
}

impl Stage {
    pub fn check(self, project: &Project, source: &str, expected: u16) -> Result<(), Failure> {
        match self.run(project, source)? {
            checksum if checksum == expected => Ok(()),
            checksum => Err(self.failure(Fault::Checksum, format!("{checksum} instead of {expected}"))),
        }
    }

    fn failure(self, fault: Fault, detail: String) -> Failure {
        Failure { stage: Some(self), fault, detail }
    }

    fn run(self, project: &Project, source: &str) -> Result<u16, Failure> {
        let run = || match self {
            Self::Interpreter => self.interpret(source),
            Self::Rom(level) => self.emulate(&self.build(project, source, level)?),
            Self::Snes(level) => {
                let ported = ported_to_snes(source, INPUT).replace("Phase: byte", LOW_LIMIT);
                let build = |level| self.build(project, &ported, &format!("{level} --target=snes"));
                let is_too_cramped = |failure: &Failure| level == CRAMPED && failure.detail.contains("E5003");
                let mut snes = Snes::new(
                    &build(level)
                        .or_else(|failure| if is_too_cramped(&failure) { build("-O2") } else { Err(failure) })?,
                );
                let ended = snes.comes_to(SNES_PHASE, 2, MOST_PICTURES);
                ended.then(|| snes.word(SNES_CHECKSUM)).ok_or_else(|| self.failure(Fault::NoEnd, String::new()))
            }
        };
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
            let message =
                panic.downcast_ref::<String>().cloned().or(panic.downcast_ref::<&str>().map(|&text| text.into()));
            Err(self.failure(Fault::Panic, message.unwrap_or_default()))
        })
    }

    fn interpret(self, source: &str) -> Result<u16, Failure> {
        let checked = front_end::check(&[("main.pas", source)], false);
        if let Some(error) = checked.diagnostics.iter().find(|found| found.is_error()) {
            return Err(self.failure(Fault::Refusal, error.render(&checked.sources, &Renderer::plain())));
        }
        let program = checked.lower();
        let mut interpreter = Interpreter::new(&program, MOST_INSTRUCTIONS.into());
        interpreter.absolute[SEED.into()..][..2].copy_from_slice(&INPUT.to_le_bytes());
        // The only external routine is `nes.run`.
        match interpreter.run(&mut |_, _| Err(Stop::Halted)) {
            Stop::Halted => Ok(u16::from_le_bytes(*interpreter.absolute[CHECKSUM.into()..].first_chunk().unwrap())),
            stop => Err(self.failure(Fault::NoEnd, format!("{stop:?}"))),
        }
    }

    fn build(self, project: &Project, source: &str, level: &str) -> Result<Vec<u8>, Failure> {
        let path = project.path("main.pas");
        std::fs::write(&path, source).unwrap();
        let arguments =
            ["nespc", path.to_str().unwrap(), "--toolchain=builtin", "-q"].into_iter().chain(level.split(' '));
        let arguments = Arguments::parse_from(arguments);
        let outcome = nespc::driver::build(&arguments.options);
        if outcome.printed.is_some() {
            return Ok(project.read(if matches!(self, Self::Snes(_)) { "main.sfc" } else { "main.nes" }));
        }
        let problems = outcome.problems.iter().map(|problem| problem.render(&outcome.sources, &Renderer::plain()));
        Err(self.failure(Fault::Refusal, problems.filter(|problem| !problem.starts_with("warning")).take(1).collect()))
    }

    fn emulate(self, rom: &[u8]) -> Result<u16, Failure> {
        let mut processor = Processor::new(rom);
        processor.poke_all(SEED, &INPUT.to_le_bytes());
        let ended = processor.run_to_change(PHASE, MOST_INSTRUCTIONS);
        ended.then(|| processor.peek_word(CHECKSUM)).ok_or_else(|| self.failure(Fault::NoEnd, String::new()))
    }
}

impl Failure {
    pub fn of_oracle(detail: String) -> Self {
        Self { stage: None, fault: Fault::Refusal, detail }
    }

    /// Whether another program fails like this. Free Pascal is slow to start, so it is asked last.
    pub fn recurs(&self, project: &Project, source: &str, expected: impl Fn() -> Result<u16, String>) -> bool {
        let interpreted = Stage::Interpreter.run(project, source);
        let Some(stage) = self.stage else { return interpreted.is_ok() && expected().is_err() };
        let verdict = match (stage, interpreted) {
            (Stage::Interpreter, Ok(checksum)) => {
                return self.fault == Fault::Checksum && expected().is_ok_and(|right| right != checksum);
            }
            (Stage::Interpreter, Err(failure)) => Err(failure),
            (_, Ok(checksum)) => stage.check(project, source, checksum),
            (_, Err(_)) => Ok(()),
        };
        let code = |failure: &Self| {
            failure.detail.split(':').next().filter(|_| failure.fault == Fault::Refusal).map(String::from)
        };
        verdict.is_err_and(|failure| failure.fault == self.fault && code(&failure) == code(self))
            && (stage != Stage::Interpreter || expected().is_ok())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let stage = match self.stage {
            None => "Free Pascal",
            Some(Stage::Interpreter) => "interpreter",
            Some(Stage::Rom(level)) => level,
            Some(Stage::Snes(level)) => &format!("SNES {level}"),
        };
        write!(formatter, "{stage}: {:?} {}", self.fault, self.detail)
    }
}

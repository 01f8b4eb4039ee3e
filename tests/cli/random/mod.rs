//! Random programs must give one checksum under Free Pascal, in the IR interpreter and as a ROM at every level.
//! `scripts/random-programs` runs many more. A failure that it has shrunk belongs in `tests/programs`.

mod generator;
mod oracle;
mod shrink;
mod text;
mod trial;

use crate::support::{Project, front_end, repository};
use std::ops::Range;
use std::time::Instant;
use std::{env, fs, panic};
use trial::{Failure, SNES_STAGES, STAGES, Stage};

/// How many programs share a run of Free Pascal.
const BATCH: u64 = 100;

/// What the programs find in `Seed`.
const INPUT: u16 = 0x6B1D;

/// Checks the programs of these seeds, and shows each that fails.
fn check_seeds(seeds: Range<u64>, stages: &[Stage], mut failed: impl FnMut(u64, &str, Failure)) {
    let (programs, project): (Vec<_>, _) = (seeds.clone().map(generator::generate).collect(), Project::new());
    for ((seed, program), expected) in seeds.zip(&programs).zip(oracle::checksums(&programs)) {
        let source = text::for_nespc(program);
        let verdict = expected
            .map_err(Failure::of_oracle)
            .and_then(|expected| stages.iter().try_for_each(|stage| stage.check(&project, &source, expected)));
        if let Err(failure) = verdict {
            failed(seed, program, failure);
        }
    }
}

#[test]
fn some_programs_agree() {
    check_seeds(0..60, &STAGES, |seed, _, failure| panic!("seed {seed}: {failure}"));
}

#[test]
fn some_programs_agree_on_the_snes() {
    check_seeds(60..75, &SNES_STAGES, |seed, _, failure| panic!("seed {seed}: {failure}"));
}

/// Pins most routines and tables to one of a few banks.
fn scattered(source: &str, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let pin = |line: &str| {
        let is_table = line.starts_with("const") && line.contains(':') && line.ends_with(");");
        let is_routine = line.starts_with("function") || line.starts_with("procedure");
        let pins = [" bank 0;", " bank 1;", " bank 2;", " bank fixed;", ""];
        format!("{line}{}\n", if is_table || is_routine { pins[random.usize(..pins.len())] } else { "" })
    };
    source.lines().map(pin).collect()
}

#[test]
fn programs_agree_when_scattered_over_banks() {
    // The programs report through the cartridge's RAM.
    let stages = [
        Stage::Rom("-O2 --mapper mmc3"),
        Stage::Rom("-Os --mapper mmc1"),
        Stage::Rom("-O0 --mapper mmc3"),
        Stage::Snes("-O2"),
        Stage::Snes("-Os --mapper hirom"),
    ];
    let seeds = 0..env::var("COUNT").map_or(30, |count| count.parse().unwrap());
    let (programs, project): (Vec<_>, _) = (seeds.clone().map(generator::generate).collect(), Project::new());
    for ((seed, program), expected) in seeds.zip(&programs).zip(oracle::checksums(&programs)) {
        let source = scattered(&text::for_nespc(program), seed);
        if let Err(failure) = stages[seed as usize % stages.len()].check(&project, &source, expected.unwrap()) {
            panic!("seed {seed}: {failure}\n{source}");
        }
    }
}

/// Each program's first line gives its checksum, as in `{ Checksum 1234 }`.
#[test]
fn programs_that_once_failed() {
    let (project, preamble) = (Project::new(), include_str!("../../programs/preamble.inc"));
    for (file, source) in front_end::sources_in("tests/programs") {
        let source = source.replace("{$include preamble.inc}", preamble);
        let expected = source.split_whitespace().nth(2).unwrap().parse().unwrap();
        if let Err(failure) =
            STAGES.iter().chain(&SNES_STAGES[1..3]).try_for_each(|stage| stage.check(&project, &source, expected))
        {
            panic!("{file}: {failure}");
        }
    }
}

/// The smallest program that fails in the same way, ready for `tests/programs`.
fn shrunk(program: &str, failure: &Failure) -> String {
    let project = Project::new();
    let expected = |program: &str| oracle::checksums(&[program.into()]).remove(0);
    let small = shrink::shrink(program.into(), |program| {
        failure.recurs(&project, &text::for_nespc(program), || expected(program))
    });
    format!("{{ Checksum {} }}\n{}", expected(&small).unwrap_or_default(), text::for_nespc(&small))
}

#[test]
#[ignore = "run by scripts/random-programs"]
fn many_programs_agree() {
    let number = |name| env::var(name).unwrap().parse::<u64>().unwrap();
    let (first, count, most_shrunk) = (number("FIRST"), number("COUNT"), number("SHRINK"));
    let (folder, started, mut failures) = (repository("target/random-programs"), Instant::now(), 0);
    fs::create_dir_all(&folder).unwrap();
    let stages = if env::var("TARGET").is_ok_and(|target| target == "snes") { &SNES_STAGES[..] } else { &STAGES };
    // The compiler's panics are reported as failures.
    panic::set_hook(Box::new(|_| {}));
    for start in (first..first + count).step_by(BATCH as usize) {
        let end = (start + BATCH).min(first + count);
        check_seeds(start..end, stages, |seed, program, failure| {
            failures += 1;
            let file = folder.join(format!("{seed}.pas"));
            println!("{}: {failure}", file.display());
            let source = if failures <= most_shrunk { shrunk(program, &failure) } else { text::for_nespc(program) };
            fs::write(file, source).unwrap();
        });
        println!("{} programs, {failures} failures, {} s", end - first, started.elapsed().as_secs());
    }
    assert_eq!(failures, 0);
}

//! The folders of cases. A behaviour case holds the `trace` that it must show; an error case is named after its code.

use crate::support::*;
use std::collections::HashMap;

fn assert_trace(case: &Case, rom: &[u8], level: &str) {
    let (found, wanted) = (Console::trace(rom, &case.script(), case.frames()), case.file("trace").unwrap());
    let difference = found.lines().zip(wanted.lines()).find(|(found, wanted)| found != wanted);
    assert_eq!(difference, None, "{} at {level}", case.name());
    assert_eq!(found.lines().count(), wanted.lines().count(), "{} at {level}", case.name());
}

/// The ROM is right at these levels. At the last, ca65 and ld65 give the same one, run by nespc or by hand.
fn check(case: &Case, levels: &[&str]) {
    let mut rom = Vec::new();
    for level in levels {
        rom = case.build(&[level, "--toolchain=builtin"]);
        assert_trace(case, &rom, level);
    }
    assert!(rom == case.build(&["--toolchain=cc65"]), "{}: the toolchains differ", case.name());

    let project = Project::new();
    case.nespc(&project).args(["--emit=asm", "-o", "game.s"]).assert().success();
    project.run("ca65 game.s");
    project.run("ld65 -C game.cfg game.o -o game.nes");
    assert!(rom == project.read("game.nes"), "{}: the emitted assembly differs", case.name());
}

#[test]
fn behaviour() {
    for_each_case("tests/cases/behaviour", |case| check(case, &LEVELS));
}

#[test]
fn game_benchmarks() {
    for_each_case("bench/frames", |case| check(case, &["-O2"]));
    check(&Case(repository("bench/scene")), &LEVELS);
}

#[test]
fn lantern_example() {
    check(&Case(repository("examples/lantern")), &["-Os", "-O2"]);
}

#[test]
fn errors() {
    for_each_case("tests/cases/errors", |case| {
        let project = Project::new();
        let refusal = case.nespc(&project).args(["-o", "game.nes"]).assert().code(1);
        let said = String::from_utf8_lossy(&refusal.get_output().stderr);
        let place = case.file("line").map(|line| format!("main.nsp:{}:", line.trim())).unwrap_or_default();
        assert!(said.contains(&case.name()[..5]) && said.contains(&place), "{}: {said}", case.name());
        assert!(!project.path("game.nes").exists());
    });
}

/// The emulators have their own RGB values, so the pictures agree if each colour always meets the same other one.
#[test]
fn nestopia_draws_the_same_pictures() {
    const CROPPED_ROWS: usize = 8;
    for name in ["palettes-before-run", "queue-before-run", "sprite-zero-is-staged", "wait-frame-then-update"] {
        let rom = Case(repository("tests/cases/behaviour").join(name)).build(&[]);
        let (ours, theirs) =
            (Console::play(&rom, &Script::default(), 10, |_, _, _| {}).picture(), nestopia_picture(&rom, 40));
        let skipped = (ours.len() - theirs.len()) / 2;
        assert!(skipped <= 256 * CROPPED_ROWS);
        let mut colours = HashMap::new();
        for (at, (index, rgb)) in ours[skipped..].iter().zip(&theirs).enumerate() {
            assert_eq!(*colours.entry(index).or_insert(rgb), rgb, "{name}: pixel {at}");
        }
        assert!(theirs.iter().any(|rgb| *rgb != theirs[0]) || colours.len() == 1, "{name} is blank on Nestopia");
    }
}

//! `examples/shooter`, played from its title to its end.

use crate::support::*;
use nespc::play::libretro::Memory;

/// What `demo.play` expects at the end.
fn final_score(project: &Project) -> [u8; 2] {
    let steps = project.text("tests/demo.play");
    steps.lines().find_map(|line| line.strip_prefix("expect Score = ")).unwrap().parse::<u16>().unwrap().to_le_bytes()
}

#[test]
fn the_demo_reaches_the_end_on_nestopia_with_sound_and_no_lag_and_both_toolchains_agree() {
    let demo = Demo::of("shooter");
    let (core, score) = (demo.on_nestopia(|_, _| {}), usize::from(demo.project.address("Score")));
    assert_eq!(core.memory(Memory::Work)[score..][..2], final_score(&demo.project));
    demo.project.run("nespc build --toolchain=cc65 -o cc65.nes");
    assert!(demo.project.read("cc65.nes") == demo.rom());
}

#[test]
#[ignore = "takes a minute"]
fn the_demo_never_lags_or_writes_late() {
    let demo = Demo::of("shooter");
    let (console, score) = (demo.on_tetanes(), demo.project.address("Score"));
    assert_eq!([score, score + 1].map(|at| console.peek(at)), final_score(&demo.project));
}

#[test]
#[ignore = "takes minutes"]
fn its_own_tests_pass_at_every_level() {
    let project = example_game("shooter");
    for options in ["-O0", "-Os", "-O2", "-O2 --no-checks"] {
        project.run(&format!("nespc test {options}"));
    }
}

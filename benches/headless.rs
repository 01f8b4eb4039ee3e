//! Times headless play, build and all, against a loop that only clocks the emulator.

use std::process::Command;
use std::time::Instant;
use tetanes_core::control_deck::{Config, ControlDeck, HeadlessMode};

const GAME: &str = "bench/frames/shooter";
const FRAMES: u32 = 3600;
const ROUNDS: usize = 7;

fn main() {
    let flags = std::fs::read_to_string(format!("{GAME}/flags")).unwrap();
    let nespc = |before: &[&str], after: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nespc"));
        command.args(before).arg(format!("{GAME}/main.nsp")).args(flags.split_whitespace()).args(after);
        assert!(command.status().unwrap().success());
    };
    let rom = concat!(env!("CARGO_TARGET_TMPDIR"), "/headless.nes");
    nespc(&[], &["--quiet", "-o", rom]);

    let bare = || {
        let config = Config::default().with_sram_dir(None).with_headless_mode(HeadlessMode::NO_AUDIO);
        let mut deck = ControlDeck::with_config(config);
        let _ = deck.load_rom_path(rom).unwrap();
        (0..FRAMES).for_each(|_| _ = deck.clock_frame().unwrap());
    };
    let headless = || nespc(&["run"], &["--frames", &FRAMES.to_string()]);
    // They take turns and the best round counts, so that other work on the machine matters least.
    let rounds = [(); ROUNDS].map(|()| [speed(bare), speed(headless)]);
    let [bare, headless] = [0, 1].map(|which| rounds.iter().map(|round| round[which]).fold(0.0, f64::max));
    println!("bare loop  {bare:6.0} frames a second");
    println!("nespc run  {headless:6.0} frames a second, {:.0}% of that", 100.0 * headless / bare);
}

fn speed(play: impl Fn()) -> f64 {
    let started = Instant::now();
    play();
    f64::from(FRAMES) / started.elapsed().as_secs_f64()
}

//! `nespc run`: headless, in a window, and in the user's emulator.

use crate::support::*;
use nespc::play::Picture;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// The backdrop's colour counts the updates in which Right is held.
const COUNTER: &str = "program P;
var N: byte;
procedure Update;
begin
  if nes.controller_down(1, nes.button_right) then inc(N);
  nes.set_background_color(nes_color(N and $3F));
end;
begin nes.on_update(Update); nes.run; end.";

/// Plays a square wave of 1789773 / (16 * 254) = 440.4 Hz.
const TONE: &str = "program P;
var Apu: array[0..$15] of byte absolute $4000;
begin Apu[$15] := 1; Apu[0] := $BF; Apu[1] := 8; Apu[2] := 253; Apu[3] := 0; nes.run; end.";

fn game(source: &str) -> Project {
    Project::new().with("game.pas", source)
}

fn shot(project: &Project, name: &str) -> Picture {
    Picture::from_png(&project.read(name), 240).unwrap()
}

#[test]
fn a_screenshot_shows_the_last_frame_of_the_input() {
    let project = game(COUNTER).with("input", "\u{feff}# Walk.\r\n\r\n3\tRIGHT+a  # and jump\r\n20 - right\r\n");
    project.run("nespc run game.pas --frames 30 --input input --screenshot a.png");
    assert!(!project.path("game.nes").exists());
    let console = Console::play(&project.build("game.pas"), &script("3 right\n20 -"), 30, |_, _, _| {});
    assert!(console.colours().iter().all(|colour| *colour == 17));
    assert!(shot(&project, "a.png") == console.screenshot());

    project.run("nespc run built.nes --frames 10 --input input --screenshot a.png");
    assert!(shot(&project, "a.png") != console.screenshot());
}

#[test]
fn no_capture_replaces_a_drawing_or_an_input() {
    let project = game(COUNTER).with("art.png", "drawn by hand");
    assert!(project.refusal("run game.pas --frames 1 --screenshot art.png").contains("nespc did not write it"));
    assert_eq!(project.text("art.png"), "drawn by hand");
    let project = project.with("moves", "1 a");
    assert!(project.refusal("run game.pas --frames 1 --input moves --gif moves").contains("is an input"));
}

#[test]
fn a_gif_lasts_as_long_as_the_run_and_ends_on_its_last_picture() {
    let project = game(COUNTER).with("input", "1 right\n19 -");
    project.run("nespc run game.pas --frames 60 --input input --gif a.gif --screenshot a.png");
    let bytes = project.read("a.gif");
    let frames: Vec<_> = gif::Decoder::new(&bytes[..]).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.iter().map(|frame| frame.delay).sum::<u16>(), 100);
    assert!((12..20).contains(&frames.len()), "{} pictures", frames.len());
    assert_eq!(frames.last().unwrap().palette.as_ref().unwrap()[..3], shot(&project, "a.png").0[0]);
}

#[test]
fn a_wav_has_the_pitch_and_the_length() {
    let project = game(TONE);
    project.run("nespc run game.pas --frames 60 --wav a.wav");
    let samples: Vec<i16> =
        hound::WavReader::open(project.path("a.wav")).unwrap().samples().map(Result::unwrap).collect();
    assert!(samples.len().abs_diff(47_921) < 10, "{} samples", samples.len());
    let mut loud = samples.iter().filter(|sample| sample.abs() > 1500).map(|sample| *sample > 0).collect::<Vec<_>>();
    loud.dedup();
    assert!((loud.len() / 2).abs_diff(440) <= 2, "{} half waves", loud.len());
}

#[test]
fn a_game_that_never_turns_the_nmi_on_still_ends() {
    let project = game("program P; begin while true do ; nes.run; end.");
    project.run("nespc run game.pas --frames 2 --screenshot a.png");
    shot(&project, "a.png");
}

#[test]
fn a_failed_check_names_its_line_its_caller_and_its_frame() {
    let unit = "unit Store;\ninterface\nprocedure Put(I: byte);\nimplementation\nvar A: array[1..4] of byte;
        procedure Put(I: byte); noinline;\nbegin\n  A[I] := 1;\nend;\nend.";
    let main = "program P;\nuses Store;\nvar N: byte;\nbegin\n  nes.run;\n  repeat\n    nes.wait_frame; inc(N);
        Put(N);\n  until false;\nend.";
    let project = game(main).with("store.pas", unit);
    for level in LEVELS {
        let said = project.refusal(&format!("run game.pas --checks {level} --frames 9 --screenshot a.png"));
        for part in ["E8003", "index is out of bounds, in frame 5", "store.pas:8:3", "game.pas:8", "called from here"] {
            assert!(said.contains(part), "{level}: no `{part}` in {said}");
        }
    }
    shot(&project, "a.png");
}

#[test]
fn a_crash_names_its_line() {
    for crash in ["jmp $F000", "jmp $0700", ".byte $02", "brk"] {
        let project = game(&format!("program P;\nbegin\n  nes.run; nes.wait_frame;\n  asm {crash} end;\nend."));
        let said = project.refusal("run game.pas --frames 5");
        assert!(said.contains("E8004") && said.contains("game.pas:4:3"), "{crash}: {said}");
    }
}

#[test]
fn a_crash_names_its_line_on_every_board() {
    let project = game("program P;\nbegin\n  nes.run; nes.wait_frame;\n  asm brk end;\nend.").with("a.chr", [1; 8192]);
    for board in ["cnrom", "uxrom", "unrom512", "axrom", "mmc1", "mmc3"] {
        let said = project.refusal(&format!("run game.pas --frames 5 --chr a.chr --mapper {board}"));
        assert!(said.contains("game.pas:4:3"), "{board}: {said}");
    }
}

#[test]
fn bad_inputs_are_refused_with_their_place() {
    for (line, place) in
        [("5 jump", "input:2:3"), ("soon a", "input:2:1"), ("5 a b a", "input:2:7"), ("99999999999 a", "input:2:1")]
    {
        let said = game(COUNTER).with("input", format!("1 a\n{line}")).refusal("run game.pas --input input");
        assert!(said.contains("E8002") && said.contains(place), "{said}");
    }
    for rom in [&b""[..], b"NES\x1A\x02\x01\0\0\0\0\0\0\0\0\0\0 cut short"] {
        assert!(Project::new().with("a.nes", rom).refusal("run a.nes --frames 1").contains("E8001"));
    }
}

#[test]
fn the_users_emulator_gets_the_rom_as_one_word() {
    let project = Project::new().with("my $game.pas", COUNTER).with("emulator", "cp \"$2\" \"$1\"");
    let run = |arguments: &[&str]| {
        let mut nespc = project.nespc();
        nespc.env("NESPC_EMULATOR", "sh emulator 'a copy'").args(["run", "my $game.pas"]).args(arguments).assert()
    };
    run(&["--frames", "1"]).success();
    assert!(!project.path("a copy").exists());
    run(&[]).success();
    assert_eq!(project.read("a copy"), project.read("my $game.nes"));
    run(&["--emulator", "./missing"]).code(1);
}

#[test]
fn without_a_display_the_error_offers_headless_play() {
    let project = game(COUNTER);
    let refused =
        project.nespc().env_remove("DISPLAY").args(["run", "game.pas", "--emulator=builtin"]).assert().code(1);
    assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains("--frames"));
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn held_and_tapped_keys_in_the_window_reach_both_pads() {
    let project = game(
        "program P;\nprocedure Update;\nbegin
          assert(not (nes.controller_down(1, nes.button_right) and nes.controller_down(2, nes.button_a)));
        end;\nbegin nes.on_update(Update); nes.run; end.",
    );
    let mut server = Command::new("Xvfb");
    server
        .args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "768x720x24"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let (mut server, mut display) = (Process(server.spawn().expect("xvfb is installed")), ":".to_string());
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut display).unwrap();

    let mut nespc = Command::new(env!("CARGO_BIN_EXE_nespc"));
    nespc
        .arg("run")
        .arg(project.path("game.pas"))
        .args(["--checks", "--emulator=builtin"])
        .env("DISPLAY", display.trim());
    let mut nespc = Process(nespc.stderr(Stdio::piped()).spawn().unwrap());
    let (mut said, mut errors) = (String::new(), BufReader::new(nespc.0.stderr.take().unwrap()));
    errors.read_line(&mut said).unwrap();
    assert!(said.starts_with("Keys"), "{said}");

    let xdotool = |words: &str| {
        project.command("xdotool").env("DISPLAY", display.trim()).args(words.split(' ')).assert().success();
    };
    xdotool("search --sync --onlyvisible --name game windowfocus --sync keydown Right");
    let deadline = Instant::now() + Duration::from_secs(120);
    while nespc.0.try_wait().unwrap().is_none() {
        assert!(Instant::now() < deadline, "the keys never arrived");
        // The game reads no pad while it starts.
        xdotool("key --delay 0 m");
        std::thread::sleep(Duration::from_millis(20));
    }
    errors.read_to_string(&mut said).unwrap();
    assert!(said.contains("an assertion failed") && said.contains("game.pas:4"), "{said}");
}

//! ROMs and saves that other tools have touched, and two consoles' files in one folder.

use crate::support::*;

const RED: &str = "uses Console; begin {$ifdef SNES} snes.set_background_color(31); {$endif} NextFrame; end.";
const COUNTER: &str = "var Visits: byte; persistent; begin inc(Visits); nes.save; assert(Visits < 3); nes.run; end.";

#[test]
fn a_copier_s_header_is_skipped_and_junk_is_no_snes_rom() {
    let project = Project::new().with("game.pas", RED);
    let rom = project.build("game.pas --target snes -O0");
    let project = project.with("plain.sfc", &rom).with("COPIED.SMC", [&[0; 512], &rom[..]].concat());
    project.run("nespc run plain.sfc --frames 20 --screenshot plain.png");
    project.run("nespc run COPIED.SMC --frames 20 --screenshot copied.png");
    assert!(project.read("plain.png") == project.read("copied.png"));
    assert_eq!(nespc::assets::png::decode(&project.read("copied.png")).unwrap().pixels[0][0] >> 3, 31);

    let mut random = fastrand::Rng::with_seed(1);
    let noise = rom.iter().map(|_| random.u8(..)).collect();
    for junk in [noise, vec![0; rom.len()], vec![0xFF; rom.len()], b"text ".repeat(30_000), rom[..20_000].into()] {
        assert!(Project::new().with("a.sfc", junk).refusal("run a.sfc --frames 1").contains("no SNES header"));
    }
}

#[test]
fn a_core_that_cannot_start_is_one_failure() {
    let source = "procedure A; test; begin end; procedure B; test; begin end; begin end.";
    let project = Project::new().with("game.pas", source);
    let refused = project.nespc().args("test game.pas -O0 --target snes --core game.pas".split(' ')).assert().code(1);
    let said = String::from_utf8_lossy(&refused.stdout("").get_output().stderr).into_owned();
    assert_eq!(said.matches("cannot use the core game.pas").count(), 1, "{said}");
}

#[test]
fn an_empty_save_or_one_of_a_single_bank_is_read() {
    let project = Project::new().with("game.pas", COUNTER).with("game.sav", "");
    let play = "run game.pas --mapper mmc1 --checks -O0 --toolchain builtin --frames 2 --battery";
    project.run(&format!("nespc {play}"));
    let bank = project.read("game.sav")[..8192].to_vec();
    let project = project.with("game.sav", bank);
    project.run(&format!("nespc {play}"));
    assert!(project.refusal(play).contains("assertion failed"));
}

#[test]
fn each_console_s_rom_keeps_its_own_map_and_debug_file() {
    let project = Project::new().with("main.pas", RED);
    let build = |target: &str| project.run(&format!("nespc main.pas -O0 --toolchain builtin --target {target}"));
    let names = |file: &str, rom: &str| project.text(file).contains(&format!("oname=\"{rom}\""));
    build("snes");
    assert!(names("main.dbg", "main.sfc"));
    for target in ["nes", "snes"] {
        build(target);
        assert!(names("main.sfc.dbg", "main.sfc") && names("main.nes.dbg", "main.nes"));
        assert!(project.text("main.sfc.map").contains("LoROM") && !project.text("main.nes.map").contains("LoROM"));
        assert!(!project.path("main.dbg").exists() && !project.path("main.map").exists());
    }
    let project = project.with("main.map", [1, 2, 3]).with("main.dbg", "of either");
    project.run("nespc main.pas -O0 --toolchain builtin");
    assert!(project.read("main.map") == [1, 2, 3] && !project.path("main.dbg").exists());
}

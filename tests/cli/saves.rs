//! The cartridge's RAM: variables in it, and saved games.

use crate::support::*;

const STAGE: u16 = 0x7F0;
const BATTERY: std::ops::Range<u16> = 0x7000..0x8000;

/// Shows what it loaded from $7F1 on, changes it, and saves between stages 1 and 2.
fn game(variables: &str, options: &str) -> Vec<u8> {
    let source = format!(
        "program Game;
        var Stage: byte absolute $7F0; Seen: array[0..4] of byte absolute $7F1;
        {variables}
        begin
          Seen[0] := ord(nes.has_save); Seen[1] := Lives; Seen[2] := hi(Score); Seen[3] := Items[2];
          {{$ifdef MORE}} Seen[4] := Level + Items[4]; {{$endif}}
          inc(Lives); inc(Score, 300); inc(Items[2], 5);
          Stage := 1; nes.save; Stage := 2;
        end."
    );
    compile(&source, options)
}

const VARIABLES: &str = "Lives: byte = 3; persistent; Score: word; persistent; Items: array[0..2] of byte; persistent;";

fn battery(console: &Console) -> Vec<u8> {
    BATTERY.map(|address| console.peek(address)).collect()
}

/// Powers on with this in the battery RAM, and stops ahead of the save.
fn load(rom: &[u8], battery: &[u8]) -> (Console, [u8; 5]) {
    let mut console = Console::new(rom);
    // By now reset has turned the RAM on, and is far from using it.
    (0..1000).for_each(|_| _ = console.step());
    (0x6000..).zip([0xA5; 0x1000].iter().chain(battery)).for_each(|(address, &byte)| console.poke(address, byte));
    console.run_until(|console| console.peek(STAGE) == 1);
    let seen = [1, 2, 3, 4, 5].map(|offset| console.peek(STAGE + offset));
    (console, seen)
}

fn after_saves(rom: &[u8], count: usize) -> Vec<u8> {
    (0..count).fold(vec![0xA5; BATTERY.len()], |before, _| {
        let (mut console, _) = load(rom, &before);
        console.run_until(|console| console.peek(STAGE) == 2);
        battery(&console)
    })
}

/// An instruction changes at most one byte, so the states between instructions are all that a cut can leave.
#[test]
fn a_power_cut_at_any_cycle_leaves_the_old_game_or_the_new() {
    let states = [[0, 3, 0, 0, 0], [1, 4, 1, 5, 0], [1, 5, 2, 10, 0], [1, 6, 3, 15, 0]];
    for (board, saves) in [("mmc1", 0), ("mmc3", 1), ("mmc1", 2)] {
        let rom = game(VARIABLES, &format!("--mapper {board}"));
        assert_eq!([rom[6] & 2, rom[10]], [2, 0x70]);
        let (mut console, _) = load(&rom, &after_saves(&rom, saves));
        let mut cuts = vec![battery(&console)];
        while console.peek(STAGE) == 1 {
            console.step();
            cuts.push(battery(&console));
            cuts.dedup();
        }
        let mut loaded: Vec<_> = cuts.iter().map(|cut| load(&rom, cut).1).collect();
        loaded.dedup();
        assert!(cuts.len() > 4);
        assert_eq!(loaded, states[saves..saves + 2]);
    }
}

#[test]
fn a_damaged_copy_gives_way_to_the_other() {
    let rom = game(VARIABLES, "--mapper mmc3");
    let saved = after_saves(&rom, 2);
    for at in [0, 1, 3, 4, 5, 6, 7, 13, 30] {
        let mut damaged = saved.clone();
        damaged[at] ^= 0x10;
        assert_eq!(load(&rom, &damaged).1, [1, 4, 1, 5, 0], "byte {at}");
    }
}

#[test]
fn a_game_saved_by_an_earlier_build_loads() {
    let saved = after_saves(&game(VARIABLES, "--mapper mmc1"), 1);
    let more = "Level: byte = 9; persistent; ITEMS: array[0..4] of byte; persistent; Score: longword; persistent; Lives: byte; persistent;";
    for level in LEVELS {
        assert_eq!(load(&game(more, &format!("--mapper mmc3 -D MORE {level}")), &saved).1, [1, 4, 1, 5, 9]);
    }
}

/// Players' saves depend on every byte of this.
#[test]
fn the_format_stays_as_it_is() {
    let rom = compile(
        "program P; var Stage: byte absolute $7F0; A: word = $1234; persistent; begin Stage := 1; nes.save; Stage := 2; end.",
        "--mapper mmc1",
    );
    let covered = [1, 0xA6, 15, 0, 0x2C, 0x29, 0x0C, 0xE4, 2, 0, 0x34, 0x12];
    let shift = |crc: u16, _| crc << 1 ^ if crc & 0x8000 == 0 { 0 } else { 0x1021 };
    let crc = covered.iter().fold(0xFFFF, |crc, &byte| (0..8).fold(crc ^ u16::from(byte) << 8, shift));
    assert_eq!(after_saves(&rom, 1)[0x800..][..15], [&[0xA5], &crc.to_le_bytes()[..], &covered].concat());
}

#[test]
fn large_variables_go_to_the_cartridge_and_start_at_zero() {
    let source = "program P; var Stage: byte absolute $7F0; Sum: word absolute $7F1;
        Map: array[0..2999] of byte; Near: array[0..499] of byte; I: word; Best: byte; persistent;
        begin
          for I := 0 to 499 do begin inc(Map[6 * I + 5], lo(I)); inc(Near[I]); end;
          for I := 0 to 2999 do inc(Sum, Map[I] + Near[I div 6]);
          Stage := 1;
        end.";
    let wanted = (3000 + (0..500).map(|at| at & 255).sum::<u32>()) as u16;
    for options in ["--mapper mmc1 -O0", "--mapper mmc3 -O2"] {
        assert_eq!(load(&compile(source, options), &[0; 0x1000]).1[..2], wanted.to_le_bytes());
    }
    let in_the_way = Project::new().with("main.pas", source.replace("$7F1", "$6800"));
    assert!(in_the_way.refusal("main.pas --mapper mmc1").contains("E5003"));
    let said = Project::new().with("main.pas", source.replace("persistent;", "")).refusal("main.pas");
    assert!(said.contains("it fits with `--mapper mmc1`"), "{said}");
}

#[test]
fn what_cannot_be_saved_is_refused() {
    for (declarations, options, wanted) in [
        ("var A: byte; persistent;", "--mapper uxrom", "E5010 main.pas:1:16 `--mapper mmc1`"),
        ("var A: array[0..2035] of byte; persistent;", "--mapper mmc1", "E5011 2049"),
        ("uses Other; var A: byte; persistent;", "--mapper mmc1", "E5011 apart"),
        ("procedure Q; var A: byte; persistent; begin end;", "--mapper mmc1", "E3066"),
    ] {
        let project = Project::new().with("main.pas", format!("program P; {declarations} begin end."));
        let project = project.with("other.pas", "unit Other; interface implementation var A: word; persistent; end.");
        let said = project.refusal(&format!("main.pas {options}"));
        assert!(wanted.split(' ').all(|word| said.contains(word)), "{said}");
    }
}

#[test]
fn run_keeps_the_battery_beside_the_rom_and_test_leaves_it_alone() {
    let source = "program Game; var Visits: byte; persistent;
        begin inc(Visits); nes.save; assert(Visits < 3); nes.run; end.";
    let project = Project::new().with("game.pas", source).with("tests/first.play", "wait 2\nexpect Visits = 1\n");
    let run = "run game.pas --mapper mmc3 --checks --frames 3";
    project.run(&format!("nespc {run}"));
    assert!(!project.path("game.sav").exists());
    (0..2).for_each(|_| project.run(&format!("nespc {run} --battery")));
    let saved = project.read("game.sav");
    project.run("nespc test game.pas --mapper mmc3");
    let project = project.with("other/game.pas", source.replace("nes.", "snes."));
    project.run("nespc run other/game.pas -o game.sfc --target snes --frames 3 --battery");
    assert!(project.read("game.srm").iter().any(|&byte| byte != 0 && byte != 0xFF));
    assert!(saved.len() == 8192 && saved == project.read("game.sav"));
    assert!(project.refusal(&format!("{run} --battery")).contains("E8003"));

    let project = project.with("game.sav", "another game's");
    assert!(project.refusal(&format!("{run} --battery")).contains("move that file away"));
    assert_eq!(project.text("game.sav"), "another game's");
}

//! The seven boards: headers, tiles, mirroring, and the same behaviour on each.

use crate::support::*;

const BOARDS: [&str; 7] = ["nrom", "cnrom", "uxrom", "unrom512", "axrom", "mmc1", "mmc3"];

fn behaviour_case(name: &str) -> Case {
    Case(repository("tests/cases/behaviour").join(name))
}

/// One screen shows the same picture as two, but not the same four nametables.
fn without_nametables(trace: &str) -> Vec<&str> {
    trace.lines().filter(|line| !line.contains("nametables")).collect()
}

fn assert_behaves(case: &Case, boards: &[&str]) {
    let scrolls = case.file("main.nsp").is_some_and(|source| source.contains("set_scroll"));
    for &board in boards.iter().filter(|&&board| board != "axrom" || !scrolls) {
        let rom = case.build(&["--mapper", board, "--toolchain=builtin"]);
        let (found, wanted) = (Console::trace(&rom, &case.script(), case.frames()), case.file("trace").unwrap());
        match board {
            "axrom" => assert_eq!(without_nametables(&found), without_nametables(&wanted)),
            _ => assert_eq!(found, wanted, "on {board}"),
        }
    }
}

#[test]
fn each_behaviour_case_passes_on_another_board() {
    for_each_case("tests/cases/behaviour", |case| {
        assert_behaves(case, &[BOARDS[1 + crc32fast::hash(case.name().as_bytes()) as usize % 6]]);
    });
}

#[test]
#[ignore = "takes minutes"]
fn each_behaviour_case_passes_on_every_board() {
    for_each_case("tests/cases/behaviour", |case| assert_behaves(case, &BOARDS[1..]));
}

#[test]
fn nestopia_and_cc65_agree_on_every_board() {
    let case = behaviour_case("sprite-zero-is-staged");
    let wanted = nestopia_picture(&case.build(&[]), 40);
    assert!(wanted.iter().any(|&pixel| pixel != wanted[0]));
    let plain = BOARDS.map(|board| vec!["--mapper", board]);
    for options in plain.into_iter().chain(["mmc1", "mmc3"].map(|board| vec!["--mapper", board, "--chr-ram"])) {
        let rom = case.build(&[&options[..], &["--toolchain=builtin"]].concat());
        assert!(nestopia_picture(&rom, 40) == wanted, "{options:?}");

        let project = Project::new();
        case.nespc(&project).args(&options).args(["--emit=asm", "-o", "game.s"]).assert().success();
        project.run("ca65 game.s");
        project.run("ld65 -C game.cfg game.o -o game.nes");
        assert!(rom == project.read("game.nes"), "{options:?}");
    }
}

#[test]
fn headers() {
    let wanted: [(&str, [u8; 8]); 9] = [
        ("nrom --mirroring vertical", [2, 1, 0x01, 0x00, 0x00, 0, 0, 0]),
        ("cnrom", [2, 1, 0x30, 0x08, 0x20, 0, 0, 0]),
        ("uxrom --mirroring vertical", [2, 0, 0x21, 0x08, 0x20, 0, 0, 7]),
        ("unrom512", [2, 0, 0xE0, 0x18, 0x00, 0, 0, 7]),
        ("unrom512 --mirroring single", [2, 0, 0xE8, 0x18, 0x00, 0, 0, 7]),
        ("axrom", [2, 0, 0x70, 0x08, 0x20, 0, 0, 7]),
        ("mmc1", [2, 1, 0x10, 0x08, 0x00, 0, 7, 0]),
        ("mmc3", [2, 1, 0x40, 0x08, 0x00, 0, 7, 0]),
        ("mmc3 --chr-ram", [2, 0, 0x40, 0x08, 0x00, 0, 7, 7]),
    ];
    for (options, header) in wanted {
        let rom = compile("program Empty; begin end.", &format!("--mapper {options}"));
        assert_eq!(rom[4..12], header, "{options}");
        assert_eq!(rom.len(), 16 + 0x4000 * usize::from(header[0]) + 0x2000 * usize::from(header[1]));
    }
}

#[test]
fn mirroring_follows_the_option_and_the_call() {
    let shown = |options: &str, call: &str| {
        let source = format!("program P; begin {call} nes.set_tile(0, 0, 9); nes.run; end.");
        let console = Console::play(&compile(&source, options), &Script::default(), 3, |_, _, _| {});
        [0x2000, 0x2400, 0x2800, 0x2C00].map(|address| console.peek_video(address))
    };
    for board in ["unrom512", "axrom", "mmc1"] {
        assert_eq!(shown(&format!("--mapper {board} --mirroring single"), ""), [9; 4], "{board}");
    }
    for board in ["mmc1", "mmc3"] {
        assert_eq!(shown(&format!("--mapper {board}"), "nes.set_mirroring(true);"), [9, 0, 9, 0]);
        assert_eq!(shown(&format!("--mapper {board} --mirroring vertical"), "nes.set_mirroring(false);"), [9, 9, 0, 0]);
    }
}

#[test]
fn tile_banks_switch() {
    let tiles: Vec<u8> = (0..3 * 8192).map(|at: usize| (at / 1024) as u8).collect();
    let project = Project::new().with("main.pas", "program P; begin nes.set_tile_bank(2); nes.run; end.");
    let project = project.with("tiles.chr", &tiles);
    for board in ["cnrom", "mmc1", "mmc3"] {
        let console = Console::started(&project.build(&format!("main.pas --chr tiles.chr --mapper {board}")));
        assert!((0..8).map(|part| console.peek_video(part * 1024)).eq(16..24), "{board}");
    }
}

#[test]
fn files_left_by_an_earlier_build_stay_out_of_the_rom() {
    let project = Project::new().with("main.pas", "program P; begin end.").with("tiles.chr", [1; 8192]);
    project.run("nespc main.pas --chr tiles.chr --emit=asm -o game.s");
    let project = project.with("tiles.chr", [2; 8192]);
    for toolchain in ["builtin", "cc65"] {
        project.run(&format!("nespc main.pas --chr tiles.chr --toolchain {toolchain} -o game.nes"));
        assert!(project.read("game.nes").ends_with(&[2; 8192]), "{toolchain}");
    }
}

#[test]
fn the_manifest_names_the_board_and_the_manual_builds() {
    let page = std::fs::read_to_string(repository("docs/cartridges.md")).unwrap();
    let blocks = |kind: &str| {
        page.split(&format!("```{kind}\n")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect::<Vec<_>>()
    };
    let programs = blocks("pascal");
    assert_eq!(programs.len(), 2);
    for program in programs {
        let project = Project::new().with("nespc.toml", blocks("toml")[0]).with("src/main.pas", program);
        project.nespc().args(["build", "-o", "game.nes"]).assert().success().stderr("");
        assert_eq!(project.read("game.nes")[6] & 0xF1, 0x41);
    }
}

#[test]
fn the_program_can_tell_its_board() {
    let source = "program P; var Seen: byte absolute $7F0;
        begin Seen := 0; {$ifdef MMC3} inc(Seen); {$endif} {$ifdef CHR_RAM} inc(Seen, 2); {$endif} nes.run; end.";
    for (board, seen) in [("nrom", 0), ("mmc3", 1), ("uxrom", 2)] {
        assert_eq!(Console::started(&compile(source, &format!("--mapper {board}"))).peek(0x7F0), seen);
    }
}

#[test]
fn a_missing_feature_names_a_board_that_has_it() {
    for (call, options, wanted) in [
        ("", "--mirroring single", "E5010 `--mapper unrom512`"),
        ("", "--mapper axrom --mirroring vertical", "E5010 `--mapper nrom`"),
        ("", "--chr-ram", "E5010 `--mapper uxrom`"),
        ("", "--chr two.chr", "E6004 `--mapper cnrom`"),
        ("", "--chr two.chr --mapper mmc1 --chr-ram", "E6004 `--chr-ram`"),
        ("nes.set_mirroring(true)", "--mapper uxrom", "E5010 main.pas:1:18 `--mapper mmc1`"),
        ("nes.set_tile_bank(1)", "", "E5010 main.pas:1:18 `--mapper cnrom`"),
    ] {
        let project =
            Project::new().with("main.pas", format!("program P; begin {call} end.")).with("two.chr", [0; 16384]);
        let said = project.refusal(&format!("main.pas {options}"));
        assert!(wanted.split(' ').all(|word| said.contains(word)), "{said}");
    }
}

//! Files as people really save them, bad files, and the files that a build writes.

use crate::support::*;
use fastrand::Rng;

const PROGRAM: &str = "program P; { café }\nbegin\n\tnes.set_background_color($21);\n\tnes.run;\nend.\n";
const LANTERN: &str =
    "main.pas --chr tiles.chr --metasprite keeper.json --nametable garden.nam --collision-map garden.cmap";

fn project() -> Project {
    Project::new().with("main.pas", PROGRAM)
}

#[test]
fn any_encoding_of_a_source_gives_the_same_rom() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{FEFF}{PROGRAM}").encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 5] = [
        format!("\u{FEFF}{PROGRAM}").into(),
        PROGRAM.replace('\n', "\r\n").into(),
        PROGRAM.chars().map(|letter| letter as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let clean = compile(PROGRAM, "");
    for form in forms {
        assert!(Project::new().with("main.pas", form).build("main.pas") == clean);
    }
}

#[test]
fn assets_may_have_a_bom_crlf_and_blank_last_lines() {
    let project = Project::new().with_folder("examples/lantern");
    let clean = project.build(&format!("{LANTERN} -O0"));
    let project = ["keeper.json", "garden.cmap"].into_iter().fold(project, |project, name| {
        let text = format!("\u{FEFF}{}\n\n", project.text(name)).replace('\n', "\r\n");
        project.with(name, text)
    });
    assert!(project.build(&format!("{LANTERN} -O0")) == clean);
}

#[test]
fn junk_is_refused_and_leaves_the_old_rom() {
    let rng = &mut Rng::with_seed(1);
    for name in ["main.pas", "keeper.json", "garden.cmap", "garden.nam", "tiles.chr", "more.s", "more.o", "more.lib"] {
        let project = Project::new().with_folder("examples/lantern").with("old.nes", "old");
        let junk: Vec<_> = (0..300).map(|_| rng.u8(..)).collect();
        let (project, more) = (project.with(name, junk), if name.starts_with("more") { name } else { "" });
        let said = project.refusal(&format!("{LANTERN} {more} -o old.nes"));
        assert!(said.contains(name), "{said}");
        assert_eq!(project.text("old.nes"), "old");
    }
}

#[test]
fn a_comment_that_never_ends_in_assembly_is_refused() {
    let refusal = Project::new().with("main.pas", "program P; begin asm nop (* and so on").refusal("main.pas");
    assert!(refusal.contains("E2102") && refusal.contains("main.pas:1:18"), "{refusal}");
}

#[test]
fn a_fault_in_json_names_its_field() {
    let project = Project::new().with_folder("examples/lantern");
    let json = project.text("keeper.json");
    let said = project.with("keeper.json", json.replacen("\"tile\": 6", "\"tile\": 60", 1)).refusal(LANTERN);
    assert!(said.contains("animations[0].frames[1].sprites[1].tile is 60"), "{said}");
}

#[test]
fn deep_nesting_and_huge_files_are_refused() {
    let deep = format!("program P; var X: byte; begin X := {}1{}; end.", "(".repeat(100_000), ")".repeat(100_000));
    assert!(project().with("main.pas", deep).refusal("main.pas").contains("levels deep"));
    assert!(project().with("main.pas", vec![b' '; 17 << 20]).refusal("main.pas").contains("limit of 16 MiB"));
    let project = project().with("deep.json", "[".repeat(100_000)).with("t.chr", [0; 8192]);
    assert!(project.refusal("main.pas --chr t.chr --metasprite deep.json").contains("E6013"));
}

#[test]
fn no_output_replaces_an_input_or_a_hand_written_file() {
    let project = project().with("t.bin", [0; 8192]).with("mine.s", "; mine").with("game.cfg", "# mine");
    for arguments in
        ["-o main.pas", "-o ./x/../main.pas", "--chr t.bin -o t.bin", "-o mine.s --emit=asm", "-o game.s --emit=asm"]
    {
        std::fs::create_dir_all(project.path("x")).unwrap();
        assert!(project.refusal(&format!("main.pas {arguments}")).contains("E6001"), "{arguments}");
    }
    assert_eq!(["main.pas", "mine.s", "game.cfg"].map(|name| project.text(name)), [PROGRAM, "; mine", "# mine"]);
    assert!(project.read("t.bin") == [0; 8192] && !project.path("game.s").exists());

    project.run("nespc main.pas -o new/folder/game.s --emit=asm");
    project.run("nespc main.pas -o new/folder/game.s --emit=asm");
}

#[test]
fn a_level_map_beside_the_rom_is_kept() {
    let project = project().with("main.map", [1, 2, 3]);
    project.run("nespc main.pas");
    assert!(project.read("main.map") == [1, 2, 3] && project.path("main.nes").exists());
}

#[test]
fn odd_names_stay_text() {
    let name = "l'été \"2\", a.pas";
    let project = Project::new().with(name, PROGRAM);
    for toolchain in ["builtin", "cc65"] {
        project.nespc().args([name, "--toolchain", toolchain, "-o", "d é/\"g\".nes"]).assert().success();
        assert!(project.read("d é/\"g\".nes") == compile(PROGRAM, ""));
    }
}

#[test]
fn a_build_needs_no_other_program() {
    let project = project();
    project.nespc().env("PATH", "").arg("main.pas").assert().success();
    let refusal = project.nespc().env("PATH", "").args(["main.pas", "--toolchain=cc65"]).assert().code(1);
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("E5001"));
}

#[test]
fn a_wrong_call_exits_with_2() {
    for arguments in [&[][..], &["main.pas", "-O9"], &["main.pas", "--frobnicate"]] {
        project().nespc().args(arguments).assert().code(2);
    }
}

#[test]
fn the_summary_and_the_map_name_each_slots_owner() {
    let project = Project::new().with_folder("examples/lantern");
    let built = project.nespc().args(LANTERN.split(' ')).assert().success();
    let summary = String::from_utf8_lossy(&built.get_output().stdout);
    for wanted in ["ROM", "RAM", "zero page", "stack", "12 of    64 slots: 8 created, 4 metasprite"] {
        assert!(summary.contains(wanted), "{summary}");
    }
    assert!(project.text("main.map").contains("8  metasprite main.pas:"));
}

#[test]
fn running_out_of_ram_names_the_largest_users() {
    let source = "program P; var Level: array[0..999] of byte; public;
        begin Level[nes.get_tile(1, 1)] := 1; nes.set_tile(1, 1, Level[5]); nes.run; end.";
    let said = project().with("main.pas", source).refusal("main.pas");
    assert!(["E5003", "Level", "nes.get_tile"].iter().all(|wanted| said.contains(wanted)), "{said}");
}

#[test]
fn reading_tiles_that_never_change_takes_no_ram() {
    let source = "program P; var Level: array[0..1199] of byte; public;
        begin nes.load_background(); nes.sprite_set_x(0, nes.get_tile(Level[0] + 2, 1)); nes.run; end.";
    let project = project().with("main.pas", source).with("room.nam", (0..1024).map(|at| at as u8).collect::<Vec<_>>());
    let rom = project.build("main.pas --nametable room.nam");
    assert_eq!(Console::play(&rom, &Script::default(), 1, |_, _, _| {}).sprite(0)[3], 34);
}

#[test]
fn the_debug_file_leads_to_pascal_lines_from_either_toolchain() {
    for toolchain in ["builtin", "cc65"] {
        let project =
            Project::new().with("src/main.pas", "program P; var Lives: byte; public;\nbegin\nLives := 3;\nend.");
        project.run(&format!("nespc src/main.pas -O0 --fceux -o out/game.nes --toolchain={toolchain}"));
        let debug = project.text("out/game.dbg");
        let file = debug.lines().find(|line| line.contains("name=\"../src/main.pas\"")).unwrap();
        let id = file["file\tid=".len()..].split(',').next().unwrap();
        assert!(debug.contains(&format!(",file={id},line=3,type=1,span=")), "{toolchain}");
        assert!(project.text("out/game.nes.ram.nl").contains("#Lives#"));
        assert!(project.text("out/game.nes.0.nl").contains("#nespc_main#"));
    }
}

#[test]
fn binutils_read_the_elf_file() {
    let project = project();
    project.run("nespc main.pas --emit=elf");
    let listed = project.command("nm").arg("main.elf").assert().success();
    assert!(String::from_utf8_lossy(&listed.get_output().stdout).contains(" T nes_reset"));
}

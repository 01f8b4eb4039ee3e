//! SNES cartridges and the `snes.*` calls, on bsnes.

use crate::support::{LEVELS, Project, Snes, repository};
use nespc::play::libretro::Memory;

const RED: u16 = 31;
const GREEN: u16 = 31 << 5;
const BLUE: u16 = 31 << 10;

/// Tile 1 is all of colour 1.
fn project(source: &str) -> Project {
    let mut tiles = vec![0; 8192];
    tiles[16..24].fill(0xFF);
    Project::new().with("main.pas", source).with("tiles.chr", tiles)
}

const SCENE: &str = "program Scene;
uses Console;
var
  Frames: word absolute $1F00;
  Presses: byte absolute $1F02;
  Last: sprite;
begin
  snes.set_background_color(snes.rgb(0, 0, 31));
  snes.set_background_palette_color(5, 1, snes.rgb(0, 31, 0));
  snes.set_sprite_palette_color(7, 1, snes.rgb(31, 0, 0));
  snes.set_tile(40, 3, 5 * 1024 + 1);
  snes.set_scroll(300, 0);
  Last := 127;
  snes.sprite_set_tile(Last, 1);
  snes.sprite_set_palette(Last, 7);
  snes.sprite_set_position(Last, -3, 100);
  snes.sprite_show(Last);
  while true do
  begin
    NextFrame;
    inc(Frames);
    if Pressed(ButtonX) then inc(Presses);
    if PlayerHeld(2, ButtonB) then snes.sprite_hide(Last);
  end;
end.";

/// The corners of what has a colour.
fn extent(picture: &[u16], color: u16) -> Option<[(usize, usize); 2]> {
    let ends = [picture.iter().position(|it| *it == color)?, picture.iter().rposition(|it| *it == color)?];
    Some(ends.map(|at| (at % 256, at / 256)))
}

#[test]
fn a_scene_shows_and_reads_the_pads() {
    let project = project(SCENE);
    for (level, mapper) in LEVELS.into_iter().zip(["lorom", "hirom", "lorom"]) {
        let mut snes = Snes::new(&project.build_snes(&format!("main.pas --chr tiles.chr {level} --mapper {mapper}")));
        let picture = snes.run(12).picture();
        assert_eq!((picture.len(), picture[0]), (256 * 224, BLUE));
        assert_eq!(extent(&picture, GREEN), Some([(20, 16), (27, 23)]));
        assert_eq!(extent(&picture, RED), Some([(0, 92), (4, 99)]));

        let frames = snes.word(0x1F00);
        (0..5).for_each(|_| snes.0.run([1 << 9, 1]));
        assert_eq!((snes.word(0x1F00) - frames, snes.ram()[0x1F02]), (5, 1));
        assert_eq!(extent(&snes.picture(), RED), None);
    }
}

#[test]
fn memory_starts_cleared() {
    let mut snes = Snes::new(&project("program Empty; begin end.").build_snes("main.pas"));
    snes.run(8);
    assert!(snes.ram()[0x200..].iter().chain(snes.vram()).all(|byte| *byte == 0));
}

#[test]
fn every_toolchain_gives_one_rom_with_a_valid_header() {
    let project = project(SCENE);
    for (mapper, header, mode) in [("lorom", 0x7FC0, 0x30), ("hirom", 0xFFC0, 0x31)] {
        let options = format!("main.pas --chr tiles.chr --mapper {mapper}");
        let rom = project.build_snes(&options);
        let sum = rom.iter().fold(0u16, |sum, &byte| sum.wrapping_add(byte.into()));
        assert_eq!(rom[header..][..22], [&b"MAIN                 "[..], &[mode]].concat());
        assert_eq!(rom.len(), 1024 << rom[header + 23]);
        assert_eq!(rom[header + 28..][..4], [(!sum).to_le_bytes(), sum.to_le_bytes()].concat());

        project.run(&format!("nespc {options} --target snes --toolchain cc65"));
        assert!(project.read("main.sfc") == rom);
        project.run(&format!("nespc {options} --target snes --emit=asm -o game.s"));
        project.run("ca65 game.s");
        project.run("ld65 -C game.cfg game.o -o game.sfc");
        assert!(project.read("game.sfc") == rom);

        let mut edited = rom.clone();
        edited[header + 28..][..4].fill(7);
        std::fs::write(project.path("edited.sfc"), edited).unwrap();
        project.run("nespc fix-checksum edited.sfc");
        assert!(project.read("edited.sfc") == rom);
    }
    assert!(project.refusal("fix-checksum tiles.chr").contains("has no SNES header"));
}

#[test]
fn a_call_of_the_other_console_names_its_counterpart() {
    let refusal = |call: &str, target: &str| {
        project(&format!("program P; begin {call} end.")).refusal(&format!("main.pas --target {target}"))
    };
    assert!(refusal("nes.set_scroll(0, 0)", "snes").contains("use `snes.set_scroll(word, byte)`"));
    assert!(refusal("nes.set_sprite_zero(0, 0, 0, 0)", "snes").contains("the unit `Split`"));
    assert!(refusal("snes.set_scroll(0, 0)", "nes").contains("use `nes.set_scroll(byte, byte)`"));
    assert!(refusal("", "snes --mapper mmc3").contains("`lorom`, `hirom`"));
}

#[test]
fn a_flood_of_tiles_loses_none() {
    let source = "program Flood;
uses Console;
var X, Y: byte;
begin
  NextFrame;
  for Y := 0 to 15 do
    for X := 0 to 31 do snes.set_tile(X, Y, Y * 32 + X + 1);
  while true do NextFrame;
end.";
    let mut snes = Snes::new(&project(source).build_snes("main.pas"));
    let expected: Vec<_> = (1..=512u16).flat_map(u16::to_le_bytes).collect();
    assert_eq!(snes.run(30).vram()[0x8000..0x8400], expected);
}

const WALKER: &str = "program Walker;
uses Console;
const Steps: array[0..2] of byte = (1, 2, 3);
var
  X: word;
  Large: array[0..9999] of byte;

procedure Advance(Step: byte);
begin
  inc(X, Steps[Step]);
end;

procedure Advances; test;
begin
  Advance(2);
  assert(X = 3);
end;

procedure Stumbles; test;
begin
  Advance(X + 3);
end;

begin
  while true do
  begin
    NextFrame;
    if Held(ButtonR) then Advance(1);
    Large[X] := 7;
    snes.set_background_color(X);
  end;
end.";

#[test]
fn pascal_tests_and_play_tests_run() {
    let play = "wait 1\npress r for 5\nexpect X = 10\nexpect Large[X] = 7\nexpect Steps[2] = 3\nscreenshot red.png\n\
        set X = 20\nhold r\nwait 1\nexpect X = 22\n";
    let project = project(WALKER).with("tests/walk.play", play);
    let tested = project.nespc().args(["test", "main.pas", "--target", "snes", "--update"]).assert().code(1);
    let said = String::from_utf8_lossy(&tested.get_output().stdout);
    for line in ["main::Advances ... ok", "main::Stumbles ... FAILED", "walk.play ... ok", "main.pas:10:"] {
        assert!(said.contains(line), "{said}");
    }
    let picture = nespc::assets::png::decode(&project.read("tests/red.snes.png")).unwrap();
    assert_eq!((picture.height, picture.pixels[0].map(|part| part >> 3)), (224, [10, 0, 0, 31]));
}

#[test]
fn a_game_plays_headless_or_names_the_core_that_it_lacks() {
    let project = project(WALKER).with("input", "1 r\n7 -\n");
    project.run("nespc run main.pas --target snes --input input --frames 12 --screenshot a.png --gif a.gif");
    assert_eq!(nespc::assets::png::decode(&project.read("a.png")).unwrap().pixels[0][0] >> 3, 12);

    project.run("nespc main.pas --target snes");
    assert!(project.text("main.dbg").contains("name=\"main.pas\""));
    project.run("nespc run main.sfc --frames 10 --wav a.wav");
    let refusal = project.refusal("run main.sfc --frames 1 --core tiles.chr");
    assert!(refusal.contains("libretro-bsnes-mercury-balanced"), "{refusal}");
    assert!(project.refusal("profile main.sfc").contains("only an NES game"));
}

#[test]
fn persistent_variables_last_in_save_ram() {
    let source = "program Visits;
var
  Count: word; persistent;
  Shown: word absolute $1F00;
begin
  inc(Count, 300);
  Shown := Count;
  snes.save;
end.";
    for mapper in ["lorom", "hirom"] {
        let (rom, mut saved) = (project(source).build_snes(&format!("main.pas --mapper {mapper}")), Vec::new());
        for visit in 1..=3 {
            let mut snes = Snes::new(&rom);
            snes.0.memory_mut(Memory::Save)[..saved.len()].copy_from_slice(&saved);
            assert_eq!(snes.run(10).word(0x1F00), 300 * visit);
            saved = snes.0.memory(Memory::Save).to_vec();
        }
    }
}

#[test]
fn a_background_loads_while_the_picture_is_on() {
    let source = "program Late;
uses Console;
var Wait: word; volatile;
begin
  snes.set_background_palette(0, 0, 31, 0, 0);
  NextFrame; NextFrame;
  for Wait := 1 to 1000 do;
  snes.load_background;
  while true do NextFrame;
end.";
    let project = project(source).with("a.nam", [&[1; 960][..], &[0; 64]].concat());
    let picture = Snes::new(&project.build_snes("main.pas --chr tiles.chr --nametable a.nam")).run(16).picture();
    assert!(picture.iter().all(|color| *color == RED));
}

/// Splits keep DMA from the fills and copies, and the `absolute` variables lie where the large ones would start.
#[test]
fn large_variables_are_filled_and_copied_beside_splits_and_absolute_variables() {
    let source = "program Blocks;
uses Console, Split;
const Text: array[0..39] of char = 'Forty letters that are copied out of ROM';
var
  Low: byte absolute $7E2000;
  High: word absolute $7F0100;
  Done: byte absolute $1F00;
  Near, Twin: array[0..39] of char;
  Far, Further: array[0..39999] of byte;
  Value: byte = 5; volatile;
  I, Right: word;
begin
  TopBar(2);
  NextFrame;
  Low := 1; High := 2; Right := 0;
  Near := Text; Twin := Near;
  fillchar(Near, 33, Value);
  fillchar(Far, sizeof(Far), Value);
  Far[39999] := 9;
  Further := Far;
  fillchar(Far, Value - 5, 1);
  for I := 0 to 39999 do if (Further[I] = 5) and (Far[I] = 5) then inc(Right);
  for I := 0 to 39 do if (Twin[I] = Text[I]) and ((Near[I] = Text[I]) = (I > 32)) then inc(Right);
  if (Right = 39999 + 40) and (Further[39999] = 9) and (Low = 1) and (High = 2) then Done := 1;
  while true do NextFrame;
end.";
    assert!(Snes::new(&project(source).build_snes("main.pas")).comes_to(0x1F00, 1, 100));
}

#[test]
fn c_and_assembly_for_the_6502_link_with_pascal_in_any_bank() {
    let source = "program Mixed;
var Shown: array[0..1] of word absolute $1F00;
function Sum(A, B: word): word; cdecl; external name '_sum';
function Place: word; external name 'place';
procedure Distant; bank 2; noinline;
begin
  Shown[0] := Sum(1000, 230);
  Shown[1] := Place;
end;
begin
  Distant;
end.";
    // `place` returns the bank that it runs in.
    let assembly = ".export place\nplace: jsr bank\n ldx #0\n rts\n.p816\nbank: phk\n pla\n rts\n";
    let c = "unsigned more = 4; unsigned sum(unsigned a, unsigned b) { return a + b + more; }";
    let project = project(source).with("place.s", assembly).with("sum.c", c);
    project.run("cc65 -O -t none sum.c");
    let folder = project.command("cl65").arg("--print-target-path").output().unwrap().stdout;
    let library = std::path::Path::new(String::from_utf8_lossy(&folder).trim()).with_file_name("lib/none.lib");
    let project = project.with("none.lib", std::fs::read(library).unwrap());
    for mapper in ["lorom", "hirom"] {
        let options = format!("main.pas place.s sum.s none.lib --mapper {mapper}");
        let rom = project.build_snes(&options);
        let mut snes = Snes::new(&rom);
        assert_eq!([snes.run(8).word(0x1F00), snes.word(0x1F02)], [1234, 0x80]);
        project.run(&format!("nespc {options} --target snes --toolchain cc65"));
        assert!(project.read("main.sfc") == rom);
    }
}

#[test]
fn the_manuals_assembly_and_a_pascal_unit_use_the_runtime_library() {
    let manual = std::fs::read_to_string(repository("docs/snes.md")).unwrap();
    let main = manual.split("```").find_map(|block| block.strip_prefix("ca65\n")).unwrap();
    let main = main.replace("jsr snes_run", ".import Paint\n jsr Paint\n jsr snes_run");
    let unit = "unit Painter; interface procedure Paint; implementation
        procedure Paint; begin snes.set_tile(2, 1, 77); end; end.";
    let project = Project::new().with("main.s", main).with("painter.pas", unit);
    project.run("nespc runtime --target snes");
    project.run("nespc painter.pas --target snes --emit=obj");
    project.run("ca65 main.s");
    project.run("ld65 -C lorom.cfg -o game.sfc main.o painter.o nespc.lib");
    project.run("nespc fix-checksum game.sfc");
    let mut snes = Snes::new(&project.read("game.sfc"));
    assert_eq!((snes.run(12).picture()[0], snes.vram()[0x8000 + 2 * 34]), (BLUE, 77));
}

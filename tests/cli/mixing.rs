//! Pascal with ca65 and C, whichever is in charge.

use crate::support::*;

/// Runs an example's Makefile with each toolchain.
fn make(example: &str) -> Vec<u8> {
    let [builtin, cc65] = ["builtin", "cc65"].map(|toolchain| {
        let project = Project::new().with_folder(&format!("examples/{example}"));
        let nespc = format!("NESPC='{}' --toolchain={toolchain}", env!("CARGO_BIN_EXE_nespc"));
        let project = project.with("t.chr", std::fs::read(repository("examples/lantern/tiles.chr")).unwrap());
        project.command("make").args([&nespc, "TILES=t.chr"]).assert().success();
        project.read("game.nes")
    });
    assert!(builtin == cc65, "the toolchains differ");
    builtin
}

fn after(rom: &[u8], frames: u32) -> Console {
    Console::play(rom, &Script::default(), frames, |_, _, _| {})
}

#[test]
fn pascal_with_assembly() {
    let console = after(&make("with-ca65"), 43);
    assert_eq!(console.sprite(0), [112, 1, 0, 184 - 2 * 10]);
    assert_eq!(console.peek_video(0x3F11), 0x21);
}

#[test]
fn pascal_with_c() {
    let console = Console::play(&make("with-c"), &script("1 left"), 11, |_, _, _| {});
    assert_eq!([console.sprite(0), console.sprite(7)], [[10 + 10, 9, 0, 40 - 10], [110 + 20, 9, 0, 215 - 10]]);
}

#[test]
fn assembly_with_a_pascal_unit() {
    let rom = make("makefile-project");
    assert_eq!([after(&rom, 32).sprite(0), after(&rom, 64).sprite(0)], [[116 + 60, 0, 0, 124], [116, 0, 0, 124 - 60]]);
}

/// Links a main routine with nespc.lib and other objects, by ca65 and ld65.
fn link_with_library(project: Project, body: &str, objects: &str) -> Vec<u8> {
    let header = ".include \"nespc.inc\"\n.segment \"HEADER\"\n.byte \"NES\", $1A, 2, 1\n.code\nnespc_main:\n";
    let project = project.with("main.s", format!("{header}{body}\n: jmp :-\n"));
    project.run("nespc runtime .");
    project.run("ca65 main.s");
    project.run(&format!("ld65 -C nrom.cfg -o game.nes main.o {objects} nespc.lib"));
    project.read("game.nes")
}

#[test]
fn pure_assembly_uses_the_runtime_library() {
    let body = "lda #5\n ldx #40\n ldy #50\n jsr nes_sprite_set_position
        jsr nes_run
        jsr nes_wait_frame
        lda #5\n jsr nes_sprite_show
        jsr nes_wait_frame
        lda #5\n jsr nes_sprite_hide
        lda nes_hide_cache+5\n sta nes_oam+NES_OAM_X
        lda nes_frame\n sta nes_oam+NES_OAM_TILE";
    let rom = link_with_library(Project::new(), body, "");
    assert_eq!([1, 2, 3].map(|frames| after(&rom, frames).sprite(5)), [0xFF, 50, 0xFF].map(|y| [y, 0, 0, 40]));
    assert_eq!(after(&rom, 3).sprite(0), [0xFF, 2, 0, 50]);
}

#[test]
fn two_units_link_into_one_program() {
    let unit = |name: &str, slot: u8| {
        format!(
            "unit {name}; interface procedure {name}Draw(A, B, C, D: byte); implementation var Scale: byte;
            procedure {name}Draw(A, B, C, D: byte); begin nes.sprite_set_x({slot}, A * B + C div D + Scale); end;
            initialization Scale := {slot}; end."
        )
    };
    let project = Project::new().with("one.pas", unit("One", 1)).with("two.pas", unit("Two", 2));
    project.run("nespc one.pas --emit=obj");
    project.run("nespc two.pas --emit=asm -Os");
    project.run("ca65 two.s");
    let call = |name: &str| {
        let (file, arguments) = (name.to_lowercase(), "lda #3\n ldx #4\n ldy #20");
        format!(".include \"{file}.inc\"\n jsr {name}_init\n lda #5\n sta {name}_args\n {arguments}\n jsr {name}Draw\n")
    };
    let console = after(&link_with_library(project, &(call("One") + &call("Two") + "jsr nes_run"), "one.o two.o"), 1);
    assert_eq!([console.sprite(1)[3], console.sprite(2)[3]], [17, 18]);
}

#[test]
fn a_c_program_calls_a_pascal_unit() {
    let unit = "unit Mix; interface const Bonus = 3; type TPair = record Low: byte; High: word; end;
        function Weigh(const Pair: TPair; Factor: byte): word; cdecl; implementation
        function Weigh(const Pair: TPair; Factor: byte): word; begin Result := Pair.Low * Factor + Pair.High; end; end.";
    let c = "#include \"mix.h\"\nstatic TPair pair = {7, 1000};
        void main(void) { *(unsigned*)0x6102 = Weigh(&pair, 9) + Bonus; *(char*)0x6100 = 77; for (;;); }";
    let config =
        std::fs::read_to_string("/usr/share/cc65/cfg/nes.cfg").unwrap().replace("size = $001A", "size = $00FE");
    let project = Project::new().with("mix.pas", unit).with("main.c", c).with("nes.cfg", config);
    project.run("nespc mix.pas --emit=obj");
    project.run("cl65 -t nes -C nes.cfg main.c mix.o -o game.nes");
    let mut console = Console::new(&project.read("game.nes"));
    console.run_until(|console| console.peek(0x6100) == 77);
    assert_eq!(u16::from_le_bytes([console.peek(0x6102), console.peek(0x6103)]), 1066);
}

#[test]
fn assembly_takes_zero_page_without_a_clash() {
    let source = "program P; var Counts: array[0..99] of byte; zeropage; I: byte; procedure Spoil; external name 'spoil';
        begin for I := 0 to 99 do Counts[I] := I; Spoil; nes.sprite_set_x(0, Counts[nes.get_tile(0, 0) + 42]); nes.run; end.";
    let assembly = ".export spoil\n.zeropage\nmine: .res 130\n.code\nspoil: ldx #129\n: sta mine,x\n dex\n cpx #$FF\n bne :-\n rts\n";
    let project = Project::new().with("main.pas", source).with("more.s", assembly);
    project.run("ca65 more.s");
    project.run("ar65 r more.lib more.o");
    for more in ["more.s", "more.o", "more.lib"] {
        assert_eq!(after(&project.build(&format!("main.pas {more}")), 1).sprite(0)[3], 42, "{more}");
    }
}

#[test]
fn a_users_config_is_used_and_a_missing_segment_explained() {
    let config = std::fs::read_to_string(repository("cfg/nrom.cfg")).unwrap();
    let project = (Project::new().with("main.pas", "program P; begin nes.sprite_show(1); nes.run; end."))
        .with("moved.cfg", config.replace("CODE:     load = PRG, ", "CODE:     load = PRG, start = $C000, "))
        .with("lacking.cfg", config.replace("    OAM:      load", "    SPRITES:  load"));
    let rom = project.build("main.pas -C moved.cfg");
    assert!(rom[16 + 0x7FFD] >= 0xC0 && after(&rom, 1).sprite(1)[0] == 0);
    for toolchain in ["builtin", "cc65"] {
        let said = project.refusal(&format!("main.pas -C lacking.cfg --toolchain={toolchain}"));
        assert!(said.contains("segment OAM") && said.contains("load = OAM"), "{said}");
    }
}

#[test]
fn faults_in_assembly_are_shown_at_their_pascal_lines() {
    let block =
        |line: &str| format!("var V: byte;\nbegin\n  asm\n    lda V {{ two\n lines }}\n    {line}\n  end;\nend.");
    for (source, line, text) in [
        (block("ldz #3"), 6, "ldz #3"),
        (block("lda #300"), 6, "lda #300"),
        (block("jsr nowhere"), 6, "jsr nowhere"),
        (block(".import lost\n    jsr lost"), 7, "jsr lost"),
        ("program P;\nprocedure Lost; external;\nbegin Lost end.".into(), 2, "procedure Lost"),
        ("program P;\n\nvar Lost: byte; external;\nbegin Lost := 1 end.".into(), 3, "var Lost"),
    ] {
        for toolchain in ["builtin", "cc65"] {
            let project = Project::new().with("my game.pas", &source);
            let refusal = project.nespc().args(["my game.pas", "--toolchain", toolchain]).assert().code(1);
            let said = String::from_utf8_lossy(&refusal.get_output().stderr);
            assert!(said.contains(&format!("my game.pas:{line}:")) && said.contains(text), "{said}");
            assert!(!said.contains("game.s"), "{said}");
        }
    }
}

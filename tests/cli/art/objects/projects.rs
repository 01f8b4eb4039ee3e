//! The examples, the manual, settings, refusals, and calls from other languages.

use super::*;
use crate::support::{repository, script};

fn example(name: &str) -> Project {
    let files = ["", "/art", "/src"].into_iter().flat_map(|folder| {
        let paths =
            std::fs::read_dir(repository(&format!("examples/{name}{folder}"))).unwrap().map(|it| it.unwrap().path());
        paths
            .filter(|path| path.is_file())
            .map(move |path| (format!(".{folder}/{}", path.file_name().unwrap().display()), path))
    });
    files.fold(Project::new(), |project, (name, path)| project.with(&name, std::fs::read(path).unwrap()))
}

fn assert_runs_without_lag(name: &str, input: &str) {
    let project = example(name);
    project.nespc().args(["build", "--toolchain=builtin"]).assert().success().stderr("");
    let mut most = 0;
    Console::play(&project.read(&format!("build/{name}.nes")), &script(input), 480, |frame, console, load| {
        assert!(frame < 5 || load.waiting && load.late_writes == 0, "frame {frame} lags");
        most = most.max(sprite_count(console));
    });
    assert!(most > 40);
}

#[test]
fn the_orrery_runs_without_lag() {
    assert_runs_without_lag("orrery", "400 right\n440 a\n441 -");
}

#[test]
fn the_swarm_runs_without_lag() {
    assert_runs_without_lag("swarm", "330 a+left\n370 a+right\n450 a");
}

#[test]
fn the_manuals_examples_build() {
    let page = |name: &str| std::fs::read_to_string(repository(&format!("docs/{name}.md"))).unwrap();
    let block_of =
        |name, kind| page(name).split(&format!("```{kind}\n")).nth(1).unwrap().split("```").next().unwrap().to_owned();
    for name in ["sprites", "tweens"] {
        let project = project(&block_of("sprites", "toml"), "", "").with("src/main.pas", block_of(name, "pascal"));
        project
            .with("art/ship.png", figure(64, 16, &PALETTES[0], 1).png())
            .nespc()
            .arg("build")
            .assert()
            .success()
            .stderr("");
    }
}

#[test]
fn c_and_assembly_create_and_move_sprites() {
    let c = "#include \"main.h\"\nvoid from_c(void) {\n unsigned long s = sprite_create(DotMain, 40, 50);\n\
        sprite_set_position(s, 60, sprite_y(s) + 1);\n sprite_set_velocity(s, 0x0200, 0);\n}\n";
    let assembly = ".include \"main.inc\"\n.export from_asm\n.code\nfrom_asm:
        lda #0\nsta nespc_args+1\nlda #150\nsta nespc_args\nlda #DotMain\nldx #100\nldy #0\njsr sprite_create
        pha\nlda #7\nsta nespc_args+2\nlda #0\nsta nespc_args+1\nsta nespc_args+3\nsta nespc_args+4\npla\njmp sprite_move_by\n";
    let program = "program Game; uses Console, Sprites, SpritesForC, SpritesForAsm;
        procedure FromC; cdecl; external name '_from_c'; procedure FromAsm; external name 'from_asm';
        begin nes.set_background_color($0F); FromC; FromAsm; UpdateSprites; DrawSprites; NextFrame; end.";
    let project = game("", "", "").with("src/main.pas", program).with("ours.c", c).with("more.s", assembly);
    project.run("nespc build --emit=headers -o main.h");
    project.run("cc65 -t none -O ours.c");
    let targets = project.command("cl65").arg("--print-target-path").output().unwrap().stdout;
    let library = format!("{}/../lib/none.lib", String::from_utf8(targets).unwrap().trim());
    let manifest = project
        .text("nespc.toml")
        .replace("[sprites]", &format!("link = [\"ours.s\", \"more.s\", {library:?}]\n[sprites]"));
    let project = project.with("nespc.toml", manifest);
    let mut console = Console::started(&rom(&project));
    (0..3).for_each(|_| _ = console.frame());
    dot().placed((58, 47)).with(&dot(), (103, 146)).assert_shown(&console.picture(), "both");
    assert!(!project.text("build/game.map").contains("Scales"), "the calls that nothing names are left out");
}

#[test]
fn a_program_pays_only_for_what_it_uses() {
    let project =
        game("", "", "CreateSprite(DotMain, 9, 9); while true do begin UpdateSprites; DrawSprites; NextFrame end;");
    rom(&project);
    let map = project.text("build/game.map");
    assert!(map.contains("Timers"));
    for unused in ["Speed", "Offset", "Parents", "Scales", "Sines", "Hastes", "Levels", "Radii", "Tracks", "Fraction"] {
        assert!(!map.contains(unused), "{unused} is in\n{map}");
    }
}

#[test]
fn default_constants_are_set_by_the_program_or_a_define() {
    let unit = "unit Room; interface const Seats: 1..9 = 4; default; Rows = Seats * 2; default;
        var Chairs: array[1..Seats, 1..Rows] of byte; implementation end.";
    let with = |constants: &str| {
        let program = format!(
            "program P; uses Room; {constants} var R: byte absolute $7F0; begin R := sizeof(Chairs); nes.run end."
        );
        Project::new().with("room.pas", unit).with("main.pas", program)
    };
    let cases = [
        ("", "", 32),
        ("const Few = 1; Seats = Few + 1;", "", 8),
        ("", "-D seats=3", 18),
        ("const Rows = 5;", "-D Rows=1", 20),
    ];
    for (constants, options, size) in cases {
        assert_eq!(Console::started(&with(constants).build(&format!("main.pas {options}"))).peek(0x7F0), size);
    }
    for (constants, options) in [("const Seats = 10;", ""), ("const Seats = 'a';", ""), ("", "-D Seats=many")] {
        assert!(with(constants).refusal(&format!("main.pas {options}")).contains("from 1 to 9"));
    }
    let said = with("").nespc().args(["main.pas", "-D", "Seets=2"]).assert().success();
    assert!(String::from_utf8_lossy(&said.get_output().stderr).contains("W3109"));
}

#[test]
fn faulty_keys_and_art_are_refused() {
    let cases = [
        ("rotations = 12", "a power of two"),
        ("scales = [9.5]", "from 0.125 to 4"),
        ("back-ends = [\"tile\"]", "did you mean `tiles`"),
        ("back-ends = []", "or both"),
        ("tile-flips = [\"x\"]", "not drawn with tiles"),
        ("rotations = 64", "turned by"),
        ("[sprites.no]\nfile = \"dot.png\"\nanimations.animation = [0]", "`NoAnimation` is taken"),
        ("[sprites.motley]\nfile = \"motley.png\"\nback-ends = [\"tiles\"]", "no background palette holds"),
    ];
    for (keys, words) in cases {
        assert_refused(&game(keys, "", "").with("motley.png", figure(8, 8, &[1, 2, 3, 4], 1).png()), &[words]);
    }
}

#[test]
fn without_a_project_the_units_say_what_they_need() {
    for unit in ["Art", "Sprites", "Tweens"] {
        let said = Project::new().with("p.pas", format!("program P; uses {unit}; begin nes.run end.")).refusal("p.pas");
        assert!(said.contains("nespc.toml") && !said.contains("<nespc>"), "{said}");
    }
}

#[test]
fn the_capacities_may_be_set_on_both_consoles() {
    let constants = "const MaxSprites = 2; MaxTileSprites = 1; KeptRows = 1; ZLevels = 1; MaxTweens = 1;";
    let project = game("back-ends = [\"tiles\"]", constants, "DrawSprites; NextFrame");
    for target in ["nes", "snes"] {
        project.nespc().args(["check", "--target", target]).assert().success().stderr("");
    }
}

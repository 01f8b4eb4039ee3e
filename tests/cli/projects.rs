//! `nespc new`, `build`, `check` and `completions`, and the manifest.

use crate::art::Canvas;
use crate::support::{Console, LEVELS, Project, repository, script};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;

const START: &str = "format = 1\n[project]\nname = \"game\"\n";

fn template() -> Project {
    let project = Project::new();
    project.run("nespc new g");
    project
}

fn small(manifest: &str) -> Project {
    Project::new().with("nespc.toml", manifest).with("src/main.pas", "program Game; begin end.")
}

#[test]
fn the_template_shows_its_art_at_every_level() {
    let project = template();
    let picture = |name: &str| Canvas::read_png(&project.read(&format!("g/art/{name}.png")));
    for level in LEVELS {
        let rom = project.build(&format!("build g {level} --checks"));
        let console = Console::play(&rom, &script("5 start"), 10, |frame, console, load| {
            assert_eq!(load.late_writes, 0);
            if frame == 2 {
                picture("title").assert_shown(&console.picture(), "the title");
            }
        });
        picture("orchard").assert_shown(&console.picture()[..256 * 48], "the orchard, above the sprites");
        assert_eq!((0..64).filter(|slot| console.sprite(*slot)[0] < 0xEF).count(), 8);
        assert_eq!([9, 10, 27, 28].map(|column| console.peek_video(0x2000 + 32 * 27 + column) - 1), [0, 0, 0, 3]);
    }
}

#[test]
fn a_project_builds_from_any_of_its_folders_and_with_either_toolchain() {
    let project = template();
    project.nespc().current_dir(project.path("g/art")).args(["build", "--toolchain=cc65"]).assert().success();
    assert!(project.read("g/build/g.nes") == project.build("build g/nespc.toml"));
    project.run("nespc build g --emit=asm");
    assert!(project.text("g/build/g.s").contains("PearSpeed"));
    assert!(project.refusal("build").contains("nespc new"));
    assert!(project.refusal("build g/nowhere").contains("no folder"));
}

#[test]
fn new_replaces_nothing() {
    let project = Project::new().with("g/src/main.pas", "mine").with("Étoile 2/.gitignore", "mine");
    assert!(project.refusal("new g").contains("main.pas exists"));
    assert!(project.text("g/src/main.pas") == "mine" && !project.path("g/nespc.toml").exists());
    assert!(project.refusal("new a\"b").contains("cannot name"));
    for command in ["new", "build"] {
        project.nespc().args([command, "Étoile 2"]).assert().success();
    }
    assert!(project.text("Étoile 2/.gitignore") == "mine" && project.path("Étoile 2/build/Étoile 2.nes").exists());
}

#[test]
fn the_manifest_sets_options_and_the_command_line_wins() {
    let manifest = "\u{FEFF}format = 1\r\n[project]\r\nname = 'game'\r\nsource = 'code\\game.pas'\r\nlink = ['more.s']\r\n\
        search = ['lib']\r\ndefines = ['FAST']\r\n[cartridge]\r\nmirroring = 'Vertical'\r\n[raw]\r\nchr = 'a.chr'\r\n";
    let program = "program Game; uses Shared; procedure More; external name 'more'; begin {$ifdef FAST} More {$else} Slow {$endif} end.";
    let project = small(manifest).with("code/game.pas", program).with("a.chr", [7; 8192]);
    let project = project
        .with("lib/shared.pas", "unit Shared; interface implementation end.")
        .with("more.s", ".export more\nmore: rts\n");
    let rom = project.build("build");
    assert_eq!((rom[6], rom.last()), (1, Some(&7)));
    assert_eq!(project.build("build --mirroring horizontal")[6], 0);
    assert!(project.refusal("build -o nespc.toml").contains("input"));
}

#[test]
fn a_faulty_manifest_gets_the_place_and_the_cure() {
    let cases = [
        ("sorce = 'a.pas'", "nespc.toml:4:1", "did you mean `source`?"),
        ("[screen]", "E6031", "did you mean `screens`?"),
        ("[sprites.a]\nfile = 'a.png'\nframe_size = [8, 8]", "nespc.toml:6:1", "did you mean `frame-size`?"),
        ("[sprites.a]\nflie = 'a.png'", "`flie`", "did you mean `file`?"),
        ("[sprites.a]\nfile = 'a.ase'\nframe-size = [8, 8]", "E6031", "`frame-size`"),
        ("[sprites.a]\nfile = 'a.png'\nframe-size = 8", "nespc.toml:6:14", "a list"),
        ("[screens]\na = 'a.jpg'", "E6032", ".png"),
        ("[screens]\n1a = 'a.png'", "E6032", "start it with a letter"),
        ("[screens]\na = { file = 'a.png', palette = 'x' }", "E6032", "[palettes]"),
        ("[palettes]\na = [0, 1, 2, 64]", "nespc.toml:5:15", "0x3F"),
        ("[palettes]\na-b = [0, 1, 2, 3]\naB = [0, 1, 2, 3]", "nespc.toml:6:1", "`ABPalette` is taken"),
        ("[cartridge]\nmapper = 'nron'", "E6032", "`nrom`"),
        ("name = 'again'", "E6030", "nespc.toml:4:1"),
    ];
    for (more, place, cure) in cases {
        let said = small(&format!("{START}{more}")).refusal("build");
        assert!(said.contains(place) && said.contains(cure), "{said}");
    }
    assert!(small("format = 2\n[novelty]").refusal("build").contains("later release"));
    assert!(small("").refusal("build").contains("format = 1"));
    assert!(small(&START.replace("game", "../game")).refusal("build").contains("name a file"));
}

#[test]
fn check_only_reports() {
    let project = small(START);
    project.nespc().arg("check").assert().success().stdout("").stderr("");
    assert!(!project.path("build").exists());

    let project = project.with("src/main.pas", "program Game;\nbegin {é} Jump; end.");
    let checked = project.nespc().args(["check", "--message-format=json"]).assert().code(1).stderr("");
    let message: Value = serde_json::from_slice(&checked.get_output().stdout).unwrap();
    let place =
        json!({ "file": "src/main.pas", "line": 2, "column": 11, "end_line": 2, "end_column": 15, "label": "" });
    assert_eq!(
        [&message["severity"], &message["code"], &message["places"][0]],
        [&json!("error"), &json!("E3013"), &place]
    );
    assert_eq!(message["rendered"].as_str().unwrap().trim(), project.refusal("check").trim());
}

#[test]
fn watch_builds_again_after_each_change() {
    let project = small(&format!("{START}[palettes]\na = 'art/a.pal'"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_nespc"));
    let mut child =
        command.args(["build", "-q", "--watch"]).current_dir(project.path("")).stderr(Stdio::piped()).spawn().unwrap();
    let ((sender, lines), said) = (channel(), BufReader::new(child.stderr.take().unwrap()));
    std::thread::spawn(move || said.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let says =
        |part| std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(60)).ok()).any(|line| line.contains(part));

    let mut seen = vec![says("E6040") && says("Waiting")];
    let project = project.with("art/a.pal", [0; 15]);
    seen.push(says("15 bytes") && says("Waiting"));
    let project = project.with("art/a.pal", [0; 16]).with("src/main.pas", "program Game; uses Later; begin end.");
    seen.push(says("Later") && says("Waiting"));
    let project = project.with("src/later.pas", "unit Later; interface implementation end.");
    seen.push((0..3).any(|_| says("Waiting") && project.path("build/game.nes").exists()));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(seen, [true; 4]);
}

#[test]
fn bash_completes_commands_and_their_options() {
    let project = Project::new();
    let script = project.nespc().args(["completions", "bash"]).assert().success().get_output().stdout.clone();
    let ask = "source c.sh; COMP_WORDS=(nespc build --wa); COMP_CWORD=2; _nespc nespc --wa build; echo $COMPREPLY";
    project.with("c.sh", script).command("bash").args(["-c", ask]).assert().stdout("--watch\n");
}

/// A page's `toml` blocks make one manifest, and each of its `pascal` blocks is a program for it.
#[test]
fn the_manuals_examples_build() {
    for page in ["docs/projects.md", "docs/art.md"] {
        let text = std::fs::read_to_string(repository(page)).unwrap();
        let blocks = |language| text.split("```").filter_map(move |block| block.strip_prefix(language));
        let manifest: String = blocks("toml\n").collect();
        let start = if manifest.contains("[project]") { "" } else { START };
        for program in blocks("pascal\n") {
            template()
                .with("g/nespc.toml", format!("{start}{manifest}"))
                .with("g/src/main.pas", program)
                .build("build g");
        }
    }
}

//! `nespc test`: Pascal tests and play tests.

use crate::support::*;
use nespc::play::Picture;

/// Burns about a frame and a third.
const DAWDLE: &str = "asm\n ldy #31\n: ldx #0\n: dex\n bne :-\n dey\n bne :--\nend";

/// What `nespc test` prints, given that it exits with `code`.
fn test(project: &Project, arguments: &str, code: i32) -> String {
    let done = project.nespc().args(["test", "game.pas"]).args(arguments.split_whitespace()).assert().code(code);
    String::from_utf8_lossy(&done.get_output().stdout).into()
}

fn assert_says(said: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(said.contains(part), "no `{part}` in\n{said}"));
}

/// The example of a kind in a page of the manual.
fn example(page: &str, kind: &str) -> String {
    let page = std::fs::read_to_string(repository(page)).unwrap();
    page.split(&format!("```{kind}\n")).nth(1).unwrap().split("```").next().unwrap().into()
}

#[test]
fn the_examples_in_the_manual_pass() {
    let project = (Project::new().with("game.pas", example("docs/testing.md", "pascal")))
        .with("tests/walk.play", example("docs/testing.md", "play"))
        .with("tests/demo.input", example("docs/running.md", "input"))
        .with("tests/demo.play", "replay demo.input\nexpect Player.X = 16");
    assert_says(&test(&project, "", 1), &["walk.play ... FAILED", "wall.png", "--update", "2 passed; 1 failed"]);
    assert_says(&test(&project, "--update", 0), &["saved tests/wall.png"]);
    for level in LEVELS {
        assert_says(
            &test(&project, level, 0),
            &["running 3 tests", "test game::StopsAtTheWall ... ok", "result: ok. 3 passed"],
        );
    }
    assert_says(&test(&project, "--filter WALL", 0), &["1 passed; 0 failed; 2 filtered out"]);
}

#[test]
fn each_pascal_test_starts_afresh_and_runs_once() {
    let unit = "unit Score;\ninterface\nvar Points: word;\nimplementation
        procedure Starts; test; begin assert(Points = 7); Points := 0; end;\ninitialization Points := 7;\nend.";
    let project = (Project::new().with("score.pas", unit))
        .with(
            "game.pas",
            "program P;\nuses Score;\nvar Lives: byte = 3;
            procedure Fails; test;\nbegin\n  assert(Lives = 4);\nend;
            procedure SkipsTheMainBlock; test; begin assert((Points = 7) and (Lives = 3)); end;
            procedure Divides; test;\nbegin\n  Points := Points div (Lives - 3);\nend;
            begin Points := 1; nes.run; end.",
        )
        .with(
            "tests/more.pas",
            "unit More; interface uses Score; implementation procedure A; test; begin assert(Points = 7); end; end.",
        )
        .with(
            "tests/other.pas",
            "program Other; uses Score; procedure B; test; begin assert(Points = 7); end; begin end.",
        );
    for level in LEVELS {
        let said = test(&project, level, 1);
        assert_says(
            &said,
            &["score::Starts ... ok", "more::A ... ok", "other::B ... ok", "FAILED. 4 passed; 2 failed"],
        );
        assert_says(
            &said,
            &["---- game::Fails ----", "assertion failed", "game.pas:6:3", "division by zero", "game.pas:11:3"],
        );
    }
}

#[test]
fn tests_take_no_space_and_raise_no_warning() {
    let plain = compile("program P; begin nes.run; end.", "");
    let project =
        Project::new().with("game.pas", "program P; procedure T; test; begin assert(true); end; begin nes.run; end.");
    assert!(project.build("game.pas") == plain);
    project.nespc().arg("game.pas").assert().stderr("");
}

#[test]
fn a_test_is_a_plain_procedure() {
    for heading in ["procedure T(X: byte); test; begin end;", "function T: byte; test; begin T := 1; end;"] {
        let project = Project::new().with("game.pas", format!("program P; {heading} begin nes.run; end."));
        assert_says(&project.refusal("test game.pas"), &["game.pas:1", "`test`"]);
    }
}

#[test]
fn lag_shifts_neither_input_nor_screenshots() {
    let update = "inc(Turns); if nes.controller_down(1, nes.button_a) then inc(Sum, Turns);
        if nes.controller_pressed(2, nes.button_b) then inc(Presses); nes.set_background_color(nes_color(Turns));";
    let steps = "expect Turns = 0\nwait 4\npress a for 3\nexpect Sum = 18\npress - b\npress - b\nexpect Presses = 2
        screenshot a.png\nexpect Turns = 12\nwait 1\nscreenshot b.png";
    let mut project = Project::new().with("tests/a.play", steps);
    let mut arguments = "--update";
    for delay in [String::new(), DAWDLE.into(), format!("if odd(Turns) then {DAWDLE}")] {
        for main in ["nes.on_update(Update); nes.run;", "nes.run; repeat nes.wait_frame; Update; until false;"] {
            let source = format!(
                "program P; var Turns, Sum, Presses: byte; procedure Update; begin {update} {delay} end; begin {main} end."
            );
            project = project.with("game.pas", source);
            test(&project, std::mem::take(&mut arguments), 0);
        }
    }
    let colour = &tetanes_core::ppu::Ppu::NTSC_PALETTE[3 * 12..][..3];
    assert_eq!(Picture::from_png(&project.read("tests/a.png"), 240).unwrap().0[0], colour);
}

#[test]
fn a_game_with_only_a_vblank_callback_counts_frames() {
    let source = "program P; var N: byte; procedure V; begin inc(N); end; begin nes.on_vblank(V); nes.run; end.";
    test(&Project::new().with("game.pas", source).with("tests/a.play", "wait 7\nexpect N = 7"), "", 0);
}

const TYPES: &str = "program P;
uses Other;
const Gravity = 0.25; Squares: array[1..3] of word = (1, 4, 900);
type TMood = (Calm, Angry);
var
  Foes: array[-1..2, TMood] of record Mood: TMood; X: smallint; Y: longfixed; end;
  Unread: longword; Flag: boolean; Which: shortint; Port: byte absolute $7F0;
procedure Update;
begin
  if Flag then Foes[Which, Angry].Y := Foes[Which, Angry].Y - Gravity;
end;
begin
  Foes[2, Angry].X := -300; Foes[2, Angry].Mood := Angry; Unread := 4000000000; Flag := false; Which := 2; Port := 9;
  nes.on_update(Update); nes.run;
end.";

fn typed_game() -> Project {
    Project::new()
        .with("game.pas", TYPES)
        .with("other.pas", "unit Other; interface implementation var Flag: byte = 5; end.")
}

#[test]
fn play_tests_read_and_write_every_kind_of_scalar() {
    let steps = "\u{feff}EXPECT foes[2][angry].x = -300\r\nexpect Foes[Which,Angry].Mood=Angry # a comment\r\n\r
        expect Unread = 4000000000\nexpect Squares[3] >= $384\nexpect Port = %1001\nexpect Other.Flag = 5
        set Flag := true\nwait 6\nexpect Foes[2, Angry].Y = -1.5\nexpect Gravity <> 0";
    let project = typed_game().with("tests/a.play", steps);
    LEVELS.iter().for_each(|level| _ = test(&project, level, 0));
}

#[test]
fn a_failed_step_says_what_was_found_and_where() {
    let cases = [
        ("expect Foes[2, Angry].Mood = Calm", "`Foes[2, Angry].Mood` is Angry after update 1"),
        ("wait until Flag = true within 5", "`Flag` is false after update 6"),
        ("expect Wich = 1", "did you mean `Which`?"),
        ("expect Foes[3, Calm].X = 1", "outside -1..2"),
        ("expect Foes[1, Calm].Z = 1", "has no field `Z`"),
        ("expect Foes = 1", "one of its fields or elements"),
        ("set Which = 200", "200 does not fit"),
        ("set Squares[1] = 2", "expected a variable"),
        ("expect Which", "expected a comparison"),
        ("screenshot demo.input", "ends in `.png`"),
        ("jump 3", "expected a step"),
        ("press jump", "expected a button"),
        ("wait 5 frames", "the end of the line"),
        ("replay missing.input", "cannot read"),
    ];
    let file = |project: Project, (number, (step, _))| {
        project.with(&format!("tests/{number:02}.play"), format!("wait 1\n{step}"))
    };
    let said = test(&cases.iter().copied().enumerate().fold(typed_game(), file), "", 1);
    let explanations: Vec<_> = said.split("\n---- ").skip(1).collect();
    assert_eq!(explanations.len(), cases.len(), "{said}");
    explanations.iter().zip(cases).for_each(|(said, (_, words))| assert_says(said, &[words, ".play:2:"]));
}

#[test]
fn a_stuck_game_fails_at_its_loop() {
    let source = "program P;\nvar Stuck: boolean = false;\nprocedure Update;\nbegin\n  while Stuck do ;\nend;
        begin nes.on_update(Update); nes.run; end.";
    let project = Project::new().with("game.pas", source).with("tests/a.play", "wait 2\nset Stuck = true\nwait 1");
    assert_says(&test(&project, "", 1), &["no update finished", "game.pas:5", "a.play:3"]);
}

#[test]
fn a_changed_screen_writes_a_difference_until_it_is_accepted() {
    let game = |colour| {
        format!("program P; begin nes.set_background_color({colour}); nes.run; repeat nes.wait_frame until false end.")
    };
    let project = Project::new().with("game.pas", game("$21")).with("tests/a.play", "screenshot sky.png");
    test(&project, "--update", 0);
    let (project, old) = (project.with("game.pas", game("$16")), "tests/sky.png");
    let before = project.read(old);
    assert_says(&test(&project, "", 1), &["61440 pixels differ", "sky.diff.png"]);
    assert!(project.read(old) == before && project.path("tests/sky.diff.png").exists());
    test(&project, "--update", 0);
    assert!(project.read(old) != before && !project.path("tests/sky.diff.png").exists());
}

#[test]
fn a_new_project_passes_its_test_and_shows_its_title() {
    let project = Project::new();
    project.run("nespc new g");
    let said =
        project.nespc().arg("test").current_dir(project.path("g")).assert().success().get_output().stdout.clone();
    assert_says(&String::from_utf8_lossy(&said), &["catch.play ... ok"]);
    project.run("nespc test g --target snes");
    project.run("nespc run g --frames 120 --screenshot s.png");
    let [shown, title] = ["s.png", "g/art/title.png"].map(|name| Picture::from_png(&project.read(name), 240).unwrap());
    assert!(shown == title);
}

#[test]
fn the_first_update_after_next_frame_sees_the_first_press() {
    let source = "program P; uses Console; var Presses: byte = 0;
        begin while true do begin NextFrame; if Pressed(ButtonA) then inc(Presses); end; end.";
    let project = Project::new().with("p.pas", source).with("tests/p.play", "hold a\nwait 1\nexpect Presses = 1");
    for target in ["nes", "snes"] {
        project.run(&format!("nespc test p.pas --target {target}"));
    }
}

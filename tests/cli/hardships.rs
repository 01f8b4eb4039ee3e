//! Builds on a machine that is against them leave every output whole: the old one or the new.

use crate::support::*;
use std::collections::BTreeMap;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Command, Stdio};
use std::{fs, thread, time::Instant};

const NESPC: &str = env!("CARGO_BIN_EXE_nespc");

/// A folder with two programs, and in `out` the files of the first.
fn built() -> Project {
    let program = |color: u8| format!("begin nes.set_background_color({color}); nes.run; end.");
    let project = Project::new().with("one.pas", program(1)).with("two.pas", program(2));
    project.run("nespc one.pas -o out/game.nes --toolchain=builtin");
    project
}

fn outputs(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let names = fs::read_dir(project.path("out")).unwrap().map(|entry| entry.unwrap().file_name());
    names
        .map(|name| name.into_string().unwrap())
        .map(|name| (name.clone(), project.read(&format!("out/{name}"))))
        .collect()
}

/// What a failing shell command says. `$0` is nespc.
fn failure(project: &Project, line: &str) -> String {
    let failed = project.command("sh").args(["-c", line, NESPC]).assert().code(1);
    String::from_utf8_lossy(&failed.get_output().stderr).into()
}

fn start(project: &Project, source: &str) -> std::process::Child {
    let mut command = Command::new(NESPC);
    command.current_dir(project.path("")).args([source, "-o", "out/game.nes", "--toolchain=builtin"]);
    command.stdout(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_full_disk_changes_nothing() {
    let project = built();
    let before = outputs(&project);
    // The first limit stops the first file, and the second only the ROM, which is the last.
    for blocks in [0, 64] {
        let said = failure(
            &project,
            &format!("trap '' XFSZ; ulimit -f {blocks}; \"$0\" two.pas -o out/game.nes --toolchain=builtin"),
        );
        assert!(said.contains("cannot write out/game.") && !said.contains(".tmp"), "{said}");
        assert!(outputs(&project) == before);
    }
}

#[test]
fn every_command_fails_when_its_output_is_lost() {
    let project = built().with("loud.s", ".out \"hello\"").with("bad.pas", "begin Nothing end.");
    let calls = ["--help", "test --help", "--version", "as --help", "as loud.s", "test two.pas", "two.pas --emit=ir"];
    for call in calls.into_iter().chain(["check bad.pas --message-format=json"]) {
        assert!(failure(&project, &format!("\"$0\" {call} > /dev/full")).contains("cannot write the output"), "{call}");
    }
}

#[test]
fn a_read_only_folder_is_named() {
    let project = built();
    let (before, folder) = (outputs(&project), project.path("out"));
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o555)).unwrap();
    let as_a_user = if folder.metadata().unwrap().uid() == 0 { "setpriv --bounding-set=-dac_override" } else { "" };
    let said = failure(&project, &format!("{as_a_user} \"$0\" two.pas -o out/game.nes"));
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(said.contains("cannot write out/game.") && !said.contains(".tmp"), "{said}");
    assert!(outputs(&project) == before);
}

#[test]
fn builds_that_race_or_are_killed_leave_whole_files() {
    let project = built();
    let (one, started) = (outputs(&project), Instant::now());
    assert!(start(&project, "two.pas").wait().unwrap().success());
    let (two, duration) = (outputs(&project), started.elapsed());
    for turn in 0..12 {
        let [mut kept, mut killed] = ["one.pas", "two.pas"].map(|source| start(&project, source));
        thread::sleep(duration * turn / 6);
        killed.kill().unwrap();
        killed.wait().unwrap();
        assert!(kept.wait().unwrap().success());
        let now = outputs(&project);
        assert!(one.keys().all(|name| now[name] == one[name] || now[name] == two[name]));
    }
}

#[test]
fn a_project_and_the_temporary_folder_may_have_odd_paths() {
    let (project, folder) = (Project::new(), "l'été \"2\" $x;#%,/a game");
    project.nespc().args(["new", folder]).assert().success();
    let [auto, builtin] = ["auto", "builtin"].map(|toolchain| {
        let arguments = ["build", folder, "-Os", "--toolchain", toolchain, "-o", "game.nes"];
        project.nespc().env("TMPDIR", project.path(folder)).args(arguments).assert().success();
        project.read("game.nes")
    });
    assert!(auto == builtin);
}

#[test]
fn a_build_fits_a_small_address_space() {
    built().command("sh").args(["-c", "ulimit -v 524288; \"$0\" two.pas", NESPC]).assert().success();
}

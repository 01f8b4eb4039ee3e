//! The programs in the manual build, and its links lead somewhere. Pages about projects have tests of their own.

use crate::support::*;
use std::fs;

#[test]
fn the_programs_build_without_a_warning() {
    for page in [
        "README.md",
        "docs/language.md",
        "docs/nes.md",
        "docs/nes-pascal.md",
        "docs/snes.md",
        "docs/units.md",
        "docs/mixing.md",
    ] {
        let text = fs::read_to_string(repository(page)).unwrap();
        let examples: Vec<_> = text.split("```pascal\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
        assert!(!examples.is_empty(), "{page}");
        for example in examples {
            let emit = if example.starts_with("unit") { "--emit=obj" } else { "--emit=rom" };
            let target = if page == "docs/snes.md" { "--target=snes" } else { "--target=nes" };
            Project::new()
                .with("main.pas", example)
                .nespc()
                .args(["main.pas", emit, target])
                .assert()
                .success()
                .stderr("");
        }
    }
}

#[test]
fn every_link_has_its_file() {
    let pages = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in
        pages.chain([repository("README.md")]).filter(|page| page.extension().is_some_and(|ending| ending == "md"))
    {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.contains([':', ' '])) {
            assert!(page.with_file_name(link).exists(), "{}: {link}", page.display());
        }
    }
}

/// Each block follows the name of its file. A manifest's is added to it, and any other replaces its file.
#[test]
fn the_tutorial_can_be_followed_from_an_empty_folder() {
    let page = fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let (parts, mut project, mut manifest) = (page.split("```").collect::<Vec<_>>(), Project::new(), String::new());
    for picture in page.split("](tutorial/").skip(1).filter_map(|rest| rest.split(')').next()) {
        project = project.with(&format!("art/{picture}"), fs::read(repository("docs/tutorial").join(picture)).unwrap());
    }
    for [words, block] in parts.as_chunks().0 {
        let (file, text) = (words.rsplit('`').nth(1).unwrap(), block.split_once('\n').unwrap().1);
        if file == "nespc.toml" {
            manifest += text;
        }
        project = project.with(file, if file == "nespc.toml" { &manifest } else { text });
        if file == "src/main.pas" {
            project.nespc().args(["check", "-O0"]).assert().success().stderr("");
        }
    }
    let tested = project.nespc().args(["test", "--update"]).assert().success();
    assert!(String::from_utf8_lossy(&tested.get_output().stdout).contains("2 passed"));
}

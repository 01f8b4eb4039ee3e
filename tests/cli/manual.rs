//! The programs in the manual build, and its links lead somewhere. Pages about projects have tests of their own.

use crate::support::*;
use std::fs;

#[test]
fn the_programs_build_without_a_warning() {
    for page in ["README.md", "docs/language.md", "docs/nes.md", "docs/snes.md", "docs/units.md", "docs/mixing.md"] {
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

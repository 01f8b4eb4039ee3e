//! The VS Code extension, against what nespc really prints.

use crate::support::*;
use regex_lite::Regex;
use serde_json::Value;

fn json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(repository("editors/vscode").join(name)).unwrap()).unwrap()
}

/// The severity, code, file, line and column of each problem that the matcher finds in two lines of a row.
fn matched(said: &str) -> Vec<String> {
    let patterns = &json("package.json")["contributes"]["problemMatchers"][0]["pattern"];
    let fields = |at: usize, line: &str, names: &[&str]| {
        let found = Regex::new(patterns[at]["regexp"].as_str().unwrap()).unwrap().captures(line)?;
        let field =
            |name: &&str| found.get(patterns[at][name].as_u64().unwrap() as usize).map_or("-", |it| it.as_str());
        Some(names.iter().map(field).collect::<Vec<_>>().join("|"))
    };
    let problem = |(first, second)| {
        Some(fields(0, first, &["severity", "code"])? + "|" + &fields(1, second, &["file", "line", "column"])?)
    };
    said.lines().zip(said.lines().skip(1)).filter_map(problem).collect()
}

#[test]
fn the_problem_matcher_fits_real_messages() {
    let project = (Project::new().with("é 1.pas", "begin\n  Sped := 1;\n  Lost;\nend."))
        .with("unused.pas", "var Idle: byte;\nbegin end.")
        .with("main.pas", "begin end.")
        .with("bad.s", "nop\n  ldz #1\n")
        .with("lost.s", ".import lost\njmp lost\n")
        .with("nespc.toml", "format = 1\n[projekt]\n");
    for (arguments, wanted) in [
        (&["é 1.pas"][..], &["error|E3007|é 1.pas|2|3", "error|E3013|é 1.pas|3|3"][..]),
        (&["unused.pas"], &["warning|W3101|unused.pas|1|5"]),
        (&["main.pas", "bad.s"], &["error|-|bad.s|2|3"]),
        (&["main.pas", "lost.s", "--toolchain=builtin"], &["error|-|lost.s|2|-"]),
        (&["build"], &["error|E6031|nespc.toml|2|2"]),
    ] {
        let said = project.nespc().args(arguments).output().unwrap().stderr;
        let said = String::from_utf8_lossy(&said);
        assert!(matched(&said).starts_with(&wanted.iter().map(|it| it.to_string()).collect::<Vec<_>>()), "{said}");
    }
}

#[test]
fn the_grammar_knows_every_reserved_word_and_directive_of_the_manual() {
    let language = &json("package.json")["contributes"];
    assert!(json(language["languages"][0]["configuration"].as_str().unwrap())["comments"].is_object());
    let grammar = json(language["grammars"][0]["path"].as_str().unwrap());
    assert_eq!(grammar["scopeName"], language["grammars"][0]["scopeName"]);
    let rules: String =
        grammar["patterns"].as_array().unwrap().iter().filter_map(|rule| rule["match"].as_str()).collect();
    let manual = std::fs::read_to_string(repository("docs/language.md")).unwrap();
    let reserved = manual.split("Only these words are reserved: `").nth(1).unwrap().split('`').next().unwrap();
    let rows = manual.split("| Directive |").nth(1).unwrap().lines().skip(2).map_while(|row| row.strip_prefix("| `"));
    for word in reserved.split_whitespace().chain(rows.filter_map(|row| row.split(['`', ' ']).next())) {
        assert!(rules.split(['(', '|', ')']).any(|known| known == word), "{word}");
    }
}

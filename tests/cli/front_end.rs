//! The front end's diagnostics, its limits, and a fuzzer.

use crate::support::Project;
use crate::support::front_end::{EXPECT, check, run, sources_in};
use nespc::ir::{Interpreter, Stop};
use std::panic::catch_unwind;
use std::time::{Duration, Instant};

/// A line that must draw diagnostics ends in a comment with their codes.
#[test]
fn every_independent_fault_is_reported_once() {
    for (name, text) in sources_in("tests/front/errors") {
        let comments = text.lines().zip(1..).filter_map(|(line, number)| Some((number, line.split_once("// ")?.1)));
        let wanted = comments.flat_map(|(line, codes)| codes.split(' ').map(move |code| (line, code.parse().unwrap())));
        let checked = check(&[(&name, &text)], false);
        assert_eq!(checked.codes(), wanted.collect::<Vec<_>>(), "{name}\n{}", checked.report());
        assert!(checked.diagnostics.iter().all(|found| !found.hints.is_empty()));
    }
}

#[test]
fn messages_name_the_cure() {
    let cures = [
        ("Sped := 1", "did you mean `Speed`?"),
        ("nes.sprite_shwo(0)", "did you mean `sprite_show`?"),
        ("Box.Widht := 1", "did you mean `Width`?"),
        ("writeln(Speed)", "there is no console"),
        ("if Speed > 1 and Speed or Box then", "parentheses"),
        ("if true then Speed := 1; else Speed := 2", "remove the `;`"),
        ("if Speed == 1 then", "a single `=`"),
        ("Speed := 0x1F", "`$1F`"),
        ("Speed++", "`inc(X)`"),
        ("return Speed", "`exit(Value)`"),
        ("if true then Speed := 1 elseif false then", "`else if`"),
        ("for Speed := 1 to 9 step 2 do", "counts by one"),
        ("case Speed of 1: Speed := 2; Speed := 3 end", "need `begin` and `end`"),
        ("if 'No. ' + Speed = '' then", "`IntToStr`"),
        ("\n  if true then begin\n    Speed := 1\n", "this has no `end`"),
    ];
    for (statement, cure) in cures {
        let report =
            check(&[("main.pas", &format!("var Speed: byte = 0; Box: nes_rect; begin {statement} end."))], false)
                .report();
        assert!(report.contains(cure), "{report}");
    }
}

#[test]
fn an_unknown_name_is_led_to_its_standard_unit() {
    let project = Project::new().with("main.pas", "begin Print(1, 1, IntToStr(ord(ButtonA))) end.");
    let refusal = project.nespc().arg("main.pas").assert().code(1);
    let said = String::from_utf8_lossy(&refusal.get_output().stderr);
    assert!(["Screen", "Numbers", "Console"].iter().all(|unit| said.contains(&format!("add `{unit}`"))), "{said}");
}

#[test]
fn a_variable_may_be_used_ahead_under_the_name_of_a_predefined_routine() {
    let text = "procedure P; begin Pos := Pos + pos('a', 'ba') end; var Pos: byte; begin P end.";
    check(&[("main.pas", text)], false).lower();
}

#[test]
fn a_cycle_of_interfaces_is_shown() {
    let (a, b) = ("unit A; interface uses B; implementation end.", "unit B; interface uses A; implementation end.");
    let report = check(&[("main.pas", "uses A; begin end."), ("a.pas", a), ("b.pas", b)], false).report();
    assert!(report.contains("E3071") && report.contains("A -> B -> A"), "{report}");
}

fn nested(depth: usize) -> Vec<String> {
    let around = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    let statements = [
        around("begin ", "", " end"),
        around("while X > 0 do ", "", ""),
        format!("X := {}", around("(", "X", ")")),
        format!("X := {}", around("not ", "X", "")),
        format!("X := {}", around("Row[", "X", "]")),
        format!("X := {}X", "X + ".repeat(depth * 7)),
        format!("F := {}F", "F + ".repeat(depth * 7)),
        format!("S := {}S", "S + ".repeat(depth * 7)),
        format!("if {}true then", "(X = 1) or ".repeat(depth * 7)),
    ];
    let head = "var X: byte = 0; F: fixed = 0; S: string[9] = ''; Row: array[byte] of byte; public;";
    let declarations =
        [around("procedure P; ", "", "begin end; "), format!("var V: {};", around("record A: ", "byte", " end"))];
    let programs = statements.iter().map(|statement| format!("{head} begin {statement} end."));
    programs.chain(declarations.iter().map(|declaration| format!("{declaration} begin end."))).collect()
}

#[test]
fn deep_nesting_works_up_to_a_limit_and_is_refused_past_it() {
    for text in nested(250) {
        check(&[("main.pas", &text)], true).lower();
    }
    for text in nested(20_000) {
        assert_eq!(check(&[("main.pas", &text)], false).codes(), [(1, 2103)], "{text:.150}");
    }
    assert_eq!(
        check(&[("main.pas", "{$i main.pas}{$i main.pas}")], false)
            .codes()
            .iter()
            .filter(|found| found.1 == 2103)
            .count(),
        1
    );
}

/// Routines of ten lines, each with a global and a call of the one before.
fn long_program(lines: usize) -> String {
    let routine = |n: usize| {
        format!(
            "var G{n}: byte;\nfunction F{n}(A: byte): word;\nvar L: word;\nbegin\n  L := A * 3;\n  for G{n} := 0 to A do\n    \
             if (L > {n}) and odd(G{n}) then inc(L, F{}(G{n}))\n    else L := L xor A;\n  Result := L;\nend;\n",
            n - 1
        )
    };
    let routines: String = (1..=lines / 10).map(routine).collect();
    format!("function F0(A: byte): word; begin F0 := A end;\n{routines}begin F{}(1) end.", lines / 10)
}

/// `FRONT_END_LINES` sets the size, for timing.
#[test]
fn a_long_chain_of_calls_is_no_nesting() {
    let lines = std::env::var("FRONT_END_LINES").map_or(5_000, |lines| lines.parse().unwrap());
    assert_eq!(check(&[("main.pas", &long_program(lines))], false).lower().functions.len(), lines / 10 + 3);
}

fn mutate(random: &mut fastrand::Rng, words: &mut Vec<String>, donor: &[String]) {
    const ODD: &str = "0 255 256 -1 65535 4294967295 $FFFFFFFFFFFFFFFF 0.5 'x' '' nil [] () @ ^ { ' .. . asm end é ; -";
    let (at, from) = (random.usize(..words.len()), random.usize(..donor.len()));
    let class = |word: &str| {
        word.chars().next().map(|c| (c.is_uppercase(), c.is_alphabetic(), c.is_numeric(), c.is_whitespace()))
    };
    match random.u8(..12) {
        0 => words[at].clear(),
        1 => words[at] = random.choice(ODD.split(' ').collect::<Vec<_>>()).unwrap().to_owned(),
        2 => drop(words.splice(at..at, donor[from..].iter().take(random.usize(..30)).cloned())),
        3 => words.truncate(at + 1),
        // A word of the same sort mostly keeps the syntax, and so reaches the later stages.
        choice => {
            let pool = if choice < 6 { donor } else { &words[..] };
            let like = pool.iter().cycle().skip(from).take(pool.len()).find(|word| class(word) == class(&words[at]));
            words[at] = like.cloned().unwrap_or_default();
        }
    }
}

/// Mutated programs are refused, or lower to sound IR. `FUZZ_SECONDS` and `FUZZ_SEED` make a longer run.
#[test]
fn mutated_programs_never_panic() {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (mut random, started) = (fastrand::Rng::with_seed(setting("FUZZ_SEED").unwrap_or(1)), Instant::now());
    let split = |text: &str| -> Vec<String> {
        let characters: Vec<_> = text.chars().collect();
        let joins =
            |a: &char, b: &char| a.is_alphanumeric() && b.is_alphanumeric() || a.is_whitespace() && b.is_whitespace();
        characters.chunk_by(joins).map(String::from_iter).collect()
    };
    let groups = ["tests/front/run", "tests/front", "bench/kernels", "tests/cases"]
        .map(|folder| sources_in(folder).into_iter().map(|(name, text)| (name, split(&text))).collect::<Vec<_>>());
    let (mut tried, mut lowered) = (0, 0);
    while setting("FUZZ_SECONDS").map_or(tried < 500, |seconds| started.elapsed() < Duration::from_secs(seconds)) {
        let mut pick = || random.choice(&groups).and_then(|group| random.choice(group)).unwrap();
        let ((name, mut words), donor) = (pick().clone(), &pick().1);
        (0..random.usize(1..4)).for_each(|_| mutate(&mut random, &mut words, donor));
        let (text, checks) = (words.concat(), random.bool());
        let outcome = catch_unwind(|| {
            let checked = check(&[(&name, &text), EXPECT], checks);
            checked.report();
            (!checked.has_errors())
                .then(|| assert_ne!(run(&mut Interpreter::new(&checked.lower(), 3_000)).0, Stop::Misfit))
        });
        lowered += outcome.unwrap_or_else(|_| panic!("{name}, with checks {checks}:\n{text}")).into_iter().count();
        tried += 1;
    }
    println!("{tried} programs, of which {lowered} were lowered");
    assert!(lowered > tried / 20);
}

#[test]
fn the_catalogue_has_the_code_of_every_error_case() {
    let names = std::fs::read_dir("tests/cases/errors").unwrap().map(|entry| entry.unwrap().file_name());
    for code in names.filter_map(|name| name.to_str()?.get(1..5)?.parse::<u16>().ok()) {
        assert_eq!(nespc::diag::catalogue().filter(|known| known.0 == code).count(), 1, "{code}");
    }
}

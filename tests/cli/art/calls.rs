//! `docs/calls.md` lists the statements to time, and is the record of their cycles. `RECORD=1` writes those anew.

use super::objects::{SHEETS, with_sheets};
use super::placed::with_objects;
use super::world::Land;
use super::*;
use crate::sound::with_busy_sound;
use crate::support::{CLOCK, CLOCKS_PER_NES_CYCLE, Snes, grouped, repository};
use nespc::target::Target;
use regex_lite::Regex;
use std::fs;
use std::sync::Mutex;

const PAGE: &str = "docs/calls.md";
const MARK: u16 = 0x7FF;
const SNES_MARK: usize = 0x18000;
const SNES_LOG: usize = 0x1A000;
const NES_COLUMN: usize = 3;
const SNES_COLUMN: usize = 5;
const SCENES: &str = "back-ends = [\"tiles\", \"hardware\"]\n[screens]\nroom = \"room.png\"
    [tiles]\nwater = { file = \"water.png\", frame-size = [16, 16] }
    [sound]\nsongs = [\"songs.txt\", \"effects.txt\"]\neffects = [\"songs.txt\", \"effects.txt\"]
    silent-on-snes = true\n[cartridge]\nchr-ram = true";
const RAW: &str = "[raw]\nchr = \"banks.chr\"\nnametable = \"room.nam\"\ncollision-map = \"room.cmap\"";

static PAGE_IN_USE: Mutex<()> = Mutex::new(());

/// A program and the art that it needs.
fn program(name: &str) -> Project {
    let project = match name {
        "maps" => {
            let mut land = Land::new(100, 40);
            // Only the top row has solid blocks, so that a search of a box below goes on to its end.
            land.numbers[100..].iter_mut().for_each(|number| *number = 2.max(*number));
            let objects: Vec<_> = (0..255).map(|number| [6 * number, number * 97 % 600, 16, 16]).collect();
            with_objects(&land, &objects, "")
        }
        "objects" | "properties" | "changes" | "turns" => with_sheets(project(SHEETS, "", "")),
        "hardware" => with_sheets(project(&format!("[screens]\nroom = \"room.png\"\n{SHEETS}"), "", ""))
            .with("room.png", scenery(256, 240, 1).png()),
        "scenes" => with_busy_sound(with_sheets(Land::new(40, 20).project(&format!("{SHEETS}{SCENES}"), "", "")))
            .with("room.png", Canvas::new(256, 240, |_, _| BLACK).png())
            .with("water.png", figure(32, 16, &PALETTES[0], 3).png()),
        "cartridge" => project(RAW, "", "")
            .with("banks.chr", vec![0; 0x4000])
            .with("room.nam", vec![1; 0x400])
            .with("room.cmap", format!("{}\n", "01".repeat(16)).repeat(30)),
        _ => project("", "", ""),
    };
    let source = |file: &str| fs::read(repository("bench/calls").join(file)).unwrap();
    let includes = ["clock.inc", "crowds.inc", "glides.inc"].into_iter();
    let project = includes.fold(project, |project, file| project.with(&format!("src/{file}"), source(file)));
    project.with("src/main.pas", source(&format!("{name}.pas")))
}

/// `TimeAll`, for rows of a statement and what leads up to each of its two runs. An empty one comes first.
fn timing(rows: &[&mut Vec<String>]) -> String {
    let (mut routines, mut calls) = (String::new(), String::new());
    for (number, row) in rows.iter().enumerate() {
        let [statement, first, second] = [0, 1, 2].map(|at| row[at].trim_matches('`'));
        let [first, second] = [first, second].map(|lead| format!("Reset; {lead}; Start; {statement}; Stop; Keep;"));
        writeln!(routines, "procedure Time{number}; noinline; begin {first} {second} end;").unwrap();
        write!(calls, "Time{number}; ").unwrap();
    }
    format!("{routines}procedure TimeAll; begin Start; Stop; {calls} end;")
}

/// MMC3 has the RAM that these programs need, a battery and a bottom bar.
fn on_nes(project: Project, timing: &str, count: usize) -> Vec<u64> {
    let mut console = Console::new(&project.with("src/rows.inc", timing).build("build --mapper=mmc3"));
    console.poke(MARK, 0);
    let span = |_| {
        console.run_until(|console| console.peek(MARK) == 1);
        console.run_until(|console| console.peek(MARK) == 2)
    };
    (0..count).map(span).collect()
}

fn on_snes(project: Project, timing: &str, count: usize) -> Vec<u64> {
    let timing = Regex::new(r"\bnes\.").unwrap().replace_all(timing, "snes.").into_owned();
    let project = project.with("src/rows.inc", timing).with("clock.s", CLOCK);
    let mut snes = Snes::new(&project.build_snes("build . clock.s"));
    assert!(snes.comes_to(SNES_MARK, 3, 3000));
    (0..count).map(|number| snes.clocks(SNES_LOG + 16 * number) / CLOCKS_PER_NES_CYCLE).collect()
}

fn cells(row: &str) -> Vec<String> {
    row[1..row.len() - 1].split('|').map(|cell| cell.trim().into()).collect()
}

/// Times the rows of a program's table that have figures from this column on.
fn check(name: &str, column: usize, time: fn(Project, &str, usize) -> Vec<u64>) {
    let table = || {
        let _alone = PAGE_IN_USE.lock();
        let page = fs::read_to_string(repository(PAGE)).unwrap();
        let lines = page.split_once(&format!("/{name}.pas)")).unwrap().1.lines();
        let lines = lines.skip_while(|line| !line.starts_with("| `")).take_while(|line| line.starts_with("| `"));
        lines.map(cells).collect()
    };
    let old: Vec<Vec<String>> = table();
    let mut new = old.clone();
    let mut rows: Vec<_> = new.iter_mut().filter(|row| !row[column].is_empty()).collect();
    let spans = time(program(name), &timing(&rows), 1 + 2 * rows.len());
    let mut grown = String::new();
    for (row, pair) in rows.iter_mut().zip(spans[1..].chunks(2)) {
        for (at, span) in (column..).zip(pair) {
            let (cycles, recorded) = (span.saturating_sub(spans[0]), row[at].replace(',', "").parse::<u64>().unwrap());
            if cycles > recorded + recorded / 10 + 10 {
                writeln!(grown, "{} has grown from {recorded} to {cycles}", row[0]).unwrap();
            }
            row[at] = grouped(cycles);
        }
    }
    if std::env::var_os("RECORD").is_none() {
        return assert!(grown.is_empty(), "{grown}");
    }
    let text = |rows: &[Vec<String>]| rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect::<String>();
    let _alone = PAGE_IN_USE.lock();
    let page = fs::read_to_string(repository(PAGE)).unwrap();
    fs::write(repository(PAGE), page.replace(&text(&old), &text(&new))).unwrap();
}

macro_rules! programs {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), NES_COLUMN, on_nes);
        }
    )*

        #[test]
        #[ignore = "takes half a minute"]
        fn on_the_snes() {
            $(check(stringify!($name), SNES_COLUMN, on_snes);)*
        }
    };
}

programs!(language, sums, drawing, maps, objects, properties, changes, turns, scenes, hardware, cartridge);

/// The routines that these files declare ahead of any implementation.
fn declared(files: impl IntoIterator<Item = std::path::PathBuf>) -> Vec<String> {
    let heading = Regex::new(r"(?:procedure|function) ([A-Z]\w*)").unwrap();
    let mut names = Vec::new();
    for text in files.into_iter().map(|file| fs::read_to_string(file).unwrap()) {
        let interface = text.split("\nimplementation").next().unwrap();
        names.extend(heading.captures_iter(interface).map(|found| found[1].to_string()));
    }
    names
}

#[test]
fn every_public_routine_is_timed_or_said_to_need_no_timing() {
    let page = PAGE_IN_USE.lock().map(|_alone| fs::read_to_string(repository(PAGE)).unwrap()).unwrap();
    let left_out = page.split("\n\n").find(|paragraph| paragraph.starts_with("Every public routine")).unwrap();
    let rows: Vec<_> = page.lines().filter(|line| line.starts_with("| `")).map(cells).collect();
    let units = fs::read_dir(repository("runtime/units")).unwrap().map(|entry| entry.unwrap().path());
    let is_hidden = |unit: &std::path::Path| unit.ends_with("system.pas") || unit.ends_with("consolevideo.pas");
    let units = units.filter(|unit| unit.extension().is_some_and(|it| it == "pas") && !is_hidden(unit));
    let others = ["runtime/units/nes/screen_interface.inc", "src/target/pascal/art.rs"].map(repository);
    let routines = declared(units.chain(others));
    assert!(routines.len() > 100 && routines.contains(&"StreamFrame".into()));
    for (target, column, units) in [(Target::Nes, NES_COLUMN, &routines[..]), (Target::Snes, SNES_COLUMN, &[])] {
        let timed = rows.iter().filter(|row| !row[column].is_empty()).map(|row| &row[0][..]);
        let words = timed.chain([left_out]).flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let words: Vec<_> = words.collect();
        let names = units.iter().map(String::as_str).chain(target.calls().map(|call| call.name));
        let missing: Vec<_> = names.filter(|name| !words.contains(name)).collect();
        assert!(missing.is_empty(), "{PAGE} has no row for {missing:?} on the {}", target.name);
    }
}

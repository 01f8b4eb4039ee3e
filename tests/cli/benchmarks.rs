//! The figures in `docs/performance.md` are the record: no benchmark may take more cycles or bytes than it says.
//! With `RECORD=1` this writes the tables and the chart anew.

use crate::support::*;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::sync::Mutex;

const PAGE: &str = "docs/performance.md";
const PHASE: u16 = 0x6000;
const SEED: u16 = 0x6002;
const CHECKSUM: u16 = 0x6004;

/// A benchmark's own figures, which come first in its row, and the rest of the row.
type Row = (Vec<u64>, Vec<String>);

fn tsv(path: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(repository(path)).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

/// The bytes of PRG outside runs of 32 or more equal bytes.
fn used_bytes(rom: &[u8]) -> u64 {
    let program = &rom[16..][..usize::from(rom[4]) * 0x4000];
    program.chunk_by(|one, other| one == other).map(|run| run.len() as u64).filter(|&length| length < 32).sum()
}

/// The mean cycles over rows of name, seed and checksum.
fn kernel_cycles(rom: &[u8], rows: &[&Vec<String>]) -> u64 {
    let run = |row: &&Vec<String>| {
        let mut console = Console::new(rom);
        console.poke(PHASE, 0);
        (SEED..)
            .zip(row[1].parse::<u16>().unwrap().to_le_bytes())
            .for_each(|(address, byte)| console.poke(address, byte));
        console.run_until(|console| console.peek(PHASE) == 1);
        let cycles = console.run_until(|console| console.peek(PHASE) == 2);
        assert_eq!(
            u16::from_le_bytes([CHECKSUM, CHECKSUM + 1].map(|at| console.peek(at))).to_string(),
            row[2],
            "{row:?}"
        );
        cycles
    };
    rows.iter().map(run).sum::<u64>() / rows.len() as u64
}

fn kernel(case: &Case, table: &[Vec<String>]) -> Vec<u64> {
    let rows: Vec<_> = table.iter().filter(|row| row[0] == case.name()).collect();
    let [fast, plain, small, debug] = ["-O2", "--no-tables", "-Os", "-O0"].map(|option| case.build(&[option]));
    for rom in [&small, &debug] {
        kernel_cycles(rom, &rows[..1]);
    }
    vec![
        kernel_cycles(&fast, &rows),
        used_bytes(&fast),
        kernel_cycles(&plain, &rows),
        used_bytes(&plain),
        used_bytes(&small),
    ]
}

/// The master clocks of one run on bsnes, with the NMI on to count the frames.
fn snes_clocks(case: &Case, row: &[String], level: &str) -> u64 {
    let source = ported_to_snes(&fs::read_to_string(case.source().unwrap()).unwrap(), row[1].parse().unwrap());
    let source = source.replace("Phase := 1;", "snes.run; Clock(0);").replace("Phase := 2;", "Clock(8); Phase := 2;");
    let source = source.replacen("\nfunction", "\nprocedure Clock(At: byte); external name 'clock';\nfunction", 1);
    let project = Project::new().with("main.nsp", source).with("clock.s", CLOCK);
    let mut snes = Snes::new(&project.build_snes(&format!("main.nsp clock.s {level}")));
    assert!(snes.comes_to(SNES_PHASE, 2, 200));
    assert_eq!(snes.word(SNES_CHECKSUM).to_string(), row[2], "{row:?} {level}");
    snes.clocks(0x19000)
}

/// The mean master clocks at `-O2`, and their share of the time that the NES takes.
fn kernel_on_snes(case: &Case, table: &[Vec<String>], nes_cycles: u64) -> (u64, f64) {
    let rows: Vec<_> = table.iter().filter(|row| row[0] == case.name()).collect();
    for level in ["-O0", "-Os"] {
        snes_clocks(case, rows[0], level);
    }
    let clocks = rows.iter().map(|row| snes_clocks(case, row, "-O2")).sum::<u64>() / rows.len() as u64;
    (clocks, clocks as f64 / (nes_cycles * CLOCKS_PER_NES_CYCLE) as f64)
}

fn game(case: &Case) -> Row {
    let (rom, mut busy) = (case.build(&[]), Vec::new());
    Console::play(&rom, &case.script(), case.frames(), |_, _, load| busy.push(u64::from(load.busy)));
    let mean = busy.iter().sum::<u64>() / busy.len() as u64;
    let prototype: u64 = case.file("load").unwrap().split(['=', ' ']).nth(1).unwrap().parse().unwrap();
    (
        vec![mean, busy.into_iter().max().unwrap(), used_bytes(&rom)],
        vec![grouped(prototype), format!("{:.2}", prototype as f64 / mean as f64)],
    )
}

fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

#[test]
fn nothing_grows_past_its_record() {
    let (peers, sizes, more) =
        (tsv("bench/kernels/peers.tsv"), tsv("bench/kernels/sizes.tsv"), tsv("bench/more/checksums.tsv"));
    let (rows, ratios) = (Mutex::new(BTreeMap::<String, Row>::new()), Mutex::new(BTreeMap::new()));
    let add = |case: &Case, row| _ = rows.lock().unwrap().insert(case.name().into(), row);
    for_each_case("bench/kernels", |case| {
        let own = kernel(case, &peers);
        let column = |table: &[Vec<String>], at: usize| {
            let numbers: Vec<u64> =
                table.iter().filter(|row| row[0] == case.name()).map(|row| row[at].parse().unwrap()).collect();
            numbers.iter().sum::<u64>() / numbers.len() as u64
        };
        let (cycles, smallest) =
            ([3, 4, 5].map(|at| column(&peers, at)), (1..4).map(|at| column(&sizes, at)).min().unwrap());
        let best = *cycles.iter().min().unwrap() as f64;
        let (clocks, share) = kernel_on_snes(case, &peers, own[0]);
        rows.lock()
            .unwrap()
            .insert(format!("{}.sfc", case.name()), (vec![clocks], vec![format!("{:.1}%", 100.0 * share)]));
        let own_ratios = [best / own[0] as f64, best / own[2] as f64, smallest as f64 / own[4] as f64, share];
        ratios.lock().unwrap().insert(case.name().to_string(), own_ratios);
        add(
            case,
            (own, cycles.into_iter().chain([smallest]).map(grouped).chain([format!("{:.2}", own_ratios[0])]).collect()),
        );
    });
    for_each_case("bench/more", |case| add(case, (kernel(case, &more), Vec::new())));
    for_each_case("bench/frames", |case| add(case, game(case)));
    let scene = Case(repository("bench/scene"));
    add(&scene, game(&scene));

    let (mut rows, ratios) = (rows.into_inner().unwrap(), ratios.into_inner().unwrap());
    let records = std::env::var_os("RECORD").is_some();
    let mut page = String::new();
    for line in fs::read_to_string(repository(PAGE)).unwrap().lines() {
        let cells: Vec<_> = line.split('|').map(str::trim).skip(1).collect();
        let Some((name, (own, rest))) = cells.first().and_then(|name| rows.remove_entry(name.trim_matches('`'))) else {
            let mean = |at: usize| geometric_mean(ratios.values().map(|ratios| ratios[at]));
            _ = match line.split_once(':').map_or("", |parts| parts.0) {
                "Geometric means" => writeln!(
                    page,
                    "Geometric means: {:.2} times as fast as the best peer, {:.2} without tables; the smallest peer is {:.2} times the size of `-Os`.",
                    mean(0),
                    mean(1),
                    mean(2)
                ),
                "Mean shares" => writeln!(
                    page,
                    "Mean shares: {:.1}% over all, and {:.1}% over `physics`, `score` and `xorshift`, which work on wide numbers.",
                    100.0 * mean(3),
                    100.0 * geometric_mean(["physics", "score", "xorshift"].iter().map(|name| ratios[*name][3]))
                ),
                _ => writeln!(page, "{line}"),
            };
            continue;
        };
        for (figure, recorded) in own.iter().zip(&cells[1..]).filter(|_| !records) {
            assert!(*figure <= recorded.replace(',', "").parse().unwrap(), "{name} has grown to {own:?}: {line}");
        }
        let figures: Vec<_> = own.into_iter().map(grouped).chain(rest).collect();
        _ = writeln!(page, "| `{name}` | {} |", figures.join(" | "));
    }
    assert!(rows.is_empty(), "{PAGE} has no row for {:?}", rows.keys());
    if records {
        fs::write(repository(PAGE), page).unwrap();
        fs::write(
            repository("docs/performance.svg"),
            chart(ratios.into_iter().map(|(name, ratios)| (name, ratios[0])).collect()),
        )
        .unwrap();
    }
}

fn chart(mut ratios: Vec<(String, f64)>) -> String {
    const LEFT: f64 = 90.0;
    const UNIT: f64 = 140.0;
    ratios.sort_by(|one, other| other.1.total_cmp(&one.1));
    let bottom = 44 + 20 * ratios.len();
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{}" font-family="sans-serif" font-size="13" fill="#222">"##,
        bottom + 28
    );
    svg += "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";
    svg += "<text x=\"12\" y=\"24\" font-weight=\"bold\">Speed of plain Pascal, where the best of cc65, Oscar64 and NESFab is 1</text>\n";
    for ((name, ratio), top) in ratios.iter().zip((42..).step_by(20)) {
        let (width, baseline) = (ratio * UNIT, top + 12);
        _ = writeln!(svg, r#"<text x="{}" y="{baseline}" text-anchor="end">{name}</text>"#, LEFT - 8.0);
        _ = writeln!(svg, r##"<rect x="{LEFT}" y="{top}" width="{width:.0}" height="15" fill="#3b78c4"/>"##);
        _ = writeln!(svg, r#"<text x="{:.0}" y="{baseline}">{ratio:.2}</text>"#, LEFT + width + 6.0);
    }
    _ = writeln!(svg, r##"<path d="M{} 36V{bottom}" stroke="#222" stroke-dasharray="3 3"/>"##, LEFT + UNIT);
    _ = writeln!(svg, r#"<text x="{}" y="{}" text-anchor="middle">best peer</text>"#, LEFT + UNIT, bottom + 16);
    svg + "</svg>\n"
}

//! Programs of over 32 KiB: far calls, far reads, pointers into banks, and pins.

use crate::support::*;
use fastrand::Rng;
use nespc::play::Interrupt;
use std::time::Duration;

const BANKED: [&str; 5] = ["uxrom", "unrom512", "axrom", "mmc1", "mmc3"];
const RESULTS: &str = "var Done: boolean absolute $7F0; Answer: word absolute $7F2;\n";
const DONE: u16 = 0x7F0;

fn random_tables(count: usize, size: usize) -> Vec<Vec<u8>> {
    let mut random = Rng::with_seed(1);
    (0..count).map(|_| (0..size).map(|_| random.u8(..)).collect()).collect()
}

/// The constants `T0` and up.
fn declare(tables: &[Vec<u8>]) -> String {
    let table = |(number, bytes): (usize, &Vec<u8>)| {
        let list: Vec<_> = bytes.iter().map(u8::to_string).collect();
        format!("const T{number}: array[0..{}] of byte = ({});\n", bytes.len() - 1, list.join(","))
    };
    tables.iter().enumerate().map(table).collect()
}

fn word_at(console: &Console, address: u16) -> u16 {
    u16::from_le_bytes([console.peek(address), console.peek(address + 1)])
}

/// Runs a program that sets `Answer`, and then `Done`.
fn answer(rom: &[u8]) -> u16 {
    let mut console = Console::new(rom);
    console.run_until(|console| console.peek(DONE) == 1);
    word_at(&console, DONE + 2)
}

fn answer_on_snes(source: &str, options: &str) -> u16 {
    let project =
        Project::new().with("main.pas", source.replace("absolute $7F", "absolute $1FF").replace("nes.", "snes."));
    Snes::new(&project.build_snes(&format!("main.pas {options}"))).run_until_set(0x1FF0).word(0x1FF2)
}

enum Step {
    Mix(u16),
    Read(usize, u16),
    Call(usize),
}

/// Routines that stir two words, read tables and call earlier routines.
struct Large {
    tables: Vec<Vec<u8>>,
    routines: Vec<Vec<Step>>,
}

impl Large {
    fn new(routines: usize, tables: usize) -> Self {
        let mut random = Rng::with_seed(2);
        let mut step = |routine: usize, at: usize| match at % 8 {
            _ if at == 9 && routine > 0 => Step::Call(random.usize(..routine.div_ceil(2))),
            3 => Step::Read(if at == 3 { random.usize(..tables) } else { routine % tables }, random.u16(..3840)),
            _ => Step::Mix(random.u16(..)),
        };
        let routines = (0..routines).map(|routine| (0..24).map(|at| step(routine, at)).collect()).collect();
        Self { tables: random_tables(tables, 4096), routines }
    }

    fn source(&self) -> String {
        let mut text = format!("program Large;\n{RESULTS}{}", declare(&self.tables));
        text += "var Ticks: byte absolute $7F4; Squares: word absolute $7F6; Requests: byte absolute $7F8;
            const Odd: array[0..3] of byte = (1, 3, 5, 7);
            procedure Tick; begin inc(Ticks); Squares := Ticks * Ticks + Odd[Ticks and 3]; end;
            procedure Request; interrupt; public name 'nes_irq_hook'; begin Requests := Requests * 5 + 1; end;\n";
        for (number, steps) in self.routines.iter().enumerate() {
            text += &format!("function F{number}(A: word): word;\nvar B: word;\nbegin\n  B := {number};\n");
            text.extend(steps.iter().map(|step| match step {
                Step::Mix(number) => format!("  A := (A xor {number}) + B; B := B - A;\n"),
                Step::Read(table, offset) => format!("  inc(B, T{table}[lo(A) + {offset}]);\n"),
                Step::Call(callee) => format!("  A := F{callee}(A);\n"),
            }));
            text += "  Result := A xor B;\nend;\n";
        }
        text += "begin\n  nes.on_vblank(Tick); nes.run; asm cli end;\n";
        text.extend((0..self.routines.len()).map(|number| format!("  Answer := F{number}(Answer);\n")));
        text + "  Done := true;\nend.\n"
    }

    fn call(&self, routine: usize, mut a: u16) -> u16 {
        let mut b = routine as u16;
        for step in &self.routines[routine] {
            match *step {
                Step::Mix(number) => {
                    a = (a ^ number).wrapping_add(b);
                    b = b.wrapping_sub(a);
                }
                Step::Read(table, offset) => {
                    b = b.wrapping_add(self.tables[table][usize::from((a & 255) + offset)].into())
                }
                Step::Call(callee) => a = self.call(callee, a),
            }
        }
        a ^ b
    }

    /// Runs with interrupts at random cycles, and gives the map.
    fn check(&self, options: &str) -> String {
        let project = Project::new().with("main.pas", self.source());
        project
            .nespc()
            .args(["main.pas", "--toolchain=builtin"])
            .args(options.split(' '))
            .timeout(Duration::from_secs(1200))
            .assert()
            .success();
        let (mut console, mut random) = (Console::started(&project.read("main.nes")), Rng::with_seed(3));
        while console.peek(DONE) != 1 {
            (0..random.u32(..200)).for_each(|_| _ = console.step());
            console.interrupt(if random.bool() { Interrupt::Nmi } else { Interrupt::Irq });
        }
        let wanted = (0..self.routines.len()).fold(0, |answer, routine| self.call(routine, answer));
        assert_eq!(word_at(&console, DONE + 2), wanted, "{options}");
        console.frame();
        (0..1000).for_each(|_| _ = console.step());
        let ticks = u16::from(console.peek(0x7F4));
        assert_eq!(word_at(&console, 0x7F6), ticks * ticks + 2 * (ticks & 3) + 1, "{options}");
        project.text("main.map")
    }
}

#[test]
fn a_large_program_runs_under_interrupts() {
    BANKED.iter().for_each(|board| _ = Large::new(20, 10).check(&format!("--mapper {board}")));
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_kilobytes_each_of_code_and_tables() {
    let check = |board: &str| {
        let map = Large::new(150, 25).check(&format!("--mapper {board}"));
        let used = |name| map.split(name).nth(1).unwrap().split_whitespace().next().unwrap().parse::<u32>().unwrap();
        assert!(used("  fixed ROM") + used("  banks") > 200 * 1024, "{map}");
    };
    std::thread::scope(|scope| BANKED.into_iter().for_each(|board| _ = scope.spawn(move || check(board))));
}

/// `Sum` hashes the first bytes and the last byte of whatever it is given.
const SUM: &str = "procedure Sum(const Data: array of byte); noinline; var I: word;
    begin for I := 0 to 2 do Answer := Answer * 3 + Data[I]; inc(Answer, Data[high(Data)]); end;\n";

fn sum<'a>(tables: impl IntoIterator<Item = &'a Vec<u8>>) -> u16 {
    let hash = |sum: u16, &byte: &u8| sum.wrapping_mul(3).wrapping_add(byte.into());
    tables
        .into_iter()
        .fold(0, |sum, table| table[..3].iter().fold(sum, hash).wrapping_add(table[table.len() - 1].into()))
}

#[test]
fn a_parameter_may_name_any_number_of_tables() {
    let tables = random_tables(25, 4000);
    let calls: String = (0..25).map(|number| format!("Pass(T{number}); ")).collect();
    let source = format!(
        "program P; {RESULTS}{}{SUM} var Own: array[0..2] of byte = (7, 8, 9);
        procedure Pass(const Data: array of byte); noinline; begin Sum(Data); end;
        begin {calls} Pass(Own); Done := true; end.",
        declare(&tables)
    );
    for level in LEVELS {
        assert_eq!(
            answer(&compile(&source, &format!("--mapper uxrom {level}"))),
            sum(tables.iter().chain([&vec![7, 8, 9]]))
        );
    }
    assert_eq!(answer_on_snes(&source, ""), sum(tables.iter().chain([&vec![7, 8, 9]])));
}

#[test]
fn stored_pointers_lead_into_banks_and_ram() {
    let tables = random_tables(12, 3000);
    let addresses: Vec<_> = (0..12).map(|number| format!("@T{number}")).collect();
    let declarations = declare(&tables).replace("array[0..2999] of byte", "TLevel");
    for (walk, steps) in [("", 0), ("Last := @Current^[5]; inc(Last, 2); inc(Answer, Last^);", 1)] {
        let source = format!(
            "program P; type TLevel = array[0..2999] of byte; PLevel = ^TLevel; {RESULTS}{declarations}{SUM}
            const Levels: array[0..11] of PLevel = ({});
            var Current: PLevel; Own: TLevel; Last: ^byte; I: byte;
            begin
              for I := 0 to 12 do
              begin
                if I < 12 then Current := Levels[I] else begin Own := Levels[I - 9]^; Current := @Own; end;
                if Current <> nil then Sum(Current^);
              end;
              Current := Levels[9]; {walk} Done := true;
            end.",
            addresses.join(", ")
        );
        let wanted = sum(tables.iter().chain([&tables[3]])).wrapping_add(steps * u16::from(tables[9][7]));
        for level in LEVELS {
            assert_eq!(answer(&compile(&source, &format!("--mapper mmc1 {level}"))), wanted, "{level} {walk}");
        }
        assert_eq!(answer_on_snes(&source, "--mapper hirom"), wanted, "{walk}");
    }
}

#[test]
fn a_table_of_pointers_may_lead_to_any_number_of_like_records() {
    let tables = random_tables(25, 3000);
    let records = declare(&tables).replace("array[0..2999] of byte = (", "TLevel = (Cells: (").replace(");", "));");
    let addresses: Vec<_> = (0..25).map(|number| format!("@T{number}")).collect();
    let source = format!(
        "program P; type TLevel = record Cells: array[0..2999] of byte end; {RESULTS}{records}
        const Levels: array[0..24] of ^TLevel = ({}); var I: byte;
        begin for I := 0 to 24 do Answer := Answer * 3 + Levels[I]^.Cells[2999 - 100 * I]; Done := true; end.",
        addresses.join(", ")
    );
    let cells = tables.iter().enumerate().map(|(at, table)| u16::from(table[2999 - 100 * at]));
    let wanted = cells.fold(0u16, |sum, cell| sum.wrapping_mul(3).wrapping_add(cell));
    assert_eq!(answer(&compile(&source, "--mapper uxrom")), wanted);
    assert_eq!(answer_on_snes(&source, ""), wanted);
}

#[test]
fn a_pointer_to_whole_tables_reaches_past_64_kib() {
    let tables = random_tables(25, 4001);
    let addresses: Vec<_> = (0..25).map(|number| format!("@T{number}")).collect();
    let source = format!(
        "program P; type TLevel = array[0..4000] of byte; {RESULTS}{}{SUM}
        const Levels: array[0..24] of ^TLevel = ({}); var I: byte;
        begin for I := 0 to 24 do Sum(Levels[I]^); Sum(T7); Done := true; end.",
        declare(&tables).replace("array[0..4000] of byte", "TLevel"),
        addresses.join(", ")
    );
    for level in ["-O0", "-O2"] {
        assert_eq!(
            answer(&compile(&source, &format!("--mapper uxrom {level}"))),
            sum(tables.iter().chain([&tables[7]]))
        );
    }
    assert_eq!(answer_on_snes(&source, "-Os"), sum(tables.iter().chain([&tables[7]])));
}

#[test]
fn a_table_may_be_larger_than_a_bank() {
    let words: Vec<_> = (0..20_000u32).map(|at| (at * at / 7) as u16).collect();
    let list: Vec<_> = words.iter().map(u16::to_string).collect();
    let source = format!(
        "program P; {RESULTS} const Words: array[1..20000] of word = ({}); var I: word;
        begin for I := 0 to 206 do Answer := Answer * 3 + Words[97 * I + 1]; Done := true; end.",
        list.join(",")
    );
    let wanted = words.iter().step_by(97).fold(0u16, |sum, &word| sum.wrapping_mul(3).wrapping_add(word));
    for level in LEVELS {
        assert_eq!(answer(&compile(&source, &format!("--mapper mmc3 {level}"))), wanted, "{level}");
    }
    assert_eq!(answer_on_snes(&source, ""), wanted);
}

fn large_program_on_snes(large: &Large, mapper: &str) {
    let source = large.source().replace("asm cli end;", "").replace("'nes_irq", "'snes_irq");
    let wanted = (0..large.routines.len()).fold(0, |answer, routine| large.call(routine, answer));
    assert_eq!(answer_on_snes(&source, &format!("--mapper {mapper}")), wanted, "{mapper}");
}

#[test]
fn a_large_program_runs_on_the_snes() {
    large_program_on_snes(&Large::new(20, 10), "lorom");
}

#[test]
#[ignore = "takes minutes"]
fn megabytes_of_tables_fill_an_snes_cartridge() {
    for (mapper, count) in [("lorom", 126), ("hirom", 62)] {
        let tables = random_tables(count, 30_000);
        let reads: String =
            (0..count).map(|number| format!("Answer := Answer * 3 + T{number}[Answer mod 30000];\n")).collect();
        let source = format!("program P; {RESULTS}{} begin {reads} Done := true; end.", declare(&tables));
        let wanted = tables
            .iter()
            .fold(0u16, |sum, table| sum.wrapping_mul(3).wrapping_add(table[usize::from(sum) % 30_000].into()));
        assert_eq!(answer_on_snes(&source, &format!("--mapper {mapper}")), wanted, "{mapper}");
        large_program_on_snes(&Large::new(150, 25), mapper);
    }
}

/// Calls that pass through three banks, by way of the fixed one, of recursion and of assembly.
const PINNED: &str = "program Pinned;
    var Done: boolean absolute $7F0; Answer: word absolute $7F2;
    const Squares: array[0..7] of word = (0, 1, 4, 9, 16, 25, 36, 490); bank 3;
    function Far(N: byte): word; bank 2; begin Result := Squares[N and 7]; end;
    procedure Back; public name 'back'; begin inc(Answer, Far(lo(Answer) or 7)); end;
    procedure Through; bank fixed; begin asm jsr Back end; end;
    function Down(N: byte): word; recursive; bank 0; forward;
    function Up(N: byte): word; recursive; bank 1; begin Through; Result := Far(N) + Down(N - 1); end;
    function Down(N: byte): word; begin if N = 0 then Result := 0 else Result := Up(N) + 1; end;
    var Total: word;
    begin
      Total := Down(Answer + 4); inc(Answer, Total); Done := true;
      nes.set_sprite_zero(lo(Answer), 100, 1, 0); nes.set_background_color($21); nes.run;
    end.";

#[test]
fn pinned_programs_agree_with_nrom_on_both_emulators_and_toolchains() {
    let project = Project::new().with("main.pas", PINNED);
    let picture = nestopia_picture(&project.build("main.pas"), 40);
    for board in BANKED {
        let rom = project.build(&format!("main.pas --mapper {board}"));
        assert_eq!(answer(&rom), 4 * 490 + 30 + 4, "{board}");
        assert!(nestopia_picture(&rom, 40) == picture, "{board}");
        let map = project.text("built.map");
        for (bank, name) in [(0, "Down"), (1, "Up"), (2, "Far"), (3, "Squares")] {
            let users = map.split(&format!("Users of bank {bank}")).nth(1).unwrap().split("\n\n").next().unwrap();
            assert!(users.contains(name), "{map}");
        }
        project.run(&format!("nespc main.pas --mapper {board} --emit=asm -o game.s"));
        project.run("ca65 game.s");
        project.run("ld65 -C game.cfg game.o -o game.nes");
        assert!(rom == project.read("game.nes"), "{board}");
    }
}

/// These boards may show any bank at $C000 on power-on.
#[test]
fn every_bank_can_start_the_console() {
    for (board, step) in [("axrom", 0x8000), ("mmc1", 0x4000)] {
        let rom = compile(PINNED, &format!("--mapper {board}"));
        let program = &rom[16..][..0x4000 * usize::from(rom[4])];
        assert!(program.len() > step && program.chunks(step).all(|bank| program.ends_with(&bank[step - 128..])));
    }
}

#[test]
fn a_far_call_costs_few_cycles() {
    let cycles = |board: &str, callee: &str, call: &str, bank: u8| {
        let source = format!(
            "program P; var Mark: byte absolute $7F0; N: byte; volatile; {callee}
            procedure Outer; bank 0; begin Mark := 1; {call}; Mark := 2; end; begin Outer; end."
        );
        let mut console = Console::new(&compile(&source.replace('#', &bank.to_string()), &format!("--mapper {board}")));
        console.run_until(|console| console.peek(DONE) == 1);
        console.run_until(|console| console.peek(DONE) == 2)
    };
    let plain = ("procedure Inner; bank #; begin N := 7; end;", "Inner");
    let full = ("function Inner(A: byte): byte; bank #; begin Result := A xor N; end;", "N := Inner(N)");
    let extra = |board, (callee, call)| cycles(board, callee, call, 1) - cycles(board, callee, call, 0);
    let found = ["uxrom", "mmc1", "mmc3"].map(|board| [extra(board, plain), extra(board, full)]);
    assert_eq!(found, [[24, 38], [96, 110], [112, 126]]);
}

#[test]
fn what_does_not_fit_says_why() {
    let reads = |count: usize| (0..count).map(|number| format!("inc(Answer, T{number}[Answer]);")).collect::<String>();
    let program =
        |count| format!("program P; {RESULTS}{} begin {} end.", declare(&random_tables(count, 5000)), reads(count));
    let pinned = "program P; var N: byte; volatile; procedure Q; bank 20; begin N := 1; end; begin Q; end.";
    let in_interrupt = program(8)
        .replace(" begin ", " procedure Tick; begin ")
        .replace(" end.", " end; begin nes.on_vblank(Tick); nes.run; end.");
    for (source, options, wanted) in [
        (program(8), "", "it fits with `--mapper uxrom`"),
        (program(16), "", "`--mapper uxrom` has room for that"),
        (program(52), "--mapper uxrom", "it fits with `--mapper unrom512`"),
        (pinned.into(), "--mapper uxrom", "the cartridge has no bank 20"),
        (in_interrupt, "--mapper mmc3", "bytes of fixed ROM"),
        ("program P; const N = 3; bank 1; begin end.".into(), "", "E3066"),
        ("program P; procedure Q; bank two; begin end; begin end.".into(), "", "a bank's number"),
    ] {
        let said = Project::new().with("main.pas", source).refusal(&format!("main.pas {options}"));
        assert!(said.contains(wanted), "{said}");
    }
}

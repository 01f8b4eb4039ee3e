//! `nespc as` and `nespc ld` against the real ca65, ld65 and ar65.

use crate::support::{Project, repository};
use nespc::object::{Library, Member, Object};
use nespc::{asm, isa, link};
use std::collections::{BTreeSet, HashMap};
use std::fs;

pub const CONFIG: &str = r#"
MEMORY { ZP: start = 0, size = $100, file = ""; ROM: start = $8000, size = $8000, fillval = $EE; }
SEGMENTS { ZEROPAGE: load = ZP, type = zp; CODE: load = ROM; RODATA: load = ROM; }
"#;

/// Pairs of an assembler and a linker. The first is the oracle.
pub const MIXES: [(&str, &str); 4] =
    [("ca65", "ld65"), ("nespc as", "nespc ld"), ("ca65", "nespc ld"), ("nespc as", "ld65")];

pub fn project(source: impl AsRef<[u8]>) -> Project {
    Project::new().with("link.cfg", CONFIG).with("main.s", source)
}

/// Runs lines in which AS and LD stand for the tools. Returns `out.bin`, or what a tool said as it refused.
pub fn build(project: &Project, (assembler, linker): (&str, &str), script: &str) -> Result<Vec<u8>, String> {
    fs::remove_file(project.path("out.bin")).ok();
    for line in script.lines() {
        let line = line.replacen("AS ", &format!("{assembler} "), 1).replacen("LD ", &format!("{linker} "), 1);
        let mut words = line.split_whitespace();
        let program = words.next().unwrap();
        let output =
            if program == "nespc" { project.nespc() } else { project.command(program) }.args(words).output().unwrap();
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr).into_owned();
            assert!(program != "nespc" || output.status.code() == Some(1), "{line}: {said}");
            return Err(said);
        }
    }
    Ok(project.read("out.bin"))
}

/// The output on which all four mixes of tools agree.
fn agreed(project: &Project, script: &str) -> Vec<u8> {
    let [expected, others @ ..] =
        MIXES.map(|mix| build(project, mix, script).unwrap_or_else(|said| panic!("{mix:?}: {said}")));
    assert!(others.iter().all(|other| *other == expected), "{script}");
    expected
}

pub const PLAIN: &str = "AS main.s\nLD -C link.cfg -o out.bin main.o";

pub fn case_names() -> BTreeSet<String> {
    fs::read_dir(repository("tests/ca65/cases"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

/// A copy of a case, and the script that builds it with debug information.
fn case(name: &str) -> (Project, String) {
    let project = Project::new();
    project
        .command("cp")
        .arg("-R")
        .arg(repository("tests/ca65/cases").join(name).join("."))
        .arg(".")
        .assert()
        .success();
    let files = fs::read_dir(project.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let stems: BTreeSet<_> = files.filter_map(|file| Some(file.strip_suffix(".s")?.to_owned())).collect();
    let for_each = |pattern: &str| stems.iter().map(|stem| pattern.replace('*', stem)).collect::<String>();
    let reports = "-m out.map -Ln out.labels --dbgfile out.dbg";
    (project, format!("{}LD -C link.cfg -o out.bin {reports}{}", for_each("AS -g *.s\n"), for_each(" *.o")))
}

/// What a debug file says, with the ids taken out.
fn debug_facts(text: &str) -> BTreeSet<String> {
    let records: HashMap<_, HashMap<_, _>> = (text.lines().skip(2).map(|line| line.split_once('\t').unwrap()))
        .map(|(kind, fields)| {
            (kind, fields.split(',').filter_map(|field| field.split_once('=')).collect::<HashMap<_, _>>())
        })
        .map(|(kind, fields)| ((kind, fields["id"]), fields))
        .collect();
    let show = |kind: &str, id: &str, keys: &[&str]| {
        format!("{:?}", keys.iter().map(|key| records[&(kind, id)].get(key)).collect::<Vec<_>>())
    };
    let mut facts = BTreeSet::new();
    for (&(kind, id), fields) in &records {
        let fact = match kind {
            "line" => {
                show("file", fields["file"], &["name", "size", "mtime"]) + &show(kind, id, &["line", "type", "count"])
            }
            "seg" => show(kind, id, &["name", "start", "size", "addrsize", "type", "oname", "ooffs"]),
            "sym" => show(kind, id, &["name", "addrsize", "size", "val", "seg", "type"]),
            "csym" => show(kind, id, &["name", "scope", "sc", "offs"]),
            "scope" => show(kind, id, &["id", "name", "type", "size", "parent"]),
            _ => continue,
        };
        let spans = fields.get("span").into_iter().flat_map(|spans| spans.split('+'));
        facts.extend(spans.enumerate().map(|(index, span)| {
            let data_type = records[&("span", span)].get("type").map(|id| show("type", id, &["val"]));
            // The order of an external line's spans decides where its breakpoint goes.
            let index = (fields.get("type") == Some(&"1")).then_some(index);
            format!("{kind} {fact} span {index:?} {} {data_type:?}", show("span", span, &["seg", "start", "size"]))
        }));
        facts.extend((kind != "line").then(|| format!("{kind} {fact}")));
    }
    facts
}

fn assert_same_reports(project: &Project, script: &str, name: &str) {
    let [expected, others @ ..] = MIXES.map(|mix| {
        let rom = build(project, mix, script).unwrap_or_else(|said| panic!("{name}, {mix:?}: {said}"));
        (rom, project.text("out.map") + &project.text("out.labels"), debug_facts(&project.text("out.dbg")))
    });
    for (found, mix) in others.iter().zip(&MIXES[1..]) {
        assert!(found.0 == expected.0, "{name}, {mix:?}: another ROM");
        let difference = found.1.lines().zip(expected.1.lines()).find(|(found, expected)| found != expected);
        assert!(found.1 == expected.1, "{name}, {mix:?}: {difference:?}");
        assert_eq!(Vec::from_iter(found.2.symmetric_difference(&expected.2)), [""; 0], "{name}, {mix:?}");
    }
}

#[test]
fn every_case_gives_the_same_rom_map_labels_and_debug_file_in_all_four_mixes() {
    for name in case_names() {
        let (project, script) = case(&name);
        if name.starts_with("reject-") {
            assert!(MIXES.iter().all(|&mix| build(&project, mix, &script).is_err()), "{name}");
        } else {
            assert_same_reports(&project, &script, &name);
        }
    }
}

#[test]
fn a_c_program_links_against_the_nes_library() {
    let source =
        "#include <conio.h>\nstatic int n; int main(void) { int i = 3; clrscr(); cprintf(\"%d\", n / i); return 0; }";
    let project = Project::new().with("main.c", source);
    project.run("cc65 -t nes -O -g main.c");
    let script =
        "AS -t nes main.s\nLD -t nes -o out.bin main.o nes.lib -vm -m out.map -Ln out.labels --dbgfile out.dbg";
    assert_same_reports(&project, script, "C");
    assert!(project.text("out.dbg").contains("csym\t"));
}

#[test]
fn every_instruction_of_every_cpu_has_the_opcode_that_ca65_gives_it() {
    use isa::Mode::*;
    let operand = |mode| match mode {
        Implied => "",
        Accumulator => "a",
        Immediate => "#1",
        ZeroPage => "2",
        ZeroPageX => "2,x",
        ZeroPageY => "2,y",
        Absolute => "$304",
        AbsoluteX => "$304,x",
        AbsoluteY => "$304,y",
        ZeroPageIndirect => "(2)",
        Indirect => "($304)",
        IndirectX => "(2,x)",
        IndirectY => "(2),y",
        Relative | RelativeLong => "*",
        AbsoluteIndirectX => "($304,x)",
        ZeroPageRelative => "2,*",
        Long => "$50607",
        LongX => "$50607,x",
        IndirectLong => "[2]",
        IndirectLongY => "[2],y",
        AbsoluteIndirectLong => "[$304]",
        Stack => "2,s",
        StackIndirectY => "(2,s),y",
        BlockMove => "#1,#2",
    };
    for (cpu, name) in isa::Cpu::ALL.into_iter().zip(["6502", "6502X", "65SC02", "65C02", "65816"]) {
        let forms: Vec<_> = isa::Mnemonic::all().flat_map(|m| isa::modes(cpu, m).map(move |mode| (m, mode))).collect();
        let source: String =
            forms.iter().map(|&(mnemonic, mode)| format!("{} {}\n", mnemonic.name(), operand(mode))).collect();
        let rom = agreed(&project(format!(".setcpu \"{name}\"\n{source}")), PLAIN);
        assert_eq!(rom.len(), forms.iter().map(|form| usize::from(form.1.size())).sum::<usize>());
    }
}

#[test]
fn options_define_symbols_find_files_and_import() {
    let source = ".include \"a.inc\"\n.incbin \"b.bin\"\n.byte HEX, OCTAL, BARE, FROM_INC, mixedCASE\n\
                  .word outside\n.byte \"aZ\"\nbra *";
    let project = (project(source)
        .with("inc/a.inc", ".include \"near.inc\"")
        .with("inc/near.inc", "FROM_INC = 4\nMixedCase = 5"))
    .with("bin/b.bin", [9])
    .with("arguments", "-DOCTAL=010\n\n-D\nBARE\n");
    let script = "AS main.s -D HEX=$1F @arguments -I inc --bin-include-dir bin -U -i -t c64 --cpu 65c02 -mm near -W0\n\
                  LD -C link.cfg -o out.bin -D OUTSIDE=0x1234 main.o";
    assert_eq!(agreed(&project, script), [9, 0x1F, 8, 0, 4, 5, 0x34, 0x12, 0x41, 0xDA, 0x80, 0xFE]);
}

#[test]
fn each_character_set_is_ca65s() {
    let project = project(".repeat 255, i\n.byte .sprintf(\"%c\", i + 1)\n.endrepeat");
    for target in ["c64", "atari", "osic1p", "nes"] {
        agreed(&project, &PLAIN.replace("AS", &format!("AS -t {target}")));
    }
}

/// Modules that each emit their own name and import the others that are given.
fn modules(modules: &[(&str, &str, &str)]) -> Project {
    modules.iter().fold(Project::new().with("link.cfg", CONFIG), |project, (name, export, imports)| {
        let imports: String = imports.split_whitespace().map(|import| format!(".forceimport {import}\n")).collect();
        let project =
            project.with(&format!("{name}.s"), format!(".export {export}\n{imports}{export}: .byte \"{name} \""));
        project.run(&format!("nespc as {name}.s"));
        project
    })
}

#[test]
fn libraries_are_searched_where_they_stand_and_laid_out_in_their_own_order() {
    let project = modules(&[
        ("main", "main", "p"),
        ("p", "p", "q"),
        ("q", "q", ""),
        ("r", "r", ""),
        ("q2", "q", ""),
        ("last", "last", ""),
    ]);
    let linked =
        |files: &str| String::from_utf8(agreed(&project, &format!("LD -C link.cfg -o out.bin {files}"))).unwrap();
    for members in ["one.lib q.o r.o p.o", "q.lib q.o", "p.lib p.o"] {
        project.run(&format!("ar65 a {members}"));
    }
    let objects = ["q.o", "p.o", "q2.o"].map(|name| (name, project.read(name)));
    let members = objects.iter().map(|(name, bytes)| Member { name: name.to_string(), modified: 0, bytes }).collect();
    fs::write(project.path("two.lib"), Library { members }.to_bytes()).unwrap();

    assert_eq!(linked("main.o one.lib last.o"), "main q p last ");
    assert_eq!(linked("main.o two.lib"), "main p q2 ");
    assert_eq!(linked("-u r main.o --lib one.lib"), "main q r p ");
    assert_eq!(linked("main.o --start-group q.lib p.lib --end-group"), "main q p ");
    assert!(project.refusal("ld -C link.cfg main.o q.lib p.lib").contains("`q` is imported, but no module exports it"));
}

#[test]
fn listings_and_make_rules_are_ca65s() {
    let source = ".include \"a b.inc\"\nstart: lda #1 ; one\n.if 0\nnop\n.endif\n\
                  jmp start\n.res 2\n.byte \"a long string of text\"\n\
                  .list off\nnop\n.list on\n.org $300\ntwice\n.reloc\n";
    let project = project(source).with("a b.inc", ".macro twice\nnop\nnop\n.endmacro\n");
    let [expected, found] = ["ca65", "nespc as"].map(|assembler| {
        project.run(&format!("{assembler} main.s -l out.lst --create-dep out.d"));
        // The first line names the assembler, and the last is the end of the file.
        let listing: Vec<_> = project.text("out.lst").lines().skip(1).map(String::from).collect();
        (listing[..listing.len() - 1].to_vec(), project.text("out.d"))
    });
    assert_eq!(found, expected);
}

#[test]
fn newer_syntax_is_accepted() {
    let source = ".feature string_escapes +, c_comments off\n.charmap $41, 1\n\
                  .pushcharmap\n.charmap $41, 2\n.byte \"A\"\n.popcharmap\n\
                  .byte \"A\"\n.literal \"A\"\n.byte 1 && !0, later::value, .cap(CPU_HAS_STZ)\nbrk $12\n\
                  .refto unused\n.byte .referenced(unused)\nunused:\n.scope later\nvalue = 7\n.endscope";
    assert_eq!(build(&project(source), MIXES[1], PLAIN), Ok(vec![2, 1, b'A', 1, 7, 0, 0, 0x12, 1]));
}

#[test]
fn a_source_saved_on_windows_gives_the_same_bytes() {
    let project = project(b"\xEF\xBB\xBF.linecont +\r\n\t.byte 1, \\ \r\n 2 ; caf\xE9\r\n.include \"sub\\a.inc\"")
        .with("sub/a.inc", "nop");
    fs::write(project.path("link.cfg"), format!("\u{FEFF}{}", CONFIG.replace('\n', " # é\r\n"))).unwrap();
    assert_eq!(build(&project, MIXES[1], PLAIN), Ok(vec![1, 2, 0xEA]));
}

#[cfg(unix)]
#[test]
fn a_link_named_ca65_or_ld65_acts_as_that_tool() {
    let project = project("nop");
    for (tool, arguments) in [("ca65", "main.s"), ("ld65", "-C link.cfg main.o")] {
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_nespc"), project.path(tool)).unwrap();
        project.command(project.path(tool).to_str().unwrap()).args(arguments.split(' ')).assert().success();
    }
    assert_eq!(project.read("a.out"), [0xEA]);
}

/// Assembles from memory, where no file but the source exists.
pub fn assemble(source: &[u8]) -> asm::Assembly {
    let options = asm::Options { debug_info: true, listing: true, ..asm::Options::default() };
    asm::assemble("main.s".as_ref(), &options, &mut |path| match path.to_str() {
        Some("main.s") => Ok(asm::FileData { bytes: source.to_vec().into(), modified: 0 }),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    })
}

pub fn link(config: &[u8], object: Object) -> Result<link::Program, link::Failure> {
    let options = link::Options { output: "out.bin".into(), ..link::Options::default() };
    let inputs = vec![link::Input::Object { name: "main.o".into(), object: object.into() }];
    link::link(link::ConfigFile { name: "link.cfg", text: config }, inputs, &options)
}

#[test]
fn the_built_in_macro_packages_give_the_bytes_of_cc65s() {
    for name in case_names().iter().filter(|name| name.starts_with("package")) {
        let (project, script) = case(name);
        let program = link(&project.read("link.cfg"), assemble(&project.read("main.s")).object.unwrap()).unwrap();
        assert_eq!(program.files[0].bytes, build(&project, MIXES[0], &script).unwrap(), "{name}");
    }
}

#[test]
fn an_elf_file_holds_the_sections_and_symbols() {
    let source =
        b".export reset, SPEED = 3\n.zeropage\ncounter: .res 2\n.code\nnop\nreset: jmp reset\n.res $7FF8\n.addr reset";
    let bytes = link(CONFIG.as_bytes(), assemble(source).object.unwrap()).unwrap().elf().unwrap();
    let elf = goblin::elf::Elf::parse(&bytes).unwrap();
    let section = |index: usize| elf.section_headers.get(index).map(|header| &elf.shdr_strtab[header.sh_name]);
    let symbols: BTreeSet<_> =
        elf.syms.iter().skip(1).map(|s| (&elf.strtab[s.st_name], s.st_value, s.st_size, section(s.st_shndx))).collect();
    assert_eq!(
        symbols,
        [("SPEED", 3, 0, None), ("counter", 0, 2, Some("ZEROPAGE")), ("reset", 0x8001, 3, Some("CODE"))].into()
    );
    assert_eq!(elf.entry, 0x8001);
    assert!(bytes[elf.section_headers[1].file_range().unwrap()].starts_with(&[0xEA, 0x4C, 0x01, 0x80]));
}

#[test]
fn the_examples_of_the_manual_give_what_it_shows() {
    let manual = fs::read_to_string(repository("docs/assembler.md")).unwrap();
    let block = |language: &str| manual.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(project(block("asm")).refusal("as main.s").trim_end(), block("text").trim_end());
}

//! What `nespc as` and `nespc ld` say about bad input, and that they leave files alone.

use crate::ca65::{CONFIG, MIXES, PLAIN, build, project};
use std::fs;

fn assert_says(said: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| said.contains(part)), "{parts:?} in\n{said}");
}

fn refusal(source: impl AsRef<[u8]>) -> String {
    build(&project(source), MIXES[1], PLAIN).unwrap_err()
}

#[test]
fn a_fault_is_shown_with_its_place_cause_and_cure() {
    let cases: &[(&str, &[&str])] = &[
        ("lda #300", &["300 ($12C) is not in 0 to 255", "main.s:1:1", "`<`"]),
        ("lda #-1", &["-1 is not in 0 to 255", "negative"]),
        ("here: lda #here", &["this address is absolute", "`<` or `>`"]),
        ("here: .res 200\nbne here", &["-202 bytes away", "main.s:2:1", "`jmp`"]),
        (".import far\nbne far", &["only a label of its own segment"]),
        ("counter: nop\nlda countre", &["`countre` is not defined", "main.s:2:5", "did you mean `counter`?"]),
        ("a1:\n@x: nop\nb1: bne @x", &["a cheap local is visible only"]),
        ("one: nop\none: nop", &["`one` is already defined", "declared here"]),
        ("K = 1\n.proc f\n.res K\n.endproc", &["expected a constant", "write `::K`"]),
        (".bite 1", &["did you mean `.byte`?"]),
        ("stz 0", &["another CPU"]),
        ("ldx $300,x", &["no such addressing mode", "`ldx zp,y`"]),
        (".if 1\nnop", &["no `.endif`", "main.s:1:1"]),
        (".proc f\nnop", &["no `.endproc`"]),
        (".include \"gone.inc\"", &["cannot find the file `gone.inc`", "-I"]),
        (".segment \"MUSIC\"\nnop", &["no memory area for the segment MUSIC", "main.o has 1 bytes in MUSIC"]),
        (
            ".res $7000\n.rodata\n.res $1003",
            &["ROM overflows by 3 bytes", "main.o has 28672 bytes in CODE", "link.cfg:2"],
        ),
        (".import sound\njsr sound", &["`sound` is imported, but no module exports it", "jsr sound"]),
        ("here: .word here * 4", &["131072 ($20000) is not in 0 to 65535", "main.s:1"]),
        (".assert * = 0, error, \"misplaced\"", &["misplaced"]),
    ];
    cases.iter().for_each(|(source, parts)| assert_says(&refusal(source), parts));
}

#[test]
fn an_error_in_a_macro_shows_the_chain_of_calls() {
    let macros = ".macro inner value\nlda #value\n.endmacro\n.macro outer value\ninner value\n.endmacro\n";
    // The first is found on its line, the second at the end of the file and the third by the linker.
    for call in ["outer 256", "outer later\nlater = 256", "outer <* + 256"] {
        assert_says(
            &refusal(format!("{macros}{call}")),
            &["range error", "2 | lda #value", "5 | inner value", "7 | outer"],
        );
    }
}

#[test]
fn every_faulty_line_is_reported_once() {
    assert_eq!(refusal("lda #\nnop\nldx (1\n.byte \"open\nnop").matches("error: ").count(), 3);
}

#[test]
fn a_zero_page_variable_that_gets_absolute_addressing_is_pointed_out() {
    for (source, warnings) in [
        ("lda late\n.zeropage\nlate: .res 1", 1),
        ("p = 2\n.proc f\ninc p\n.scope\ninc p\n.endscope\n.endproc", 1),
        ("lda a:late\nlda table + late\njmp late\ntable:\n.zeropage\nlate: .res 1", 0),
    ] {
        let output = project(source).nespc().args(["as", "main.s"]).assert().success().get_output().clone();
        assert_eq!(
            String::from_utf8_lossy(&output.stderr).matches("got absolute addressing").count(),
            warnings,
            "{source}"
        );
    }
}

#[test]
fn runaway_sources_are_refused() {
    let doubling: String = (0..40).map(|n| format!("s{} = s{n} + s{n}\n", n + 1)).collect();
    let cases = [
        (".macro again\nagain\n.endmacro\nagain".into(), "macros nest more than"),
        (".define one two\n.define two one\n.byte two".into(), "its own name"),
        (".include \"main.s\"".into(), "include itself"),
        (".repeat 2000000000\nnop\n.endrepeat".into(), "expand to over"),
        (".repeat 4000000\n.repeat 60000\n\n.endrepeat\n.endrepeat".into(), "expand to over"),
        (".res 2000000000".into(), "must be 0 to 65535"),
        (".repeat 60000\n.res 60000\n.endrepeat".into(), "emits more than 64 MiB"),
        (format!(".byte {}", "(".repeat(100_000)), "nests more than"),
        (format!(".byte {}", ".left(".repeat(100_000)), "nests more than"),
        (format!(".import i\n.word i{}", "+i".repeat(100_000)), "more than 1000 deep"),
        (".struct\n".repeat(100_000), "nests more than"),
        (".scope\n".repeat(100_000), "scopes nest more than"),
        ("one = two\ntwo = one\n.byte one".into(), "circular"),
        (format!(".import s0\n{doubling}"), "over 100000 parts"),
    ];
    cases.iter().for_each(|(source, part): &(String, _)| assert_says(&refusal(source), &[part]));
    assert_says(&refusal(b"\xFF\xFEn\0o\0p\0"), &["UTF-16"]);
}

#[test]
fn a_broken_config_is_explained() {
    for (old, new, parts) in [
        ("size = $100,", "size = ,", ["expected a value", "link.cfg:2:"]),
        ("fillval", "fillvalue", ["found `fillvalue`", "link.cfg:2:"]),
        ("CODE: load = ROM;", "CODE: load = ROM", ["expected `;`", "link.cfg:3:"]),
        ("CODE: load = ROM", "CODE: load = ROMM", ["no memory area ROMM", "did you mean `ROM`?"]),
        ("start = $8000, ", "", ["ROM needs the attribute `start`", "link.cfg:2:"]),
        ("size = $8000", "size = $7FFFFFFF, fill = yes", ["would pass 64 MiB", "link.cfg:2"]),
        (
            "SEGMENTS",
            "FILES { %O: format = atari; } FORMATS { atari: initad = ROM: go; } SEGMENTS",
            ["only `format = bin`", "link.cfg:3:"],
        ),
        ("$8000", &"(".repeat(100_000), ["nests at most 64 deep", "link.cfg:2:"]),
    ] {
        let project = project("nop").with("link.cfg", CONFIG.replacen(old, new, 1));
        assert_says(&build(&project, MIXES[1], PLAIN).unwrap_err(), &parts);
    }
}

#[test]
fn a_truncated_or_foreign_object_is_refused() {
    let project = project("nop");
    project.run("nespc as main.s");
    let object = project.read("main.o");
    let newer = [&object[..4], &[0x12], &object[5..]].concat();
    for (bytes, cause) in
        [(&object[..object.len() - 1], "cut short"), (b"\x7FELF", "neither an object"), (&newer, "format version 18")]
    {
        fs::write(project.path("main.o"), bytes).unwrap();
        assert_says(&project.refusal("ld -C link.cfg main.o"), &["`main.o`", cause]);
    }
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    let project = project(".include \"a.inc\"").with("a.inc", "nop").with("bad.s", "lda #256").with("old", "old");
    project.run("nespc as main.s");
    let object = project.read("main.o");
    for arguments in [
        "as bad.s -o old",
        "as main.s -o main.s",
        "as main.s -o bad.s",
        "as main.s -o new -l new",
        "as main.s -o old -l ./a.inc",
        "ld -C link.cfg main.o -o link.cfg",
        "ld -C link.cfg main.o -o old -m main.o",
        "ld -C link.cfg main.o -o old -m no/such/folder",
    ] {
        project.refusal(arguments);
    }
    assert_eq!(
        ["old", "main.s", "a.inc", "link.cfg"].map(|name| project.text(name)),
        ["old", ".include \"a.inc\"", "nop", CONFIG]
    );
    assert_eq!(project.read("main.o"), object);
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 6);
}

#[test]
fn what_the_installed_ca65_may_refuse_is_warned_of() {
    let warnings = |source: &str| {
        let done = project(source).nespc().args(["as", "main.s"]).assert().success();
        String::from_utf8_lossy(&done.get_output().stderr).matches("ca65 2.19 refuses").count()
    };
    let recent = [
        ".if 1 && !0\n.endif",
        ".byte 1 + .not 0",
        ".byte <!0",
        ".literal 1",
        ".byte .cap(CPU_HAS_STZ)",
        ".ifp02x\n.endif",
        ".feature c_comments +",
        "brk #1",
        ".byte later::v\n.scope later\nv = 1\n.endscope",
    ];
    recent.into_iter().for_each(|source| assert_eq!(warnings(source), 1, "{source}"));
    let old = ".if !!1 && (!0)\n.endif\n.byte .max(!0, 1)\n.feature c_comments, at_in_identifiers\nbrk\n.p816\nbrk 1";
    assert_eq!(warnings(old), 0);
    project(old).run("ca65 main.s");
}

#[test]
fn a_config_s_line_ends_or_encoding_are_named() {
    let commented = format!("# Memory\n{CONFIG}");
    let wide = format!("\u{FEFF}{CONFIG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = project("nop").with("mac.cfg", CONFIG.replace('\n', "\r"));
    let project = project.with("arguments", "\u{FEFF}-C\r\nmac.cfg\r\nmain.o");
    project.run("nespc as main.s");
    project.run("nespc ld @arguments");
    for (text, cause) in [(commented.replace('\n', "\r").into_bytes(), "CR alone"), (wide, "UTF-16")] {
        fs::write(project.path("link.cfg"), text).unwrap();
        assert_says(&project.refusal("ld -C link.cfg main.o"), &["link.cfg", cause]);
    }
}

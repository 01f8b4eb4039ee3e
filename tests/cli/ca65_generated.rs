//! Random programs, on which both toolchains must agree: the same bytes, or a refusal from both.
//! The variable `PROGRAMS` says how many to try.

use crate::ca65::{MIXES, build, project};
use crate::support::Project;
use fastrand::Rng;

const OTHER_MODULE: &str = ".export far_away\n.exportzp shared\n.zeropage\nshared: .res 2\n.rodata\nfar_away: .byte 1";
const SCRIPT: &str = "AS -g main.s\nAS other.s\nLD -C link.cfg -o out.bin main.o other.o";

const PRELUDE: &str = r#".import far_away
.globalzp shared
count .set 1
.struct Actor
    kind .byte
    position .word 2
.endstruct
.define TWICE(v) v * 2
.macro load value, index
    .local over
    .if .match(.left(1, {value}), #)
        lda #<(.right(.tcount({value}) - 1, {value}))
    .elseif .paramcount = 2
        lda value, index
    .else
        bne over
        lda value
over:
    .endif
.endmacro
.macro bytes first, second, third
    .ifblank first
        .exitmacro
    .endif
    .byte <(first)
    bytes {second}, {third}
.endmacro
"#;

/// Each is defined once at the top level, anywhere, and perhaps again inside scopes.
const NAMES: [&str; 8] = ["n0", "n1", "n2", "n3", "n4", "n5", "n6", "n7"];

/// A grammar: `{word}` stands for one of that word's choices, and `{block}` for the statements of a scope.
fn choices(word: &str) -> &'static [&'static str] {
    match word {
        "name" => &NAMES,
        "small" => &["0", "1", "2", "3", "7"],
        "number" => &["{small}", "{small}", "$80", "255", "256", "$1234", "%101", "'q'", "$12345", "$80000000"],
        "symbol" => &[
            "{name}",
            "{name}",
            "{name}",
            "::{name}",
            "far_away",
            "shared",
            "count",
            "::count",
            "*",
            "Actor::position",
        ],
        "operator" => &["+", "-", "*", "&", "|", "^", "=", "<>", "<", ">=", "&&", "||", ".xor", ".bitand"],
        "value" => &[
            "{number}",
            "{number}",
            "{symbol}",
            "{symbol}",
            "{symbol}",
            "{value} {operator} {value}",
            "({value})",
            "({value} {operator} {value})",
            "({value} >> {small})",
            "({value} << {small})",
            "({value} / 3)",
            "({value} .mod 5)",
            "-{value}",
            "~{value}",
            "<{value}",
            ">{value}",
            "^{value}",
            "(!{value})",
            ".hiword({value})",
            ".max({value}, {value})",
            ".const({value})",
            ".defined({name})",
            ".referenced({name})",
            ".sizeof(Actor)",
        ],
        "constant" => {
            &["{small}", "::count & 3", ".defined({name})", ".const({value})", ".strlen(\"ab\")", "{small} > {small}"]
        }
        "address" => &[
            "{symbol}",
            "{symbol}",
            "{symbol}",
            "{symbol} + {small}",
            "{small} + {symbol}",
            "{symbol} & $FF",
            "{symbol} | 1",
            "{symbol} >> 8",
            "{symbol} * 1",
            "{symbol} + {symbol} - {symbol} & $FFFF",
            "<({value})",
            ".loword({value})",
            "a:{symbol}",
            "{small} * 100",
        ],
        "definition" => &[
            ":",
            ": nop",
            " = {small}",
            " = $100 + {small}",
            " := $20",
            " = shared + 1",
            " = * + {small}",
            " = <{symbol}",
            " = .loword({value})",
        ],
        "statement" => &[
            "lda {address}",
            "sta {address}, x",
            "ldx {address}, y",
            "inc {address}",
            "adc {address}, y",
            "jmp {address}",
            "bit {address}",
            "ora (<({value})), y",
            "lda #<({value})",
            "cpx #>({value})",
            "asl",
            ".byte <({value}), \"text\"",
            ".word .loword({value})",
            ".dbyt .loword({value})",
            ".dword {value} & 0 | ({value}) & $FFFFFF",
            ".hibytes {value}, {value}",
            ".addr {symbol}",
            ".res {constant}",
            ".res {small}, {small}",
            ".align 4",
            ".tag Actor",
            ".code",
            ".rodata",
            "::count .set ::count + {small}",
            ": bne :-",
            "beq :+\nnop\n:",
            "load #{value}",
            "load {symbol}",
            "load {symbol}, x",
            "bytes {value}, {value}",
            ".byte <(TWICE {small} + 1)",
            ".charmap 't', {small}",
            ".byte .sprintf(\"%03d\", {constant}), .string({name})",
            ".word .ident(.concat(\"n\", .string({small})))",
            ".if {constant}\n{statement}\n.elseif {constant}\n{statement}\n.else\n{statement}\n.endif",
            ".ifdef {name}\n{statement}\n.endif",
            ".repeat {small} & 3, round\n.byte round\n{statement}\n.endrepeat",
            ".scope\n{block}.endscope",
            ".scope\n{block}.endscope",
            ".org {small} * 100\n{statement}\n.reloc",
            ".pushcpu\n.p816\n.smart\n{wide}\n{wide}\n{statement}\nsep #$30\n.popcpu",
        ],
        "wide" => &[
            "rep #$20",
            "rep #$10",
            "lda f:{symbol}",
            "lda $12345, x",
            "jsl {symbol}",
            "mvn {symbol}, #1",
            "pea {symbol}",
            "ldy #.isize",
        ],
        "area" => &["", ", fill = yes", ", fill = yes, fillval = $A{small}", ", fillval = $B{small}", ", file = \"\""],
        "home" => &["load = ONE", "load = TWO", "load = TWO, run = ONE, align_load = 4", "load = ONE, run = TWO"],
        "rule" => &["{home}, define = yes{spot}", "{home}, define = yes, fillval = $C{small}{spot}"],
        "type" => &["ro", "bss", "bss"],
        "spot" => &["", "", "", "", ", align = 8", ", align = 3", ", offset = $1{small}0", ", start = $81{small}0"],
        "part" => &[
            ".byte 1, 2",
            ".res {small}",
            ".align 4",
            ".align 3, 9",
            ".word *",
            ".byte <.bank(*)",
            ".word __{defined}__",
        ],
        "defined" => {
            &["ONE_START", "ONE_LAST", "TWO_SIZE", "TWO_FILEOFFS", "CODE_LOAD", "DATA_RUN", "DATA_LOAD", "BSS_SIZE"]
        }
        _ => panic!("no rule for {word}"),
    }
}

fn expand(rng: &mut Rng, text: &str, depth: u32) -> String {
    let Some((before, rest)) = text.split_once('{') else { return text.into() };
    let (word, after) = rest.split_once('}').unwrap();
    let middle = if word == "block" {
        let names: Vec<_> = NAMES.into_iter().filter(|_| rng.u8(..8) == 0).collect();
        block(rng, &names, 3, depth + 1)
    } else {
        // The first choices of each word do not lead back to it.
        let choices = choices(word);
        let choice = choices[rng.usize(..if depth > 5 { choices.len().min(4) } else { choices.len() })];
        expand(rng, choice, depth + 1)
    };
    format!("{before}{middle}{}", expand(rng, after, depth))
}

fn block(rng: &mut Rng, names: &[&str], statements: usize, depth: u32) -> String {
    let define = |name| match rng.u8(..4) {
        0 => format!(".pushseg\n.zeropage\n{name}: .res 1\n.popseg\n"),
        _ => format!("{name}{{definition}}\n"),
    };
    let mut lines: Vec<_> = names.iter().map(define).chain(vec!["{statement}\n".into(); statements]).collect();
    rng.shuffle(&mut lines);
    expand(rng, &lines.concat(), depth)
}

pub fn program(seed: u64) -> String {
    format!("{PRELUDE}{}", block(&mut Rng::with_seed(seed), &NAMES, 12, 0))
}

fn agree(make: impl Fn(u64) -> Project) {
    let count = std::env::var("PROGRAMS").map_or(200, |count| count.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..count {
        let project = make(seed);
        let (expected, found) =
            (build(&project, MIXES[0], SCRIPT), build(&project, MIXES[1 + seed as usize % 3], SCRIPT));
        // ld65 2.19 stops on a few valid layouts, such as a segment that runs in a filled area.
        let oracle_broke = expected.as_ref().is_err_and(|said| said.contains("Internal Error"));
        let inputs = || project.text("main.s") + &project.text("link.cfg");
        assert!(
            oracle_broke || expected.as_ref().ok() == found.as_ref().ok(),
            "seed {seed}:\n{}\n{expected:02X?}\n{found:02X?}",
            inputs()
        );
        accepted += u64::from(expected.is_ok());
    }
    assert!(accepted * 3 > count, "only {accepted} programs were valid");
}

#[test]
fn both_toolchains_agree_on_random_programs() {
    agree(|seed| project(program(seed)).with("other.s", OTHER_MODULE));
}

#[test]
fn both_toolchains_agree_on_random_layouts() {
    let areas = "ONE: start = $8000, size = $190, bank = 1, define = yes{area};\n\
                 TWO: start = __ONE_LAST__ - $80, size = $200 + {small}, bank = 2, define = yes{area};\n\
                 END: start = 0, size = 1, fill = yes;";
    let segments = "CODE: {rule};\nDATA: {rule};\nBSS: {rule}, type = {type};\nRODATA: {rule};";
    let module = ".autoimport\n{part}\n{part}\n.data\n{part}\n{part}\n.bss\n.res {small}\n.rodata\n{part}\n{part}\n";
    agree(|seed| {
        let mut rng = Rng::with_seed(seed);
        let [areas, segments, main, other] = [areas, segments, module, module].map(|text| expand(&mut rng, text, 0));
        project(main)
            .with("other.s", other)
            .with("link.cfg", format!("MEMORY {{\n{areas}\n}}\nSEGMENTS {{\n{segments}\n}}"))
    });
}

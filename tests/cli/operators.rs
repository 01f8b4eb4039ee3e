//! Operators against a model in Rust: on all inputs where they are bytes, and on many where they are fixed point.

use crate::support::{Processor, Project, Snes, compile};

const ROUND: u16 = 0x6000;
const INPUTS: [u16; 2] = [0x6004, 0x6008];
const RESULTS: u16 = 0x6010;
const BUILDS: [&str; 4] = ["-O0", "-Os", "-O2", "-O2 --no-tables"];

/// A statement that stores to `R`, the type of `R`, and what it must hold, given the bits of `A` and `B`.
struct Check {
    statement: String,
    result: &'static str,
    model: Box<dyn Fn(i64, i64) -> i64>,
}

fn check(result: &'static str, expression: &str, model: impl Fn(i64, i64) -> i64 + 'static) -> Check {
    Check { statement: format!("# := {expression}"), result, model: Box::new(model) }
}

fn bytes_of(ty: &str) -> usize {
    match ty {
        "byte" | "shortint" | "boolean" => 1,
        "smallint" | "word" | "fixed" => 2,
        "longfixed" => 3,
        _ => 4,
    }
}

/// Runs the checks on each pair of inputs, at each level.
fn run(types: [&str; 2], checks: &[Check], inputs: &[[i64; 2]]) {
    let (mut variables, mut statements) = (String::new(), String::new());
    let placed = || checks.iter().zip((RESULTS..).step_by(4));
    for (check, address) in placed() {
        variables += &format!("R{address}: {} absolute {address};\n", check.result);
        statements += &format!("{};\n", check.statement.replace('#', &format!("R{address}")));
    }
    let ([a, b], [at_a, at_b]) = (types, INPUTS);
    let source = format!(
        "program Operators;
         var Turn: byte absolute {ROUND}; InA: {a} absolute {at_a}; InB: {b} absolute {at_b}; {variables}
         procedure Compute(A: {a}; B: {b}); var N: smallint; Large: array[-3..899] of byte; begin {statements} end;
         begin while true do begin Compute(InA, InB); inc(Turn); end; nes.run; end."
    );
    for build in BUILDS {
        let mut processor = Processor::new(&compile(&source, build));
        for &[a, b] in inputs {
            processor.poke_all(at_a, &a.to_le_bytes()[..4]);
            processor.poke_all(at_b, &b.to_le_bytes()[..4]);
            assert!(processor.run_to_change(ROUND, 1_000_000), "{types:?} {build}: no answer for {a} and {b}");
            for (check, address) in placed() {
                let expected = &(check.model)(a, b).to_le_bytes()[..bytes_of(check.result)];
                let right = (address..).zip(expected).all(|(address, &byte)| processor.peek(address) == byte);
                assert!(right, "{types:?} {build}: `{}` is wrong for {a} and {b}", check.statement);
            }
        }
    }
}

type Model = fn(i64, i64) -> i64;

const RELATIONS: [(&str, Model); 6] = [
    ("A = B", |a, b| (a == b).into()),
    ("A <> B", |a, b| (a != b).into()),
    ("A < B", |a, b| (a < b).into()),
    ("A <= B", |a, b| (a <= b).into()),
    ("A > B", |a, b| (a > b).into()),
    ("A >= B", |a, b| (a >= b).into()),
];

/// Each relation as a value and as a branch.
fn relations() -> Vec<Check> {
    let both = |(test, model): (&str, Model)| {
        let statement = format!("if {test} then # := 7 else # := 9");
        [check("boolean", test, model), Check { statement, ..check("byte", "", move |a, b| 9 - 2 * model(a, b)) }]
    };
    RELATIONS.into_iter().flat_map(both).collect()
}

/// Division by zero must return, but its value is free.
fn division(result: &'static str, expression: &str, model: Model) -> Check {
    let statement = format!("# := {expression}; if B = 0 then # := 0");
    Check { statement, ..check(result, "", move |a, b| if b == 0 { 0 } else { model(a, b) }) }
}

fn values(ty: &str) -> std::ops::Range<i64> {
    if ty == "byte" { 0..256 } else { -128..128 }
}

fn operators_on_all_inputs(types: [&str; 2]) {
    let operators: [(&str, Model); 10] = [
        ("A + B", |a, b| a + b),
        ("A - B", |a, b| a - b),
        ("A * B", |a, b| a * b),
        ("A and B", |a, b| a & b),
        ("A or B", |a, b| a | b),
        ("A xor B", |a, b| a ^ b),
        ("A shl B", |a, b| a << (b & 31)),
        ("A shr B", |a, b| a >> (b & 31)),
        ("min(A, B)", i64::min),
        ("max(A, B)", i64::max),
    ];
    let mut checks = relations();
    checks.extend(operators.map(|(expression, model)| check("smallint", expression, model)));
    checks.extend([division("smallint", "A div B", |a, b| a / b), division("smallint", "A mod B", |a, b| a % b)]);
    let pairs: Vec<_> = values(types[0]).flat_map(|a| values(types[1]).map(move |b| [a, b])).collect();
    run(types, &checks, &pairs);
}

#[test]
fn unsigned_operators_on_all_inputs() {
    operators_on_all_inputs(["byte", "byte"]);
}

#[test]
fn signed_operators_on_all_inputs() {
    operators_on_all_inputs(["shortint", "shortint"]);
}

/// Stores each expression of `A` both as a byte and whole, since the code differs.
fn on_all_values(ty: &str, expressions: impl Iterator<Item = (String, i64, Model)>) {
    let expressions: Vec<_> = expressions.collect();
    let inputs: Vec<_> = values(ty).map(|a| [a, 0]).collect();
    for result in ["byte", "longint"] {
        for group in expressions.chunks(128) {
            let checks =
                group.iter().map(|&(ref text, number, model)| check(result, text, move |a, _| model(a, number)));
            run([ty, "byte"], &checks.collect::<Vec<_>>(), &inputs);
        }
    }
}

#[test]
fn unary_operators_and_constant_shifts_on_all_inputs() {
    let unary: [(&str, Model); 6] = [
        ("-A", |a, _| -a),
        ("not A", |a, _| !a),
        ("abs(A)", |a, _| a.abs()),
        ("ord(odd(A))", |a, _| a & 1),
        ("lo(A)", |a, _| a & 255),
        ("hi(A)", |a, _| a >> 8 & 255),
    ];
    let shifts: [(&str, Model); 2] = [("shl", |a, count| a << count), ("shr", |a, count| a >> count)];
    for ty in ["byte", "shortint"] {
        let shifted =
            (0..18).flat_map(|count| shifts.map(|(shift, model)| (format!("A {shift} {count}"), count, model)));
        on_all_values(ty, shifted.chain(unary.map(|(text, model)| (text.into(), 0, model))));
    }
}

fn constants_on_all_inputs(ty: &str) {
    let operators: [(&str, Model); 3] = [("*", |a, b| a * b), ("div", |a, b| a / b), ("mod", |a, b| a % b)];
    for (operator, model) in operators {
        let numbers = values(ty).filter(|&number| number != 0);
        on_all_values(ty, numbers.map(|number| (format!("A {operator} ({number})"), number, model)));
    }
}

#[test]
fn unsigned_constant_multiply_div_and_mod_on_all_inputs() {
    constants_on_all_inputs("byte");
}

#[test]
fn signed_constant_multiply_div_and_mod_on_all_inputs() {
    constants_on_all_inputs("shortint");
}

fn floor(dividend: i64, divisor: i64) -> i64 {
    (dividend * divisor.signum()).div_euclid(divisor.abs())
}

/// The model counts in 256ths.
#[test]
fn fixed_point_matches_an_integer_model() {
    let fractional: [(&str, Model); 11] = [
        ("A + B", |a, b| a + b),
        ("A - B", |a, b| a - b),
        ("A * B", |a, b| (a * b) >> 8),
        ("A * B + A", |a, b| ((a * b) >> 8) + a),
        ("A * 3", |a, _| a * 3),
        ("A * 0.75", |a, _| (a * 3) >> 2),
        ("A / 3", |a, _| floor(a, 3)),
        ("A / 4", |a, _| floor(a, 4)),
        ("-A", |a, _| -a),
        ("abs(A)", |a, _| a.abs()),
        ("A + 1.5", |a, _| a + 384),
    ];
    let whole: [(&str, Model); 2] = [("trunc(A)", |a, _| a / 256), ("round(A)", |a, _| (a + 128) >> 8)];
    let mut rng = fastrand::Rng::with_seed(1);
    for types in [["fixed", "fixed"], ["longfixed", "fixed"], ["longfixed", "longfixed"]] {
        let mut checks = relations();
        checks.extend(fractional.map(|(expression, model)| check(types[0], expression, model)));
        checks.extend(whole.map(|(expression, model)| check("longint", expression, model)));
        checks
            .extend([check(types[0], "frac(A)", |a, _| a % 256), division(types[0], "A / B", |a, b| floor(a << 8, b))]);
        let limits = types.map(|ty| 1 << (8 * bytes_of(ty) - 1));
        let edges = |limit: i64| [-limit, -257, -256, -255, -129, -128, -1, 0, 1, 127, 128, 255, 256, 384, limit - 1];
        let mut inputs: Vec<_> = edges(limits[0]).iter().flat_map(|&a| edges(limits[1]).map(|b| [a, b])).collect();
        inputs.extend((0..400).map(|_| limits.map(|limit| rng.i64(-limit..limit) >> rng.u32(..12))));
        run(types, &checks, &inputs);
    }
}

/// Each pair of edges, and numbers of every size.
fn wide_inputs(types: [&str; 2]) -> Vec<[i64; 2]> {
    let mut rng = fastrand::Rng::with_seed(1);
    let limits = |ty: &str| {
        let count = 1i64 << (8 * bytes_of(ty));
        if ty.ends_with("int") { -count / 2..count / 2 } else { 0..count }
    };
    let edges = |range: std::ops::Range<i64>| {
        [range.start, -256, -1, 0, 1, 255, 256, 32768, 65535, 65536, range.end - 1]
            .into_iter()
            .filter(move |it| range.contains(it))
    };
    let mut inputs: Vec<_> =
        edges(limits(types[0])).flat_map(|a| edges(limits(types[1])).map(move |b| [a, b])).collect();
    inputs.extend((0..60).map(|_| types.map(|ty| rng.i64(limits(ty)) >> rng.usize(..8 * bytes_of(ty)))));
    inputs
}

#[test]
fn wide_products_and_quotients() {
    for types in [["word", "word"], ["smallint", "smallint"], ["longint", "shortint"], ["longint", "longint"]] {
        let checks = [
            check("word", "A * B", i64::wrapping_mul),
            check("longint", "A * B", i64::wrapping_mul),
            division(types[0], "A div B", |a, b| a / b),
            division(types[0], "A mod B", |a, b| a % b),
        ];
        run(types, &checks, &wide_inputs(types));
    }
}

/// The same on the SNES, where the program goes through the inputs itself and fills a bank of work RAM.
fn run_on_snes([a, b]: [&str; 2], checks: &[Check], inputs: &[[i64; 2]]) {
    let list = |side: usize| inputs.iter().map(|input| input[side].to_string()).collect::<Vec<_>>().join(",");
    let (last, lists) = (inputs.len() - 1, [list(0), list(1)]);
    let fields: String = checks.iter().zip(0..).map(|(check, at)| format!("R{at}: {};\n", check.result)).collect();
    let statements: String =
        checks.iter().zip(0..).map(|(check, at)| check.statement.replace('#', &format!("Row.R{at}")) + ";\n").collect();
    let source = format!(
        "program Operators;
         type TRow = record {fields} end;
         const Left: array[0..{last}] of {a} = ({}); Right: array[0..{last}] of {b} = ({});
         var Done: boolean absolute $1FFF; Rows: array[0..{last}] of TRow absolute $7F0000; Row: TRow; I: word;
         procedure Compute(A: {a}; B: {b}); var N: smallint; Large: array[-3..899] of byte; begin {statements} end;
         begin for I := 0 to {last} do begin Compute(Left[I], Right[I]); Rows[I] := Row; end; Done := true; end.",
        lists[0], lists[1]
    );
    let project = Project::new().with("main.pas", source);
    for build in ["-Os", "-O2"] {
        let mut snes = Snes::new(&project.build_snes(&format!("main.pas {build}")));
        let mut results = &snes.run_until_set(0x1FFF).ram()[0x10000..];
        for (&[a, b], check) in inputs.iter().flat_map(|input| checks.iter().map(move |check| (input, check))) {
            let expected = &(check.model)(a, b).to_le_bytes()[..bytes_of(check.result)];
            let found = results.split_off(..expected.len());
            assert_eq!(found, Some(expected), "{build}: `{}` for {a} and {b}", check.statement);
        }
    }
}

#[test]
fn wide_operators_on_the_snes() {
    for types in [["word", "word"], ["smallint", "smallint"], ["longint", "shortint"], ["longword", "byte"]] {
        let (result, mut checks) = (types[0], relations());
        let operators: [(&str, Model); 4] =
            [("A + B", |a, b| a + b), ("A - B", |a, b| a - b), ("A * B", i64::wrapping_mul), ("A xor B", |a, b| a ^ b)];
        for result in [result, "longint"] {
            checks.extend(operators.map(|(expression, model)| check(result, expression, model)));
        }
        checks.extend([division(result, "A div B", |a, b| a / b), division(result, "A mod B", |a, b| a % b)]);
        for count in 1..8 * bytes_of(result) as i64 {
            checks.push(check(result, &format!("(A shl {count}) + A"), move |a, _| (a << count).wrapping_add(a)));
            checks.push(check(result, &format!("(A shr {count}) - A"), move |a, _| (a >> count) - a));
        }
        for number in [3, 10, 255, 1000] {
            checks.push(check(result, &format!("A * {number} + A div {number}"), move |a, _| a * number + a / number));
        }
        run_on_snes(types, &checks, &wide_inputs(types));
    }
}

/// Sums that outgrow their operands, tests between bounds, and loops between two of them.
#[test]
fn signed_numbers_at_their_limits() {
    let mut checks = vec![
        check("longint", "abs(A - B)", |a, b| (a - b).abs()),
        check("longint", "(A + B) div 2", |a, b| (a + b) / 2),
        check("longint", "(A - B) mod 16", |a, b| (a - b) % 16),
        check("longint", "A div 10 + B mod 7", |a, b| a / 10 + b % 7),
        check("longint", "256 * (A div 256) - B", |a, b| 256 * (a / 256) - b),
        check("longint", "A * 1103515245 + B", |a, b| a * 1103515245 + b),
        check("word", "A * 25173", |a, _| a * 25173),
        check("longint", "(A - B) * -1234", |a, b| (a - b) * -1234),
        check("boolean", "A + B in [0..29]", |a, b| (0..30).contains(&(a + b)).into()),
        check("boolean", "(A - B < 300) and (A - B >= 2)", |a, b| (2..300).contains(&(a - b)).into()),
        check("boolean", "(A < 0) or (A > 200)", |a, _| (!(0..=200).contains(&a)).into()),
    ];
    for number in [1, -1, 128, -128, 256, 32767, 32768, -32768, -32512] {
        checks.push(check("longint", &format!("A + ({number})"), move |a, _| a + number));
        checks.push(check("longint", &format!("({number}) - A"), move |a, _| number - a));
        let statement = format!("if A + ({number}) in [1..130] then # := byte(A + ({number})) else # := 0");
        let inside = move |a, _| Some(a + number).filter(|sum| (1..=130).contains(sum)).unwrap_or(0);
        checks.push(Check { statement, ..check("byte", "", inside) });
    }
    for (bounds, first) in [("A to B", 0), ("A + 1 to B", 1), ("B downto A", 0), ("B - 1 downto A", 1)] {
        let statement = format!("# := 0; if B - A < 600 then for N := {bounds} do # := # + 1");
        let turns = move |a: i64, b: i64| if b - a < 600 { (b - a + 1 - first).max(0) } else { 0 };
        checks.push(Check { statement, ..check("word", "", turns) });
    }
    for first in [0, 1, -3] {
        let statement = format!(
            "# := 0; if B < 300 then for N := {first} to 3 * B do Large[N] := lo(N + A);
             if B < 300 then for N := {first} to 3 * B do # := # + Large[N] + N"
        );
        let sum = move |a, b: i64| if b < 300 { (first..=3 * b).map(|n: i64| ((n + a) & 255) + n).sum() } else { 0 };
        checks.push(Check { statement, ..check("longint", "", sum) });
    }
    for types in [["smallint", "smallint"], ["shortint", "shortint"], ["smallint", "shortint"]] {
        let edges = |ty| {
            let limit = 1 << (8 * bytes_of(ty) - 1);
            let all = [-limit, 1 - limit, -257, -128, -17, -1, 0, 1, 29, 85, 127, 256, limit - 2, limit - 1];
            all.into_iter().filter(move |edge| (-limit..limit).contains(edge))
        };
        let inputs: Vec<_> = edges(types[0]).flat_map(|a| edges(types[1]).map(move |b| [a, b])).collect();
        run(types, &checks, &inputs);
        run_on_snes(types, &checks, &inputs);
    }
}

//! What programs mean, by running their IR.

use crate::support::front_end::{EXPECT, check, run, sources_in};
use crate::support::{Console, LEVELS, Project};
use nespc::ir::{AsmPiece, Int, Interpreter, Linkage, Op, Stop, Terminator, verify};
use std::fs;

#[test]
fn kernels_give_their_checksums() {
    let table = fs::read_to_string("bench/kernels/peers.tsv").unwrap();
    for row in table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>()) {
        let text = fs::read_to_string(format!("bench/kernels/{}/main.nsp", row[0])).unwrap();
        let program = check(&[("main.nsp", &text)], false).lower();
        let mut interpreter = Interpreter::new(&program, 50_000_000);
        interpreter.absolute[0x6002..0x6004].copy_from_slice(&row[1].parse::<u16>().unwrap().to_le_bytes());
        assert_eq!(run(&mut interpreter).0, Stop::Halted, "{row:?}");
        assert_eq!(interpreter.absolute[0x6004..0x6006], row[2].parse::<u16>().unwrap().to_le_bytes(), "{row:?}");
    }
}

fn calls(files: &[(&str, &str)], checks: bool) -> Vec<(String, Vec<Int>)> {
    let program = check(files, checks).lower();
    let (stop, calls) = run(&mut Interpreter::new(&program, 5_000_000));
    assert_eq!(stop, Stop::Halted, "{} after {} calls", files[0].0, calls.len());
    calls
}

#[test]
fn programs_meet_their_expectations() {
    let mut failures = Vec::new();
    for (name, text) in sources_in("tests/front/run") {
        let calls = calls(&[(&name, &text), EXPECT], false);
        assert!(calls.len() > 1, "{name} expects nothing");
        let fails = |call: &(String, Vec<Int>)| match (call.0.as_str(), &call.1[..]) {
            ("Expect", [actual, wanted]) => actual != wanted,
            (_, claim) => claim == [0],
        };
        failures.extend(calls.iter().zip(1..).find(|call| fails(call.0)).map(|call| format!("{name}: {call:?}")));
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn the_same_programs_meet_them_as_roms() {
    const COUNTING: &str = "var ExpectMet: word absolute $6000; ExpectUnmet: byte absolute $6002;
        procedure Holds(Claim: boolean); noinline; begin if Claim then inc(ExpectMet) else ExpectUnmet := 1 end;
        procedure Expect(Actual, Wanted: longint); noinline; begin Holds(Actual = Wanted) end;";
    for (name, text) in sources_in("tests/front/run") {
        let calls = calls(&[(&name, &text), EXPECT], false);
        let expectations = calls.iter().filter(|call| !call.0.starts_with("nes_")).count() as u16;
        let project = Project::new().with(&name, &text).with("tests/front/run/expect.inc", COUNTING);
        for level in LEVELS {
            let mut console = Console::new(&project.build(&format!("{name} {level}")));
            (0x6000..0x6003).for_each(|address| console.poke(address, 0));
            let met = |console: &Console| u16::from_le_bytes([console.peek(0x6000), console.peek(0x6001)]);
            console.run_until(|console| met(console) == expectations || console.peek(0x6002) == 1);
            assert_eq!(met(&console), expectations, "{name} at {level}");
        }
    }
}

#[test]
fn a_failed_check_names_its_kind_and_line() {
    let faults = [
        ("Digit := N", 1),
        ("inc(Digit, N)", 1),
        ("for Digit := 0 to N do", 1),
        ("Row[N] := 1", 2),
        ("fillchar(Row, N, 0)", 2),
        ("N := N div Digit", 3),
        ("assert(N = 0)", 4),
    ];
    for (statement, kind) in faults {
        let text = format!(
            "var N: byte = 10; Digit: 0..9 = 0; Row: array[0..3] of byte;\nbegin N := N + 256;\n{statement}\nend."
        );
        assert_eq!(
            calls(&[("main.pas", &text)], true),
            [("nes_check_failed".to_owned(), vec![kind, 0, 3])],
            "{statement}"
        );
    }
}

const NOTE: &str = "procedure Note(N: byte); external;";

#[test]
fn units_start_after_those_that_they_use() {
    let low =
        format!("unit Low; interface var Count: byte = 5; {NOTE} implementation uses High; begin Note(Count) end.");
    let high = "unit High; interface uses Low; const Count = 7; implementation initialization Note(Count); exit end.";
    let main = "uses Low, High; begin Note(Count + Low.Count) end.";
    let notes = calls(&[("main.pas", main), ("LOW.pas", &low), ("high.pas", high)], false);
    assert_eq!(notes.iter().flat_map(|call| call.1.clone()).collect::<Vec<_>>(), [5, 7, 12]);
}

#[test]
fn the_handle_is_evaluated_last_and_slots_follow_the_text() {
    let main = format!(
        "{NOTE} const Kept: sprite = 1; var Many: array[1..2] of sprite;
        function Pick(N: byte): byte; begin Note(N); Result := N end;
        begin nes.sprites_create(Many); nes.sprite_set_x(Many[Pick(2)], Pick(9)) end."
    );
    let arguments: Vec<_> = calls(&[("main.pas", &main)], false).into_iter().map(|call| call.1).collect();
    assert_eq!(arguments, [vec![9], vec![2], vec![2, 9], vec![]]);
}

#[test]
fn a_root_unit_is_public_and_assembly_sees_pascal_names() {
    let unit = "unit Fast; interface const Step = 3; var Total: byte; procedure Add(X: byte); cdecl;
        implementation procedure Add(X: byte); begin asm\nStep2: lda X ; the end\n adc #Step\n sta Total,x\n bne Step2 end end; end.";
    let program = check(&[("fast.pas", unit)], false).lower();
    let public = |symbol: &str, cdecl| Linkage::Public { symbol: Some(symbol.to_owned()), cdecl };
    let linkages: Vec<_> = program.functions.values().map(|function| function.linkage.clone()).collect();
    assert_eq!(linkages, [public("_Add", true), public("Fast_init", false)]);
    let ops = program.functions.values().flat_map(|function| function.insts.values());
    let pieces = ops.filter_map(|inst| if let Op::Asm(pieces) = &inst.op { Some(pieces) } else { None }).flatten();
    let text = pieces.map(|piece| match piece {
        AsmPiece::Object(object) => format!("<{}>", program.objects[*object].name),
        AsmPiece::Text(text) => text.clone(),
        AsmPiece::Function(_) => unreachable!(),
    });
    assert_eq!(text.collect::<String>(), "\nStep2: lda <X> ; the end\n adc #3\n sta <Total>,x\n bne Step2 ");
}

#[test]
fn the_interpreter_stops_bad_programs() {
    for (statement, stop) in
        [("Row[N] := 1", Stop::OutOfBounds), ("repeat until false", Stop::StepLimit), ("Deep", Stop::TooDeep)]
    {
        let text = format!(
            "var Row: array[0..3] of byte; N: byte = 4; procedure Deep; recursive; begin Deep end; begin {statement} end."
        );
        assert_eq!(run(&mut Interpreter::new(&check(&[("main.pas", &text)], false).lower(), 10_000)).0, stop);
    }
}

#[test]
fn the_verifier_finds_a_use_that_is_not_dominated() {
    let text = "function F(N: byte): byte; begin if N > 1 then F := N div 2 else F := 0 end; begin end.";
    let mut program = check(&[("main.pas", text)], false).lower();
    assert!(program.to_string().contains("= div v"), "{program}");
    let function = program.functions.values_mut().next().unwrap();
    let half = function.insts.keys().find(|&value| matches!(function[value], Op::Binary(nespc::ir::BinOp::Div, ..)));
    for block in function.blocks.values_mut().filter(|block| matches!(block.terminator, Terminator::Return(_))) {
        block.terminator = Terminator::Return(half);
    }
    assert!(verify(&program).unwrap_err().contains("does not dominate"));
}

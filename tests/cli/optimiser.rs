//! What the optimiser and the code generator promise, beyond giving the right answer.

use crate::support::*;

/// The instructions of a program's Pascal part, one to a line.
fn instructions(source: &str, options: &str) -> String {
    let project = Project::new().with("main.pas", source);
    project.run(&format!("nespc main.pas --emit=asm {options} -o main.s"));
    let text = project.text("main.s");
    text.lines()
        .filter(|line| line.starts_with("    ") && !line.contains(['.', '=']))
        .map(|line| format!("{}\n", line.trim()))
        .collect()
}

fn with_ports(declarations: &str, body: &str) -> String {
    format!(
        "program P;\nvar A: byte absolute $6000; B: byte absolute $6001; C: byte absolute $6002;\n{declarations}\nbegin\n{body}\nend."
    )
}

#[test]
fn the_mean_of_two_bytes_keeps_its_ninth_bit_in_the_carry() {
    let code = instructions(&with_ports("", "C := (A + B) shr 1;"), "");
    assert!(code.contains("adc A_\nror a\nsta C\n") || code.contains("adc B\nror a\nsta C\n"), "{code}");
}

#[test]
fn a_var_parameter_into_one_array_is_an_index_register() {
    let declarations = "type TEnemy = record X, Y: word; Health: byte end;
        var Enemies: array[0..99] of TEnemy;
        procedure Heal(var E: TEnemy); noinline; begin inc(E.Health) end;";
    let code =
        instructions(&with_ports(declarations, "Heal(Enemies[A]); Heal(Enemies[B]); C := Enemies[C].Health;"), "");
    assert!(code.contains("inc Enemies_Health,x\nrts\n"), "{code}");
}

#[test]
fn an_unrolled_walk_through_a_large_array_makes_one_pointer() {
    let declarations = "var Large: array[0..999] of byte; I: byte; Start: word;";
    let body =
        "fillchar(Large, 1000, A); Large[A] := 1; Start := 3 * B + 1; for I := 0 to 11 do C := Large[Start + I];";
    let code = instructions(&with_ports(declarations, body), "");
    assert!(code.matches("iny\nlda (pointer0),y\nsta C").count() == 11, "{code}");
}

#[test]
fn a_register_of_the_hardware_is_written_once() {
    let code = instructions("program P; var Port: byte absolute $4015; begin inc(Port) end.", "");
    assert!(!code.contains("inc Port") && code.matches("Port\n").count() == 2, "{code}");
}

/// A hot loop that would like some kilobytes of tables, beside constant data of a chosen size.
fn hungry_program(ballast: usize) -> Project {
    let data: Vec<_> = (0..ballast).map(|at| (at * 7 % 251).to_string()).collect();
    let declarations =
        format!("const Ballast: array[0..{}] of byte = ({});\nvar I: byte; Sum: word;", ballast - 1, data.join(","));
    let body = "for I := 0 to 199 do Sum := Sum + A * I + Sum mod 10 + Ballast[Sum and 16383];\nB := lo(Sum); C := hi(Sum); A := 0; nes.run;";
    Project::new().with("main.pas", with_ports(&declarations, body))
}

#[test]
fn purchases_are_listed_and_given_back_when_rom_is_short() {
    let result = |project: &Project| {
        let mut console = Console::new(&project.build("main.pas"));
        console.poke(0x6000, 77);
        console.run_until(|console| console.peek(0x6000) == 0);
        (
            [0x6001, 0x6002].map(|address| console.peek(address)),
            project.text("built.map").contains("multiplication by squares"),
        )
    };
    let expected = (0..200u32).fold(0, |sum, turn| (sum + 77 * turn + sum % 10 + (sum & 16383) * 7 % 251) & 0xFFFF);
    let expected = (expected as u16).to_le_bytes();
    assert_eq!(result(&hungry_program(16384)), (expected, true));
    assert_eq!(result(&hungry_program(32200)), (expected, false));
    let refusal = hungry_program(32760).refusal("main.pas");
    assert!(refusal.contains("E5003") && refusal.contains("Ballast (32760)"), "{refusal}");
}

#[test]
fn the_same_input_gives_the_same_rom() {
    let case = Case(repository("bench/frames/shooter"));
    assert!(case.build(&[]) == case.build(&[]));
}

#[test]
fn a_chain_of_calls_that_overflows_the_stack_is_refused() {
    let chain = |depth: usize| {
        let routines: String =
            (1..=depth).map(|n| format!("procedure P{n}; noinline; begin P{}; inc(A) end;\n", n - 1)).collect();
        let declarations = format!("procedure P0; begin inc(B) end;\n{routines}");
        Project::new().with("main.pas", with_ports(&declarations, &format!("P{depth}; C := 1; nes.run;")))
    };
    let mut console = Console::new(&chain(120).build("main.pas"));
    [0x6000, 0x6002].into_iter().for_each(|address| console.poke(address, 0));
    console.run_until(|console| console.peek(0x6002) == 1);
    assert_eq!(console.peek(0x6000), 120);
    let refusal = chain(130).refusal("main.pas");
    assert!(refusal.contains("E5007") && refusal.contains("P130"), "{refusal}");
}

#[test]
fn the_ir_is_printed_and_the_assembly_quotes_the_source() {
    let project = Project::new().with("main.pas", with_ports("", "C := A xor B; { \"é\" }"));
    project.run("nespc main.pas --emit=ir -o main.ir");
    assert!(project.text("main.ir").contains("xor"));
    project.run("nespc main.pas --emit=asm -o main.s");
    assert!(project.text("main.s").contains("; C := A xor B;"));
}

/// Runs a program until it writes 1 to `C`, and gives `B`.
fn outcome(rom: &[u8]) -> u8 {
    let mut console = Console::new(rom);
    console.poke(0x6002, 0);
    console.run_until(|console| console.peek(0x6002) == 1);
    console.peek(0x6001)
}

#[test]
fn a_wait_sees_what_an_interrupt_writes_through_a_pointer() {
    let ways = [
        ("var Target: PByte;", "Target^ := 7", "Target := @Done", "Done"),
        ("var Where: word; Flag: byte;", "PByte(Where)^ := 7", "Where := word(@Flag)", "Flag"),
        ("var Flag: byte; const Table: array[0..1] of PByte = (@Flag, @Flag);", "Flag := 7", "", "Table[A and 1]^"),
    ];
    for (variables, write, prepare, read) in ways {
        let declarations = format!(
            "type PByte = ^byte; {variables} var Armed: boolean;
            procedure Blank; begin if Armed then {write} end;
            procedure Wait; var Done: byte; begin Done := 0; {prepare}; Armed := true; repeat until {read} = 7; B := Done end;"
        );
        let source = with_ports(&declarations, "nes.on_vblank(Blank); nes.run; Wait; C := 1;");
        for level in LEVELS {
            assert_eq!(outcome(&compile(&source, level)), if read == "Done" { 7 } else { 0 }, "{write} at {level}");
        }
    }
}

#[test]
fn a_callback_leaves_the_locals_of_its_callers_alone() {
    let declarations = "procedure Relay; external;
        procedure Fill(Value: byte); noinline; var Own: array[0..19] of byte; I: byte;
        begin for I := 0 to 19 do Own[I] := Value; B := Own[A and 15] end;
        procedure Back; public; begin Fill(100) end;
        procedure Keep; noinline; var Own: array[0..19] of byte; I: byte;
        begin for I := 0 to 19 do Own[I] := I + 9; Relay; B := Own[A and 15] - (A and 15) end;";
    let project = Project::new()
        .with("main.pas", with_ports(declarations, "Fill(1); Keep; C := 1;"))
        .with("relay.s", ".import Back\n.export Relay\nRelay: jmp Back\n");
    for level in LEVELS {
        assert_eq!(outcome(&project.build(&format!("main.pas relay.s {level}"))), 9, "{level}");
    }
}

#[test]
fn recursion_with_locals_that_cannot_be_kept_is_refused() {
    let refusal = |locals: &str, statement: &str| {
        let routine = format!(
            "procedure R(N: byte); recursive; var {locals}; begin {statement}; if N > 0 then R(N - 1); {statement} end;"
        );
        Project::new().with("main.pas", with_ports(&routine, "R(A);")).refusal("main.pas")
    };
    assert!(refusal("Big: array[0..255] of byte", "Big[N] := A; B := Big[C]").contains("E5007"));
    assert!(refusal("Kept: byte", "asm\n sta Kept\n end").contains("E3074"));
}

#[test]
fn variables_keep_clear_of_absolute_ones() {
    let program = |address: &str| {
        let declarations =
            format!("var Buffer: array[0..255] of byte absolute {address}; Own: array[0..299] of byte; I: word;");
        let body = "for I := 0 to 299 do Own[I] := I; for I := 0 to 255 do Buffer[I] := 0; B := Own[A + 44] - A; C := 1; nes.run; nes.wait_frame;";
        Project::new().with("main.pas", with_ports(&declarations, body))
    };
    assert_eq!(outcome(&program("$0500").build("main.pas")), 44);
    assert!(program("$0300").refusal("main.pas").contains("absolute variable Buffer"));
    assert!(program("$0000").refusal("main.pas").contains("`Buffer` lies on the runtime's own variables"));
}

#[test]
fn an_output_reaches_no_input_through_a_new_folder() {
    let project = Project::new().with("main.pas", with_ports("", ""));
    assert!(project.refusal("main.pas -o new/../main.pas").contains("is an input"));
    assert!(project.refusal("main.pas --emit=asm -o game.cfg").contains("two outputs"));
    assert_eq!(project.text("main.pas"), with_ports("", ""));
}

#[test]
fn checks_catch_a_recursion_of_large_frames() {
    let routine = "procedure R(N: byte); recursive; var Big: array[0..59] of byte;
        begin Big[N] := A; if N > 0 then R(N - 1); B := Big[N] end;";
    let project = Project::new().with("main.pas", with_ports(routine, "R(6); nes.run;"));
    let refusal = project.refusal("run main.pas --checks --frames 20");
    assert!(refusal.contains("stack") && refusal.contains("main.pas:3"), "{refusal}");
}

#[test]
fn a_shortage_of_ram_names_the_large_locals() {
    let declarations =
        "procedure Fill; var Cells: array[0..1999] of byte;\nbegin Cells[A] := B; C := Cells[B * 7] end;";
    let refusal = Project::new().with("main.pas", with_ports(declarations, "Fill;")).refusal("main.pas");
    assert!(refusal.contains("Cells at main.pas:3 (2000)"), "{refusal}");
}

const INTEGERS: &str = "var X: integer absolute $6004; Y: integer absolute $6006;";

#[test]
fn the_distance_of_two_integers_extends_no_sign() {
    let code = instructions(&with_ports(INTEGERS, "X := abs(X - Y);"), "");
    assert!(code.contains("bvc") && code.matches("sbc").count() <= 4 && !code.contains("ora"), "{code}");
}

#[test]
fn a_signed_number_between_two_bounds_is_tested_as_unsigned() {
    let body = "if (X + 1 in [0..29]) and (Y in [3..9]) then C := 1;";
    let code = instructions(&with_ports(INTEGERS, body), "");
    assert!(!["bvc", "bmi", "bpl"].iter().any(|signed| code.contains(signed)), "{code}");
}

#[test]
fn a_loop_between_integers_that_fills_a_small_array_counts_in_a_byte() {
    let declarations = format!("{INTEGERS} Cells: array[0..99] of byte; I: integer;");
    let code = instructions(&with_ports(&declarations, "for I := X downto Y do Cells[I] := A; C := Cells[B];"), "");
    let turn: Vec<_> = code.lines().skip_while(|line| !line.starts_with("sta Cells")).map(|line| &line[..3]).collect();
    assert!(matches!(turn[..4], ["sta", "dex", "cpx", "bne"] | ["sta", "dey", "cpy", "bne"]), "{code}");
}

#[test]
fn a_row_is_copied_from_the_one_before_through_one_pointer() {
    let declarations = "var Board: array[0..23, 0..29] of byte; Row: byte;";
    let body = "nes.run; repeat Board[A, B] := C; for Row := A downto 1 do Board[Row] := Board[Row - 1];
        C := Board[B, A]; nes.wait_frame until false;";
    let code = instructions(&with_ports(declarations, body), "");
    assert!(code.matches("sta pointer0+1").count() <= 4, "{code}");
}

/// The cycles of a frame in a game whose many rare scenes would also like their calls inlined.
fn frame_beside_scenes(ballast: usize) -> u32 {
    let data: Vec<_> = (0..ballast).map(|at| (at * 7 % 251).to_string()).collect();
    let declarations = format!(
        "const Ballast: array[0..{}] of byte = ({});
        var Places: array[0..31] of word; I: byte;
        procedure Nudge(Which, By: byte); begin inc(Places[Which and 31], By * 3 + B) end;
        procedure Show(Which: byte); begin C := Ballast[Places[Which]] + A; B := Ballast[Places[Which] shr 1] xor B end;
        procedure Scene; begin {} end;",
        ballast - 1,
        data.join(","),
        (0..150).map(|turn| format!("Show({});", turn % 32)).collect::<String>()
    );
    let body = "nes.run; repeat repeat Scene; A := 0;
        repeat for I := 0 to B and 1 + 20 do begin Nudge(I, 1); Nudge(I + 1, 2) end; nes.wait_frame until A = 1
        until A = 2 until false;";
    let mut console = Console::started(&compile(&with_ports(&declarations, body), ""));
    (0..4).map(|_| console.frame().busy).last().unwrap()
}

#[test]
fn the_frame_loop_gets_scarce_rom_first() {
    let (roomy, crowded) = (frame_beside_scenes(256), frame_beside_scenes(28_500));
    assert!(crowded <= roomy + roomy / 10, "{roomy} {crowded}");
}

/// Sharing one loop, the wait would pass the variables round, and its stores would make it look like work.
#[test]
fn a_wait_at_the_top_of_a_loop_stays_a_loop_of_its_own() {
    let body = "One := 1; Two := 2;
        while true do begin repeat until A <> 0; Old := One; One := Two; Two := Old; C := One end;";
    let project = Project::new().with("main.pas", with_ports("var One, Two, Old: byte;", body));
    project.run("nespc main.pas --emit=ir -o main.ir");
    let ir = project.text("main.ir");
    let header = ir.lines().take_while(|line| !line.ends_with(".A")).last();
    assert!(header.is_some_and(|header| header.ends_with("():")), "{ir}");
}

#[test]
fn a_long_loop_of_unknown_length_goes_by_pages() {
    let declarations = "var Large: array[0..999] of byte; I: word; Count: word absolute $6004; Fill: byte;";
    let body = "Fill := A; for I := 0 to Count - 1 do Large[I] := Fill; C := Large[B * 3];";
    let code = instructions(&with_ports(declarations, body), "");
    assert!(code.contains("sta (pointer0),y\niny\ncpy ") || code.contains("dey\nsta (pointer0),y\nbne"), "{code}");
}

#[test]
fn a_stepped_multiple_of_a_counter_keeps_its_range() {
    let body = "for Bit := 7 downto 0 do if X >= 1 shl (2 * Bit) then C := A;";
    let code = instructions(&with_ports(&format!("{INTEGERS} Bit: byte;"), body), "-Os");
    assert!(!code.contains("shift_left_64"), "{code}");
}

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

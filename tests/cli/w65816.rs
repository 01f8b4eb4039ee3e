//! What the code generator does for the SNES alone: work RAM, blocks by DMA, and interrupts in any width.

use crate::support::{LEVELS, Project, Snes};

const RESULTS: &str = "var Done: boolean absolute $7E1FF0; Answer: word absolute $7E1FF2;";

/// Runs a program at each level, and gives its assembly at the last.
fn check(text: &str, wanted: u16) -> String {
    let project = Project::new().with("main.pas", format!("program P; {RESULTS} {text} Done := true; end."));
    for level in LEVELS {
        let rom = project.build_snes(&format!("main.pas {level}"));
        assert_eq!(Snes::new(&rom).run_until_set(0x1FF0).word(0x1FF2), wanted, "{level}");
    }
    project.run("nespc main.pas --target=snes --toolchain=cc65 -o other.sfc");
    assert!(project.read("other.sfc") == project.read("built.sfc"));
    project.run("nespc main.pas --target=snes --emit=asm -o main.s");
    project.text("main.s")
}

fn hash(numbers: impl IntoIterator<Item = u32>) -> u16 {
    numbers.into_iter().fold(0u16, |sum, number| sum.wrapping_mul(3).wrapping_add(number as u16))
}

#[test]
fn variables_fill_all_of_work_ram() {
    let text = "
        type TCell = record Kind: byte; Height: word; end;
        var Bytes: array[0..64999] of byte; Words: array[1..20000] of word; Cells: array[0..4999] of TCell;
          Near: array[0..5999] of byte; I: word;
        procedure Raise(var Cell: TCell; By: word); noinline; begin inc(Cell.Height, By); Cell.Kind := lo(By); end;
        procedure Add(Number: word); begin Answer := Answer * 3 + Number; end;
        begin
          for I := 0 to 99 do
          begin
            Bytes[I * 656] := I + 1; Words[20000 - 200 * I] := I * 601; Raise(Cells[50 * I + 49], 300 + I); Near[60 * I] := I;
          end;
          for I := 0 to 99 do
          begin
            Add(Bytes[I * 656] + Bytes[I * 656 + 1]); Add(Words[20000 - 200 * I]);
            with Cells[50 * I + 49] do Add(Height + Kind); Add(Near[60 * I]);
          end;";
    let assembly = check(text, hash((0..100).flat_map(|at| [at + 1, at * 601, 300 + at + (300 + at) % 256, at])));
    assert!(assembly.contains("WRAM0") && assembly.contains("WRAM1"));
}

#[test]
fn an_array_may_start_a_bank() {
    let text = "
        var Cells: array[1..65000] of byte; Row: word; volatile; Column: byte;
        begin
          for Column := 1 to 200 do Cells[Row + Column] := Column;
          for Column := 1 to 200 do Answer := Answer * 3 + Cells[Row * 2 + 201 - Column];";
    check(text, hash((1..=200).rev()));
}

#[test]
fn blocks_are_filled_and_copied_by_the_runtime() {
    let table: Vec<u32> = (0..700).map(|at| at * at % 251).collect();
    let list: Vec<_> = table.iter().map(u32::to_string).collect();
    let text = format!(
        "type TRow = array[0..699] of byte; TPair = record A, B: word; end;
        const Table: TRow = ({});
        var One, Other: TRow; Large: array[0..19999] of byte; Pairs: array[0..199] of TPair; I: word;
          Count: word = 513; volatile;
        procedure Add(Number: word); noinline; begin Answer := Answer * 3 + Number; end;
        begin
          One := Table; inc(One[Count]); Other := One;
          fillchar(Large, sizeof(Large), lo(Count) + 6);
          move(Other[3], Large[1000], Count);
          for I := 1100 to 1399 do Large[I] := 9;
          fillchar(Pairs, sizeof(Pairs), $21); inc(Pairs[lo(Count)].B);
          for I := 0 to 699 do Add(Other[I]);
          for I := 0 to 1999 do Add(Large[I]);
          Add(Large[19999 - Count + 513]);
          for I := 0 to 199 do Add(Pairs[I].A xor Pairs[I].B shl 1);",
        list.join(",")
    );
    let (mut other, mut large) = (table, vec![7; 2001]);
    other[513] += 1;
    large[1000..1513].copy_from_slice(&other[3..516]);
    large[1100..1400].fill(9);
    let pairs = (0..200).map(|at| 0x2121 ^ (0x2121 + u32::from(at == 1)) << 1);
    let assembly = check(&text, hash(other.into_iter().chain(large).chain(pairs)));
    assert_eq!(["jsr snes_copy_block", "jsr snes_fill_block"].map(|call| assembly.matches(call).count()), [3, 6]);
}

#[test]
fn overlapping_blocks_are_moved_in_the_order_of_their_loop() {
    let text = "var Bytes: array[0..699] of byte; I: word;
          Count: word = 513; volatile; Near: word = 3; volatile; Far: word = 40; volatile;
        begin
          for I := 0 to 699 do Bytes[I] := I mod 251;
          move(Bytes[Near], Bytes[Far], Count);
          move(Bytes[Far], Bytes[1], Count);
          move(Bytes[Near], Bytes[Far], Count - 513);
          move(Bytes[Near], Bytes[Far], Count - 512);
          move(Bytes[600], Bytes[607], 90);
          for I := 100 to 199 do Bytes[I + 5] := Bytes[I];
          for I := 399 downto 300 do Bytes[I] := Bytes[I + 7];
          I := Count;
          while I > 450 do begin Bytes[I] := Bytes[I - 2]; dec(I); end;
          for I := 0 to 699 do Answer := word(Answer * 3 + Bytes[I]);";
    let mut bytes: Vec<u32> = (0..700).map(|at| at % 251).collect();
    for (from, to, count) in [(3, 40, 513), (40, 1, 513), (3, 40, 1), (600, 607, 90)] {
        bytes.copy_within(from..from + count, to);
    }
    (100..200).for_each(|at| bytes[at + 5] = bytes[at]);
    (300..400).rev().for_each(|at| bytes[at] = bytes[at + 7]);
    (451..=513).rev().for_each(|at| bytes[at] = bytes[at - 2]);
    assert!(check(text, hash(bytes)).matches("jsr snes_copy_block_downward").count() >= 3);
}

/// The NMI comes at a different instruction of the loop each time.
#[test]
fn an_interrupt_disturbs_neither_words_nor_the_multiplier() {
    let text = "
        var Ticks: byte; Product: word = 1; volatile; I, Sum: word;
        function Stir(A: word; B: byte): word; noinline; begin Result := A * B + A div (B or 1) + (A shr 3); end;
        procedure Tick; begin inc(Ticks); Product := Stir(Product, Ticks) or 1; end;
        begin
          snes.on_vblank(Tick); snes.run;
          for I := 1 to 12000 do Sum := Stir(Sum, lo(I)) xor I;
          Answer := Sum + ord(Ticks < 20);";
    let stir = |a: u32, b: u32| a * b + a / (b | 1) + (a >> 3);
    let assembly = check(text, (1..=12000).fold(0, |sum, at| (stir(sum, at & 255) ^ at) & 0xFFFF) as u16);
    assert!(["rep #$2", "$4203", "$4206"].iter().all(|wanted| assembly.contains(wanted)));
}

#[test]
fn what_a_pointer_cannot_reach_is_refused() {
    let source = "program P; var Far: word absolute $7F0000; Pointer: ^word; volatile; begin Pointer := @Far; end.";
    let refusal = Project::new().with("main.pas", source).refusal("main.pas --target snes");
    assert!(refusal.contains("a pointer cannot reach `Far`, at $7F0000") && refusal.contains("main.pas:1:"));
}

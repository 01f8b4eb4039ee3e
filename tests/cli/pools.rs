//! Pools: against a model, and their cost.

use crate::support::*;

/// Obeys the command at $6000, with a slot or the number of a kept handle at $6001 and a value at $6002.
fn servant(capacity: usize) -> String {
    format!(
        "program P;
        type TThing = record Value: byte; end;
        var Things: pool[{capacity}] of TThing; Kept: array[0..7] of handle of Things; H: handle of Things; I: byte;
          Command: byte absolute $6000; Which: byte absolute $6001; Given: byte absolute $6002; Answer: byte absolute $6003;
          Counts: record Live, Free: byte; Overflows: word; end absolute $6004;
          Values: array[0..{capacity}] of byte absolute $6100; Seen: array[0..7] of byte absolute $6010;
        begin
          repeat
            repeat until Command <> 0;
            case Command of
              1: begin Answer := ord(spawn(Things, I)); Things[I].Value := Given; Answer := Answer * I; end;
              2: begin Kept[Which] := spawn(Things); Kept[Which]^.Value := Given; Answer := Kept[Which].Slot; end;
              3: dispose(Things, Which);
              4: dispose(Kept[Which]);
              5: Kept[Given mod 8] := handle(Things, Which);
              6: with Kept[Which]^ do Value := Given;
              7: for I in Things do if Things[I].Value mod 8 = Which then dispose(Things, I);
              8: for H in Things do if H^.Value mod 8 = Which then dispose(H);
              9: dispose(Things);
            end;
            for I := 0 to Things.Capacity do Values[I] := ord(assigned(Things, I));
            for I in Things do Values[I] := Values[I] * Things[I].Value;
            for I := 0 to 7 do Seen[I] := ord(assigned(Kept[I])) * Kept[I].Slot;
            Counts.Live := Things.Count; Counts.Free := Things.Free; Counts.Overflows := Things.Overflows;
            Command := 0;
          until false;
        end."
    )
}

#[test]
fn random_spawns_and_disposals_follow_a_model() {
    for (capacity, options, steps) in [(1, "-O2", 200), (5, "-O0", 500), (6, "-Os --checks", 500), (200, "-O2", 400)] {
        let mut console = Console::new(&compile(&servant(capacity), options));
        let mut random = fastrand::Rng::with_seed(capacity as u64);
        // A handle of the model is wiped when its object goes.
        let (mut values, mut kept, mut overflows) = (vec![0; capacity + 1], [0; 8], 0);
        for step in 0..steps {
            let is_filling = step < capacity + 2 || random.bool();
            let command = if is_filling { random.u8(1..=2) } else { random.u8(3..=8 + u8::from(step % 8 == 0)) };
            let which = if matches!(command, 3 | 5) { random.usize(..=capacity) } else { random.usize(..8) };
            let given = random.u8(1..);
            [command, which as u8, given].into_iter().zip(0x6000..).for_each(|(byte, at)| console.poke(at, byte));
            console.run_until(|console| console.peek(0x6000) == 0);
            let slot = usize::from(console.peek(0x6003));
            match command {
                1 | 2 => {
                    assert_eq!((values[slot], slot == 0), (0, !values[1..].contains(&0)));
                    overflows += u16::from(slot == 0);
                    values[slot] = given;
                    kept[which] = if command == 2 { slot } else { kept[which] };
                }
                3 => values[which] = 0,
                4 => values[kept[which]] = 0,
                5 => kept[usize::from(given % 8)] = which,
                6 => values[kept[which]] = given,
                7 | 8 => values.iter_mut().filter(|value| **value % 8 == which as u8).for_each(|value| *value = 0),
                _ => values.fill(0),
            }
            values[0] = 0;
            kept = kept.map(|slot| if values[slot] == 0 { 0 } else { slot });
            let bytes = |start: u16, count: usize| (start..).take(count).map(|at| console.peek(at)).collect::<Vec<_>>();
            let live = values.iter().filter(|value| **value != 0).count() as u8;
            assert_eq!(bytes(0x6100, capacity + 1), values, "step {step} of {capacity}");
            assert_eq!(bytes(0x6010, 8), kept.map(|slot| slot as u8), "step {step} of {capacity}");
            assert_eq!(bytes(0x6004, 4), [[live, capacity as u8 - live], overflows.to_le_bytes()].concat());
        }
        assert!(overflows > 0);
    }
}

#[test]
fn a_handle_stays_stale_however_often_its_slot_is_used() {
    let source = "program P;
        var One: pool[1] of byte; Old, New: handle of One; Turn: longword; State: byte absolute $6000;
        begin
          Old := spawn(One); dispose(Old);
          for Turn := 0 to 66000 do begin New := spawn(One); if assigned(Old) then State := 1; dispose(One, 1); end;
          State := 2;
        end.";
    let mut processor = Processor::new(&compile(source, ""));
    processor.poke_all(0x6000, &[0]);
    assert!(processor.run_to_change(0x6000, 10_000_000));
    assert_eq!(processor.peek(0x6000), 2);
}

#[test]
fn a_spawn_or_a_disposal_takes_at_most_80_cycles() {
    let steps = [
        "spawn(Things, I)",
        "spawn(Things, H)",
        "dispose(Things, I)",
        "dispose(H)",
        "H := spawn(Things)",
        "dispose(H)",
    ];
    let body: String = steps.iter().map(|step| format!("Mark := 1; {step}; Mark := 2; Use; ")).collect();
    let source = format!(
        "program P;
        var Things: pool[24] of record X, Y: word; Kind: byte; end; Mark: byte absolute $6000;
          I: byte; volatile; H: handle of Things; volatile;
        procedure Use; noinline; begin Things[I].X := H^.X + Things.Overflows; end;
        begin repeat {body} until false; end."
    );
    let mut console = Console::new(&compile(&source, "-O2"));
    // Long enough to fill the pool.
    for step in steps.iter().cycle().take(30 * steps.len()) {
        console.run_until(|console| console.peek(0x6000) == 1);
        let cycles = console.run_until(|console| console.peek(0x6000) == 2);
        const MARKING: u64 = 6;
        assert!(cycles - MARKING <= 80, "{step} took {cycles}");
    }
}

#[test]
fn a_handle_in_place_of_a_slot_is_told_the_way_between_them() {
    for (statement, cure) in [("P[H] := 1", "`H^`"), ("I := H", "`H.Slot`"), ("H := I", "`handle(Pool, Slot)`")] {
        let source =
            format!("program T; var P: pool[2] of byte; H: handle of P; I: byte; begin {statement}; nes.run end.");
        let said = Project::new().with("main.pas", source).refusal("main.pas");
        assert!(said.contains(cure), "{said}");
    }
}

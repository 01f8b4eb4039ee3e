//! Finding units, and the units that come with nespc.

use crate::support::*;

/// The values that a program's statements pass to `Say`.
fn said(uses: &str, statements: &str) -> Vec<i32> {
    let source = format!(
        "program P; uses {uses}; type TText = string[11];
        var State: byte absolute $6000; Value: longint absolute $6004; I, J: longint; D: array[0..3] of byte;
        procedure Say(Said: longint); noinline; begin Value := Said; State := 1; State := 0; end;
        procedure SayText(const Text: TText); var C: char; begin for C in Text do Say(ord(C)); Say(32); end;
        begin State := 0; {statements} State := 2; end."
    );
    let mut console = Console::new(&compile(&source, ""));
    console.poke(0x6000, 0);
    let mut values = Vec::new();
    loop {
        console.run_until(|console| console.peek(0x6000) != 0);
        if console.peek(0x6000) == 2 {
            return values;
        }
        values.push(i32::from_le_bytes([4, 5, 6, 7].map(|at| console.peek(0x6000 + at))));
        console.run_until(|console| console.peek(0x6000) != 1);
    }
}

#[test]
fn clamp_and_sign() {
    let calls = "Say(Clamp(-300, -5, 9)); Say(Clamp(300, -5, 9)); Say(Clamp(2, -5, 9)); Say(Sign(-256)); Say(Sign(0)); Say(Sign(256));";
    assert_eq!(said("Maths", calls), [-5, 9, 2, -1, 0, 1]);
}

#[test]
fn sine_and_cosine_are_the_nearest_256th() {
    let turn = (0..256).map(|angle| f64::from(angle) * std::f64::consts::TAU / 256.0);
    let wanted: Vec<_> =
        turn.flat_map(|angle| [angle.sin(), angle.cos()]).map(|value| (256.0 * value).round() as i32).collect();
    assert_eq!(
        said("Maths", "for I := 0 to 255 do begin Say(trunc(Sin(I) * 256)); Say(trunc(Cos(I) * 256)); end;"),
        wanted
    );
}

#[test]
fn arctangent_is_within_one_step() {
    for scale in [1, 37, 4096] {
        let calls = format!("for I := -8 to 7 do for J := -8 to 7 do Say(ArcTan2(I * {scale}, J * {scale}));");
        let points = (-8..8).flat_map(|y| (-8..8).map(move |x| (f64::from(y), f64::from(x))));
        for (found, (y, x)) in said("Maths", &calls).into_iter().zip(points) {
            let error =
                (f64::from(found) - y.atan2(x) * 256.0 / std::f64::consts::TAU + 128.0).rem_euclid(256.0) - 128.0;
            assert!(error.abs() <= 1.0, "ArcTan2({y}, {x}) at scale {scale} is {found}");
        }
    }
}

#[test]
fn square_roots_round_down() {
    let wanted: Vec<_> = (0..256).flat_map(|root| [root, root]).collect();
    assert_eq!(said("Maths", "for I := 0 to 255 do begin Say(Sqrt(I * I)); Say(Sqrt(I * I + 2 * I)); end;"), wanted);
}

#[test]
fn random_numbers_are_even_and_repeat_with_their_seed() {
    let draws = said("Maths", "for I := 1 to 6000 do Say(RandomRange(10, 10 + 170));");
    assert_eq!((draws.iter().min(), draws.iter().max()), (Some(&10), Some(&180)));
    // `mod 171` would put two thirds of them in the lower half.
    assert!((2800..3200).contains(&draws.iter().filter(|draw| **draw < 95).count()));

    let draws = said(
        "Maths",
        "for J := 0 to 2 do begin SeedRandom($ACE1 + J mod 2); for I := 1 to 8 do Say(Random(100)); end;",
    );
    assert!(draws[..8] == draws[16..] && draws[..8] != draws[8..16] && draws[..7] != draws[1..8]);
}

#[test]
fn numbers_become_text() {
    let calls = "SayText(IntToStr(0)); SayText(IntToStr(low(longint))); SayText(IntToStr(1000)); SayText(WordToStr(0));
        SayText(WordToStr(60305)); SayText(IntToHex(0, 0)); SayText(IntToHex($2A, 4)); SayText(IntToHex($FEDC0123, 2));
        SayText(IntToDigits(70305, 6)); SayText(IntToDigits(1000, 3)); SayText(IntToDigits($FFFFFFFF, 12));";
    let text: String = said("Numbers", calls).into_iter().map(|code| char::from(code as u8)).collect();
    assert_eq!(text, "0 -2147483648 1000 0 60305 0 002A FEDC0123 070305 999 4294967295 ");
    let calls = "for J := 0 to 1 do begin SplitDigits(305 + J * 10000, D); for I := 0 to 3 do Say(D[I]); end;";
    assert_eq!(said("Numbers", calls), [0, 3, 0, 5, 9, 9, 9, 9]);
}

#[test]
fn numbers_of_every_length_become_text() {
    let calls = "J := 0; for I := 0 to 30 do begin
        J := 2 * J + ord(I mod 3 <> 1); SayText(IntToStr(-J)); SayText(IntToHex(J, 3)); SayText(IntToDigits(J, 5));
      end;";
    let text: String = said("Numbers", calls).into_iter().map(|code| char::from(code as u8)).collect();
    let numbers = (0..31).scan(0, |number, at| {
        *number = 2 * *number + i32::from(at % 3 != 1);
        Some(*number)
    });
    let wanted = numbers.map(|number| format!("{} {number:03X} {:05} ", -number, number.min(99_999)));
    assert_eq!(text, wanted.collect::<String>());
}

#[test]
fn units_are_found_beside_the_program_then_on_the_path_then_in_nespc() {
    let unit =
        |name: &str, value: u8| format!("unit {name}; interface const {name}Value = {value}; implementation end.");
    let source = "program P; uses near, FAR, Numbers, maths;
        begin nes.sprite_set_position(0, NearValue + FarValue + NumbersValue, Sqrt(49)); nes.sprite_show(0); nes.run; end.";
    let project = (Project::new().with("game/main.pas", source))
        .with("game/NEAR.PAS", unit("Near", 1))
        .with("lib/near.pas", unit("Near", 100))
        .with("lib/Far.nsp", unit("Far", 2))
        .with("lib/numbers.pas", unit("Numbers", 4));
    let rom = project.build("game/main.pas -I lib");
    assert_eq!(Console::play(&rom, &Script::default(), 1, |_, _, _| {}).sprite(0), [7, 0, 0, 7]);
}

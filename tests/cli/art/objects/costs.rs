//! The cycles that docs/sprites.md gives. Each is taken between two writes of `Mark`, with the NMI off.

use super::*;

const MARK: u16 = 0x7FA;
const DECLARATIONS: &str =
    "var Mark: byte absolute $7FA; volatile; Zero: smallint absolute $7FC; volatile; I, J: byte;";
/// Switches on the code for what a whole game would use. `Zero` hides from the compiler that none of it is.
const EVERYTHING: &str = "if Zero <> 0 then begin
    SetFlipX(S, true); SetFlipY(S, true); SetZ(S, Zero); SetAngle(S, lo(Zero)); SetScale(S, Zero); PlaceCamera(Zero, Zero)
  end;";

/// The cycles from each `Mark := 1` to the next `Mark := 2`.
fn spans(project: &Project, count: usize) -> Vec<u64> {
    let mut console = Console::new(&built(project, ""));
    let span = |_| {
        console.run_until(|console| console.peek(MARK) == 1);
        // Less the second mark itself.
        console.run_until(|console| console.peek(MARK) == 2) - 4
    };
    (0..count).map(span).collect()
}

fn timed(keys: &str, declarations: &str, start: &str, each_frame: &str) -> Project {
    let body = format!("Zero := 0; {start} while true do begin {each_frame} end;");
    game(keys, &format!("{DECLARATIONS} {declarations}"), &body)
}

fn mean(spans: &[u64]) -> u64 {
    spans.iter().sum::<u64>() / spans.len() as u64
}

#[track_caller]
fn assert_at_most(what: &str, cycles: u64, limit: u64) {
    println!("{what}: {cycles}");
    assert!(cycles <= limit, "{what} takes {cycles} cycles");
}

#[test]
fn drawing_takes_at_most_65_cycles_a_hardware_sprite() {
    let start = format!(
        "for I := 0 to 9 do begin
           S := CreateSprite(BlockMain, 20 + 22 * I, 20 + 21 * I); SetZ(S, I mod 3); SetFlipX(S, odd(I)); {EVERYTHING}
         end;"
    );
    let project = timed("", "S: TSprite;", &start, "UpdateSprites; Mark := 1; DrawSprites; Mark := 2;");
    assert_at_most("a hardware sprite", spans(&project, 32).into_iter().max().unwrap().div_ceil(60), 65);
}

#[test]
fn a_child_takes_at_most_130_cycles_or_800_if_it_is_turned_and_scaled() {
    // A chain of ten grows under a root. Then the same ten are roots, which gives what they cost in any case.
    let frame = format!(
        "for J := 0 to 2 do begin
           DisposeAllSprites; Root := CreateSprite(DotMain, Zero + 100, 100); S := Root; {EVERYTHING}
           if J = 2 then begin SetAngle(S, RandomByte); SetScale(S, 1 + RandomByte / 1024) end;
           for I := 1 to 10 do begin
             X := RandomByte div 2 - 64; Y := RandomByte div 2 - 64;
             if J = 0 then S := CreateSprite(DotMain, X, Y) else S := CreateChild(S, DotMain, X, Y);
             if J = 2 then begin SetAngle(S, RandomByte); SetScale(S, 0.75 + RandomByte / 512) end;
           end;
           UpdateSprites;
           if J = 2 then SetAngle(Root, RandomByte);
           Mark := 1; UpdateSprites; Mark := 2;
           if J = 2 then begin SetScale(Root, 1.125); Mark := 1; UpdateSprites; Mark := 2 end;
           DrawSprites;
         end;"
    );
    let project = timed("", "S, Root: TSprite; X, Y: smallint;", "", &frame);
    let source = project.text("src/main.pas").replace("Tweens", "Maths");
    let spans = spans(&project.with("src/main.pas", source), 4 * 12);
    let of = |kind| mean(&spans.iter().copied().skip(kind).step_by(4).collect::<Vec<_>>());
    let [offset, turned, rescaled] = [1, 2, 3].map(|kind| (of(kind) - of(0)) / 10);
    assert_at_most("a child", offset, 130);
    assert_at_most("a turned and scaled child", turned, 800);
    assert_at_most("the same after a change of scale", rescaled, 1000);
}

#[test]
fn creating_and_disposing_take_a_few_stores() {
    let frame = "for I := 0 to 7 do begin Mark := 1; H[I] := CreateSprite(DotMain, I, 9); Mark := 2 end;
        UpdateSprites; DrawSprites;
        for I := 0 to 7 do begin Mark := 1; DisposeSprite(H[I]); Mark := 2 end;";
    let spans = spans(&timed("", "H: array[0..7] of TSprite;", "", frame), 32);
    assert_at_most("creating, and storing the handle", mean(&spans[16..24]), 105);
    assert_at_most("disposing", mean(&spans[24..]), 80);
}

#[test]
fn two_dozen_objects_and_their_collisions_fit_in_45_percent_of_a_frame() {
    let start = "for I := 0 to 23 do begin
          S := CreateSprite(WaspMain, 24 + I mod 6 * 40, 30 + I div 6 * 40);
          SetVelocity(S, (Zero + I - 12) / 32, 0.25); SetFlipX(S, odd(I)); SetGroups(S, [0]);
        end;
        Ours[0] := CreateSprite(WaspMain, 128, 200);
        for I := 1 to 4 do begin Ours[I] := CreateSprite(DotMain, 45 * I, 230); SetVelocity(Ours[I], 0, -3) end;";
    let frame = "Mark := 1; UpdateSprites;
        for I := 0 to 4 do if FirstTouching(Ours[I], [0]) <> NoSprite then Mark := 3;
        DrawSprites; Mark := 2;";
    let keys = "[sprites.wasp]\nfile = \"wasp.png\"\nframe-size = [16, 8]";
    let project = timed(keys, "S: TSprite; Ours: array[0..4] of TSprite; const MaxSprites = 29;", start, frame);
    let spans = spans(&project.with("wasp.png", figure(32, 8, &PALETTES[2], 3).png()), 60);
    assert_at_most("the worst frame", spans.into_iter().max().unwrap(), 29_781 * 45 / 100);
}

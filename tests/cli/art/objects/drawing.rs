//! Hardware sprites, against pictures that are put together here.

use super::*;
use fastrand::Rng;

const DRAW: &str = "DrawSprites; NextFrame";
const START: &str = "DisposeAllSprites; nes.set_background_color($0F)";

/// Leaves out the squares that the PPU cannot show: those that start beyond the left edge or on the top line.
fn clipped(frame: &Canvas, left: i32, top: i32) -> Canvas {
    let is_shown = |x: usize, y: usize| left + (x & !7) as i32 >= 0 && top + (y & !7) as i32 >= 1;
    Canvas::new(frame.width, frame.height(), |x, y| if is_shown(x, y) { frame.at(x, y) } else { CLEAR })
}

#[test]
fn sprites_follow_the_camera_clip_flip_and_lie_in_the_order_of_z() {
    let statements = [
        DRAW,
        START,
        "PlaceCamera(A, B)",
        "S := CreateSprite(NoAnimation, A, B); ShowFrame(S, BlockMain, lo(C)); SetZ(S, D)",
        "SetFlipX(S, odd(A)); SetFlipY(S, A >= 2); FixToScreen(S, B <> 0); SetVisible(S, C <> 0)",
    ];
    // Static sprites break the free slots into runs.
    let declarations = "const Kept: sprite = 4; Other: sprite = 13; var S: TSprite;";
    for options in ["-O2", "-Os --checks"] {
        let (mut puppet, mut random) = (Puppet::new("", declarations, &statements, options), Rng::with_seed(1));
        for scene in 0..25 {
            let camera = [random.i32(-300..3000), random.i32(-300..3000)];
            puppet.ask(START, &[]);
            puppet.ask("PlaceCamera", &camera);
            let mut expected = Canvas::new(256, 240, |_, _| BLACK);
            let mut near =
                |size: i32| [0, size, 128, 256 + size / 2][random.usize(..3 + scene % 2)] + random.i32(-14..14);
            let centre = [near(256), near(240)];
            for z in 0..4 {
                let [x, y] = centre.map(|at| at + random.i32(-12..12));
                let (frame, flips, fixed, visible) =
                    (random.usize(..4), random.i32(0..4), random.bool(), random.u8(..8) > 0);
                let origin = if fixed { [0, 0] } else { camera };
                puppet.ask("CreateSprite", &[origin[0] + x, origin[1] + y, frame as i32, z]);
                puppet.ask("SetFlipX", &[flips, fixed.into(), visible.into()]);
                let frame = block().part(16 * frame, 0, 16, 24).mirrored(flips & 1 == 1, flips >= 2);
                if visible {
                    expected = expected.under(&clipped(&frame, x - 8, y - 12), x - 8, y - 12);
                }
            }
            // The emulator repeats on the first line what hangs over the last, and drops a sprite that starts at 255.
            let shown = Canvas { width: 256, colors: puppet.shown(1).iter().map(|color| *color as u8).collect() };
            assert!(shown.part(0, 1, 255, 239) == expected.part(0, 1, 255, 239), "{options}, scene {scene}");
            assert!([4, 13].iter().all(|slot| puppet.console.sprite(*slot)[0] >= 0xEF));
        }
    }
}

#[test]
fn only_sprites_that_are_fixed_to_the_screen_cover_a_bar() {
    let statements =
        [DRAW, "TopBar(2); BottomBar(1); DisposeAllSprites; FixToScreen(CreateSprite(BlockMain, 50, A), B <> 0)"];
    let project = game("[cartridge]\nmapper = \"mmc3\"", STRINGS, &format!("NextFrame; {}", Puppet::body(&statements)));
    let source = project.text("src/main.pas").replace("Tweens", "Split");
    let mut puppet = Puppet::of(&rom(&project.with("src/main.pas", source)), &statements);
    // The field starts at line 32, and ends above line 224.
    for (arguments, expected) in
        [([12, 0], &[32, 40, 48][..]), ([11, 0], &[39, 47]), ([181, 0], &[201, 209]), ([20, 1], &[8, 16, 24])]
    {
        puppet.ask("TopBar", &arguments);
        puppet.shown(1);
        let tops = (0..64).map(|slot| puppet.console.sprite(slot)[0]).filter(|y| *y < 0xEF).map(|y| y + 1);
        assert_eq!(Vec::from_iter(tops.collect::<std::collections::BTreeSet<_>>()), expected);
        assert_eq!(puppet.console.sprite(0)[0], 0xFF, "slot 0 belongs to the unit Split");
    }
}

#[test]
fn of_sixteen_sprites_on_a_line_each_is_drawn_in_any_four_frames() {
    let statements = [DRAW, START, "CreateSprite(TAnimation(C), A, B)"];
    let mut puppet = Puppet::new("", "const MaxSprites = 70;", &statements, "");
    for (animation, width, bystanders) in [(1, 8, 0), (1, 8, 21), (2, 16, 0), (2, 16, 7)] {
        puppet.ask(START, &[]);
        for number in 0..128 / width {
            puppet.ask("CreateSprite", &[20 + number * width, 100, animation]);
            (0..bystanders)
                .skip(number as usize)
                .step_by(16)
                .for_each(|at| _ = puppet.ask("CreateSprite", &[9 * at + 9, 200, 1]));
        }
        let frames = (0..40).map(|_| {
            puppet.ask(DRAW, &[]);
            puppet.console.frame();
            let on_line = (0..64).map(|slot| puppet.console.sprite(slot)).filter(|[y, ..]| (92..100).contains(y));
            on_line.take(8).map(|[.., x]| x).collect::<Vec<_>>()
        });
        for four in frames.collect::<Vec<_>>().windows(4) {
            assert_eq!(four.concat().into_iter().collect::<indexmap::IndexSet<_>>().len(), 16);
        }
    }
    puppet.ask(START, &[]);
    (0..70).for_each(|number| _ = puppet.ask("CreateSprite", &[10 + 3 * number, 10 + 3 * number, 1]));
    puppet.shown(1);
    assert_eq!(sprite_count(&puppet.console), 64);
}

#[test]
fn the_nearest_baked_frame_is_shown_and_palettes_change() {
    let statements = [
        DRAW,
        "nes.set_background_color($0F); S := CreateSprite(NoAnimation, 100, 100); T := CreateChild(S, NoAnimation, 0, 0)",
        "ShowFrame(T, BlockOne, 0); SetAngle(S, lo(A)); SetScale(S, B / 256); SetFlipX(S, C <> 0); UpdateSprites",
        "SetPalette(T, lo(A)); SetFade(T, B)",
        "SetVisible(S, false); UpdateSprites",
    ];
    let keys = "animations.one = [1]\nrotations = 4\nscales = [2]";
    let mut puppet = Puppet::new(keys, "var S, T: TSprite;", &statements, "");
    puppet.ask("CreateSprite", &[]);
    let frame = block().part(16, 0, 16, 24);
    let turned = |it: &Canvas| Canvas::new(it.height(), it.width, |x, y| it.at(y, it.height() - 1 - x));
    let double = Canvas::new(32, 48, |x, y| frame.at(x / 2, y / 2));
    let centred = |it: &Canvas| anchored(it, (it.width / 2, it.height() / 2));
    let cases = [
        ([33, 383, 0], turned(&frame)),
        ([128, 256, 0], frame.mirrored(true, true)),
        ([200, 400, 0], turned(&double).mirrored(true, true)),
        ([64, 256, 1], turned(&frame).mirrored(true, false)),
        ([31, 100, 0], frame.clone()),
    ];
    for (arguments, expected) in cases {
        puppet.ask("SetAngle", &arguments);
        centred(&expected).assert_shown(&puppet.shown(1), &format!("{arguments:?}"));
    }
    for (level, colors) in [(0, PALETTES[1]), (-1, [BLACK, 0x06, 0x17]), (2, [0x26, 0x36, 0x30]), (0, PALETTES[1])] {
        puppet.ask("SetPalette", &[1, level]);
        let color = |x, y| colors[PALETTES[0].iter().position(|own| *own == frame.at(x, y)).unwrap()];
        centred(&Canvas::new(16, 24, color)).assert_shown(&puppet.shown(1), &format!("level {level}"));
    }
    puppet.ask("SetVisible", &[]);
    puppet.shown(1);
    assert_eq!(sprite_count(&puppet.console), 0);
}

#[test]
fn boxes_and_circles_touch_as_the_model_says() {
    let statements = [
        "for I := 0 to 5 do begin H[I] := CreateSprite(TAnimation(1 + I mod 2), 0, 0); SetGroups(H[I], [I mod 3]) end",
        "SetPosition(H[A], B, C); SetRadius(H[A], lo(D)); SetFlipX(H[A], hi(D) <> 0)",
        "B := 0; C := 0; for I := 0 to 5 do if Touches(H[A], H[I]) then inc(B, 1 shl I);
         S := FirstTouching(H[A], [0, 2]);
         while S <> NoSprite do begin
           for I := 0 to 5 do if H[I] = S then inc(C, 1 shl I);
           S := NextTouching(H[A], [0, 2], S)
         end;
         D := ord(TouchesPoint(H[A], 250, 0))",
    ];
    let keys = "anchor = [2, 20]\nanimations.one = [1]";
    let mut puppet = Puppet::new(keys, "var H: array[0..5] of TSprite; S: TSprite; I: byte;", &statements, "");
    let (mut random, mut hits) = (Rng::with_seed(4), 0);
    puppet.ask("CreateSprite", &[]);
    // A shape is a box, grown by a radius.
    let touch = |(one, r): ([i32; 4], i32), (other, s): ([i32; 4], i32)| {
        let gaps = [0, 1].map(|axis| (one[axis] - other[axis + 2]).max(other[axis] - one[axis + 2]));
        if r + s == 0 {
            gaps.iter().all(|gap| *gap < 0)
        } else {
            gaps.iter().map(|gap| gap.max(&0).pow(2)).sum::<i32>() < (r + s).pow(2)
        }
    };
    for _ in 0..120 {
        let shapes = [0, 1, 2, 3, 4, 5].map(|number| {
            let (x, y) = (250 + random.i32(-25..25) + 256 * i32::from(random.u8(..6) == 0), random.i32(-25..25));
            let (radius, flip) = (random.i32(-20..20).max(0), random.i32(0..2));
            puppet.ask("SetPosition", &[number, x, y, radius + 256 * flip]);
            match (radius, number % 2) {
                (0, 0) => ([x - 4, y - 4, x + 4, y + 4], 0),
                (0, _) => ([x - 2 - 12 * flip, y - 20, x + 14 - 12 * flip, y + 4], 0),
                _ => ([x, y, x, y], radius),
            }
        });
        for (number, shape) in (0..).zip(shapes) {
            let all: i32 = (0..6).filter(|other| touch(shape, shapes[*other])).map(|other| 1 << other).sum();
            let expected = [number, all, all & 0b101101 & !(1 << number), touch(shape, ([250, 0, 251, 1], 0)).into()];
            assert_eq!(puppet.ask("Touches", &[number]), expected, "{shapes:?}");
            hits += all.count_ones() - 1;
        }
    }
    assert!(hits > 300);
}

#[test]
fn drawing_turns_tall_sprites_off() {
    let body = "nes.set_background_color($0F); UseTallSprites(true); CreateSprite(DotMain, 100, 100);
        while true do begin DrawSprites; NextFrame end;";
    let project = game("", "", body);
    let source = project.text("src/main.pas").replace("Tweens", "Screen");
    let mut console = Console::started(&built(&project.with("src/main.pas", source), ""));
    (0..3).for_each(|_| _ = console.frame());
    dot().placed((96, 96)).assert_shown(&console.picture(), "the dot");
}

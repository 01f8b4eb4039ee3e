//! Sprites from PNG files.

use super::*;
use png::{BitDepth, ColorType};

const ONE: &str = "[sprites]\nhero = \"a.png\"";

fn sheet(frames: &[Canvas]) -> Canvas {
    let width = frames[0].width;
    Canvas::new(width * frames.len(), frames[0].height(), |x, y| frames[x / width].at(x % width, y))
}

#[test]
fn frames_are_drawn_and_mirror_images_share_tiles() {
    let first = figure(16, 24, &PALETTES[1], 1);
    let frames = [
        first.clone(),
        Canvas::new(16, 24, |x, y| first.at(15 - x, y)),
        Canvas::new(16, 24, |x, y| first.at(x, 23 - y)),
    ];
    let art = "[sprites.hero]\nfile = \"a.png\"\nframe-size = [16, 24]\nanimations.walk = [0, 1, 2]";
    let project =
        shown_sprites(art, &["hero.walk_0", "hero.walk_1", "hero.walk_2"]).with("a.png", sheet(&frames).png());
    assert_steps(&project, &frames.map(|frame| anchored(&frame, (8, 12))));
    assert_eq!(tile_count(&project, 1), 6);
}

#[test]
fn sprites_have_their_colours_without_the_unit() {
    let frame = figure(8, 8, &PALETTES[2], 9);
    let program = "program Game; var M: metasprite; begin M := nes.metasprite_create(hero.main_0);
        nes.set_background_color($0F); nes.metasprite_set_position(M, 100, 100); nes.metasprite_show(M); nes.run; end.";
    let mut console =
        Console::started(&rom(&project(ONE, "", "").with("src/main.pas", program).with("a.png", frame.png())));
    console.frame();
    anchored(&frame, (4, 4)).assert_shown(&console.picture(), "the first picture");
}

#[test]
fn a_frame_takes_few_sprites_wherever_its_pixels_lie() {
    let block = figure(8, 8, &PALETTES[0], 2);
    let frame = Canvas::new(32, 32, |_, _| CLEAR).with(&block, (3, 5)).with(&block, (11, 9)).with(&block, (21, 18));
    let project = shown_sprites(ONE, &["hero.main_0"]).with("a.png", frame.png());
    assert_eq!(sprite_count(&assert_steps(&project, &[anchored(&frame, (16, 16))])), 3);
}

#[test]
fn more_than_three_colours_are_drawn_in_layers() {
    let frame = figure(16, 16, &PALETTES[0], 3).with(&figure(6, 6, &PALETTES[1], 4), (1, 1));
    let project = shown_sprites(ONE, &["hero.main_0"]).with("a.png", frame.png());
    assert_eq!(sprite_count(&assert_steps(&project, &[anchored(&frame, (8, 8))])), 5);
}

#[test]
fn random_frames_of_twelve_colours_are_drawn() {
    let mut random = fastrand::Rng::with_seed(5);
    let frames: Vec<_> = (0..10)
        .map(|seed| {
            (0..3).fold(Canvas::new(24, 32, |_, _| CLEAR), |frame, _| {
                let part = figure(random.usize(2..10), random.usize(2..14), &PALETTES[random.usize(..4)], seed);
                frame.with(&part, (random.usize(..16), random.usize(..20)))
            })
        })
        .collect();
    let names: Vec<_> = (0..10).map(|number| format!("hero.main_{number}")).collect();
    let art = "[sprites]\nhero = { file = \"a.png\", frame-size = [24, 32], anchor = [3, 30] }";
    let project = shown_sprites(art, &names.iter().map(String::as_str).collect::<Vec<_>>());
    let expected: Vec<_> = frames.iter().map(|frame| anchored(frame, (3, 30))).collect();
    assert_steps(&project.with("a.png", sheet(&frames).png()), &expected);
}

#[test]
fn transparency_comes_from_the_file_or_from_the_manifest() {
    let frame = figure(8, 8, &PALETTES[2], 6);
    let palette = [&[CLEAR], &PALETTES[2][..]].concat();
    let indexes: Vec<_> =
        frame.colors.iter().map(|color| palette.iter().position(|it| it == color).unwrap() as u8).collect();
    let indexed = frame.png_of(ColorType::Indexed, BitDepth::Eight, &indexes, &palette);
    assert_steps(&shown_sprites(ONE, &["hero.main_0"]).with("a.png", indexed), &[anchored(&frame, (4, 4))]);

    let opaque = Canvas::new(8, 8, |_, _| 0x30).with(&frame, (0, 0)).png();
    assert_refused(&project(ONE, "", "").with("a.png", &opaque), &["E6044", "transparent = \"#ffffff\""]);
    let art = "[sprites]\nhero = { file = \"a.png\", transparent = \"#FFFFFF\" }";
    assert_steps(&shown_sprites(art, &["hero.main_0"]).with("a.png", opaque), &[anchored(&frame, (4, 4))]);
}

#[test]
fn a_sprite_may_have_its_own_palette_and_a_tile_set_may_serve_sprites() {
    let (frame, spark) = (figure(8, 8, &PALETTES[0], 7), figure(8, 8, &PALETTES[3], 8));
    let art =
        "[palettes]\nboss = [0, 0, 0, 0, 0, 0x21, 0x01, 0x11]\n[tiles]\nspark = { file = \"s.png\", sprites = true }
               [sprites]\nboss = { file = \"a.png\", palette = \"boss\" }";
    let steps = [
        "S := nes.sprite_create(); nes.sprite_set_tile(S, SparkTiles); nes.sprite_set_position(S, 8, 15); nes.sprite_show(S)",
        "nes.sprite_hide(S); UseSpritePalette(BossPalette); M := nes.metasprite_create(boss.main_0);
         nes.metasprite_set_position(M, 100, 100); nes.metasprite_show(M)",
    ];
    let project =
        stepping(art, "var S: sprite; M: metasprite;", &steps).with("a.png", frame.png()).with("s.png", spark.png());
    assert_steps(&project, &[spark.placed((8, 16)), anchored(&frame, (4, 4))]);
}

#[test]
fn what_sprites_cannot_show_is_refused() {
    let many: Vec<_> = (1..14).map(|code| code + code / 13 * 4).collect();
    let grid = "[sprites]\nhero = { file = \"a.png\", frame-size = [16, 16] }";
    let cases: [(_, _, &[&str]); 6] = [
        (ONE, figure(72, 8, &[0x30], 1), &["E6042", "9 sprites on one line", "marked.png"]),
        (ONE, figure(64, 72, &[0x30], 1), &["E6042", "64 sprites"]),
        (ONE, figure(16, 16, &many, 1), &["E6042", "no room for the colours", "$0C"]),
        (grid, figure(160, 112, &PALETTES[0], 1), &["E6043", "x 64, y 96"]),
        (grid, figure(40, 16, &[0x30], 1), &["E6044", "frame-size"]),
        ("[sprites.a]\nfile = \"a.png\"\nanimations.b = [1]", figure(8, 8, &[0x30], 1), &["E6044", "frame 1"]),
    ];
    for (art, canvas, parts) in cases {
        assert_refused(&project(art, "", "").with("a.png", canvas.png()), parts);
    }
}

#[test]
fn a_frame_that_reaches_too_far_is_refused_before_it_is_baked() {
    let corners = Canvas::new(512, 512, |x, y| if x == y && x % 511 == 0 { 0x16 } else { CLEAR });
    let art = "[sprites]\na = { file = \"a.png\", back-ends = [\"tiles\"], rotations = 64, scales = [4] }";
    let project = project(art, "", "").with("a.png", corners.png());
    for target in ["nes", "snes"] {
        assert!(project.refusal(&format!("build --target {target}")).contains("over 128 pixels from its anchor"));
    }
}

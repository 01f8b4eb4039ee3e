//! The unit Screen and the upload scheduler: every write arrives, in order and in time.

use super::*;
use crate::support::{LEVELS, repository};

/// Makes random calls, and keeps what they should leave in the two nametables.
fn random_calls(count: usize) -> (String, Vec<u8>) {
    let (mut random, mut text, mut video) = (fastrand::Rng::with_seed(11), String::new(), vec![0; 2048]);
    for _ in 0..count {
        let (column, row, value) = (random.usize(..68), random.usize(..32), random.u8(..));
        let (width, height) = (random.usize(..70), random.usize(..12));
        let pattern = (0..40).map(|at| (at, 3 * at as u8 + 1));
        let word: String = (0..random.usize(..50)).map(|_| random.alphanumeric()).collect();
        let letters = |word: &str| word.bytes().enumerate().map(|(at, letter)| (column + at, row, letter)).collect();
        let (call, tiles): (_, Vec<_>) = match random.u8(..10) {
            0 => (format!("PutTile({column}, {row}, {value})"), vec![(column, row, value)]),
            1 => (
                format!("PutRow({column}, {row}, Pattern)"),
                pattern.map(|(at, tile)| (column + at, row, tile)).collect(),
            ),
            2 => (
                format!("PutColumn({column}, {row}, Pattern)"),
                pattern.map(|(at, tile)| (column, row + at, tile)).collect(),
            ),
            3 => {
                let cells = (0..width * height).map(|at| (column + at % width, row + at / width, value));
                (format!("FillTiles({column}, {row}, {width}, {height}, {value})"), cells.collect())
            }
            4 => (format!("Print({column}, {row}, '{word}')"), letters(&word)),
            5 => {
                let (number, digits) = (random.u32(..) >> random.u8(..32), height.clamp(1, 10));
                let shown = format!("{:0digits$}", u64::from(number).min(10_u64.pow(digits as u32) - 1));
                (format!("PrintNumber({column}, {row}, {number}, {digits})"), letters(&shown))
            }
            6 => {
                (format!("nes.set_tile({}, {}, {value})", column % 32, row % 30), vec![(column % 32, row % 30, value)])
            }
            7 => {
                video[960 + row % 8 * 8 + column % 8] = value;
                (format!("nes.set_attribute({}, {}, {value})", column % 8, row % 8), Vec::new())
            }
            8 if column < 64 && row < 30 => {
                let (byte, shift) = (
                    &mut video[column / 32 * 1024 + 960 + row / 4 * 8 + column % 32 / 4],
                    (column & 2) + 2 * (row & 2),
                );
                *byte = *byte & !(3 << shift) | (value & 3) << shift;
                (format!("PutPalette({column}, {row}, {})", value & 3), Vec::new())
            }
            _ => ("Frame".into(), Vec::new()),
        };
        for (column, row, tile) in tiles.into_iter().filter(|&(column, row, _)| column < 64 && row < 30) {
            video[column / 32 * 1024 + row * 32 + column % 32] = tile;
        }
        writeln!(text, "{call};").unwrap();
    }
    (text, video)
}

fn screen_program(declarations: &str, body: &str) -> Project {
    let source = format!(
        "program P;\nuses Console, Screen;\nvar Step: byte absolute $07FF;\n{declarations}\nbegin\n{body}\nend."
    );
    Project::new().with("main.pas", source)
}

/// Runs until `Step` is this, and lets a frame pass.
fn reach(console: &mut Console, step: u8) {
    let mut frames = (0..3000).map(|_| (console.frame().late_writes, console.peek(0x7FF)));
    assert!(frames.any(|(late, now)| {
        assert_eq!(late, 0, "late writes");
        now == step
    }));
}

#[test]
fn a_flood_of_writes_arrives_whole_in_order_and_in_time() {
    let (calls, expected) = random_calls(300);
    let pattern: Vec<_> = (0..40).map(|at| (3 * at + 1).to_string()).collect();
    let declarations = format!(
        "const Pattern: array[0..39] of byte = ({}); bank 2; var S: sprite; Level: byte = 0;
        procedure Frame; bank 1; begin inc(Level); SetBrightness(Level mod 9 - 4); NextFrame; end;",
        pattern.join(", ")
    );
    let sprite = "S := nes.sprite_create(); nes.sprite_show(S);";
    let starts = [("NextFrame;", ""), ("nes.run;", ""), ("NextFrame; HidePicture;", "ShowPicture;")];
    let banked = ["-O2 --mapper mmc3", "-Os --mapper uxrom"].map(|options| (options, starts[0]));
    for (level, (before, after)) in LEVELS.into_iter().zip(starts).chain(banked) {
        let body = format!(
            "{sprite} {before}\n{calls}{after} while StillDrawing do NextFrame; Step := 1; repeat NextFrame until false;"
        );
        let rom = screen_program(&declarations, &body).build(&format!("main.pas --mirroring vertical {level}"));
        for mut console in [Console::started(&rom), Console::started_on_pal(&rom)] {
            reach(&mut console, 1);
            let shown: Vec<_> = (0x2000..0x2800).map(|address| console.peek_video(address)).collect();
            assert!(shown == expected, "{level} {before}: {:?}", (0..2048).find(|at| shown[*at] != expected[*at]));
        }
    }
}

#[test]
fn what_one_vblank_cannot_take_is_carried_over_while_the_game_goes_on() {
    let body = "NextFrame; FillTiles(0, 0, 32, 3, 7); Step := 1; NextFrame; Step := 2 + ord(StillDrawing); NextFrame; Step := 4;";
    let mut console = Console::started(&screen_program("", body).build("main.pas"));
    let steps = [(); 3].map(|()| (console.frame(), console.peek(0x7FF), console.peek_video(0x2000 + 95)));
    assert_eq!(steps.map(|(_, step, tile)| (step, tile)), [(1, 0), (3, 0), (4, 7)]);
}

#[test]
fn a_fade_leaves_the_palettes_as_they_were() {
    let body = "nes.set_background_palette(0, $0F, $1D, $26, $30); FadeTo(-1, 2); Step := 1; NextFrame;
        FadeTo(Darkest, 1); Step := 2; NextFrame; FadeTo(1, 0); Step := 3; NextFrame;
        FadeTo(Brightest, 1); Step := 4; NextFrame; FadeTo(0, 3); Step := 5; NextFrame;";
    let mut console = Console::started(&screen_program("", body).build("main.pas"));
    let expected = [[0x0F, 0x0F, 0x16, 0x20], [0x0F; 4], [0x00, 0x10, 0x36, 0x30], [0x30; 4], [0x0F, 0x1D, 0x26, 0x30]];
    for (step, colors) in (1..).zip(expected) {
        reach(&mut console, step);
        assert_eq!([0, 1, 2, 3].map(|entry| console.peek_video(0x3F00 + entry)), colors, "step {step}");
    }
}

#[test]
fn text_and_palettes_land_on_a_loaded_screen_that_scrolls() {
    let (picture, font) =
        (scenery(256, 240, 2), Canvas::new(24, 8, |x, y| if x / 8 + 2 > y { PALETTES[0][x / 8] } else { CLEAR }));
    let colors = PALETTES.map(|[one, two, three]| format!("15, {one}, {two}, {three}")).join(", ");
    let art = format!(
        "[palettes]\nown = [{colors}]\n[screens]\nroom = {{ file = \"room.png\", palette = \"own\" }}
        [tiles]\nfont = {{ file = \"font.png\", palette = \"own\" }}"
    );
    let text = "UseFont(FontTiles, 'A', 'C'); Print(2, 2, 'aB'); Print(2, 3, '?C'); PutPalette(3, 2, 0)";
    let project =
        stepping(&art, "", &["FillTiles(0, 0, 32, 3, 1); ShowScreen(RoomScreen)", text, "ScrollTo(512 + 3, 245)"]);
    let source = project.text("src/main.pas").replace("Art;", "Art, Screen;");
    let project = project.with("src/main.pas", source).with("room.png", picture.png()).with("font.png", font.png());
    let block =
        Canvas::new(16, 16, |_, _| BLACK).with(&font.part(0, 0, 16, 8), (0, 0)).with(&font.part(16, 0, 8, 8), (8, 8));
    let written = picture.with(&block, (16, 16));
    let scrolled = Canvas::new(256, 240, |x, y| if y < 235 { written.at((x + 3) % 256, y + 5) } else { BLACK });
    assert_steps(&project, &[picture, written, scrolled]);
}

#[test]
fn pattern_tables_tall_sprites_and_the_hit_flag() {
    let tiles: Vec<u8> =
        (0..8192).map(|at| if (4096..4096 + 32).contains(&at) && at % 16 < 8 { 0xFF } else { 0 }).collect();
    let body = "nes.set_background_palette(0, $0F, $30, 0, 0); nes.set_sprite_palette(0, $0F, $16, 0, 0);
        nes.sprite_show(0); nes.sprite_set_position(0, 50, 50); NextFrame; NextFrame; Step := 1 + 8 * ord(SpriteZeroHit); NextFrame;
        UsePatternTables(0, 1); NextFrame; Step := 2; NextFrame;
        UsePatternTables(1, 0); UseTallSprites(true); nes.sprite_set_tile(0, 1); NextFrame; NextFrame;
        Step := 2 + ord(SpriteZeroHit); NextFrame;";
    let mut console =
        Console::started(&screen_program("", body).with("tiles.chr", tiles).build("main.pas --chr tiles.chr"));
    for (step, counts) in (1..).zip([[0, 0], [0, 64], [256 * 240 - 128, 128]]) {
        reach(&mut console, step);
        assert_eq!([0x30, 0x16].map(|color| console.picture().iter().filter(|shown| **shown == color).count()), counts);
    }
}

#[test]
fn the_manuals_examples_build() {
    for page in ["screen", "world", "splits"] {
        let text = std::fs::read_to_string(repository(&format!("docs/{page}.md"))).unwrap();
        let blocks = |language| text.split("```").filter_map(move |block| block.strip_prefix(language));
        let manifest = format!("format = 1\n[project]\nname = \"game\"\n{}", blocks("toml\n").collect::<String>());
        assert!(blocks("pascal\n").next().is_some());
        for program in blocks("pascal\n") {
            super::splits::scroller().with("nespc.toml", &manifest).with("src/main.pas", program).build("build");
        }
    }
}

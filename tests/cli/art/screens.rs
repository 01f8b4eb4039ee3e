//! Screens, palettes and tile sets from PNG files.

use super::*;
use crate::support::{LEVELS, Script, nestopia_picture};
use png::{BitDepth, ColorType};

const ONE: &str = "[screens]\na = \"a.png\"";

fn packed(canvas: &Canvas, palette: &[u8], bits: usize) -> Vec<u8> {
    let index = |color: &u8| palette.iter().position(|known| known == color).unwrap() as u16;
    canvas
        .colors
        .chunks(8 / bits)
        .map(|pixels| pixels.iter().fold(0, |byte, color| byte << bits | index(color)) as u8)
        .collect()
}

#[test]
fn every_kind_of_png_is_drawn() {
    let colored = scenery(256, 240, 1);
    let four = [BLACK, 0x00, 0x10, 0x30];
    let grey = Canvas::new(256, 240, |x, y| four[(x / 3 + y / 5) % 4 * usize::from(x < 40 && y < 40)]);
    let two = Canvas::new(256, 240, |x, y| if (x + y) % 8 < 3 { 0x30 } else { BLACK });
    let thirteen = [&[BLACK], PALETTES.as_flattened()].concat();
    let samples = |canvas: &Canvas, channels: &[usize], bytes| -> Vec<u8> {
        canvas
            .colors
            .iter()
            .flat_map(|color| channels.iter().flat_map(move |at| vec![rgba(*color)[*at]; bytes]))
            .collect()
    };
    let mut files = Vec::new();
    for (depth, bytes) in [(BitDepth::Eight, 1), (BitDepth::Sixteen, 2)] {
        let kinds: [(_, _, &[usize]); 4] = [
            (&colored, ColorType::Rgba, &[0, 1, 2, 3]),
            (&colored, ColorType::Rgb, &[0, 1, 2]),
            (&grey, ColorType::GrayscaleAlpha, &[0, 3]),
            (&grey, ColorType::Grayscale, &[0]),
        ];
        files.extend(kinds.map(|(canvas, kind, channels)| {
            (canvas, canvas.png_of(kind, depth, &samples(canvas, channels, bytes), &[]))
        }));
    }
    let indexed: [(_, &[u8], _); 4] = [
        (&two, &[BLACK, 0x30], BitDepth::One),
        (&grey, &four, BitDepth::Two),
        (&colored, &thirteen, BitDepth::Four),
        (&colored, &thirteen, BitDepth::Eight),
    ];
    for (canvas, palette, depth) in indexed {
        let data = packed(canvas, palette, depth as usize);
        files.push((canvas, canvas.png_of(ColorType::Indexed, depth, &data, palette)));
        if palette.len() <= 4 {
            files.push((canvas, canvas.png_of(ColorType::Grayscale, depth, &data, &[])));
        }
    }
    let list: String = (0..files.len()).map(|number| format!("s{number} = \"{number}.png\"\n")).collect();
    let steps: Vec<_> = (0..files.len()).map(|number| format!("ShowScreen(S{number}Screen)")).collect();
    let project = stepping(&format!("[screens]\n{list}"), "", &steps);
    let project = files
        .iter()
        .enumerate()
        .fold(project, |project, (number, (_, file))| project.with(&format!("{number}.png"), file));
    assert_steps(&project, &files.iter().map(|(canvas, _)| (*canvas).clone()).collect::<Vec<_>>());
}

#[test]
fn colours_are_matched_to_the_nearest_or_by_the_artists_table() {
    let canvas = scenery(256, 240, 2);
    let file = |change: fn([u8; 4]) -> [u8; 4]| {
        let data: Vec<_> = canvas.colors.iter().flat_map(|color| change(rgba(*color))).collect();
        canvas.png_of(ColorType::Rgba, BitDepth::Eight, &data, &[])
    };
    let near = file(|[r, g, b, a]| [r.saturating_add(6), g.saturating_sub(5), b.saturating_sub(4), a]);
    assert_steps(&shown_screens(ONE, &["AScreen"]).with("a.png", near), std::slice::from_ref(&canvas));

    let table: Vec<_> = (0..64).map(rgba).flat_map(|[r, g, b, _]| [b, r, g]).collect();
    let project = shown_screens(&format!("[art]\ncolors = \"odd.pal\"\n{ONE}"), &["AScreen"]).with("odd.pal", table);
    assert_steps(&project.with("a.png", file(|[r, g, b, a]| [b, r, g, a])), &[canvas]);
}

#[test]
fn two_colours_that_become_one_are_named() {
    let canvas = Canvas::new(2, 1, |_, _| 0);
    let file = canvas.png_of(ColorType::Rgb, BitDepth::Eight, &[255, 0, 0, 200, 30, 20], &[]);
    let said =
        project(ONE, "", "").with("a.png", file).nespc().arg("build").assert().success().get_output().stderr.clone();
    assert!(String::from_utf8(said).unwrap().contains("#ff0000 and #c81e14 both become the NES's $16"));
}

#[test]
fn a_large_picture_is_cut_into_screens_and_a_small_one_is_padded() {
    let (world, small) = (scenery(512, 480, 3), scenery(250, 100, 4));
    let steps =
        ["WorldMapScreen0", "WorldMapScreens[WorldMapColumns + WorldMapRows - 1]", "WorldMapScreen1", "SmallScreen"];
    let project = shown_screens("[screens]\nworld-map = \"w.png\"\nsmall = \"s.png\"", &steps);
    let project = project.with("w.png", world.png()).with("s.png", small.png());
    let part = |x, y| world.part(x, y, 256, 240);
    assert_steps(&project, &[part(0, 0), part(256, 240), part(256, 0), small.placed((0, 0))]);
}

#[test]
fn recoloured_screens_share_their_tiles() {
    let day = scenery(256, 240, 5);
    let inverted = |color: u8| PALETTES.iter().find_map(|it| Some(it[2 - it.iter().position(|c| *c == color)?]));
    let night = Canvas::new(256, 240, |x, y| inverted(day.at(x, y)).unwrap_or(0x0C));
    let project = shown_screens("[screens]\nday = \"d.png\"\nnight = \"n.png\"", &["DayScreen", "NightScreen"]);
    let project = project.with("d.png", day.png()).with("n.png", night.png());
    assert_steps(&project, &[day, night]);
    assert_eq!(tile_count(&project, 0), 20);
}

#[test]
fn a_tile_set_keeps_its_order_and_its_colours_on_a_screen() {
    let font = figure(16, 8, &[0x30, 0x16], 1);
    let steps = [
        "ShowScreen(AScreen); nes.set_tile(2, 1, FontTiles + FontTileCount - 1); nes.set_tile(3, 1, FontTiles)",
        "if (nes.get_tile(3, 1) = FontTiles) and (nes.get_tile(31, 29) <> nes.get_tile(0, 0)) then ShowScreen(AScreen)",
    ];
    let project = stepping(&format!("[tiles]\nfont = \"f.png\"\n{ONE}\n"), "", &steps).with("f.png", font.png());
    let field = Canvas::new(256, 240, |_, y| if y > 180 { 0x1A } else { 0x21 });
    let written = field.with(&font.part(8, 0, 8, 8), (16, 8)).with(&font.part(0, 0, 8, 8), (24, 8));
    assert_steps(&project.with("a.png", field.png()), &[written, field]);
}

#[test]
fn palettes_can_be_fixed_and_swapped() {
    let canvas = Canvas::new(256, 240, |x, y| [BLACK, 0x30, 0x16, 0x01][(x + y) % 4]);
    let art = "[palettes]\nday = [0x0F, 0x30, 0x16, 0x01]\nnight = [0x0C, 0x00, 0x06, 0x02]
               [screens]\na = { file = \"a.png\", palette = \"day\" }";
    let steps =
        ["ShowScreen(AScreen)", "UseBackgroundPalette(NightPalette)", "UseBackgroundPalette(PaletteOfScreen[AScreen])"];
    let night = Canvas::new(256, 240, |x, y| [0x0C, 0x00, 0x06, 0x02][(x + y) % 4]);
    assert_steps(&stepping(art, "", &steps).with("a.png", canvas.png()), &[canvas.clone(), night, canvas]);
}

#[test]
fn a_screen_changes_cleanly_from_an_update_callback_at_every_level() {
    let (a, b) = (scenery(256, 240, 6), scenery(256, 240, 7));
    let program = "program Game; uses Art; var Count: byte;
        procedure Update; begin inc(Count); if Count = 5 then ShowScreen(BScreen); end;
        begin ShowScreen(AScreen); nes.on_update(Update); nes.run; end.";
    let project = project(&format!("{ONE}\nb = \"b.png\""), "", "").with("src/main.pas", program);
    let project = project.with("a.png", a.png()).with("b.png", b.png());
    for level in LEVELS {
        let rom = project.build(&format!("build {level}"));
        let console = Console::play(&rom, &Script::default(), 12, |number, console, load| {
            let picture = console.picture();
            let shows =
                |canvas: &Canvas| canvas.colors.iter().map(|color| u16::from(*color)).eq(picture.iter().copied());
            assert!(shows(&a) || shows(&b) || picture.iter().all(|color| *color == picture[0]), "frame {number}");
            assert_eq!(load.late_writes, 0);
        });
        b.assert_shown(&console.picture(), level);
        let mut pairs: Vec<_> = b.colors.iter().zip(nestopia_picture(&rom, 40)).collect();
        pairs.sort();
        pairs.dedup();
        assert_eq!(pairs.len(), 13, "on Nestopia, each colour of the source is one colour");
    }
}

#[test]
fn a_cell_with_too_many_colours_is_refused_and_marked() {
    let stripes = Canvas::new(4, 1, |x, _| [0x11, 0x16, 0x1A, 0x30][x]);
    let project = project(ONE, "", "").with("a.png", stripes.placed((50, 70)).png());
    let colors = "$0F (#030303), $11 (#1455d9), $16 (#ae2b1c), $1A (#0e8900), $30 (#ffffff)";
    // The second build replaces the first one's marked copy.
    for _ in 0..2 {
        assert_refused(&project, &["E6042", "nespc.toml:5:5", "at x 48, y 64", colors, "build/a-a.marked.png"]);
    }
    let marked = nespc::assets::png::decode(&project.read("build/a-a.marked.png")).unwrap();
    assert_eq!(marked.get((4 * 48 - 1, 4 * 64 - 1)), Some([255, 0, 0, 255]));
    assert_eq!(marked.get((4 * 53, 4 * 70)), Some(rgba(0x30)));
}

#[test]
fn other_things_that_cannot_be_shown_are_refused() {
    let fifth = Canvas::new(16, 16, |x, _| [0x13, 0x18, 0x3C][x % 3]);
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Canvas::new(256, 240, |_, _| if random.bool() { 0x30 } else { BLACK });
    let pair = Canvas::new(2, 1, |_, _| 0);
    let cases: [(_, &[&str]); 4] = [
        (scenery(256, 240, 1).with(&fifth, (32, 16)).png(), &["E6042", "x 32, y 16", "no palette holds", "$3C"]),
        (noise.png(), &["E6043", "961 tiles", "marked.png"]),
        (scenery(300, 240, 1).png(), &["E6044", "300 by 240"]),
        (pair.png_of(ColorType::GrayscaleAlpha, BitDepth::Eight, &[0, 255, 0, 128], &[]), &["x 1, y 0 is partly"]),
    ];
    cases.into_iter().for_each(|(file, parts)| assert_refused(&project(ONE, "", "").with("a.png", file), parts));
}

#[test]
fn corrupt_and_enormous_pictures_are_refused() {
    let good = scenery(32, 32, 1).png();
    let mut enormous = good.clone();
    enormous[16..24].copy_from_slice(&[60000u32.to_be_bytes(); 2].concat());
    let sum = crc32fast::hash(&enormous[12..29]);
    enormous[29..33].copy_from_slice(&sum.to_be_bytes());
    for (file, code) in
        [(&enormous[..], "E6041"), (&good[..good.len() / 2], "E6040"), (b"GIF89a", "E6040"), (b"", "E6040")]
    {
        assert_refused(&project(ONE, "", "").with("a.png", file), &[code, "a.png"]);
    }
    assert_refused(&project(ONE, "", ""), &["E6040", "cannot read"]);
    let pixels = |file: &[u8]| nespc::assets::png::decode(file).ok().map(|image| image.pixels);
    assert!(damaged(&good, 2000).filter_map(|file| pixels(&file)).all(|read| Some(read) == pixels(&good)));
}

#[test]
fn forty_screens_fit_one_cartridge() {
    let blocks = scenery(16 * 12, 16, 9);
    let mut random = fastrand::Rng::with_seed(3);
    let mut runs = std::iter::repeat_with(|| vec![random.usize(..12); random.usize(1..8)]).flatten();
    let layout: Vec<_> = runs.by_ref().take(40 * 240).collect();
    let rooms = Canvas::new(256, 40 * 240, |x, y| blocks.at(16 * layout[y / 16 * 16 + x / 16] + x % 16, y % 16));
    let steps = ["ShowScreen(AScreen0)", "ShowScreen(AScreens[Step + 38])"];
    let project = stepping(ONE, "", &steps).with("a.png", rooms.png());
    assert_steps(&project, &[rooms.part(0, 0, 256, 240), rooms.part(0, 39 * 240, 256, 240)]);
}

#[test]
fn more_screens_than_the_fixed_bank_holds_lie_in_switched_banks() {
    let picture = scenery(256 * 8, 240 * 10, 4);
    let steps = ["ShowScreen(WorldScreen0)", "ShowScreen(WorldScreens[Step * 79])", "ShowScreen(WorldScreen20)"];
    let shown = [0, 79, 20].map(|number| picture.part(number % 8 * 256, number / 8 * 240, 256, 240));
    for mapper in ["uxrom", "mmc3"] {
        let art = format!("[cartridge]\nmapper = \"{mapper}\"\n[screens]\nworld = \"world.png\"");
        let project = stepping(&art, "", &steps).with("world.png", picture.png());
        assert_steps(&project, &shown);
        assert!(project.read("build/game.nes")[4] > 4, "the screens fit one address space");
    }
}

#[test]
fn a_file_that_is_no_still_png_is_named_for_what_it_is() {
    let mut animated = Vec::new();
    let mut encoder = png::Encoder::new(&mut animated, 1, 1);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    [[0], [255]].iter().for_each(|frame| writer.write_image_data(frame).unwrap());
    writer.finish().unwrap();
    let cases: [(&[u8], _); 5] = [
        (&animated, "animated PNG of 2 frames"),
        (b"\xFF\xD8\xFF\xE0\0\x10JFIF", "it is a JPEG picture"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"", "it is empty"),
        (&Canvas::new(256 * 257, 1, |_, _| BLACK).png(), "257 screens"),
    ];
    for (file, cause) in cases {
        assert_refused(&project(ONE, "", "").with("a.png", file), &["a.png", cause]);
    }
}

//! On the SNES: pictures keep their own colours, and sheets that outgrow video memory are streamed.

use super::{assert_refused, project, scenery};
use crate::support::{Project, Snes, repository};
use nespc::assets::image::Image;
use nespc::assets::png::{decode, encode};
use nespc::play::libretro::Memory;
use std::fs;

const BUDGET: usize = 4096;
const SPRITE_TILES: usize = 0xC000;
const TOP_LINE: usize = 8;

/// Colours of 15 bits, where there are any.
#[derive(Clone, PartialEq)]
struct Drawing {
    width: usize,
    colors: Vec<Option<u16>>,
}

impl Drawing {
    fn new(width: usize, height: usize, mut color: impl FnMut(usize, usize) -> Option<u16>) -> Self {
        Self { width, colors: (0..width * height).map(|at| color(at % width, at / width)).collect() }
    }

    fn read(png: &[u8]) -> Self {
        let image = decode(png).unwrap();
        let color = |[red, green, blue, alpha]: [u8; 4]| {
            (alpha > 0).then(|| [blue, green, red].iter().fold(0, |all, part| all << 5 | u16::from(part >> 3)))
        };
        Self { width: image.width as usize, colors: image.pixels.into_iter().map(color).collect() }
    }

    fn png(&self) -> Vec<u8> {
        let part = |color: u16, shift: u16| (color >> shift << 3) as u8;
        let pixel = |color: &Option<u16>| color.map_or([0; 4], |it| [part(it, 0), part(it, 5), part(it, 10), 255]);
        let blank = Image::filled(self.width as u32, (self.colors.len() / self.width) as u32, 0).unwrap();
        encode(&blank.with_pixels(self.colors.iter().map(pixel).collect()), "").unwrap()
    }

    fn part(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        Self::new(width, height, |x, y| self.colors[(top + y) * self.width + left + x])
    }

    /// Whether a picture has it at this place, on black.
    fn is_in(&self, picture: &[u16], (left, top): (usize, usize)) -> bool {
        let shown = |at: usize| picture[(top - TOP_LINE + at / self.width) * 256 + left + at % self.width];
        self.colors.iter().enumerate().all(|(at, color)| color.unwrap_or(0) == shown(at))
    }
}

/// Noise in the fifteen colours of a palette.
fn noise(palette: usize, seed: usize) -> Option<u16> {
    Some((palette * 4001 + 67 * fastrand::Rng::with_seed(seed as u64).usize(1..=15)) as u16)
}

fn started(project: &Project) -> Snes {
    project.run("nespc build --toolchain=builtin --target=snes");
    Snes::new(&project.read("build/game.sfc"))
}

#[test]
fn a_screen_is_shown_from_the_same_file_or_from_a_richer_one() {
    let plain = scenery(256, 240, 1).png();
    // 600 tiles, in all eight palettes.
    let rich = Drawing::new(256, 240, |x, y| {
        let tile = (y / 8 * 32 + x / 8) % 600;
        noise(tile % 8, tile * 64 + y % 8 * 8 + x % 8)
    });
    for (art, expected) in
        [("a = \"a.png\"", Drawing::read(&plain)), ("a = { file = \"a.png\", snes-file = \"b.png\" }", rich.clone())]
    {
        let project = project(&format!("[screens]\n{art}"), "", "ShowScreen(AScreen); NextFrame; NextFrame;");
        let project = project.with("a.png", &plain).with("b.png", rich.png());
        let picture = started(&project).run(16).picture();
        assert!(expected.part(0, TOP_LINE, 256, 224).is_in(&picture, (0, TOP_LINE)), "{art}");
        project.run("nespc build");
    }
}

#[test]
fn what_the_snes_cannot_show_is_refused() {
    let gaudy = Drawing::new(16, 8, |x, y| Some(if x < 8 { 0 } else { (8 * y + x) as u16 }));
    let project = project("target = \"snes\"\n[screens]\na = \"a.png\"", "", "").with("a.png", gaudy.png());
    assert_refused(&project, &["the tile at x 8, y 0 has too many colours", "marked.png"]);
}

fn sprite_project(art: &str, declarations: &str, body: &str) -> Project {
    let project = project(art, declarations, body);
    let source = project.text("src/main.pas").replace("Console, Art", "Console, Art, Sprites");
    project.with("src/main.pas", source)
}

#[test]
fn sprites_keep_their_pixels_when_flipped_and_at_the_edges() {
    // Two palettes, and a part small enough for a sprite of 8 pixels.
    let hero = Drawing::new(24, 24, |x, y| noise(1 + x / 16, y * 24 + x).filter(|_| x + y > 0));
    let body = "CreateSprite(HeroMain, 40, 40); CreateSprite(HeroMain, -5, 100); CreateSprite(HeroMain, 245, 2);
        S := CreateSprite(HeroMain, 124, 124); SetFlipX(S, true); SetFlipY(S, true);
        while true do begin DrawSprites; NextFrame; end;";
    let art = "[sprites]\nhero = { file = \"hero.png\", anchor = [0, 0] }";
    let picture = started(&sprite_project(art, "var S: TSprite;", body).with("hero.png", hero.png())).run(12).picture();
    assert!(hero.is_in(&picture, (40, 40)));
    assert!(hero.part(5, 0, 19, 24).is_in(&picture, (0, 100)));
    assert!(hero.part(0, 6, 11, 18).is_in(&picture, (245, TOP_LINE)));
    assert!(Drawing { colors: hero.colors.iter().rev().copied().collect(), ..hero }.is_in(&picture, (100, 100)));
}

#[test]
fn frames_of_several_rows_arrive_whole_beside_new_colours() {
    // Nine squares, and the 32 that fill a vblank's budget.
    for (width, height) in [(48, 48), (128, 64)] {
        let sheet = Drawing::new(width, 3 * height, |x, y| noise(1, y * width + x).filter(|_| (x + y) % 3 == 0));
        let art = format!("[sprites]\nbig = {{ file = \"big.png\", frame-size = [{width}, {height}], stream = true }}");
        let body = "S := CreateSprite(BigMain, 100, 100);
            repeat inc(Clock); ShowFrame(S, BigMain, Clock mod 3); snes.set_background_color(0); DrawSprites; NextFrame; until false;";
        let mut snes =
            started(&sprite_project(&art, "var S: TSprite; Clock: byte;", body).with("big.png", sheet.png()));
        let corner = (100 - width / 2, 100 - height / 2);
        let frame = |picture: Vec<u16>| {
            (0..3).find(|frame| sheet.part(0, frame * height, width, height).is_in(&picture, corner))
        };
        let first = frame(snes.run(14).picture()).unwrap();
        (1..7).for_each(|later| assert_eq!(frame(snes.run(1).picture()), Some((first + later) % 3), "{width}"));
    }
}

/// The example's manifest and art, and each sheet's frames in the order of their animations.
fn parade() -> (Project, Vec<Vec<Drawing>>) {
    let manifest = fs::read_to_string(repository("examples/parade/nespc.toml")).unwrap();
    let project = Project::new().with_folder("examples/parade/art");
    let names = manifest.split("[sprites]").nth(1).unwrap().lines().filter_map(|line| line.split_once(' '));
    let sheets = names.map(|(name, _)| Drawing::read(&project.read(&format!("{name}.png"))));
    let sheets = sheets.map(|sheet| (0..32).map(|at| sheet.part(at % 8 * 32, at / 8 * 32, 32, 32)).collect()).collect();
    (project.with("nespc.toml", manifest.replace("art/", "").replace("parade", "game")), sheets)
}

#[test]
fn the_parade_runs_at_full_speed() {
    let source = fs::read_to_string(repository("examples/parade/src/main.pas")).unwrap();
    let project = parade().0.with("src/main.pas", source.replace("Clock: byte = 0", "Clock: byte absolute $1FFF"));
    let mut snes = started(&project);
    assert!(project.read("build/game.sfc").len() > 256 << 10);
    let clock = snes.run(40).ram()[0x1FFF];
    assert_eq!(snes.run(200).ram()[0x1FFF].wrapping_sub(clock), 200);
}

const FLOOD: &str = "program Flood;
uses Console, Art, Sprites;
const SlotBytes = 512;
var
  Updates: byte absolute $1FFF;
  All: array[0..15] of TSprite;
  I: byte;
begin
  for I := 0 to 15 do All[I] := CreateSprite(TAnimation(I + 1), 32 + 40 * (I mod 4), 32 + 40 * (I div 4));
  repeat
    { From update 20 each sprite has the next one's sheet. }
    for I := 0 to 15 do ShowFrame(All[I], TAnimation((I + ord(Updates >= 20)) mod 16 + 1), (Updates * 7 + I) mod 32);
    DrawSprites;
    NextFrame;
    if Updates < 40 then inc(Updates);
  until false;
end.";

#[test]
fn a_flood_of_frames_keeps_to_the_budget_loses_none_and_never_shows_half_of_one() {
    let (project, sheets) = parade();
    // A sheet that turns on the spot would be small enough to stay.
    let manifest = project.text("nespc.toml").replace("[32, 32]", "[32, 32], stream = true");
    let mut snes = started(&project.with("nespc.toml", manifest).with("src/main.pas", FLOOD));
    let place = |sprite: usize| (16 + 40 * (sprite % 4), 16 + 40 * (sprite / 4));
    let blank = Drawing::new(32, 32, |_, _| None);
    snes.run(4);
    while snes.ram()[0x1FFF] == 0 {
        snes.run(1);
    }
    let (mut pictures, mut has_appeared, mut most) = (0, [false; 16], 0);
    while snes.ram()[0x1FFF] < 40 {
        let before = snes.vram()[SPRITE_TILES..].to_vec();
        let picture = snes.run(1).picture();
        // A frame fills half of each of two rows of tiles.
        let halves = before.chunks(256).zip(snes.vram()[SPRITE_TILES..].chunks(256));
        most = most.max(256 * halves.filter(|(old, new)| old != new).count());
        for (sprite, has_appeared) in has_appeared.iter_mut().enumerate() {
            let mut frames = sheets[sprite].iter().chain(&sheets[(sprite + 1) % 16]);
            let is_whole = frames.any(|frame| frame.is_in(&picture, place(sprite)));
            assert!(
                is_whole || !*has_appeared && blank.is_in(&picture, place(sprite)),
                "{sprite} in picture {pictures}"
            );
            *has_appeared |= is_whole;
        }
        pictures += 1;
    }
    assert!((BUDGET - 512..=BUDGET).contains(&most), "{most} bytes");
    assert!(pictures > 60, "the updates did not wait: {pictures} pictures");
    let picture = snes.run(6).picture();
    assert!((0..16).all(|at| sheets[(at + 1) % 16][(40 * 7 + at) % 32].is_in(&picture, place(at))));

    // The sprites go on asking for the frames that they have.
    snes.0.memory_mut(Memory::Video)[SPRITE_TILES..].fill(0x5A);
    assert!(snes.run(4).vram()[SPRITE_TILES..].iter().all(|byte| *byte == 0x5A));
}

/// Six streams, whose three frames of 1 KiB are all of colour 1, 2 and 3.
fn streams(body: &str) -> Project {
    let art: String =
        ('a'..='f').map(|name| format!("{name} = {{ file = \"s.png\", frame-size = [64, 32] }}\n")).collect();
    let steps = "var Step: byte absolute $1FFF; S: TStream;\nprocedure Pause; begin inc(Step); NextFrame; end;";
    let frames = Drawing::new(64, 96, |_, y| Some(1 + y as u16 / 32));
    project(&format!("[tiles]\n{art}"), steps, &format!("NextFrame; {body} while true do Pause;"))
        .with("s.png", frames.png())
}

/// The frame that each stream has after each step.
fn streamed_frames(project: &Project, steps: u8, prepare: impl FnOnce(&mut [u8])) -> Vec<[u8; 6]> {
    let mut snes = started(project);
    prepare(snes.run(5).0.memory_mut(Memory::Video));
    let mut after = |step| {
        while snes.ram()[0x1FFF] <= step {
            snes.run(1);
        }
        std::array::from_fn(|stream| {
            let tiles = &snes.vram()[32 + 1024 * stream..][..1024];
            assert!(tiles.chunks(32).all(|tile| tile == &tiles[..32]));
            (tiles[0] & 1 | tiles[1] & 2).wrapping_sub(1)
        })
    };
    (1..=steps).map(&mut after).collect()
}

#[test]
fn streams_carry_over_in_order_and_a_newer_request_replaces_a_waiting_one() {
    let body = "for S := high(S) downto low(S) do StreamFrame(S, 1); StreamFrame(FStream, 2); Pause;
        StreamFrame(AStream, 2); StreamFrame(CStream, 2); Pause;";
    assert_eq!(streamed_frames(&streams(body), 2, |_| ()), [[0, 0, 1, 1, 1, 2], [2, 1, 2, 1, 1, 2]]);
}

#[test]
fn a_smaller_budget_holds_on_ntsc_and_on_pal() {
    const REGION: usize = 0x7FD9;
    let project = streams("snes.set_upload_budget(2048); for S := low(S) to high(S) do StreamFrame(S, 1);");
    project.run("nespc build --toolchain=builtin --target=snes");
    for region in [1, 2] {
        let mut rom = project.read("build/game.sfc");
        rom[REGION] = region;
        let mut snes = Snes::new(&rom);
        let arrived = |vram: &[u8]| (0..6).filter(|stream| vram[32 + 1024 * stream + 1023 - 30] != 0).count();
        let mut counts: Vec<_> = (0..16).map(|_| arrived(snes.run(1).vram())).skip(5).collect();
        counts.dedup();
        assert_eq!(counts, [0, 2, 4, 6]);
    }
}

#[test]
fn a_palette_in_the_snes_colors_fixes_the_order_and_can_be_swapped() {
    let palettes = r##"[palettes]
        day.snes-colors = [["#000000", "#080000", "#100000"], ["#000000", "#180000", "#200000"]]
        night = { colors = [15, 1, 2, 3], snes-colors = [["#000000", "#280000", "#300000"], ["#000000", "#380000", "#400000"]] }
        [screens]
        a = { file = "a.png", palette = "day" }
        [sprites]
        b = { file = "b.png", palette = "day", anchor = [0, 0], transparent = "none" }"##;
    let stripes = |first: u16| Drawing::new(16, 16, |x, _| Some(first + 3 - x as u16 / 4));
    let body = "ShowScreen(AScreen); UseBackgroundPalette(NightPalette); UseSpritePalette(NightPalette);
        CreateSprite(BMain, 40, 40); while true do begin DrawSprites; NextFrame; end;";
    let project = sprite_project(palettes, "", body).with("a.png", stripes(1).png()).with("b.png", stripes(1).png());
    let picture = started(&project).run(16).picture();
    assert!(stripes(5).part(0, 8, 16, 8).is_in(&picture, (0, 8)) && stripes(5).is_in(&picture, (40, 40)));
    assert_refused(&project, &["no colours for the NES"]);
}

#[test]
fn asking_for_what_a_stream_holds_moves_nothing() {
    let body = "NextFrame; NextFrame; StreamFrame(AStream, 0);
        StreamFrame(BStream, 1); StreamFrame(BStream, 0); StreamFrame(CStream, 1); Pause;";
    let wiped = streamed_frames(&streams(body), 1, |vram| vram[..0x2000].fill(0));
    assert_eq!(wiped, [[255, 255, 1, 255, 255, 255]]);
}

#[test]
fn the_nes_streams_into_tile_ram() {
    use super::{Canvas, PALETTES, assert_steps, figure, stepping};
    let frames = figure(16, 48, &PALETTES[1], 3);
    let draw =
        "UseBackgroundPalette(WaterTileColors); for I := 0 to 3 do nes.set_tile(I mod 2, I div 2, WaterTiles + I)";
    let steps = [draw, "StreamFrame(WaterStream, 2)", "StreamFrame(WaterStream, 1)"];
    let tiles = "[tiles]\nwater = { file = \"water.png\", frame-size = [16, 16] }";
    let project = |mapper| {
        stepping(&format!("[cartridge]\nmapper = \"{mapper}\"\n{tiles}"), "var I: byte;", &steps)
            .with("water.png", frames.png())
    };
    let expected: Vec<Canvas> = [0, 2, 1].map(|frame| frames.part(0, 16 * frame, 16, 16).placed((0, 0))).into();
    assert_steps(&project("uxrom"), &expected);
    assert_refused(&project("nrom"), &["the stream `water` needs", "uxrom"]);
}

#[test]
fn the_nes_keeps_its_pace_under_a_flood_of_large_frames() {
    let tiles = "[cartridge]\nmapper = \"uxrom\"\n[tiles]\na = { file = \"s.png\", frame-size = [32, 32] }";
    let body = "repeat inc(Clock); StreamFrame(AStream, min(Clock, 20) mod 3); NextFrame; until Clock = 100;";
    let frames = super::Canvas::new(32, 96, |_, y| super::PALETTES[0][y / 32]);
    let project = project(tiles, "var Clock: byte absolute $07FF;", body).with("s.png", frames.png());
    let mut console = crate::support::Console::started(&super::rom(&project));
    let clock = console.peek(0x07FF);
    (0..40).for_each(|_| _ = console.frame());
    assert_eq!(console.peek(0x07FF) - clock, 40);
    // Every pixel of frame 2 has colour 3.
    assert!((16..16 * 17).all(|address| console.peek_video(address) == 0xFF));
}

#[test]
fn the_examples_show_the_same_game_on_both_consoles() {
    for name in ["orrery", "swarm"] {
        let file = |path: &str| fs::read_to_string(repository(&format!("examples/{name}/{path}"))).unwrap();
        let project = Project::new().with_folder(&format!("examples/{name}/art"));
        let project = project
            .with("nespc.toml", file("nespc.toml").replace("art/", ""))
            .with("src/main.pas", file("src/main.pas"));
        let project = project.with("tests/a.play", "hold a+left\nwait 30\nscreenshot a.png");
        for target in ["nes", "snes"] {
            project.run(&format!("nespc test --update --no-checks -Os --toolchain=builtin --target {target}"));
        }
        let [nes, snes] = ["a", "a.snes"].map(|name| Drawing::read(&project.read(&format!("tests/{name}.png"))));
        // A tile sprite recolours the stars beside it on the NES, and a baked pixel between two colours may go either way.
        let differing =
            nes.part(0, TOP_LINE, 256, 224).colors.iter().zip(&snes.colors).filter(|(one, other)| one != other).count();
        assert!(differing < 16, "{name}: {differing} pixels");
    }
}

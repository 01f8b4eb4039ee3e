//! Bars and bands, on each kind of board and on each emulator, with lag frames.

use super::watch::{EMULATORS, Emulator, LAG, TOLD, watch};
use super::world::{Land, built};
use super::*;
use crate::sound;
use crate::support::repository;

const BAR: usize = 32;

/// The example, with lag, a wind that takes every speed, and `Told` set to the camera and the balloon.
pub fn scroller() -> Project {
    let read = |name: &str| std::fs::read(repository(&format!("examples/scroller/{name}"))).unwrap();
    let files =
        ["nespc.toml", "art/font.png", "art/valley.png", "art/balloon.png", "maps/valley.tmx", "maps/valley.tsx"];
    let source = String::from_utf8(read("src/main.pas")).unwrap();
    let source = source.replace("procedure DrawBar;", &format!("{TOLD}{LAG}\nprocedure DrawBar;")).replace(
        "    NextFrame;",
        "Speed := Ticks div 64 mod 9 + 1; Lag; NextFrame; Told[0] := 1; Told[1] := CameraX; Told[2] := X; Told[3] := Y;",
    );
    files.into_iter().fold(Project::new(), |project, name| project.with(name, read(name))).with("src/main.pas", source)
}

/// The example's map, painted without the importer.
fn valley(project: &Project) -> Canvas {
    const SKY: u8 = 0x21;
    let (tiles, text) = (Canvas::read_png(&project.read("art/valley.png")), project.text("maps/valley.tmx"));
    let layers = text.split("\"csv\">").skip(1).map(|rest| rest.split('<').next().unwrap().split(','));
    let layers: Vec<Vec<u32>> = layers.map(|cells| cells.map(|cell| cell.trim().parse().unwrap()).collect()).collect();
    Canvas::new(128 * 16, 13 * 16, |x, y| {
        let numbers = layers.iter().rev().map(|layer| layer[y / 16 * 128 + x / 16]).filter(|number| *number != 0);
        let mut colors = numbers.map(|number| {
            let (tile, across) = (number as u8 as usize - 1, if number >> 31 == 1 { 15 - x % 16 } else { x % 16 });
            tiles.at(tile % 8 * 16 + across, tile / 8 * 16 + y % 16)
        });
        colors.find(|color| *color != CLEAR).unwrap_or(SKY)
    })
}

fn assert_scroller(mapper: &str) {
    let rom = scroller().build(&format!("build --mapper {mapper}"));
    assert_valley(&rom, &rom, EMULATORS.into_iter().zip([2000, 300, 2000]));
}

/// The bar must stay as `reference` first shows it on the NES.
pub fn assert_valley(rom: &[u8], reference: &[u8], runs: impl IntoIterator<Item = (Emulator, u32)>) {
    let map = valley(&scroller());
    let mut console = Console::started(reference);
    console.run_until(|console| console.peek(0x7F0) == 1);
    console.frame();
    let bar: Vec<_> = console.picture()[..256 * BAR].iter().map(|color| *color as u8).collect();
    assert!([0x02, 0x28, 0x30].iter().all(|color| bar.contains(color)) && !bar.contains(&0x21));

    for (emulator, frames) in runs {
        let mut farthest = 0;
        watch(rom, emulator, frames, |mut frame| {
            let [_, camera, left, top, ..] = frame.told;
            farthest = farthest.max(camera);
            frame.assert_lines(|y| {
                let Some(y) = y.checked_sub(BAR) else { return bar[256 * y..][..256].into() };
                let mut line = map.colors[y * map.width + camera..][..256].to_vec();
                if (top..top + 24).contains(&y) {
                    line[left.saturating_sub(camera).min(256)..(left + 16).saturating_sub(camera).min(256)].fill(CLEAR);
                }
                line
            });
        });
        assert!(frames < 2000 || farthest == map.width - 256);
    }
}

#[test]
fn the_scroller_holds_its_bar_by_sprite_zero() {
    assert_scroller("nrom");
}

#[test]
fn the_scroller_holds_its_bar_by_the_scanline_counter() {
    assert_scroller("mmc3");
}

#[test]
fn both_toolchains_build_the_same_scroller() {
    let project = scroller();
    for mapper in ["nrom", "mmc3"] {
        project.run(&format!("nespc build --toolchain=cc65 --mapper {mapper} -o cc65.nes"));
        assert!(project.build(&format!("build --mapper {mapper}")) == project.read("cc65.nes"));
    }
}

/// The map's blocks meet the split, so that a write outside the horizontal blank shows.
fn racing(land: &Land, layout: &str, each_frame: &str) -> Project {
    let body = format!(
        "{layout}
        while true do
        begin
          MoveCamera(abs(Ticks * 5 mod 1400 - 700), 0);
          {each_frame}
          Lag;
          NextFrame;
          Told[0] := 1; Told[1] := CameraX; Told[2] := Ticks - 1;
        end;"
    );
    land.project("", &format!("{TOLD}{LAG}"), &body)
}

#[test]
fn a_top_bar_of_any_height_ends_between_two_lines() {
    let land = Land::new(64, 15);
    for (mapper, rows, extra) in
        [("nrom", 1, ""), ("uxrom", 3, "UseTallSprites(true);"), ("mmc1", 10, ""), ("mmc3", 1, ""), ("mmc3", 9, "")]
    {
        let rom = built(
            &racing(&land, &format!("{extra} ShowMap(LandMap, 0, 0); TopBar({rows}); RedrawMap;"), ""),
            &format!("--mapper {mapper}"),
        );
        for emulator in EMULATORS {
            watch(&rom, emulator, 150, |mut frame| {
                let camera = frame.told[1];
                frame.assert_lines(|y| {
                    let mut line = y.checked_sub(16 * rows).map_or_else(|| land.line(0, y), |y| land.line(camera, y));
                    // The bar may lend its corner to sprite 0.
                    line[..8 * usize::from(y / 8 == 2 * rows - 1 && mapper != "mmc3")].fill(CLEAR);
                    line
                });
            });
        }
    }
}

#[test]
fn a_clear_bar_gets_one_pixel_for_the_hit() {
    let land = Land::new(64, 13);
    watch(
        &built(&racing(&land, "TopBar(2); ShowMap(LandMap, 0, 0);", "PutTile(0, 3, 0);"), ""),
        Emulator::Tetanes,
        50,
        |mut frame| {
            let camera = frame.told[1];
            let bar = |y| (0..256).map(|x| if (x, y) == (0, BAR - 1) { CLEAR } else { BLACK }).collect();
            frame.assert_lines(|y| y.checked_sub(BAR).map_or_else(|| bar(y), |y| land.line(camera, y)));
        },
    );
}

#[test]
fn bands_and_a_bottom_bar_scroll_apart() {
    assert_bands(|project| built(project, "--mapper mmc3"), &EMULATORS);
}

pub fn assert_bands(build: impl Fn(&Project) -> Vec<u8>, emulators: &[Emulator]) {
    let mut land = Land::new(64, 15);
    // The first two columns repeat, so that 18 of them can be drawn over 32.
    (0..15 * 64).filter(|at| at % 64 < 34).for_each(|at| land.numbers[at] = land.numbers[at - at % 64 + at % 2]);
    let layout = "ShowMap(LandMap, 0, 0); for Burnt := 1 to 32 do MoveCamera(8 * Burnt, 0);
        TopBar(4); BottomBar(2); RedrawMap;";
    let bands =
        "ScrollBand(42, Ticks * 3); ScrollBand(0, Ticks div 2); ScrollBand(20, word(-Ticks)); ScrollBand(22, Ticks);";
    let rom = build(&racing(&land, layout, bands));
    for &emulator in emulators {
        watch(&rom, emulator, 300, |mut frame| {
            let [_, camera, ticks, ..] = frame.told;
            frame.assert_lines(|y| match y {
                0..20 => land.line(ticks / 2 % 32, y),
                20..22 => land.line((4096 - ticks) % 32, y),
                22..42 => land.line(ticks % 32, y),
                42..64 => land.line(ticks * 3 % 32, y),
                64..208 => land.line(camera, y - 64),
                _ => land.line(0, y),
            });
        });
    }
}

fn program(declarations: &str, body: &str) -> Project {
    let source = format!("program P;\nuses Screen, Split;\n{declarations}\nbegin\n{body}\nnes.run;\nend.");
    let stripes: Vec<u8> = (0..8192).map(|at| if at < 8 { 0xF0 } else { 0 }).collect();
    Project::new().with("main.pas", source).with("stripes.chr", stripes)
}

#[test]
fn a_split_by_irq_takes_under_150_cycles() {
    let busy = |layout: &str| {
        let mut console =
            Console::started(&program("", &format!("TopBar(0); {layout}")).build("main.pas --mapper mmc3"));
        (0..5).map(|_| console.frame().busy).last().unwrap()
    };
    let [none, one, two] = ["", "TopBar(2);", "TopBar(2); BottomBar(2);"].map(busy);
    println!("none {none}, first {}, second {}", one - none, two - one);
    assert!((100..150).contains(&(one - none)) && (100..150).contains(&(two - one)), "{none} {one} {two}");
}

#[test]
fn on_scanline_runs_a_routine_at_its_line() {
    let declarations = "var Mask: byte absolute $2001; Calls: byte absolute $07F0;
        procedure Hide; begin Mask := %00010110; inc(Calls); end;";
    for layout in ["", "TopBar(6);", "TopBar(2); ScrollBand(200, 3);"] {
        let body = format!("nes.set_background_palette(0, $0F, $30, 0, 0); nes.on_scanline(96, Hide); {layout}");
        let mut console =
            Console::started(&program(declarations, &body).build("main.pas --mapper mmc3 --chr stripes.chr"));
        (0..10).for_each(|_| _ = console.frame());
        let lit: Vec<_> =
            console.picture().chunks(256).map(|line| line.iter().filter(|color| **color == 0x30).count()).collect();
        assert!(
            lit[..96].iter().all(|count| *count == 128) && lit[97..].iter().all(|count| *count == 0),
            "{layout} {lit:?}"
        );
        assert_eq!(console.peek(0x7F0), 10);
    }
}

#[test]
fn a_hit_that_never_comes_leaves_the_game_running() {
    // The callback overwrites the PPU's sprite 0 after the DMA.
    let declarations = "var Oam: byte absolute $2004; Start: byte absolute $2003; Turns: byte absolute $07F0;
        procedure Spoil; begin Oam := $FF; Start := 0; end;
        procedure Update; begin inc(Turns); end;";
    let rom = program(declarations, "TopBar(2); nes.on_vblank(Spoil); nes.on_update(Update);").build("main.pas");
    let mut console = Console::started(&rom);
    (0..20).for_each(|_| _ = console.frame());
    assert_eq!((console.sprite(0)[0], console.peek(0x7F0)), (0xFF, 20));
}

#[test]
fn what_a_board_cannot_split_is_refused_at_the_call() {
    let full = [vec![0; 4095], vec![1; 4097]].concat();
    let cases = [
        ("BottomBar(2);", "", "mmc3"),
        ("ScrollBand(40, 0);", "--mapper mmc1", "mmc3"),
        ("nes.on_scanline(40, Idle);", "", "mmc3"),
        ("TopBar(2);", "--chr full.chr", "tile 255"),
        ("TopBar(2); nes.set_sprite_zero(1, 2, 3, 4);", "", "sprite 0"),
        ("TopBar(2); UsePatternTables(1, 0);", "--mapper mmc3", "pattern tables"),
    ];
    for (body, options, part) in cases {
        let said =
            program("procedure Idle; begin end;", body).with("full.chr", &full).refusal(&format!("main.pas {options}"));
        assert!(said.contains(part) && said.contains("main.pas:5:"), "{body}\n{said}");
    }
}

#[test]
fn music_and_samples_do_not_shake_a_bar() {
    let land = Land::new(64, 15);
    for (mapper, rows) in [("nrom", 1), ("nrom", 2), ("mmc3", 1)] {
        let layout = format!("ShowMap(LandMap, 0, 0); TopBar({rows}); RedrawMap; PlaySong(BusySong);");
        let project = racing(&land, &layout, "if Ticks mod 16 = 0 then PlayEffect(BlastEffect);");
        let manifest = format!("{}\n[sound]\n{}", project.text("nespc.toml"), sound::BUSY_ENTRY);
        let source = project.text("src/main.pas").replace("uses Console,", "uses Console, Sound,");
        let project = sound::with_busy_sound(project.with("nespc.toml", manifest).with("src/main.pas", source));
        let rom = built(&project, &format!("--mapper {mapper}"));
        for emulator in EMULATORS {
            watch(&rom, emulator, 100, |mut frame| {
                let camera = frame.told[1];
                frame.assert_lines(|y| {
                    let mut line = y.checked_sub(16 * rows).map_or_else(|| land.line(0, y), |y| land.line(camera, y));
                    line[..8 * usize::from(y / 8 == 2 * rows - 1 && mapper != "mmc3")].fill(CLEAR);
                    line
                });
            });
        }
    }
}

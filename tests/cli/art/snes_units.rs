//! The units Screen, World and Split on the SNES, held to the same pictures as on the NES.

use super::splits::{assert_bands, assert_valley, scroller};
use super::watch::{Emulator::Bsnes, TOLD, watch};
use super::world::{Land, assert_field, wandering};
use super::*;
use crate::support::Snes;

#[test]
fn the_scroller_shows_what_the_nes_shows() {
    let project = scroller();
    let rom = project.build_snes("build");
    assert_valley(&rom, &project.build("build"), [(Bsnes, 600)]);
    project.run("nespc build --target=snes --toolchain=cc65 -o cc65.sfc");
    assert!(rom == project.read("cc65.sfc"));
}

#[test]
fn a_camera_on_both_axes_is_exact_at_every_edge_and_beside_bars() {
    let cases = [
        (Land::new(70, 50), "", "-O2", 0..240),
        (Land::new(16, 17), "TopBar(2);", "-O0 --checks", 32..240),
        (Land::new(256, 125), "TopBar(1); BottomBar(3);", "-Os", 16..192),
    ];
    for (land, bars, options, lines) in cases {
        let rom = wandering(&land, bars).build_snes(&format!("build {options}"));
        assert_field(land, &rom, Bsnes, 400, lines.start, lines);
    }
}

#[test]
fn bands_and_a_bottom_bar_scroll_apart() {
    assert_bands(|project| project.build_snes("build"), &[Bsnes]);
}

/// A screen and a font of three letters, in palettes that the program may choose among.
fn lettered(body: &str) -> (Project, Canvas, Canvas) {
    let font = Canvas::new(24, 8, |x, y| if x / 8 + 2 > y { PALETTES[0][x / 8] } else { CLEAR });
    let colors = PALETTES.map(|[one, two, three]| format!("15, {one}, {two}, {three}")).join(", ");
    let art = format!(
        "[palettes]\nown = [{colors}]\n[screens]\nroom = {{ file = \"room.png\", palette = \"own\" }}
        [tiles]\nfont = {{ file = \"font.png\", palette = \"own\" }}"
    );
    let source = format!("program P; uses Console, Art, Screen; {TOLD} begin {body} end.");
    let room = scenery(256, 240, 2);
    let project = project(&art, "", "").with("src/main.pas", source);
    (project.with("room.png", room.png()).with("font.png", font.png()), room, font)
}

#[test]
fn text_and_palettes_land_on_a_screen_that_wraps_at_240() {
    let (project, room, font) = lettered(
        "NextFrame; PutPalette(2, 2, 3); FillTiles(0, 0, 64, 30, 0); ShowScreen(RoomScreen);
        UseFont(FontTiles, 'A', 'C'); Print(2, 2, 'aB'); PutColumn(31, 4, [FontTiles + 2, FontTiles]);
        PutPalette(9, 9, 2); PutTile(8, 8, FontTiles);
        repeat ScrollTo(Told[2] mod 8, Told[2]); NextFrame; Told[0] := 1; Told[1] := Told[2]; inc(Told[2], 3) until false;",
    );
    let letter = |at: usize| Canvas::new(8, 8, |_, _| BLACK).with(&font.part(8 * at, 0, 8, 8), (0, 0));
    let places = [(0, 2, 2), (1, 3, 2), (2, 31, 4), (0, 31, 5), (0, 8, 8)];
    let mut room = places.iter().fold(room, |room, &(at, x, y)| room.with(&letter(at), (8 * x, 8 * y)));
    let recolored = Canvas::new(16, 16, |x, y| {
        let entry = PALETTES.as_flattened().iter().position(|color| *color == room.at(64 + x, 64 + y));
        entry.map_or(BLACK, |entry| PALETTES[2][entry % 3])
    });
    room = room.with(&recolored, (64, 64));
    watch(&project.build_snes("build"), Bsnes, 85, |mut frame| {
        let (left, top) = (frame.told[1] % 8, frame.told[1]);
        let color = |x, y| if x < 256 { room.at(x, y % 240) } else { BLACK };
        frame.assert_lines(|y| (0..256).map(|x| color(left + x, top + y)).collect());
    });
}

#[test]
fn a_fade_goes_from_black_to_white_and_leaves_the_colors() {
    let (project, ..) = lettered(
        "ShowScreen(RoomScreen); SetBrightness(Darkest);
        repeat
          NextFrame; NextFrame; inc(Told[0]); NextFrame;
          if Told[0] < 9 then FadeTo(Darkest + Told[0], 1) else FadeTo(0, 1);
        until false;",
    );
    let mut snes = Snes::new(&project.build_snes("build"));
    let pictures = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map(|step| {
        assert!((0..100).any(|_| snes.run(1).word(0x1FF0) == step));
        snes.picture()
    });
    let light = |picture: &Vec<u16>| picture.iter().map(|color| u32::from(color >> 5 & 31)).sum::<u32>();
    assert!(pictures[..9].iter().map(light).is_sorted_by(|darker, lighter| darker < lighter));
    assert!(pictures[0].iter().all(|color| *color == 0) && pictures[8].iter().all(|color| *color == 0x7FFF));
    assert!(pictures[4] == pictures[9]);
}

#[test]
fn a_map_may_have_a_richer_tile_set_of_the_same_size() {
    let mut land = Land::new(16, 15);
    let body = "ShowMap(LandMap, 0, 0); repeat NextFrame; Told[0] := 1 until false;";
    let project = land.project("snes-tiles = [\"rich.png\"]", TOLD, body);
    let colors = PALETTES.as_flattened();
    land.tiles = Canvas::new(128, 32, |x, y| colors[(x * x / 7 + 5 * y) % colors.len()]);
    let project = project.with("rich.png", land.tiles.png());
    watch(&project.build_snes("build"), Bsnes, 1, |mut frame| frame.assert_lines(|y| land.line(0, y)));

    let project = project.with("rich.png", land.tiles.part(0, 0, 128, 16).png());
    project.build("build");
    assert!(project.refusal("build --target=snes").contains("no picture of this size"));
}

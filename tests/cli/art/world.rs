//! The unit World: the picture equals the map, whatever the camera does, and at a bounded cost.

use super::watch::{EMULATORS, Emulator, LAG, TOLD, watch};
use super::*;
use std::ops::Range;

const EDGE: usize = 16;
/// What a frame spends on the sprites' DMA and on reading the pads.
const UNRELATED: u32 = 514 + 206;

/// A map of random blocks, with its picture. Tile 1 is solid, and tile 2 has the class `gem`.
pub struct Land {
    pub tiles: Canvas,
    pub columns: usize,
    pub numbers: Vec<usize>,
}

impl Land {
    pub fn new(columns: usize, rows: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(3);
        Self {
            tiles: scenery(128, 32, 5),
            columns,
            numbers: (0..columns * rows).map(|_| random.usize(1..=16)).collect(),
        }
    }

    pub fn line(&self, left: usize, y: usize) -> Vec<u8> {
        let mut line = Vec::with_capacity(256 + 16);
        for column in left / 16..=(left + 255) / 16 {
            let tile = self.numbers[y / 16 * self.columns + column] - 1;
            line.extend_from_slice(&self.tiles.colors[(tile / 8 * 16 + y % 16) * 128 + tile % 8 * 16..][..16]);
        }
        line[left % 16..][..256].into()
    }

    fn tiled(&self) -> String {
        let (width, height) = (self.columns, self.numbers.len() / self.columns);
        let map = serde_json::json!({
            "orientation": "orthogonal", "width": width, "height": height, "tilewidth": 16, "tileheight": 16,
            "layers": [{ "type": "tilelayer", "width": width, "height": height, "data": self.numbers }],
            "tilesets": [{
                "firstgid": 1, "image": "tiles.png", "tilewidth": 16, "tileheight": 16,
                "tiles": [{ "id": 0, "type": "solid" }, { "id": 1, "type": "gem" }],
            }],
        });
        map.to_string()
    }

    pub fn project(&self, keys: &str, declarations: &str, body: &str) -> Project {
        let program =
            format!("program Game;\nuses Console, Art, Screen, Split, World;\n{declarations}\nbegin\n{body}\nend.\n");
        project(&format!("[maps.land]\nfile = \"land.tmj\"\nbackdrop = 0x0F\n{keys}"), "", "")
            .with("src/main.pas", program)
            .with("land.tmj", self.tiled())
            .with("tiles.png", self.tiles.png())
    }
}

pub fn built(project: &Project, options: &str) -> Vec<u8> {
    project.run(&format!("nespc build --toolchain=builtin {options}"));
    project.read("build/game.nes")
}

/// The camera wanders, trembles and races, and blocks near it take each other's looks. `Told` has the camera, the
/// count of changes, and the place and the source of the last, for the two frames in which it may arrive.
pub fn wandering(land: &Land, bars: &str) -> Project {
    let declarations = format!(
        "{TOLD}{LAG}
        var Seed: word = 1; DX, DY: shortint;
        function Random(Below: byte): byte;
        begin
          Seed := word(Seed * 25173 + 13849);
          Result := hi(Seed) mod Below;
        end;
        function Speed: shortint;
        begin
          if Random(2) = 0 then exit(8 - 16 * Random(2));
          Result := Random(17) - 8;
        end;
        procedure Change;
        var AtX, AtY, OtherX, OtherY: word;
        begin
          AtX := CameraX + 2 * Random(160) - 32;
          AtY := CameraY + 2 * Random(150) - 32;
          OtherX := CameraX + Random(255);
          OtherY := CameraY + Random(200);
          Told[4] := AtX; Told[5] := AtY; Told[6] := OtherX; Told[7] := OtherY;
          if SetBlock(smallint(AtX), smallint(AtY), BlockAt(OtherX, OtherY)) then inc(Told[3]);
        end;"
    );
    let body = "ShowMap(LandMap, 100, 200);
        while true do
        begin
          if Random(24) = 0 then begin DX := Speed; DY := Speed; end;
          if (Ticks mod 256 > 230) then DX := -DX;
          if (Ticks mod 200 > 180) then DY := -DY;
          if Ticks mod 16 = 0 then Change;
          MoveCamera(CameraX + DX, CameraY + DY);
          if Ticks mod 16 = 9 then Change;
          if Ticks mod 500 = 499 then MoveCamera(Random(200), 2 * Random(200));
          if Ticks mod 3 = 0 then UseBackgroundPalette(OwnPalette);
          if Ticks mod 500 = 499 then inc(Ticks) else Lag;
          NextFrame;
          Told[0] := 1; Told[1] := CameraX; Told[2] := CameraY;
          if Ticks mod 16 in [3, 12] then Told[5] := $F000;
          if Ticks mod 500 = 499 then begin NextFrame; Told[0] := 0; end;
        end;";
    let colors = PALETTES.map(|[one, two, three]| format!("15, {one}, {two}, {three}")).join(", ");
    let project = land.project("changes = 100", &declarations, &format!("{bars} {body}"));
    let manifest = project.text("nespc.toml").replace("backdrop = 0x0F", "palette = \"own\"");
    project.with("nespc.toml", format!("{manifest}\n[palettes]\nown = [{colors}]\n"))
}

fn assert_follows(land: Land, rom: &[u8], emulator: Emulator, frames: u32, edge: usize) {
    assert_field(land, rom, emulator, frames, 0, edge..240 - edge);
}

/// The field starts at `first`. Only `lines` are compared.
pub fn assert_field(mut land: Land, rom: &[u8], emulator: Emulator, frames: u32, first: usize, lines: Range<usize>) {
    let (mut changes, mut cameras) = (0, Vec::new());
    watch(rom, emulator, frames, |mut frame| {
        let [_, left, top, count, x, y, from_x, from_y] = frame.told;
        if std::mem::replace(&mut changes, count) != count {
            land.numbers[y / 16 * land.columns + x / 16] = land.numbers[from_y / 16 * land.columns + from_x / 16];
        }
        frame.assert_lines(|down| {
            if !lines.contains(&down) {
                return Vec::new();
            }
            let down = down - first;
            let mut line = land.line(left, top + down);
            if (top + down) / 16 == y / 16 {
                (left..).zip(&mut line).filter(|(at, _)| at / 16 == x / 16).for_each(|(_, color)| *color = CLEAR);
            }
            line
        });
        cameras.push((left, top));
    });
    cameras.dedup();
    assert!(
        changes > frames as usize / 50 && cameras.len() > frames as usize / 5,
        "{changes} changes, {} views",
        cameras.len()
    );
}

#[test]
fn a_camera_on_both_axes_shows_the_map_and_its_changes() {
    let land = || Land::new(70, 50);
    let rom = built(&wandering(&land(), ""), "");
    for (emulator, frames) in EMULATORS.into_iter().zip([2000, 300, 2000]) {
        assert_follows(land(), &rom, emulator, frames, EDGE);
    }
}

#[test]
fn every_level_of_optimisation_scrolls_alike() {
    for options in ["-O0 --checks", "-Os"] {
        let land = Land::new(40, 30);
        let rom = built(&wandering(&land, ""), options);
        assert_follows(land, &rom, Emulator::Tetanes, 400, EDGE);
    }
}

fn assert_follows_in_banks(options: &str) {
    // The camera's start is near the end of the map's first piece.
    let land = Land::new(256, 110);
    let rom = built(&wandering(&land, ""), options);
    assert!(rom[4] > 2, "the program fits without banks");
    assert_follows(land, &rom, Emulator::Tetanes, 300, EDGE);
}

#[test]
fn a_map_may_lie_in_switched_banks() {
    assert_follows_in_banks("--mapper uxrom");
}

#[test]
#[ignore = "takes a minute"]
fn large_maps_scroll_and_race_on_each_board_with_banks() {
    for (mapper, level) in [("mmc1", "-Os"), ("mmc3", "-O0 --checks"), ("unrom512", "-O2")] {
        assert_follows_in_banks(&format!("--mapper {mapper} {level}"));
        assert_races(&Land::new(250, 125), mapper, 1000);
    }
}

#[test]
fn maps_one_screen_wide_or_high_are_exact_along_their_sides() {
    for (columns, rows, edge) in [(16, 60, EDGE), (17, 30, EDGE), (256, 15, 0)] {
        let land = Land::new(columns, rows);
        let rom = built(&wandering(&land, ""), "");
        assert_follows(land, &rom, Emulator::Tetanes, 400, edge);
    }
}

#[test]
fn racing_along_a_diagonal_takes_under_4000_cycles_and_never_lags() {
    assert_races(&Land::new(70, 57), "nrom", 400);
    assert_races(&Land::new(250, 110), "mmc3", 400);
}

/// The compiler can foresee neither the map nor the bar.
fn assert_races(land: &Land, mapper: &str, frames: u16) {
    let body = "S := nes.sprite_create(); nes.sprite_show(S);
        Told[0] := 0;
        TopBar(Told[0]);
        ShowMap(TMap(Told[0]), 3, 5);
        for I := 0 to 63 do SetBlock(16 * I, 13 * I, I and 7);
        DX := 8; DY := 8;
        while true do
        begin
          NextFrame;
          inc(Told[0]);
          MoveCamera(CameraX + DX, CameraY + DY);
          if (CameraX = 0) or (CameraX = MapWidth - 256) then DX := -DX;
          if (CameraY = 0) or (CameraY = MapHeight - 240) then DY := -DY;
        end;";
    let declarations = format!("{TOLD} var DX, DY: shortint; I: byte; S: sprite;");
    let project = land.project("[maps.other]\nfile = \"other.tmj\"\nbackdrop = 0x0F", &declarations, body);
    let project = project.with("other.tmj", Land::new(40, 30).tiled());
    let mut console = Console::started(&built(&project, &format!("--mapper {mapper}")));
    let loads: Vec<_> = (0..frames).map(|_| console.frame()).collect();
    let worst = loads.iter().map(|load| load.busy - UNRELATED).max().unwrap();
    println!(
        "{mapper}: worst {worst}, mean {}",
        loads.iter().map(|load| load.busy - UNRELATED).sum::<u32>() / u32::from(frames)
    );
    assert!(worst < 4000, "{mapper}: {worst} cycles");
    assert!(loads.iter().all(|load| load.late_writes == 0));
    assert_eq!([console.peek(0x7F0), console.peek(0x7F1)], frames.to_le_bytes());
}

#[test]
fn changing_a_block_as_a_row_comes_due_causes_no_lag() {
    let body = "ShowMap(LandMap, 0, 0);
        while true do
        begin
          NextFrame;
          inc(Told[0]);
          if Told[0] mod 6 = 0 then SetBlock(CameraX + 99, CameraY + 99, EmptyBlock);
          MoveCamera(CameraX + 2, CameraY + 3);
          if Told[0] mod 6 = 3 then SetBlock(CameraX + 50, CameraY + 150, EmptyBlock);
        end;";
    let mut console = Console::started(&built(&Land::new(70, 57).project("", TOLD, body), ""));
    assert!((0..200).all(|_| console.frame().late_writes == 0));
    assert_eq!(console.peek(0x7F0), 200);
}

#[test]
fn queries_see_the_map_its_changes_and_its_ends() {
    let mut land = Land::new(20, 15);
    land.numbers.fill(3);
    (land.numbers[2 * 20 + 5], land.numbers[299]) = (1, 2);
    let questions = [
        "not SolidAt(0, 0) and (BlockAt(0, 0) = EmptyBlock) and not SetBlock(0, 0, EmptyBlock)",
        "Shown and (MapWidth = 320) and (MapHeight = 240) and (CameraX = 64) and (CameraY = 0)",
        "SolidAt(80, 32) and SolidAt(95, 47) and not SolidAt(79, 32) and not SolidAt(96, 47) and not SolidAt(80, 48)",
        "SolidIn(65, 17, 16, 16) and not SolidIn(64, 17, 16, 16) and SolidIn(-100, -100, 255, 255) and not SolidIn(80, 32, 0, 9)",
        "(TerrainAt(319, 239) = GemTerrain) and (TerrainAt(320, 239) = PlainTerrain) and (BlockAt(319, 239) = BlockOf(GemTerrain))",
        "(BlockAt(-1, 0) = EmptyBlock) and (BlockAt(4096, 0) = EmptyBlock) and (BlockAt(0, 240) = EmptyBlock)",
        "SetBlock(80, 32, BlockOf(GemTerrain)) and not SolidAt(80, 32) and (TerrainAt(90, 40) = GemTerrain)",
        "SetBlock(0, 0, EmptyBlock) and not SetBlock(16, 0, EmptyBlock) and SetBlock(80, 32, EmptyBlock) and not SetBlock(0, 0, 200)",
        "ToScreen(64, 239, X, Y) and (X = 0) and (Y = 239) and not ToScreen(63, 0, X, Y) and not ToScreen(320, 0, X, Y)",
        "Shown and SolidAt(80, 32) and SetBlock(16, 0, EmptyBlock)",
    ];
    let declarations = format!(
        "{TOLD} var X, Y: byte; function Shown: boolean; begin ShowMap(LandMap, 900, -5); Result := true; end;"
    );
    let body: String = (0..)
        .zip(questions)
        .map(|(bit, question)| format!("if {question} then inc(Told[0], 1 shl {bit});\n"))
        .collect();
    let console =
        Console::started(&built(&land.project("changes = 2", &declarations, &(body + "NextFrame;")), "--checks"));
    let answers = u16::from_le_bytes([console.peek(0x7F0), console.peek(0x7F1)]);
    for (bit, question) in questions.iter().enumerate() {
        assert!(answers >> bit & 1 == 1, "{question}");
    }
}

#[test]
fn a_map_needs_a_manifest_and_vertical_mirroring() {
    let project = Land::new(16, 15).project("", "", "ShowMap(LandMap, 0, 0);");
    assert!(project.refusal("build --mirroring horizontal").contains("vertical mirroring"));
    assert!(project.refusal("build --mapper axrom").contains("with maps needs"));
    let barred = |body| Land::new(16, 16).project("", "", &format!("TopBar(2); ShowMap(LandMap, 0, 0); {body}"));
    let said = barred("").refusal("build --mapper mmc3");
    assert!(["`land` is taller", "main.pas:5", "--target snes"].iter().all(|part| said.contains(part)), "{said}");
    built(&barred("TopBar(0); RedrawMap;"), "");
    let said = Project::new().with("main.pas", "program P; uses World; begin end.").refusal("main.pas");
    assert!(said.contains("[maps]") && said.contains("main.pas:1"), "{said}");
}
